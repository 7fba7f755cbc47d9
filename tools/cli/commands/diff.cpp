#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include <dynmsg/diff.hpp>
#include <dynmsg/format.hpp>
#include <dynmsg/json_writer.hpp>

#include "args/options.hpp"
#include "io/inputs.hpp"

namespace dynmsg::cli {
namespace {

struct ChangeLook {
  std::string_view name;
  Style style;
};

const ChangeLook& look_of(Change change) {
  static constexpr std::array<ChangeLook, 3> looks{
      {{"added", Style::green}, {"removed", Style::red}, {"changed", Style::yellow}}};
  return looks.at(static_cast<std::size_t>(change));
}

double tolerance(const Arguments& arguments, std::string_view option) {
  const std::string text = arguments.value(option).value_or("0");
  const char* last = text.data() + text.size();
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), last, number);
  if (error != std::errc() || end != last || !std::isfinite(number) || number < 0) {
    usage_error(fmt::format("--{} takes a number such as 0.001 or 1e-6, not \"{}\"", option, text));
  }
  return number;
}

DiffOptions diff_options(const Arguments& arguments, const MessageType& type) {
  const auto compile = [&](std::string_view option, std::string_view text) {
    const Result<Path> path = Path::compile(type, text);
    if (!path) throw Exception(path.error().with_file(fmt::format("--{}", option)));
    return *path;
  };
  DiffOptions options{.compare = compare_options(arguments),
                      .tolerance = tolerance(arguments, "tolerance"),
                      .relative_tolerance = tolerance(arguments, "relative-tolerance")};
  for (const std::string& text : arguments.values("ignore")) {
    options.ignore.push_back(compile("ignore", text));
  }
  for (const std::string& text : arguments.values("set")) {
    options.sets.push_back(compile("set", text));
  }
  for (const std::string& text : arguments.values("key")) {
    const std::size_t sign = text.rfind('=');
    if (sign == std::string::npos) {
      usage_error(fmt::format("--key takes LIST=FIELD, not \"{}\"", text),
                  "books=title pairs the elements of books by their title");
    }
    options.keys.push_back({compile("key", text.substr(0, sign)), text.substr(sign + 1)});
  }
  return options;
}

void write_object(JsonWriter& json, const Difference& difference) {
  json.begin_object().member("change", look_of(difference.change).name);
  if (difference.record != 0) json.member("record", difference.record);
  if (difference.old_record != 0) json.member("old_record", difference.old_record);
  json.member("path", difference.path);
  if (!difference.old_path.empty()) json.member("old_path", difference.old_path);
  if (difference.payload_path) json.member("payload_path", *difference.payload_path);
  if (difference.unknown_number != 0) json.member("unknown_field", difference.unknown_number);
  if (difference.before) json.member("before", to_string(*difference.before));
  if (difference.after) json.member("after", to_string(*difference.after));
  json.end();
}

/// The differences inside one secret field all look the same.
DifferenceVisitor without_repeats(const DifferenceVisitor& visit) {
  return [visit, last = std::string()](const Difference& difference) mutable {
    const std::string line = difference.to_string();
    return std::exchange(last, line) == line || visit(difference);
  };
}

Result<void> compare(Context& context, DifferenceVisitor visit) {
  const std::span<const std::string> files = context.arguments().operands;
  if (files[0] == "-" && files[1] == "-") usage_error("only one side can be standard input");
  Inputs old_input(context, files.first(1), one_type);
  const MessageType type = old_input.type();
  const DiffOptions options = diff_options(context.arguments(), type);
  Inputs new_input(context, files.last(1), one_type, type);
  if (context.redaction()) {
    visit = context.redaction().redactor_for(type).redact_differences(type, without_repeats(visit));
  }
  const auto records_of = [](Inputs& inputs) {
    return [&inputs](DynamicMessage& message) -> Result<bool> { return inputs.read(message); };
  };
  if (old_input.several() || new_input.several()) {
    return diff_records(type, records_of(old_input), records_of(new_input), visit, options);
  }
  DynamicMessage before(type);
  DynamicMessage after(type);
  // An input without framing has its one record, unless an envelope has that passed over.
  if (!old_input.read(before) || !new_input.read(after)) {
    usage_error("one side has no message to compare");
  }
  return for_each_difference(before, after, visit, options);
}

int run_diff(Context& context) {
  const bool quiet = context.arguments().has("quiet");
  const bool as_json = !quiet && wants_json(context.arguments());
  Output& output = context.output();
  JsonWriter json;
  json.begin_object().key("differences").begin_array();
  bool same = true;
  compare(context, [&](const Difference& difference) {
    same = false;
    if (as_json) {
      write_object(json, difference);
      output.print(json.take());
    } else if (!quiet) {
      output.print(output.paint(look_of(difference.change).style, difference.to_string()) + '\n');
    }
    return !quiet;
  }).value();
  if (as_json) output.print(json.end().member("same", same).end().take());
  return same ? exit_done : exit_finding;
}

}  // namespace

Command diff_command() {
  return {
      .name = "diff",
      .summary = "show what differs between two messages or streams, by path",
      .operands = "OLD NEW",
      .description =
          "Prints a line for each value that was added (+), removed (-) or changed (~), with the "
          "path that get and set take. The two files may be in different formats. The elements of "
          "lists and the records of streams are aligned, so one insertion is one line. Exits with "
          "0 if nothing differs, 1 if something does, and 2 on trouble.",
      .examples = {{"two formats",
                    "dynmsg diff -s library.proto -t Shelf shelf.binpb restocked.txtpb"},
                   {"books by their title, without the time of the count",
                    "dynmsg diff -s library.proto -t Shelf --key books=title --ignore checked "
                    "shelf.binpb restocked.txtpb"},
                   {"two streams, in any order",
                    "dynmsg diff -t Example --set . old.tfrecord new.tfrecord.gz"}},
      .options =
          join({type_flags(),
                {{.name = "ignore",
                  .value = "PATH",
                  .help = "leave out what the path names, such as 'books[*].year' or ..year",
                  .repeats = true},
                 {.name = "key",
                  .value = "LIST=FIELD",
                  .help = "pair the elements of a list by one of their fields; the list . is the "
                          "records of a stream",
                  .repeats = true},
                 {.name = "set",
                  .value = "LIST",
                  .help = "disregard the order of a list, or with . that of the records",
                  .repeats = true},
                 {"tolerance", 0, "X", "floats that differ by at most X are the same"},
                 {"relative-tolerance", 0, "X", "so are those within X times the larger magnitude"},
                 {"quiet", 'q', "", "print nothing, and stop at the first difference"}},
                compare_flags(),
                redact_flags(),
                report_flags(),
                input_flags()}),
      .min_operands = 2,
      .max_operands = 2,
      .run = run_diff,
  };
}

}  // namespace dynmsg::cli

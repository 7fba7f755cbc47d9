#include <algorithm>

#include <fmt/format.h>

#include <dynmsg/diagnostics.hpp>
#include <dynmsg/explain.hpp>

#include "args/options.hpp"
#include "hints/advice.hpp"
#include "io/inputs.hpp"
#include "io/pasted_input.hpp"

namespace dynmsg::cli {
namespace {

// Both formats put a field's name, or key, first on its line.
void print_with_names_painted(Output& output, std::string_view text) {
  while (!text.empty()) {
    const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
    text.remove_prefix(line.size());
    const std::size_t start = std::min(line.find_first_not_of(' '), line.size());
    const bool is_key = line.substr(start).starts_with('"');
    const std::size_t end = is_key ? line.find("\": ", start) : line.find_first_of(": ", start);
    if (end == std::string_view::npos) {
      output.print(line);
      continue;
    }
    const std::size_t name_end = is_key ? end + 1 : end;
    output.print(line.substr(0, start));
    output.print(output.paint(Style::cyan, line.substr(start, name_end - start)));
    output.print(line.substr(name_end));
  }
}

Result<void> sketch_record(const Inputs& inputs, Format format, const Limits& limits,
                           std::string& text) {
  if (inputs.format() != Format::binpb || format != Format::txtpb) {
    usage_error("without a type, show can only print binpb input as text",
                "give the message type with -t TYPE; dynmsg guess can find it");
  }
  return sketch(inputs.record().bytes, text, limits);
}

/// The record's name, and what it has brought along.
std::string title_of(const Inputs& inputs) {
  const ScanRecord& record = inputs.record();
  std::string title = inputs.record_name();
  if (record.log_time) {
    constexpr std::uint64_t second = 1'000'000'000;
    title += fmt::format(" {} {}.{:09}", record.topic, *record.log_time / second,
                         *record.log_time % second);
  }
  if (inputs.brings_types()) title += fmt::format(" {}", record.type->full_name());
  return title;
}

int show(Context& context) {
  Inputs inputs(context, context.arguments().operands);
  std::optional<DynamicMessage> message;
  if (inputs.is_typed()) message.emplace(inputs.new_message());
  const bool json = output_format(context.arguments()).format == Format::json;
  const Format format = json ? Format::json : Format::txtpb;
  Output& output = context.output();
  while (inputs.next()) {
    if (message) {
      inputs.decode(*message);
      context.redaction().apply(*message, inputs.record());
    }
    std::string text = message ? output.encode(*message, format, inputs.record()) : "";
    const Result<void> whole =
        message ? Result<void>() : sketch_record(inputs, format, limits(context.arguments()), text);
    if (!text.empty() && !text.ends_with('\n')) text += '\n';
    if (inputs.several() && !json) {
      output.print(output.paint(Style::faint, "# " + terminal_safe(title_of(inputs))) + '\n');
    }
    if (output.is_terminal()) {
      print_with_names_painted(output, text);
    } else {
      output.print(text);
    }
    if (!whole) throw Exception(inputs.locate(whole.error()));
    if (message || context.arguments().has("framing")) continue;
    const ScanRecord& record = inputs.record();
    const auto doubt = doubt_about_framing(record.bytes, record.format, record.framing);
    if (doubt) context.warn(record.place(*doubt));
  }
  return exit_done;
}

}  // namespace

Command show_command() {
  return {
      .name = "show",
      .summary = "print records for a person to read",
      .operands = "[FILE...]",
      .description =
          "Prints each record in the text format, under a comment with its name if there are "
          "several. Without a type, it prints binary input by field number, and marks what it "
          "guesses.",
      .examples = {{"with a schema of your own",
                    "dynmsg show -s library.proto -t Shelf shelf.binpb"},
                   {"the first two records of a stream, as JSON",
                    "dynmsg show -t Example --limit 2 --to json train.tfrecord.gz"},
                   {"with no schema at all", "dynmsg show shelf.binpb"}},
      .options = join({type_flags(),
                       {{"to", 0, "FORMAT", "how to print (default: txtpb)", {"txtpb", "json"}}},
                       pasted_flags(),
                       output_flags(),
                       json_flags(),
                       redact_flags(),
                       range_flags(),
                       input_flags()}),
      .run = show,
  };
}

}  // namespace dynmsg::cli

#include <algorithm>
#include <filesystem>
#include <utility>

#include <fmt/format.h>

#include <dynmsg/diagnostics.hpp>
#include <dynmsg/format.hpp>
#include <dynmsg/path.hpp>

#include "args/options.hpp"
#include "io/jobs.hpp"

namespace dynmsg::cli {
namespace {

constexpr std::size_t most_unprinted = std::size_t{64} << 10;

bool is_text(Value value) {
  return value.kind() == ValueKind::string || value.kind() == ValueKind::bytes;
}

/// Text stays bare unless that would break the line, reach the terminal, or read back as quoted.
void append_bare(std::string& line, const Value& value) {
  if (!is_text(value)) return append_value(line, value);
  const auto text = value.as<std::string_view>();
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~'; };
  const bool is_safe =
      std::all_of(text.begin(), text.end(), is_plain) || terminal_safe(text) == text;
  if (text.starts_with('"') || !is_safe) return append_value(line, value);
  line += text;
}

bool wants_records(const Arguments& arguments) {
  const FileFormat format = output_format(arguments);
  return format.format || format.framing;
}

Path compile_path(const MessageType& type, const Arguments& arguments) {
  const std::string& text = arguments.operands.front();
  Result<Path> path = Path::compile(type, text, {arguments.has("unpack-any"), limits(arguments)});
  if (std::error_code absent; !path && std::filesystem::is_regular_file(text, absent)) {
    throw Exception(path.error().with_hint("this is a file: put a field's path before it"));
  }
  return std::move(path).value();
}

/// What the flags ask for, and what all records have given so far.
struct PathQuery {
  PathQuery(const Arguments& arguments, const MessageType& type)
      : path(compile_path(type, arguments)),
        options{.defaults = arguments.has("defaults")},
        counts(arguments.has("count")),
        as_records(wants_records(arguments)),
        raw(arguments.has("raw")),
        with_names(arguments.has("names")),
        with_paths(arguments.has("paths")),
        unpacks(arguments.has("unpack-any")) {
    const std::initializer_list<bool> forms = {counts, as_records, raw, with_names || with_paths};
    if (std::count(forms.begin(), forms.end(), true) > 1) {
      usage_error("choose one of --count, --raw, output as records, and --names or --paths");
    }
  }

  const Path path;
  const SelectOptions options;
  const bool counts;
  const bool as_records;
  const bool raw;
  const bool with_names;
  const bool with_paths;
  const bool unpacks;
  const bool may_skip_any = unpacks || !path.is_singular();
  std::uint64_t count = 0;
  std::optional<MessageType> record_type;
  std::optional<Error> skipped_any;  ///< The first one.
};

[[noreturn]] void refuse(const ScanRecord& origin, std::string_view rule, std::string_view found) {
  throw Exception(locate(
      origin, {ErrorCode::type_mismatch, fmt::format("{}, but the path selects {}", rule, found)}));
}

std::string described(Value value) {
  return value.kind() == ValueKind::message
             ? fmt::format("a {}", value.as<MessageView>().type().full_name())
             : fmt::format("{:.40}", value);
}

void require_same(const ScanRecord& origin, const MessageType& earlier, const MessageType& type) {
  if (type == earlier) return;
  refuse(origin, fmt::format("the earlier records are of type {}", earlier.full_name()),
         fmt::format("a {}", type.full_name()));
}

/// Writes the matches in the form that the flags ask for.
class MatchWriter : public CommandJob {
 public:
  MatchWriter(const JobSetup& setup, PathQuery& query)
      : CommandJob(setup), query_(query), output_(output()), record_type_(query.record_type) {}

 private:
  void work(const ScanRecord& record) override {
    decode(record);
    origin_ = &record;
    if (const auto skipped = skipped_any_ || !query_.may_skip_any
                                 ? std::nullopt
                                 : query_.path.skipped_any(message)) {
      skipped_any_ = locate(record, *skipped);
    }
    if (query_.with_paths || query_.unpacks) {
      const auto found =
          query_.path.try_select(message, {query_.options.defaults, query_.with_paths});
      if (!found) throw Exception(locate(record, found.error()));
      for (const PathMatch& match : found->matches) write(match.path, match.value);
    } else {
      query_.path.select_into(values_, message, query_.options);
      for (const Value& value : values_) write({}, value);
    }
  }

  void merge() override {
    print_lines();
    query_.count += std::exchange(count_, 0);
    if (!query_.skipped_any) query_.skipped_any = skipped_any_;
    const std::optional<ScanRecord> first = std::exchange(first_origin_, std::nullopt);
    if (!first) return;
    if (query_.record_type) require_same(*first, *query_.record_type, *record_type_);
    query_.record_type = record_type_;
  }

  /// A list counts as its elements, and a map as its entries.
  void write(std::string_view path, const Value& value) {
    if (value.kind() == ValueKind::list) {
      std::size_t index = 0;
      for (const Value element : value.as<ListView>()) {
        write_one(query_.with_paths ? fmt::format("{}[{}]", path, index++) : std::string(),
                  element);
      }
    } else if (value.kind() == ValueKind::map) {
      write_entries(path, value.as<MapView>());
    } else {
      write_one(path, value);
    }
  }

  void write_entries(std::string_view path, const MapView& map) {
    if (query_.counts) {
      count_ += map.size();
      return;
    }
    DynamicMessage entry(map.field().message_type());
    for (const auto [key, value] : map) {
      if (query_.with_paths) {
        write_one(fmt::format("{}[{}]", path, key), value);
        continue;
      }
      entry.set("key", key);
      entry.set("value", value);
      write_one(path, entry);
    }
  }

  void write_one(std::string_view path, const Value& value) {
    ++count_;
    if (query_.counts) return;
    if (query_.as_records) return write_record(value);
    if (query_.raw) {
      if (!is_text(value))
        refuse(*origin_, "--raw writes only strings and bytes", described(value));
      return output_.print(value.as<std::string_view>());
    }
    if (query_.with_names) {
      append_name(lines_, *origin_);
      lines_ += '\t';
    }
    if (query_.with_paths) lines_.append(path.empty() ? "." : path) += '\t';
    if (value.kind() == ValueKind::message) {
      lines_ += output_.encode(value.as<MessageView>(), Format::txtpb, *origin_, true);
    } else {
      append_bare(lines_, value);
    }
    lines_ += '\n';
    if (lines_.size() > most_unprinted) print_lines();
  }

  void print_lines() {
    output_.print(lines_);
    lines_.clear();
  }

  void write_record(Value value) {
    if (value.kind() != ValueKind::message) {
      refuse(*origin_, "only messages can be records", described(value));
    }
    const auto match = value.as<MessageView>();
    if (!record_type_) {
      record_type_ = match.type();
      first_origin_ = *origin_;
    }
    require_same(*origin_, *record_type_, match.type());
    output_.write(match, *origin_);
  }

  PathQuery& query_;
  Output& output_;
  const ScanRecord* origin_ = nullptr;
  std::vector<Value> values_;
  std::string lines_;
  std::uint64_t count_ = 0;
  std::optional<Error> skipped_any_;
  std::optional<MessageType> record_type_;
  std::optional<ScanRecord> first_origin_;  // Of the match that decided `record_type_`.
};

int get(Context& context) {
  Inputs inputs(context, std::span(context.arguments().operands).subspan(1), one_type);
  PathQuery query(context.arguments(), inputs.type());
  Output& output = query.as_records ? context.record_output(inputs, !query.path.is_singular())
                                    : context.output();
  if (query.raw) output.refuse_terminal();
  run_jobs(context, inputs,
           [&](const JobSetup& setup) { return std::make_unique<MatchWriter>(setup, query); });
  if (query.counts) output.print(fmt::format("{}\n", query.count));
  if (query.skipped_any) context.warn(*query.skipped_any);
  return exit_done;
}

}  // namespace

Command get_command() {
  return {
      .name = "get",
      .summary = "print the values at a path, one a line",
      .operands = "PATH [FILE...]",
      .description =
          "A path reads node[2].attr[\"shape\"].dim[*].size. In it, [-1] is the last element, "
          "(pkg.ext) an extension, ..name each set field of that name at any depth, and ..<Type> "
          "each submessage of that type. Put it in single quotes for the shell.\n\n"
          "Scalars print bare, and messages on one line of the text format. A string that is not "
          "printable on one line is quoted. An absent element or key prints nothing, as does an "
          "unset field that has presence.\n\n"
          "With --to, --to-framing, or an output whose name tells a format, the matches are "
          "written as records. They must be messages of one type.",
      .examples = {{"one field of each element",
                    "dynmsg get -s library.proto -t Shelf 'books[*].title' shelf.binpb"},
                   {"a field wherever it is, and where that is",
                    "dynmsg get -s library.proto -t Shelf --paths ..copies shelf.binpb"},
                   {"every submessage of a type, as JSON Lines",
                    "dynmsg get -s library.proto -t Shelf --to json '..<Book>' shelf.binpb"}},
      .options = join({type_flags(),
                       {{"paths", 'p', "", "start each line with the value's path and a tab"},
                        {"names", 'n', "", "start each line with the record's name and a tab"},
                        {"count", 'c', "", "print only how many values there are"},
                        {"raw", 0, "", "write strings and bytes exactly, with nothing between"},
                        {"defaults", 0, "", "print an unset field's default"},
                        {"unpack-any", 0, "", "let the path go into the message in an Any"}},
                       record_output_flags(),
                       redact_flags(),
                       range_flags(),
                       input_flags()}),
      .min_operands = 1,
      .run = get,
  };
}

}  // namespace dynmsg::cli

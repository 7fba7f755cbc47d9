#include <fmt/format.h>

#include <dynmsg/compat.hpp>
#include <dynmsg/json_writer.hpp>

#include "args/options.hpp"
#include "io/inputs.hpp"

namespace dynmsg::cli {
namespace {

/// The ways that `--only` names, or all.
Harm wanted_harm(const Arguments& arguments) {
  const bool all = !arguments.has("only");
  Harm harm{all, all, all};
  for (const std::string& way : arguments.values("only")) {
    (way == "wire" ? harm.wire : way == "json" ? harm.json : harm.values) = true;
  }
  return harm;
}

MessageType type_in(const Schema& schema, std::string_view name, const std::string& file,
                    std::string_view usual_hint) {
  const Result<MessageType> type = schema.message(name);
  if (type) return *type;
  const Error error = type.error().with_file(file);
  throw Exception(error.hint().empty() ? error.with_hint(std::string(usual_hint)) : error);
}

class CompatReport {
 public:
  explicit CompatReport(Context& context)
      : context_(context), output_(context.output()), as_json_(wants_json(context.arguments())) {
    json_.begin_object();
  }

  void findings(std::vector<Incompatibility> found) {
    const Harm wanted = wanted_harm(context_.arguments());
    std::erase_if(found, [&](const auto& finding) { return !finding.harm.overlaps(wanted); });
    json_.key("findings").begin_array();
    for (const Incompatibility& finding : found) {
      json_.begin_object().member("path", finding.path).member("message", finding.message);
      json_.member("wire", finding.harm.wire).member("json", finding.harm.json);
      json_.member("values", finding.harm.values).end();
      print(finding.harm.wire ? Style::red : Style::yellow, finding.to_string());
    }
    json_.end();
    clean_ = found.empty();
    summary_ = clean_ ? "no findings" : counted(found.size(), "finding");
  }

  void warnings(const std::vector<CompatWarning>& found) {
    json_.key("warnings").begin_array();
    for (const auto& [path, message] : found) {
      json_.begin_object().member("path", path).member("message", message).end();
      context_.warn(Error(ErrorCode::invalid_schema, message, {.path = path}));
    }
    json_.end();
  }

  void records(const MessageType& before, const MessageType& after,
               std::span<const std::string> files) {
    const DecodeOptions options = decode_options(context_.arguments());
    Inputs inputs(context_, files, one_type, before);
    std::uint64_t records = 0;
    std::uint64_t changed = 0;
    json_.key("changes").begin_array();
    while (inputs.next()) {
      inputs.test_type();
      const auto changes =
          record_changes(before, after, inputs.record().bytes, inputs.format(), options);
      if (!changes) throw Exception(inputs.locate(changes.error()));
      ++records;
      if (!changes->empty()) ++changed;
      for (const auto& [path, message] : *changes) {
        Place place{.file = inputs.file(), .path = path};
        if (inputs.framing() != Framing::single) place.record = inputs.record().number;
        json_.begin_object().member("file", place.file);
        if (place.record) json_.member("record", *place.record);
        json_.member("path", path).member("message", message).end();
        print(Style::cyan, Error(ErrorCode::type_mismatch, message, place).to_string());
      }
    }
    json_.end().member("records", records).member("changed_records", changed);
    clean_ = clean_ && changed == 0;
    summary_ += fmt::format("; {} of {} would change", changed, counted(records, "record"));
  }

  int finish() {
    json_.member("compatible", clean_).end();
    if (as_json_) {
      output_.print(json_.take());
    } else {
      context_.say_at_end(summary_);
    }
    return clean_ ? exit_done : exit_finding;
  }

 private:
  /// Prints the JSON so far, or else the line.
  void print(Style style, const std::string& line) {
    const std::string json = json_.take();
    output_.print(as_json_ ? json : output_.paint(style, line) + '\n');
  }

  Context& context_;
  Output& output_;
  bool as_json_;
  JsonWriter json_;
  std::string summary_;
  bool clean_ = true;
};

int run_compat(Context& context) {
  const Arguments& arguments = context.arguments();
  const std::span<const std::string> operands = arguments.operands;
  const std::optional<std::string> name = arguments.value("type");
  if (!name && (operands.size() > 2 || arguments.has("new-type"))) {
    usage_error("the message type is needed: give it with -t TYPE",
                "dynmsg describe lists the types of a schema");
  }
  const Schema before = context.load_schema(operands.subspan(0, 1));
  const Schema after = context.load_schema(operands.subspan(1, 1));
  CompatReport report(context);
  if (!name) {
    report.findings(incompatibilities(before, after));
    report.warnings(compat_warnings(before, after));
    return report.finish();
  }
  const MessageType old_type =
      type_in(before, *name, operands[0], "dynmsg describe lists the types of a schema");
  const MessageType new_type = type_in(after, arguments.value("new-type").value_or(*name),
                                       operands[1], "if it was renamed, give --new-type");
  report.findings(incompatibilities(old_type, new_type));
  report.warnings(compat_warnings(old_type, new_type));
  if (operands.size() > 2) report.records(old_type, new_type, operands.subspan(2));
  return report.finish();
}

}  // namespace

Command compat_command() {
  Options schema_options = type_flags();
  std::erase_if(schema_options, [](const Option& flag) { return flag.name == "schema"; });
  return {
      .name = "compat",
      .summary = "find what a change of schema breaks",
      .operands = "OLD NEW [FILE...]",
      .description =
          "OLD and NEW are each whatever -s takes elsewhere, such as a folder. Prints a line for "
          "each harmful change, marked wire if the versions cannot rely on each other's binary "
          "messages, json if NEW refuses or misreads OLD's JSON, and values if OLD's binary "
          "messages can lose a value. Given -t and files of OLD's records, it also names those "
          "that NEW reads differently. Exits with 0 if it finds nothing, 1 if it does, and 2 on "
          "trouble. Warnings about numbers that are left unreserved do not change that.",
      .examples = {{"two versions", "dynmsg compat old.proto new.proto"},
                   {"only what harms binary messages",
                    "dynmsg compat --only wire --only values old.proto new.proto"},
                   {"the records that would change",
                    "dynmsg compat -t Shelf old.proto new.proto shelf.binpb"}},
      .options = join({schema_options,
                       {{"type", 't', "TYPE", "compare only this type and those that it holds"},
                        {"new-type", 0, "TYPE", "its name in NEW, if that is another"},
                        {.name = "only",
                         .value = "HARM",
                         .help = "list only the schema changes that do this harm",
                         .choices = {"wire", "json", "values"},
                         .repeats = true}},
                       report_flags(),
                       input_flags()}),
      .min_operands = 2,
      .run = run_compat,
  };
}

}  // namespace dynmsg::cli

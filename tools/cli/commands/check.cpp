#include <fmt/format.h>

#include <dynmsg/check.hpp>

#include "args/options.hpp"
#include "io/json_writer.hpp"
#include "io/shares.hpp"

namespace dynmsg::cli {
namespace {

void write_object(JsonWriter& json, FindingKind kind, const Error& error) {
  const Place& place = error.place();
  json.begin_object().member("kind", to_string(kind)).member("file", place.file);
  if (place.record) json.member("record", *place.record);
  if (place.offset) json.member("offset", *place.offset);
  if (place.line) json.member("line", *place.line);
  if (place.column) json.member("column", *place.column);
  json.member("path", place.path).member("message", error.message());
  if (!error.hint().empty()) json.member("hint", error.hint());
  json.end();
}

/// Is given the findings of each record in turn, be there none.
using Verdict = std::function<void(const std::vector<Finding>&)>;

class CheckShare : public Share {
 public:
  CheckShare(const MessageType& type, const Verdict& verdict) : Share(type), verdict_(verdict) {}

  void work(const InputRecord& record) override {
    found_.push_back(check_record(message, record.bytes, record.format, *record.options));
    for (auto& [kind, error] : found_.back()) {
      // The usual advice would come again with every finding.
      const Error located = record.place(error);
      error = kind == FindingKind::damage ? located : located.with_hint(error.hint());
    }
  }

  void hand_in() override {
    for (const std::vector<Finding>& findings : found_) verdict_(findings);
    found_.clear();
  }

 private:
  const Verdict& verdict_;
  std::vector<std::vector<Finding>> found_;
};

int run_check(Context& context) {
  const Arguments& arguments = context.arguments();
  const bool as_json = wants_json(arguments);
  Inputs inputs(context, arguments.operands);
  const MessageType type = context.type();
  Output& output = context.output();
  JsonWriter json;
  json.begin_object().key("findings").begin_array();

  std::uint64_t records = 0;
  std::uint64_t faulty_records = 0;
  std::uint64_t findings = 0;
  bool trouble = false;
  const Verdict verdict = [&](const std::vector<Finding>& found) {
    ++records;
    if (!found.empty()) ++faulty_records;
    findings += found.size();
    for (const auto& [kind, error] : found) {
      if (as_json) write_object(json, kind, error);
      output.print(as_json ? json.take() : error.to_string() + '\n');
    }
  };
  inputs.on_fault([&](const Error& fault) {
    if (fault.code() != ErrorCode::io) return verdict({{FindingKind::damage, fault}});
    trouble = true;
    context.report(fault);
  });
  share_out(context, inputs, [&](Output&) { return std::make_unique<CheckShare>(type, verdict); });

  if (as_json) {
    json.end().member("records", records).member("faulty_records", faulty_records).end();
    output.print(json.take());
  } else if (findings == 0) {
    context.say_at_end("no findings in " + counted(records, "record"));
  } else {
    context.say_at_end(fmt::format("{} in {} of {}", counted(findings, "finding"), faulty_records,
                                   counted(records, "record")));
  }
  return trouble ? exit_trouble : findings != 0 ? exit_finding : exit_done;
}

}  // namespace

Command check_command() {
  return {
      .name = "check",
      .summary = "find damaged records, and what does not fit the schema",
      .operands = "[FILE...]",
      .description =
          "Prints a line for each damaged record, missing required field, unknown field and "
          "unknown enum value, with its record and path. It goes on after damage wherever the "
          "framing tells where the next record starts. Exits with 0 if it finds nothing, 1 if it "
          "does, and 2 if a file cannot be read.",
      .examples = {{"one message", "dynmsg check -s library.proto -t Shelf shelf.binpb"},
                   {"every shard, for a script", "dynmsg check -t Example --to json *.tfrecord"}},
      .options = join({type_flags(), report_flags(), range_flags(), input_flags()}),
      .run = run_check,
  };
}

}  // namespace dynmsg::cli

#include <algorithm>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <dynmsg/check.hpp>

#include "args/options.hpp"
#include "io/jobs.hpp"
#include "io/json_writer.hpp"
#include "io/rule_checks.hpp"

namespace dynmsg::cli {
namespace {

void write_object(JsonWriter& json, std::string_view kind, const Error& error) {
  const Place& place = error.place();
  json.begin_object().member("kind", kind).member("file", place.file);
  if (place.record) json.member("record", *place.record);
  if (place.offset) json.member("offset", *place.offset);
  if (place.line) json.member("line", *place.line);
  if (place.column) json.member("column", *place.column);
  json.member("path", place.path).member("message", error.message());
  if (!error.hint().empty()) json.member("hint", error.hint());
}

struct FaultyRecord {
  std::vector<Finding> findings;
  std::vector<RuleFinding> of_rules{};
};

/// Prints findings, and counts them and the records.
struct CheckTotals {
  Output& output;
  bool as_json;
  JsonWriter json{};
  std::uint64_t records = 0;
  std::uint64_t faulty_records = 0;
  std::uint64_t findings = 0;

  void add_faulty(const FaultyRecord& found) {
    ++records;
    ++faulty_records;
    findings += found.findings.size() + found.of_rules.size();
    for (const auto& [kind, error] : found.findings) {
      if (as_json) write_object(json, to_string(kind), error);
      output.print(as_json ? json.end().take() : error.to_string() + '\n');
    }
    for (const RuleFinding& finding : found.of_rules) {
      if (as_json) write_object(json, finding.rule_id ? "violation" : "rule_error", finding.error);
      if (as_json && finding.rule_id) json.member("rule", *finding.rule_id);
      if (as_json && finding.for_key) json.member("for_key", true);
      output.print(as_json ? json.end().take() : finding.to_string() + '\n');
    }
  }
};

class CheckJob : public CommandJob {
 public:
  CheckJob(const JobSetup& setup, const RuleChecks& rules, CheckTotals& totals)
      : CommandJob(setup), totals_(totals), apply_rules_(rules.make_check()) {}

 private:
  /// What is kept for one of the types that take turns in the input.
  struct ForType {
    MessageType type;
    RecordChecker checker{type};
    DynamicMessage message{type};
  };

  void turn_to(const MessageType& type) {
    constexpr std::size_t most_types = 64;
    type_ = &type;
    // Not by `==`, since equal types may differ in their rules.
    const auto known = std::ranges::find_if(
        kept_, [&](auto& kept) { return kept.type.full_name().data() == type.full_name().data(); });
    if (known != kept_.end()) {
      current_ = &*known;
      return;
    }
    if (kept_.size() == most_types) kept_.clear();
    current_ = &kept_.emplace_back(ForType{type});
  }

  void work(const ScanRecord& record) override {
    if (record.type != type_) turn_to(*record.type);
    DynamicMessage& parsed = current_->message;
    std::vector<Finding> found =
        current_->checker.check(parsed, record.bytes, record.format, *record.options);
    if (wants_test(record)) {
      take_test(record,
                found.empty() ? doubt_about(record, parsed) : parse_and_doubt(record, parsed));
    }
    std::vector<RuleFinding> of_rules;
    if (apply_rules_ && (found.empty() || decode_leniently(record))) {
      of_rules = apply_rules_(record, parsed);
    }
    if (found.empty() && of_rules.empty()) {
      ++sound_records_;
      return;
    }
    for (auto& [kind, error] : found) {
      // The usual advice would come again with every finding.
      error = kind == FindingKind::damage ? locate(record, error) : record.place(error);
    }
    faulty_.push_back({std::move(found), std::move(of_rules)});
  }

  /// A record with other findings may still be readable, and break rules too.
  bool decode_leniently(const ScanRecord& record) {
    DecodeOptions options = *record.options;
    options.allow_partial = options.ignore_unknown_keys = true;
    return dynmsg::decode(current_->message, record.bytes, record.format, options).has_value();
  }

  void merge() override {
    type_ = nullptr;  // Another type may get its address.
    totals_.records += std::exchange(sound_records_, 0);
    for (const FaultyRecord& found : faulty_) totals_.add_faulty(found);
    faulty_.clear();
  }

  CheckTotals& totals_;
  RuleCheck apply_rules_;
  std::vector<ForType> kept_;
  ForType* current_ = nullptr;
  const MessageType* type_ = nullptr;  // Of the last record in this batch.
  std::uint64_t sound_records_ = 0;
  std::vector<FaultyRecord> faulty_;
};

int run_check(Context& context) {
  const Arguments& arguments = context.arguments();
  Inputs inputs(context, arguments.operands, any_types);
  const RuleChecks rules(context, inputs.brings_types());
  CheckTotals totals{context.output(), wants_json(arguments)};
  totals.json.begin_object().key("findings").begin_array();

  bool trouble = false;
  inputs.on_fault([&](const Error& fault) {
    if (fault.code() != ErrorCode::io) return totals.add_faulty({{{FindingKind::damage, fault}}});
    trouble = true;
    context.report(fault);
  });
  run_jobs(context, inputs,
           [&](const JobSetup& setup) { return std::make_unique<CheckJob>(setup, rules, totals); });
  rules.finish();

  auto& [output, as_json, json, records, faulty_records, findings] = totals;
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
          "framing tells where the next record starts. With --rules it also prints each violation "
          "of the schema's buf.validate rules. Exits with 0 if it finds nothing, 1 if it "
          "does, and 2 if a file cannot be read.",
      .examples = {{"one message", "dynmsg check -s library.proto -t Shelf shelf.binpb"},
                   {"every shard, for a script", "dynmsg check -t Example --to json *.tfrecord"}},
      .options = join({type_flags(),
                       {{"rules", 0, "", "apply the schema's buf.validate rules"}},
                       report_flags(),
                       range_flags(),
                       input_flags()}),
      .run = run_check,
  };
}

}  // namespace dynmsg::cli

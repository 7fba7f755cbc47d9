#include "io/carried_types.hpp"

#include <algorithm>
#include <optional>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include <dynmsg/confluent.hpp>

#include "args/options.hpp"
#include "io/in_place.hpp"
#include "io/network.hpp"

namespace dynmsg::cli {
namespace {

constexpr std::string_view how_to_list = "dynmsg describe -s LOG lists a log's topics and types";

/// Without schemas, only equal envelopes are sure to hold one type.
EnvelopeReader refusing_mixed_envelopes(EnvelopeReader read) {
  return [read = std::move(read),
          first = std::optional<ConfluentHeader>()](const ScanRecord& record) mutable {
    Result<Envelope> envelope = read(record);
    if (!envelope || envelope->is_tombstone) return envelope;
    const ConfluentHeader header = parse_confluent_header(record.bytes).value();
    if (!first) first = header;
    if (std::tie(header.id, header.guid, header.indexes) !=
        std::tie(first->id, first->guid, first->indexes)) {
      envelope = Error(ErrorCode::type_mismatch,
                       "the envelope differs from the first record's, so the types may be mixed",
                       {}, "give the schemas with --registry or -s");
    }
    return envelope;
  };
}

}  // namespace

bool is_log(const Arguments& arguments, const std::string& file) {
  const std::optional<Framing> given = input_format(arguments).framing;
  return (given ? given : file_format_of(file).framing) == Framing::mcap;
}

CarriedTypes::CarriedTypes(Context& context, std::span<const std::string> files)
    : context_(context), has_envelope_(context.arguments().has("envelope")) {
  const Arguments& arguments = context.arguments();
  const auto names_log = [&](const std::string& file) { return is_log(arguments, file); };
  has_log_ = std::ranges::any_of(files, names_log);
  has_only_logs_ = std::ranges::all_of(files, names_log);
  all_ = has_only_logs_ || (has_envelope_ && arguments.has("registry"));
  if (has_log_ && has_envelope_) usage_error("the messages of an MCAP log have no envelope");
  if (arguments.has("registry") && !has_envelope_) {
    usage_error("--registry works only with --envelope confluent");
  }
  // Of the two sides of a diff, one may be a log.
  if (arguments.has("topic") && !has_log_ && !std::ranges::any_of(arguments.operands, names_log)) {
    usage_error("--topic works only on an MCAP log", "give --framing mcap, or name it .mcap");
  }
  if (any() && writes_an_input(arguments, files)) {
    throw Exception({ErrorCode::invalid_argument,
                     fmt::format("the output is also an input, and would lose its {}",
                                 has_log_ ? "topics, times and schemas" : "envelopes"),
                     {.file = arguments.value("output").value_or("standard output")},
                     "write to another file"});
  }
}

EnvelopeReader CarriedTypes::envelope_reader(const ScanOptions& options) const {
  std::shared_ptr<SchemaStore> store = open_schema_registry(context_.arguments());
  if (store) return confluent_envelopes(std::move(store));
  if (options.type) return confluent_envelopes(*options.type);
  if (context_.has_record_schema()) return confluent_envelopes(context_.schema()).value();
  EnvelopeReader untyped = confluent_envelopes(nullptr);
  return options.mixed == MixedTypes::allow ? untyped : refusing_mixed_envelopes(untyped);
}

void CarriedTypes::configure(ScanOptions& options) const {
  if (!any()) return;
  const Arguments& arguments = context_.arguments();
  if (all_ && !options.type && context_.has_record_schema()) {
    usage_error("the records bring their own schemas, so -s needs -t",
                "leave -s out, or name the type that it is to replace");
  }
  if (const std::optional<std::string> name = arguments.value("type")) {
    options.type_name = options.type ? fmt::format(".{}", options.type->full_name()) : *name;
  }
  if (has_envelope_) options.read_envelope = envelope_reader(options);
  options.tally = tally_;
}

void CarriedTypes::refuse_untyped() const {
  const std::optional<std::string> name = context_.arguments().value("type");
  if (tally_->other_types != 0 && name) {
    usage_error(fmt::format("no record is of a type named \"{}\"", *name),
                std::string(has_log_ ? how_to_list : "dynmsg show prints the type of each"));
  }
  warn_of_absent_topics();
  usage_error("there is no record to take the type from", "give it with -s and -t");
}

std::vector<std::string> CarriedTypes::notes() const {
  std::vector<std::string> lines;
  const auto passed_over = [&](std::uint64_t count, std::string_view noun, std::string_view why) {
    if (count != 0)
      lines.push_back(fmt::format("note: passed over {}{}", counted(count, noun), why));
  };
  passed_over(tally_->other_types, "record", " of other types");
  passed_over(tally_->other_encodings, "message", " in other encodings than protobuf");
  passed_over(tally_->tombstones, "tombstone", "");
  if (tally_->other_versions != 0) {
    lines.push_back(fmt::format(
        "note: read {} of another version of the type as the first record's; -s and -t choose one",
        counted(tally_->other_versions, "record")));
  }
  return lines;
}

void CarriedTypes::warn_of_absent_topics() const {
  for (const std::string& topic : context_.arguments().values("topic")) {
    if (!has_log_ || tally_->topics_found.contains(topic)) continue;
    context_.warn({ErrorCode::not_found,
                   fmt::format("there is no topic named \"{}\"", topic),
                   {},
                   std::string(how_to_list)});
  }
}

}  // namespace dynmsg::cli

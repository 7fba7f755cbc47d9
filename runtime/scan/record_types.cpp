#include "runtime/scan/record_types.hpp"

#include <fmt/format.h>

#include <dynmsg/diagnostics.hpp>

#include "runtime/base/access.hpp"
#include "runtime/base/wording.hpp"
#include "runtime/stream/mcap/records.hpp"

namespace dynmsg::detail::scan {

using Fate = RecordLabel::Fate;

Error in_schema(std::string_view name, const Error& error) {
  const bool is_damage =
      error.code() == ErrorCode::malformed || error.code() == ErrorCode::truncated;
  // Its own place is in the schema, and must not pass for one in the input.
  return {is_damage ? ErrorCode::invalid_schema : error.code(),
          fmt::format("schema {}: {}", name, error.with_hint("").to_string()),
          {},
          error.hint()};
}

RecordTypes::RecordTypes(const ScanOptions& options) : options_(options) {
  if (options.type && options.mixed != MixedTypes::allow) only_name_ = options.type->full_name();
}

void RecordTypes::use_store(LabelStore& store) {
  store_ = &store;
  channels_.clear();
  plain_channels_.clear();
  envelopes_.clear();
}

Result<RecordLabel> RecordTypes::choose(std::string_view name,
                                        const std::function<Result<MessageType>()>& load) {
  const std::string& wanted = options_.type_name;
  if (!wanted.empty() && find_by_suffix(wanted, {name}).empty()) {
    return RecordLabel{.fate = Fate::passed_over};
  }
  if (!only_name_ && (!wanted.empty() || options_.mixed != MixedTypes::allow)) only_name_ = name;
  if (only_name_ && name != *only_name_) {
    if (!wanted.empty()) {
      return Error(ErrorCode::ambiguous,
                   fmt::format("{} may mean {} or {}", quote_excerpt(wanted), *only_name_, name),
                   {}, "give the type's full name, after a dot if it has no package");
    }
    return Error(
        ErrorCode::type_mismatch,
        fmt::format("the record is of type {}, but all must be of type {}", name, *only_name_), {},
        "keep the records of one type, as -t does, or of one topic");
  }
  if (options_.type && options_.type->full_name() == name) return RecordLabel{&*options_.type};

  Result<MessageType> type = load();
  if (!type) return type.error();
  if (!first_ || options_.mixed != MixedTypes::as_first) *type = specialized(*type);
  if (!first_) first_ = *type;
  if (options_.mixed == MixedTypes::as_first) {
    return RecordLabel{.type = &*first_,
                       .fate = *type == *first_ ? Fate::given : Fate::given_as_other_version};
  }
  return RecordLabel{&store_->types.emplace(&Access::def(*type), *type).first->second};
}

MessageType RecordTypes::specialized(const MessageType& type) {
  for (const auto& [plain, fast] : specialized_) {
    if (&Access::def(plain) == &Access::def(type)) return fast;
  }
  MessageType fast = type.specialized(options_.specialize_for_bytes >> specialized_.size());
  if (&Access::def(fast) != &Access::def(type)) specialized_.emplace_back(type, fast);
  return fast;
}

Result<MessageType> RecordTypes::compile(const mcap::Channel& channel) {
  const std::string& set = channel.schema->data;
  const auto failed = [&](const Error& error) {
    return in_schema("of topic " + quote_excerpt(channel.topic), error);
  };
  const Schema* schema = schemas_.find(set);
  if (schema == nullptr) {
    const Result<Schema> loaded = Schema::from_bytes(set);
    if (!loaded) return failed(loaded.error());
    schema = &schemas_.add(set, *loaded, set.size());
  }
  Result<MessageType> type = schema->message(channel.schema->name);
  if (!type) return failed(type.error());
  return type;
}

const RecordLabel* RecordTypes::counted(const RecordLabel& label) {
  if (label.fate == Fate::given_as_other_version) ++tally().other_versions;
  if (label.fate != Fate::passed_over) return &label;
  ++tally().other_types;
  return nullptr;
}

Result<const RecordLabel*> RecordTypes::of_message(std::uint16_t id, const mcap::Channel& channel) {
  if (id >= channels_.size()) {
    channels_.resize(std::size_t{id} + 1);
    plain_channels_.resize(channels_.size());
  }
  if (channels_[id] == nullptr) {
    std::string_view name = channel.schema->name;
    if (name.starts_with('.')) name.remove_prefix(1);
    Result<RecordLabel> label = choose(name, [&] { return compile(channel); });
    if (!label) return label.error();
    label->header_size = mcap::message_header_size;
    label->topic = channel.topic;
    channels_[id] = &store_->labels.emplace_back(std::move(*label));
    if (channels_[id]->fate == Fate::given) plain_channels_[id] = channels_[id];
  }
  return counted(*channels_[id]);
}

Result<const RecordLabel*> RecordTypes::of_envelope(const Envelope& envelope) {
  if (envelope.is_tombstone) {
    ++tally().tombstones;
    return nullptr;
  }
  const MessageType* type = envelope.type;
  const void* identity = type != nullptr ? &Access::def(*type) : nullptr;
  const RecordLabel*& known = envelopes_[{identity, envelope.header_size}];
  if (known == nullptr) {
    Result<RecordLabel> label = RecordLabel{options_.type ? &*options_.type : nullptr};
    if (type != nullptr) {
      store_->types.emplace(identity, *type);  // So that no other type gets its address.
      label = choose(type->full_name(), [&] { return Result<MessageType>(*type); });
    }
    if (!label) return label.error();
    label->header_size = envelope.header_size;
    known = &store_->labels.emplace_back(std::move(*label));
  }
  return counted(*known);
}

}  // namespace dynmsg::detail::scan

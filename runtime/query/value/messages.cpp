#include "runtime/query/value/messages.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include <fmt/format.h>

#include <dynmsg/any.hpp>
#include <dynmsg/builder.hpp>
#include <dynmsg/json.hpp>

#include "runtime/query/value/print.hpp"
#include "runtime/query/value/type.hpp"

namespace dynmsg::detail::cel {
namespace {

constexpr std::uint64_t message_cost = 100;

/// What a parse may use. A limit of 0 would mean the default.
Limits parse_limits(const Frame& frame) {
  return {.max_memory = std::max<std::size_t>(frame.memory_left(), 1)};
}

QueryValue kept(Frame& frame, DynamicMessage message) {
  const Form form = form_of(message.type().full_name());
  const MessageView view = Storage::of(frame.arena).keep(std::move(message));
  frame.expect_room(0);
  return from_message(view, form);
}

QueryValue unpacked(Frame& frame, MessageView any) {
  frame.charge(message_cost + any.get<std::string_view>("value").size() +
               any.get<std::string_view>("type_url").size());
  const ParseOptions options{.allow_partial = true, .borrow = true, .limits = parse_limits(frame)};
  const bool is_well_known = form_of(any_type_name(any)) != Form::plain;
  Result<DynamicMessage> payload =
      unpack_any(any, is_well_known ? well_known_schema() : frame.settings.schema, options);
  if (!payload) return frame.fail(payload.error());
  frame.charge(payload->space_used() / 16);
  return kept(frame, std::move(*payload));
}

/// The well-known type that carries a value in an `Any`, by the value's kind.
constexpr std::array<std::string_view, 11> carriers{
    "Value",      "BoolValue", "Int64Value", "UInt64Value", "DoubleValue", "StringValue",
    "BytesValue", "Timestamp", "Duration",   "ListValue",   "Struct"};

}  // namespace

const Schema& well_known_schema() {
  static const Schema schema = [] {
    std::string source = "syntax = 'proto3';";
    for (const char* file :
         {"any", "duration", "empty", "field_mask", "struct", "timestamp", "wrappers"}) {
      source += fmt::format("import 'google/protobuf/{}.proto';", file);
    }
    return SchemaBuilder().add_source("well_known.proto", source).build().value();
  }();
  return schema;
}

QueryValue settle_message(Frame& frame, QueryValue message) {
  for (std::size_t depth = 0; message.kind() == QueryKind::message; ++depth) {
    if (Values::form(message) == Form::plain) break;
    if (Values::form(message) != Form::any) {
      return frame.fail(ErrorCode::out_of_range,
                        fmt::format("the {} is out of range", type_name(message)));
    }
    frame.expect_depth(depth);
    message = unpacked(frame, message.as<MessageView>());
  }
  return message;
}

QueryValue MessageBuilder::finish() && {
  frame_.charge(message_cost + (message_.space_used() - counted_) / 8);
  return settle(frame_, kept(frame_, std::move(message_)));
}

bool MessageBuilder::stored(const Result<void>& outcome) {
  const std::size_t size = std::max(counted_, message_.space_used());
  frame_.charge(8 + (size - std::exchange(counted_, size)) / 4);
  frame_.expect_room(size);
  return outcome || !failed(frame_.fail(outcome.error()));
}

bool MessageBuilder::mismatch(std::string_view target, const QueryValue& value) {
  return stored(Error(ErrorCode::type_mismatch,
                      fmt::format("{} cannot hold a value of type {}", target, type_name(value))));
}

std::optional<Value> MessageBuilder::scalar(Field field, const QueryValue& value) {
  if (value.kind() == kind_of(field.kind())) {
    switch (value.kind()) {
      case QueryKind::boolean: return value.as<bool>();
      case QueryKind::signed_integer: return value.as<std::int64_t>();
      case QueryKind::unsigned_integer: return value.as<std::uint64_t>();
      case QueryKind::float64:
        if (field.kind() == FieldKind::float32) return static_cast<float>(value.as<double>());
        return value.as<double>();
      default: return value.as<std::string_view>();
    }
  }
  (void)mismatch(field.full_name(), value);
  return std::nullopt;
}

bool MessageBuilder::set(MessageRef message, Field field, const QueryValue& value) {
  if (field.is_list()) return set_list(message.mutable_list(field), value);
  if (field.is_map()) return set_map(message.mutable_map(field), value);
  if (field.kind() != FieldKind::message) {
    const std::optional<Value> single = scalar(field, value);
    return single && stored(message.try_set(field, *single));
  }
  if (value.kind() == QueryKind::null) {
    const Form form = form_of(field.message_type().full_name());
    // To the other forms null is a value, or a wrong one.
    if (form <= Form::wrapper && form != Form::any) return true;
  }
  return fill(message.mutable_message(field), value);
}

bool MessageBuilder::set_list(ListRef list, const QueryValue& elements) {
  const Field field = list.field();
  if (elements.kind() != QueryKind::list) return mismatch(field.full_name(), elements);
  for (std::size_t index = 0; index < elements.size(); ++index) {
    const QueryValue element = element_at(elements, index);
    if (field.kind() == FieldKind::message) {
      if (!fill(list.add_message(), element)) return false;
    } else {
      const std::optional<Value> single = scalar(field, element);
      if (!single || !stored(list.try_add(*single))) return false;
    }
  }
  return true;
}

bool MessageBuilder::set_map(MapRef map, const QueryValue& entries) {
  const Field field = map.field();
  if (entries.kind() != QueryKind::map) return mismatch(field.full_name(), entries);
  const Field values = field.map_value();
  return each_entry(entries, [&](const QueryValue& given_key, const QueryValue& value) {
    const std::optional<Value> key = scalar(field.map_key(), given_key);
    if (!key) return false;
    if (values.kind() == FieldKind::message) {
      return stored(map.try_set(*key, values.default_value())) &&
             fill(map.mutable_message(*key), value);
    }
    const std::optional<Value> single = scalar(values, value);
    return single && stored(map.try_set(*key, *single));
  });
}

bool MessageBuilder::fill(MessageRef message, const QueryValue& value) {
  const MessageType type = message.type();
  if (value.kind() == QueryKind::message && value.as<MessageView>().type() == type) {
    message.copy_from(value.as<MessageView>());
    return stored({});
  }
  const QueryValue settled = settle(frame_, value);
  if (failed(settled)) return false;
  const QueryKind kind = settled.kind();
  switch (const Form form = form_of(type.full_name())) {
    case Form::any: return pack(message, settled);
    case Form::wrapper: return set(message, type.field("value"), settled);
    case Form::timestamp:
    case Form::duration:
      if (kind != (form == Form::timestamp ? QueryKind::timestamp : QueryKind::duration)) break;
      message.set("seconds", settled.as<QueryTime>().seconds);
      return stored(message.try_set("nanos", settled.as<QueryTime>().nanos));
    case Form::json_list:
    case Form::json_object:
      if (kind != (form == Form::json_list ? QueryKind::list : QueryKind::map)) break;
      return fill_json(message, settled);
    case Form::json_value: return fill_json(message, settled);
    default:
      if (kind != QueryKind::message || !(settled.as<MessageView>().type() == type)) break;
      return fill(message, settled);
  }
  return mismatch(type.full_name(), settled);
}

bool MessageBuilder::fill_json(MessageRef message, const QueryValue& value) {
  std::string& text = frame_.buffer();
  const Result<void> written = append_strict_json(text, value, frame_.memory_left());
  frame_.charge(message_cost + text.size() * 4);
  if (!written) return stored(written);
  const auto parsed = from_json(message.type(), text, {.limits = parse_limits(frame_)});
  if (!parsed) return stored(parsed.error());
  message.copy_from(*parsed);
  return stored({});
}

bool MessageBuilder::pack(MessageRef any, const QueryValue& value) {
  frame_.charge(message_cost);
  if (value.kind() == QueryKind::message) {
    return stored(pack_any(any, value.as<MessageView>(), {.allow_partial = true}));
  }
  if (value.kind() == QueryKind::type) return mismatch(any.type().full_name(), value);
  const std::string_view name = carriers[static_cast<std::size_t>(value.kind())];
  MessageBuilder carrier(frame_,
                         *well_known_schema().message(fmt::format("google.protobuf.{}", name)));
  return carrier.fill(carrier.message_, value) && stored(pack_any(any, carrier.message_));
}

}  // namespace dynmsg::detail::cel

#include "runtime/query/value/value.hpp"

#include <fmt/format.h>

#include "runtime/query/value/time.hpp"

namespace dynmsg {
namespace detail::cel {

Form form_of(std::string_view full_name) noexcept {
  constexpr std::string_view package = "google.protobuf.";
  if (!full_name.starts_with(package)) return Form::plain;
  std::string_view name = full_name.substr(package.size());
  if (name == "Timestamp") return Form::timestamp;
  if (name == "Duration") return Form::duration;
  if (name == "Any") return Form::any;
  if (name == "Struct") return Form::json_object;
  if (!name.ends_with("Value")) return Form::plain;
  name.remove_suffix(5);
  if (name.empty()) return Form::json_value;
  if (name == "List") return Form::json_list;
  for (const std::string_view wrapped :
       {"Bool", "Int32", "Int64", "UInt32", "UInt64", "Float", "Double", "String", "Bytes"}) {
    if (name == wrapped) return Form::wrapper;
  }
  return Form::plain;
}

std::string_view name_of(QueryKind kind) noexcept {
  constexpr std::array<std::string_view, 13> names{"null_type",
                                                   "bool",
                                                   "int",
                                                   "uint",
                                                   "double",
                                                   "string",
                                                   "bytes",
                                                   "google.protobuf.Timestamp",
                                                   "google.protobuf.Duration",
                                                   "list",
                                                   "map",
                                                   "message",
                                                   "type"};
  return names[static_cast<std::size_t>(kind)];
}

QueryValue from_message(MessageView message, Form form) {
  switch (form) {
    case Form::timestamp:
    case Form::duration: {
      const QueryTime time{message.get<std::int64_t>("seconds"),
                           message.get<std::int32_t>("nanos")};
      const auto kind = form == Form::timestamp ? QueryKind::timestamp : QueryKind::duration;
      if (is_valid_time(kind, time)) return Values::time(kind, time);
      break;
    }
    case Form::wrapper: return from_single(message.get("value"), Form::plain);
    case Form::json_list:
      return Values::field(QueryKind::list, message.list("values"), Form::json_value);
    case Form::json_object:
      return Values::field(QueryKind::map, message.map("fields"), Form::json_value,
                           FieldKind::string);
    case Form::json_value:
      for (const FieldValue set : message.fields()) {
        if (set.value.kind() == ValueKind::enumeration) break;
        return from_single(set.value,
                           set.field.name() == "list_value" ? Form::json_list : Form::json_object);
      }
      return {};
    default: break;
  }
  return Values::make(QueryKind::message, std::bit_cast<Values::Words>(message), form);
}

namespace {

Form element_form(Field field) {
  const Field element = field.is_map() ? field.map_value() : field;
  return element.kind() == FieldKind::message ? form_of(element.message_type().full_name())
                                              : Form::plain;
}

}  // namespace

FieldReader::FieldReader(Field field) : field_(field), form_(element_form(field)) {
  if (field.is_map()) key_kind_ = field.map_key().kind();
  if (field.is_list() || field.kind() == FieldKind::message) return;
  if (field.kind() == FieldKind::enumeration) enum_type_ = field.enum_type();
  is_scalar_ = !enum_type_;
}

QueryValue FieldReader::read_composite(MessageView message) const {
  const Value value = message.get(field_);
  if (value.kind() == ValueKind::list) {
    return Values::field(QueryKind::list, value.as<ListView>(), form_);
  }
  if (value.kind() == ValueKind::map) {
    return Values::field(QueryKind::map, value.as<MapView>(), form_, key_kind_);
  }
  if ((form_ == Form::wrapper || form_ == Form::any) && !message.has(field_)) return {};
  return from_message(value.as<MessageView>(), form_);
}

QueryValue element_at(const QueryValue& list, std::size_t index) {
  if (!Values::in_field(list)) return Values::items<QueryValue>(list)[index];
  const auto view = Values::view<ListView>(list);
  const Value value = view[index];
  if (value.kind() != ValueKind::enumeration) return from_single(value, Values::form(list));
  return Values::enumerator(value.as<std::int64_t>(), view.field().enum_type());
}

QueryValue from_entry(const QueryValue& map, const Value& value) {
  if (value.kind() != ValueKind::enumeration) return from_single(value, Values::form(map));
  return Values::enumerator(value.as<std::int64_t>(),
                            Values::view<MapView>(map).field().map_value().enum_type());
}

namespace {

QueryValue from_any_value(const Value& value) {
  if (value.kind() == ValueKind::list) {
    const auto list = value.as<ListView>();
    return Values::field(QueryKind::list, list, element_form(list.field()));
  }
  if (value.kind() == ValueKind::map) {
    const auto map = value.as<MapView>();
    return Values::field(QueryKind::map, map, element_form(map.field()),
                         map.field().map_key().kind());
  }
  return from_single(value, value.kind() == ValueKind::message
                                ? form_of(value.as<MessageView>().type().full_name())
                                : Form::plain);
}

QueryValue checked_time(QueryKind kind, QueryTime time) {
  if (!is_valid_time(kind, time)) {
    raise({ErrorCode::out_of_range, fmt::format("no {} has {} seconds and {} nanoseconds",
                                                name_of(kind), time.seconds, time.nanos)});
  }
  return Values::time(kind, time);
}

}  // namespace
}  // namespace detail::cel

using detail::cel::Values;

QueryValue::QueryValue(const Value& value) : QueryValue(detail::cel::from_any_value(value)) {}

QueryValue QueryValue::bytes(std::string_view bytes) noexcept {
  return Values::text(QueryKind::bytes, bytes);
}
QueryValue QueryValue::timestamp(QueryTime time) {
  return detail::cel::checked_time(QueryKind::timestamp, time);
}
QueryValue QueryValue::duration(QueryTime time) {
  return detail::cel::checked_time(QueryKind::duration, time);
}

std::optional<EnumType> QueryValue::enum_type() const noexcept {
  if (kind_ != QueryKind::signed_integer || words_[1] == 0) return std::nullopt;
  return std::bit_cast<EnumType>(words_[1]);
}

bool QueryValue::is_float32() const noexcept {
  return Values::form(*this) == detail::cel::Form::float32;
}

std::size_t QueryValue::size() const {
  if (kind_ == QueryKind::map) return in_field_ ? Values::view<MapView>(*this).size() : words_[1];
  expect(QueryKind::list);
  return in_field_ ? Values::view<ListView>(*this).size() : words_[1];
}

QueryValue QueryValue::operator[](std::size_t index) const {
  expect(QueryKind::list);
  if (index >= size()) {
    detail::raise(
        {ErrorCode::out_of_range, fmt::format("no index {} in a list of {}", index, size())});
  }
  return detail::cel::element_at(*this, index);
}

std::vector<std::pair<QueryValue, QueryValue>> QueryValue::entries() const {
  expect(QueryKind::map);
  std::vector<detail::cel::Pair> all;
  all.reserve(size());
  detail::cel::each_entry(*this, [&](const QueryValue& key, const QueryValue& value) {
    all.emplace_back(key, value);
    return true;
  });
  return all;
}

void QueryValue::raise_mismatch(QueryKind found, QueryKind wanted) {
  using detail::cel::name_of;
  detail::raise({ErrorCode::type_mismatch,
                 fmt::format("the value is of type {}, not {}", name_of(found), name_of(wanted))});
}

}  // namespace dynmsg

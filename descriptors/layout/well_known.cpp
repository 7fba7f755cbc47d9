#include "descriptors/layout/well_known.hpp"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <string_view>
#include <utility>

namespace dynmsg::detail {
namespace {

constexpr std::string_view package = "google.protobuf.";

bool is_named(const ElementDef& element, std::string_view name) {
  return element.name == name && element.full_name.size() == package.size() + name.size() &&
         element.full_name.starts_with(package);
}

/// Whether the fields are numbered from 1, of these kinds, and without frills.
bool has_fields(const MessageDef& message, std::initializer_list<FieldKind> kinds,
                Cardinality cardinality = Cardinality::single, std::size_t oneofs = 0) {
  std::int32_t number = 0;
  const auto matches = [&](const FieldDef& field, FieldKind kind) {
    return field.number == ++number && field.kind == kind && field.cardinality == cardinality &&
           (field.oneof != nullptr) == (oneofs != 0) && !field.is_extension && !field.required &&
           !field.delimited && !field.has_default;
  };
  return message.oneofs.size() == oneofs && !message.message_set &&
         std::equal(message.fields.begin(), message.fields.end(), kinds.begin(), kinds.end(),
                    matches);
}

/// The `Value` that a type shaped like `Struct` or `ListValue` holds, or null.
const MessageDef* value_in_struct(const MessageDef& type) {
  if (!is_named(type, "Struct") || !has_fields(type, {FieldKind::message}, Cardinality::map)) {
    return nullptr;
  }
  const MessageDef& entry = *type.fields[0].message;
  return has_fields(entry, {FieldKind::string, FieldKind::message}) ? entry.fields[1].message
                                                                    : nullptr;
}

const MessageDef* value_in_list(const MessageDef& type) {
  return is_named(type, "ListValue") && has_fields(type, {FieldKind::message}, Cardinality::list)
             ? type.fields[0].message
             : nullptr;
}

bool is_value(const MessageDef* type) {
  if (type == nullptr || !is_named(*type, "Value") ||
      !has_fields(*type,
                  {FieldKind::enumeration, FieldKind::float64, FieldKind::string,
                   FieldKind::boolean, FieldKind::message, FieldKind::message},
                  Cardinality::single, 1)) {
    return false;
  }
  const EnumDef& null = *type->fields[0].enumeration;
  return is_named(null, "NullValue") && null.values.front().number == 0 &&
         value_in_struct(*type->fields[4].message) == type &&
         value_in_list(*type->fields[5].message) == type;
}

constexpr std::array<std::pair<std::string_view, FieldKind>, 9> wrappers{{
    {"DoubleValue", FieldKind::float64},
    {"FloatValue", FieldKind::float32},
    {"Int64Value", FieldKind::int64},
    {"UInt64Value", FieldKind::uint64},
    {"Int32Value", FieldKind::int32},
    {"UInt32Value", FieldKind::uint32},
    {"BoolValue", FieldKind::boolean},
    {"StringValue", FieldKind::string},
    {"BytesValue", FieldKind::bytes},
}};

}  // namespace

WellKnown recognize_well_known(const MessageDef& message) {
  if (!message.full_name.starts_with(package) || message.map_entry) return WellKnown::none;
  if (is_named(message, "Any") && has_fields(message, {FieldKind::string, FieldKind::bytes})) {
    return WellKnown::any;
  }
  if (has_fields(message, {FieldKind::int64, FieldKind::int32})) {
    if (is_named(message, "Timestamp")) return WellKnown::timestamp;
    if (is_named(message, "Duration")) return WellKnown::duration;
  }
  if (is_named(message, "FieldMask") &&
      has_fields(message, {FieldKind::string}, Cardinality::list)) {
    return WellKnown::field_mask;
  }
  if (is_value(&message)) return WellKnown::value;
  if (is_value(value_in_struct(message))) return WellKnown::structure;
  if (is_value(value_in_list(message))) return WellKnown::list_value;
  for (const auto& [name, kind] : wrappers) {
    if (is_named(message, name) && has_fields(message, {kind})) return WellKnown::wrapper;
  }
  return WellKnown::none;
}

}  // namespace dynmsg::detail

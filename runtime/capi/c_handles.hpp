#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <dynmsg/c_bridge.hpp>
#include <dynmsg/file_format.hpp>

#include "runtime/base/access.hpp"
#include "runtime/capi/c_calls.hpp"

// What the functions of the C interface share. A schema, type or field handle is the address of
// its definition, so lending one costs nothing.

struct dynmsg_message {
  dynmsg::DynamicMessage message;  // It starts with storage, so that taking a ref needs no memory.
};

namespace dynmsg::detail {

[[nodiscard]] inline const SchemaData& data_of(const dynmsg_schema* schema) {
  return *reinterpret_cast<const SchemaData*>(not_null(schema, "the schema"));
}
[[nodiscard]] inline const MessageDef& def_of(const dynmsg_type* type) {
  return *reinterpret_cast<const MessageDef*>(not_null(type, "the type"));
}
[[nodiscard]] inline const FieldDef& def_of(const dynmsg_field* field) {
  return *reinterpret_cast<const FieldDef*>(not_null(field, "the field"));
}
[[nodiscard]] inline const dynmsg_schema* handle_of(const SchemaData* schema) noexcept {
  return reinterpret_cast<const dynmsg_schema*>(schema);
}
[[nodiscard]] inline const dynmsg_type* handle_of(const MessageDef* type) noexcept {
  return reinterpret_cast<const dynmsg_type*>(type);
}
[[nodiscard]] inline const dynmsg_field* handle_of(const FieldDef* field) noexcept {
  return reinterpret_cast<const dynmsg_field*>(field);
}

[[nodiscard]] inline Field field_of(const dynmsg_field* field) {
  return Access::make<Field>(&def_of(field));
}

/// A failure leaves `bytes` as they were.
[[nodiscard]] dynmsg_buffer buffer_of(std::string&& bytes);
[[nodiscard]] inline dynmsg_text text_for_c(std::string_view text) noexcept {
  return {text.empty() ? "" : text.data(), text.size()};
}

[[nodiscard]] dynmsg_kind kind_for_c(ValueKind kind) noexcept;
/// For any value but a list or a map.
[[nodiscard]] dynmsg_value value_for_c(const Value& value);
[[nodiscard]] Value value_from_c(const dynmsg_value& value);

[[nodiscard]] Format format_of(int number);
[[nodiscard]] EncodeOptions encode_options_at(const dynmsg_encode_options* pointer);

}  // namespace dynmsg::detail

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <dynmsg/c_bridge.hpp>

#include "runtime/base/access.hpp"

// What the functions of the C interface share. A schema, type or field handle is the address of
// its definition, so lending one costs nothing.

struct dynmsg_message {
  dynmsg::DynamicMessage message;  // Always has storage, so that taking a ref cannot fail.
};

namespace dynmsg::detail {

/// Runs the body of a C function, and returns what it throws.
template <class Body>
[[nodiscard]] dynmsg_error* guarded(Body body) noexcept {
  try {
    body();
    return nullptr;
  } catch (...) {
    return give_exception_to_c();
  }
}

[[noreturn]] void raise_null(const char* what);

template <class T>
T* not_null(T* pointer, const char* what) {
  if (pointer == nullptr) raise_null(what);
  return pointer;
}

/// Zeroes a result. Call it before anything else can fail.
template <class T>
T& result_at(T* pointer) {
  return *not_null(pointer, "the pointer for the result") = T{};
}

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

/// `data` may be null if `size` is 0.
[[nodiscard]] std::string_view bytes_at(const void* data, std::size_t size);
[[nodiscard]] dynmsg_buffer buffer_of(std::string bytes);

[[nodiscard]] dynmsg_kind kind_for_c(ValueKind kind) noexcept;

}  // namespace dynmsg::detail

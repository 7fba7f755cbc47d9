// The C interface to the fields of a message, and its values.

#include <cstring>

#include "runtime/capi/c_handles.hpp"
#include "runtime/message/paths.hpp"
#include "runtime/message/storage.hpp"

using namespace dynmsg;
using namespace dynmsg::detail;

dynmsg_kind detail::kind_for_c(ValueKind kind) noexcept {
  switch (kind) {
    case ValueKind::boolean: return DYNMSG_BOOL;
    case ValueKind::signed_integer: return DYNMSG_INT;
    case ValueKind::unsigned_integer: return DYNMSG_UINT;
    case ValueKind::float32: return DYNMSG_FLOAT;
    case ValueKind::float64: return DYNMSG_DOUBLE;
    case ValueKind::string: return DYNMSG_STRING;
    case ValueKind::bytes: return DYNMSG_BYTES;
    case ValueKind::enumeration: return DYNMSG_ENUM;
    case ValueKind::message: return DYNMSG_MESSAGE;
    case ValueKind::list: return DYNMSG_LIST;
    case ValueKind::map: return DYNMSG_MAP;
    default: return DYNMSG_NONE;
  }
}

dynmsg_value detail::value_for_c(const Value& value) {
  switch (const dynmsg_kind kind = kind_for_c(value.kind())) {
    case DYNMSG_BOOL: return {kind, {.boolean = value.as<bool>()}};
    case DYNMSG_INT:
    case DYNMSG_ENUM: return {kind, {.integer = value.as<int64_t>()}};
    case DYNMSG_UINT: return {kind, {.unsigned_integer = value.as<uint64_t>()}};
    case DYNMSG_FLOAT: return {kind, {.float32 = value.as<float>()}};
    case DYNMSG_DOUBLE: return {kind, {.float64 = value.as<double>()}};
    case DYNMSG_MESSAGE: return {kind, {.message = lend_to_c(value.as<MessageView>())}};
    default: return {kind, {.text = text_for_c(value.as<std::string_view>())}};
  }
}

Value detail::value_from_c(const dynmsg_value& value) {
  switch (value.kind) {
    case DYNMSG_BOOL: return value.as.boolean;
    case DYNMSG_INT:
    case DYNMSG_ENUM: return value.as.integer;
    case DYNMSG_UINT: return value.as.unsigned_integer;
    case DYNMSG_FLOAT: return value.as.float32;
    case DYNMSG_DOUBLE: return value.as.float64;
    case DYNMSG_STRING:
    case DYNMSG_BYTES: return bytes_at(value.as.text.data, value.as.text.size);
    case DYNMSG_MESSAGE: return borrow_from_c(value.as.message);
    case DYNMSG_LIST:
    case DYNMSG_MAP:
      detail::raise({ErrorCode::type_mismatch, "a whole list or map cannot be passed as a value"});
    case DYNMSG_NONE: raise_null("the value");
    default:
      detail::raise(
          {ErrorCode::invalid_argument, std::to_string(value.kind) + " is no kind of value"});
  }
}

namespace {

Field single_field(const dynmsg_field* handle) {
  const Field field = field_of(handle);
  if (!field.is_list() && !field.is_map()) return field;
  const std::string shape = field.is_list() ? "list" : "map";
  const Error error(ErrorCode::type_mismatch, "the field is a " + shape, {},
                    "use the dynmsg_" + shape + "_ functions");
  detail::raise(at_field(error, def_of(handle)));
}

ListRef list_of(dynmsg_ref message, const dynmsg_field* list) {
  return borrow_from_c(message).mutable_list(field_of(list));
}

MapRef map_of(dynmsg_ref message, const dynmsg_field* map) {
  return borrow_from_c(message).mutable_map(field_of(map));
}

}  // namespace

dynmsg_value dynmsg_bool(bool boolean) { return {DYNMSG_BOOL, {.boolean = boolean}}; }
dynmsg_value dynmsg_int(int64_t number) { return {DYNMSG_INT, {.integer = number}}; }
dynmsg_value dynmsg_uint(uint64_t number) { return {DYNMSG_UINT, {.unsigned_integer = number}}; }
dynmsg_value dynmsg_double(double number) { return {DYNMSG_DOUBLE, {.float64 = number}}; }

dynmsg_value dynmsg_string(const char* text) {
  if (text == nullptr) return {};
  return {DYNMSG_STRING, {.text = {text, std::strlen(text)}}};
}

dynmsg_value dynmsg_bytes(const void* data, size_t size) {
  return {DYNMSG_BYTES, {.text = {static_cast<const char*>(data), size}}};
}

dynmsg_value dynmsg_submessage(dynmsg_view message) {
  return {DYNMSG_MESSAGE, {.message = message}};
}

dynmsg_error* dynmsg_type_of(dynmsg_view message, const dynmsg_type** type) {
  return guarded([&] {
    auto& result = result_at(type);
    result = handle_of(Access::source(borrow_from_c(message)).type);
  });
}

dynmsg_error* dynmsg_has(dynmsg_view message, const dynmsg_field* field, bool* has) {
  return guarded([&] {
    auto& result = result_at(has);
    result = borrow_from_c(message).has(field_of(field));
  });
}

dynmsg_error* dynmsg_get(dynmsg_view message, const dynmsg_field* field, dynmsg_value* value) {
  return guarded([&] {
    auto& result = result_at(value);
    result = value_for_c(borrow_from_c(message).get(single_field(field)));
  });
}

dynmsg_error* dynmsg_which(dynmsg_view message, const char* oneof, const dynmsg_field** field) {
  return guarded([&] {
    auto& result = result_at(field);
    const auto member = borrow_from_c(message).which(not_null(oneof, "the oneof's name"));
    if (member) result = handle_of(&Access::def(*member));
  });
}

dynmsg_error* dynmsg_next_field(dynmsg_view message, size_t* cursor, const dynmsg_field** field) {
  return guarded([&] {
    auto& result = result_at(field);
    const Source source = Access::source(borrow_from_c(message));
    const auto& fields = source.type->fields;
    for (size_t& next = *not_null(cursor, "the cursor"); !result && next < fields.size(); ++next) {
      if (is_set(source.data, fields[next])) result = handle_of(&fields[next]);
    }
  });
}

dynmsg_error* dynmsg_size(dynmsg_view message, const dynmsg_field* field, size_t* size) {
  return guarded([&] {
    auto& result = result_at(size);
    const MessageView view = borrow_from_c(message);
    const Field container = field_of(field);
    result = container.is_map() ? view.map(container).size() : view.list(container).size();
  });
}

dynmsg_error* dynmsg_list_get(dynmsg_view message, const dynmsg_field* list, size_t index,
                              dynmsg_value* value) {
  return guarded([&] {
    auto& result = result_at(value);
    result = value_for_c(borrow_from_c(message).list(field_of(list))[index]);
  });
}

dynmsg_error* dynmsg_map_get(dynmsg_view message, const dynmsg_field* map, dynmsg_value key,
                             dynmsg_value* value) {
  return guarded([&] {
    auto& result = result_at(value);
    const auto found = borrow_from_c(message).map(field_of(map)).find(value_from_c(key));
    if (found) result = value_for_c(*found);
  });
}

dynmsg_error* dynmsg_map_next(dynmsg_view message, const dynmsg_field* map, size_t* cursor,
                              dynmsg_value* key, dynmsg_value* value) {
  return guarded([&] {
    if (value != nullptr) *value = {};
    auto& next_key = result_at(key);
    auto& next_value = result_at(value);
    const MapView view = borrow_from_c(message).map(field_of(map));
    const auto [field, data] = Access::parts(view);
    const Cell cell = read(data, *field);
    size_t& next = *not_null(cursor, "the cursor");
    while (next < cell.size && cell.entries[next].is_gap()) ++next;
    if (next >= cell.size) return;
    const MapEntry entry = *MapView::iterator(view, next++);
    next_key = value_for_c(entry.key);
    next_value = value_for_c(entry.value);
  });
}

dynmsg_error* dynmsg_set(dynmsg_ref message, const dynmsg_field* field, dynmsg_value value) {
  return guarded([&] { borrow_from_c(message).set(single_field(field), value_from_c(value)); });
}

dynmsg_error* dynmsg_clear(dynmsg_ref message, const dynmsg_field* field) {
  return guarded([&] { borrow_from_c(message).clear(field_of(field)); });
}

dynmsg_error* dynmsg_mutable_message(dynmsg_ref message, const dynmsg_field* field,
                                     dynmsg_ref* submessage) {
  return guarded([&] {
    auto& result = result_at(submessage);
    result = lend_to_c(borrow_from_c(message).mutable_message(single_field(field)));
  });
}

dynmsg_error* dynmsg_merge(dynmsg_ref message, dynmsg_view source) {
  return guarded([&] { borrow_from_c(message).merge(borrow_from_c(source)); });
}

dynmsg_error* dynmsg_list_add(dynmsg_ref message, const dynmsg_field* list, dynmsg_value value) {
  return guarded([&] { list_of(message, list).add(value_from_c(value)); });
}

dynmsg_error* dynmsg_list_set(dynmsg_ref message, const dynmsg_field* list, size_t index,
                              dynmsg_value value) {
  return guarded([&] { list_of(message, list).set(index, value_from_c(value)); });
}

dynmsg_error* dynmsg_list_erase(dynmsg_ref message, const dynmsg_field* list, size_t index,
                                size_t count) {
  return guarded([&] { list_of(message, list).erase(index, count); });
}

dynmsg_error* dynmsg_list_add_message(dynmsg_ref message, const dynmsg_field* list,
                                      dynmsg_ref* element) {
  return guarded([&] {
    auto& result = result_at(element);
    result = lend_to_c(list_of(message, list).add_message());
  });
}

dynmsg_error* dynmsg_list_mutable_message(dynmsg_ref message, const dynmsg_field* list,
                                          size_t index, dynmsg_ref* element) {
  return guarded([&] {
    auto& result = result_at(element);
    result = lend_to_c(list_of(message, list).mutable_message(index));
  });
}

dynmsg_error* dynmsg_map_set(dynmsg_ref message, const dynmsg_field* map, dynmsg_value key,
                             dynmsg_value value) {
  return guarded([&] { map_of(message, map).set(value_from_c(key), value_from_c(value)); });
}

dynmsg_error* dynmsg_map_erase(dynmsg_ref message, const dynmsg_field* map, dynmsg_value key) {
  return guarded([&] { map_of(message, map).erase(value_from_c(key)); });
}

dynmsg_error* dynmsg_map_mutable_message(dynmsg_ref message, const dynmsg_field* map,
                                         dynmsg_value key, dynmsg_ref* value) {
  return guarded([&] {
    auto& result = result_at(value);
    result = lend_to_c(map_of(message, map).mutable_message(value_from_c(key)));
  });
}

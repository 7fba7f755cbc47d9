// The C interface to schemas, types and fields.

#include <fmt/format.h>

#include <dynmsg/builder.hpp>

#include "runtime/base/kinds.hpp"
#include "runtime/capi/c_handles.hpp"

using namespace dynmsg;
using namespace dynmsg::detail;

namespace {

dynmsg_schema* held(const Result<Schema>& schema) {
  return dynmsg_schema_retain(lend_to_c(schema.value()));
}

EnumValue enum_value_of(const dynmsg_field* field, int32_t number) {
  const EnumType type = field_of(field).enum_type();
  if (const auto value = type.find_value(number)) return *value;
  detail::raise(
      {ErrorCode::not_found, fmt::format("{} has no value {}", type.full_name(), number)});
}

}  // namespace

dynmsg_error* dynmsg_schema_load(const char* path, dynmsg_schema** schema) {
  return guarded([&] {
    auto& result = result_at(schema);
    result = held(Schema::load(not_null(path, "the path")));
  });
}

dynmsg_error* dynmsg_schema_from_bytes(const dynmsg_schema* base, const void* data, size_t size,
                                       dynmsg_schema** schema) {
  return guarded([&] {
    auto& result = result_at(schema);
    SchemaBuilder builder;
    if (base != nullptr) builder.add_schema(borrow_from_c(base));
    result = held(builder.add_bytes(bytes_at(data, size)).build());
  });
}

dynmsg_error* dynmsg_schema_specialized(const dynmsg_schema* schema, dynmsg_schema** specialized) {
  return guarded([&] {
    auto& result = result_at(specialized);
    result = held(borrow_from_c(schema).specialized());
  });
}

dynmsg_error* dynmsg_schema_bundled(dynmsg_schema** schema) {
  return guarded([&] {
    auto& result = result_at(schema);
    result = held(Schema::bundled());
  });
}

dynmsg_error* dynmsg_schema_to_bytes(const dynmsg_schema* schema, dynmsg_buffer* bytes) {
  return guarded([&] {
    auto& result = result_at(bytes);
    result = buffer_of(borrow_from_c(schema).to_bytes());
  });
}

dynmsg_schema* dynmsg_schema_retain(const dynmsg_schema* schema) {
  if (schema != nullptr) data_of(schema).retain();
  return const_cast<dynmsg_schema*>(schema);
}

void dynmsg_schema_release(dynmsg_schema* schema) {
  if (schema != nullptr) data_of(schema).release();
}

dynmsg_error* dynmsg_schema_type(const dynmsg_schema* schema, const char* name,
                                 const dynmsg_type** type) {
  return guarded([&] {
    auto& result = result_at(type);
    result = lend_to_c(borrow_from_c(schema).message(not_null(name, "the name")).value());
  });
}

dynmsg_error* dynmsg_schema_next_type(const dynmsg_schema* schema, size_t* cursor,
                                      const dynmsg_type** type) {
  return guarded([&] {
    auto& result = result_at(type);
    const auto& types = data_of(schema).messages;
    for (size_t& next = *not_null(cursor, "the cursor"); !result && next < types.size(); ++next) {
      if (!types[next].map_entry) result = handle_of(&types[next]);
    }
  });
}

dynmsg_error* dynmsg_type_describe(const dynmsg_type* type, dynmsg_type_info* info) {
  return guarded([&] {
    auto& result = result_at(info);
    const MessageDef& def = def_of(type);
    result = {def.full_name.data(), handle_of(def.schema), def.fields.size()};
  });
}

dynmsg_error* dynmsg_field_describe(const dynmsg_field* field, dynmsg_field_info* info) {
  return guarded([&] {
    auto& result = result_at(info);
    const FieldDef& def = def_of(field);
    const bool is_map = def.cardinality == Cardinality::map;
    result = {
        .name = def.name.data(),
        .full_name = def.full_name.data(),
        .json_name = def.json_name.data(),
        .kind_name = to_string(def.kind).data(),  // A literal, so a zero byte ends it.
        .oneof = def.oneof != nullptr ? def.oneof->name.data() : nullptr,
        .message_type = handle_of(def.message),
        .map_key = is_map ? handle_of(&def.map_key()) : nullptr,
        .map_value = is_map ? handle_of(&def.map_value()) : nullptr,
        .number = def.number,
        .kind = kind_for_c(detail::info(def.kind).value_kind),
        .is_list = def.cardinality == Cardinality::list,
        .is_map = is_map,
        .is_required = def.required,
        .is_extension = def.is_extension,
        .has_presence = def.has_presence,
    };
  });
}

dynmsg_error* dynmsg_type_field(const dynmsg_type* type, const char* name,
                                const dynmsg_field** field) {
  return guarded([&] {
    auto& result = result_at(field);
    result = handle_of(&Access::def(borrow_from_c(type).field(not_null(name, "the name"))));
  });
}

dynmsg_error* dynmsg_type_field_at(const dynmsg_type* type, size_t index,
                                   const dynmsg_field** field) {
  return guarded([&] {
    auto& result = result_at(field);
    const MessageDef& def = def_of(type);
    if (index >= def.fields.size()) {
      detail::raise({ErrorCode::out_of_range,
                     fmt::format("index {} is past the last field of {}", index, def.full_name)});
    }
    result = handle_of(&def.fields[index]);
  });
}

dynmsg_error* dynmsg_enum_name(const dynmsg_field* field, int32_t number, const char** name) {
  return produce(name, [&] { return enum_value_of(field, number).name().data(); });
}

dynmsg_error* dynmsg_type_options(const dynmsg_type* type, dynmsg_message** options) {
  return produce(options, [&] { return give_to_c(borrow_from_c(type).options()); });
}

dynmsg_error* dynmsg_field_options(const dynmsg_field* field, dynmsg_message** options) {
  return produce(options, [&] { return give_to_c(field_of(field).options()); });
}

dynmsg_error* dynmsg_file_options(const dynmsg_type* type, dynmsg_message** options) {
  return produce(options, [&] { return give_to_c(borrow_from_c(type).file().options()); });
}

dynmsg_error* dynmsg_oneof_options(const dynmsg_field* field, dynmsg_message** options) {
  return produce(options, [&] {
    if (const auto oneof = field_of(field).oneof()) return give_to_c(oneof->options());
    detail::raise(
        {ErrorCode::not_found, fmt::format("{} is in no oneof", def_of(field).full_name)});
  });
}

dynmsg_error* dynmsg_enum_options(const dynmsg_field* field, dynmsg_message** options) {
  return produce(options, [&] { return give_to_c(field_of(field).enum_type().options()); });
}

dynmsg_error* dynmsg_enum_value_options(const dynmsg_field* field, int32_t number,
                                        dynmsg_message** options) {
  return produce(options, [&] { return give_to_c(enum_value_of(field, number).options()); });
}

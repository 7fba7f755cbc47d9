#include "runtime/message/paths.hpp"

#include <algorithm>
#include <vector>

#include <fmt/format.h>

#include "runtime/base/error_subcode.hpp"
#include "runtime/base/wording.hpp"

namespace dynmsg::detail {

void add_field_step(std::string& path, const FieldDef& field) {
  if (!path.empty()) path += '.';
  path += field.is_extension ? fmt::format("({})", field.full_name) : std::string(field.name);
}

void add_index_step(std::string& path, std::size_t index) { path += fmt::format("[{}]", index); }

void add_key_step(std::string& path, const FieldDef& map_field, const Cell& key) {
  switch (info(map_field.map_key().kind).value_kind) {
    case ValueKind::string: path += '[' + quote(key.text()) + ']'; break;
    case ValueKind::boolean: path += fmt::format("[{}]", key.bits != 0); break;
    case ValueKind::unsigned_integer: add_index_step(path, key.bits); break;
    default: path += fmt::format("[{}]", static_cast<std::int64_t>(key.bits));
  }
}

Error at_field(const Error& error, const FieldDef& field) {
  Place place;
  add_field_step(place.path, field);
  return error.with_place(place);
}

namespace {

/// The nearest name, or else all of them if they are few.
std::string hint_for(std::string_view name, const std::vector<std::string_view>& names) {
  std::string hint = suggest(name, names);
  if (!hint.empty() || names.size() > 12) return hint;
  for (const std::string_view other : names) {
    hint.append(hint.empty() ? "it has " : ", ").append(other);
  }
  return hint;
}

}  // namespace

Error no_such_field(const MessageDef& type, std::string_view name) {
  std::vector<std::string_view> names;
  names.reserve(type.fields.size());
  for (const FieldDef& field : type.fields) {
    names.emplace_back(field.is_extension ? field.full_name : field.name);
  }
  return {ErrorCode::not_found,
          fmt::format("{} has no field named {}", type.full_name, quote_excerpt(name)),
          {},
          hint_for(name, names)};
}

Error no_such_value(const EnumDef& type, std::string_view name) {
  std::vector<std::string_view> names;
  names.reserve(type.values.size());
  for (const EnumValueDef& value : type.values) names.emplace_back(value.name);
  const Error error(ErrorCode::not_found,
                    fmt::format("{} has no value named {}", type.full_name, quote_excerpt(name)),
                    {}, hint_for(name, names));
  return ErrorAccess::with_subcode(error, ErrorSubcode::unknown_enum_value);
}

Error not_in_closed_enum(const EnumDef& type, std::int32_t number) {
  const Error error(ErrorCode::out_of_range,
                    fmt::format("the closed enum {} has no value {}", type.full_name, number));
  return ErrorAccess::with_subcode(error, ErrorSubcode::unknown_enum_value);
}

}  // namespace dynmsg::detail

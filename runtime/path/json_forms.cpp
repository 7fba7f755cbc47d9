#include "runtime/path/json_forms.hpp"

#include <algorithm>
#include <string>

#include <fmt/format.h>

#include <dynmsg/format.hpp>
#include <dynmsg/json.hpp>
#include <dynmsg/json_writer.hpp>

#include "runtime/base/access.hpp"
#include "runtime/base/characters.hpp"
#include "runtime/base/kinds.hpp"
#include "runtime/base/utf8.hpp"
#include "runtime/base/wording.hpp"
#include "runtime/text/parse.hpp"

namespace dynmsg::detail {
namespace {

Result<DynamicMessage> read_json_form(const MessageDef& type, std::string_view json) {
  auto message = from_json(Access::make<MessageType>(&type), json, {.allow_partial = true});
  if (!message) return message.error().with_place({});
  return message;
}

Result<DynamicMessage> read_json_string(const MessageDef& type, std::string_view text) {
  if (!is_utf8(text)) return Error(ErrorCode::invalid_utf8, "the value is not UTF-8");
  JsonWriter json(0);
  json.value(text);
  return read_json_form(type, json.take());
}

bool wraps(const MessageDef& type, FieldKind kind) {
  return type.well_known == WellKnown::wrapper && type.fields[0].kind == kind;
}

}  // namespace

bool looks_like_text_format(const MessageDef& type, std::string_view text) {
  const bool takes_any_string =
      wraps(type, FieldKind::string) || type.well_known == WellKnown::value;
  const std::size_t start = text.find_first_not_of("[{< \t\r\n");
  if (start == std::string_view::npos) return false;
  const bool in_braces = text.substr(0, start).find('{') != std::string_view::npos;
  if (in_braces) return text[start] != '"' && text[start] != '}';
  if (takes_any_string || !is_letter(text[start])) return false;
  const auto name_end = std::find_if_not(
      text.begin() + start, text.end(), [](char c) { return is_word_character(c) || is_space(c); });
  if (name_end == text.end()) return false;
  return *name_end == ':' || *name_end == '{' || type.well_known == WellKnown::any;
}

Result<DynamicMessage> from_typed_json(const MessageDef& type, std::string_view text) {
  const bool is_structured = text.starts_with('{') || text.starts_with('[');
  if (text.starts_with('"') || (is_structured && !wraps(type, FieldKind::string))) {
    return read_json_form(type, text);
  }
  if (type.well_known == WellKnown::value || (wraps(type, FieldKind::boolean) && text != "null")) {
    if (auto message = read_json_form(type, text)) return message;
  }
  return read_json_string(type, text);
}

Result<DynamicMessage> from_text_with_json_forms(const MessageDef& type, std::string_view text) {
  const ReadShorthand read_shorthand = [](const MessageDef& held, std::string_view scalar,
                                          bool is_string) {
    return is_string ? read_json_string(held, scalar) : read_json_form(held, scalar);
  };
  auto message = parse_text_format(type, text, {.allow_partial = true}, read_shorthand);
  if (!message) return message.error().with_place({});
  return message;
}

Result<DynamicMessage> from_json_container(const FieldDef& field, std::string_view json) {
  // A Struct and a ListValue are written as their one field is.
  if (has_json_form(field.parent)) return read_json_form(*field.parent, json);
  const std::string key =
      field.is_extension ? fmt::format("[{}]", field.full_name) : std::string(field.name);
  auto holder = read_json_form(*field.parent, fmt::format("{{\"{}\": {}}}", key, json));
  if (holder && holder->fields().size() > (holder->has(Access::make<Field>(&field)) ? 1U : 0U)) {
    return Error(ErrorCode::invalid_argument,
                 fmt::format("{} is not one value", quote_excerpt(json)));
  }
  return holder;
}

bool is_json_scalar(const Value& value) noexcept {
  return value.kind() != ValueKind::message && value.kind() != ValueKind::list &&
         value.kind() != ValueKind::map && value.kind() != ValueKind::enumeration;
}

Result<DynamicMessage> from_json_scalar(const MessageDef& type, const Value& value) {
  const bool is_text = value.kind() == ValueKind::string || value.kind() == ValueKind::bytes;
  if (type.well_known == WellKnown::wrapper && is_text == info(type.fields[0].kind).is_text()) {
    DynamicMessage wrapper(Access::make<MessageType>(&type));
    const Result<void> stored = wrapper.try_set(Access::make<Field>(&type.fields[0]), value);
    if (!stored) return stored.error().with_place({});
    return wrapper;
  }
  return is_text ? read_json_string(type, value.as<std::string_view>())
                 : read_json_form(type, to_string(value));
}

}  // namespace dynmsg::detail

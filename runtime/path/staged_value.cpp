#include "runtime/path/staged_value.hpp"

#include <string>

#include <fmt/format.h>

#include <dynmsg/text.hpp>

#include "runtime/base/access.hpp"
#include "runtime/base/characters.hpp"
#include "runtime/base/kinds.hpp"
#include "runtime/base/wording.hpp"
#include "runtime/path/json_forms.hpp"

namespace dynmsg::detail {

Result<StagedValue> StagedValue::from_value(const ValueSlot& slot, Value value) {
  if (has_json_form(slot.message) && !slot.takes_many() && is_json_scalar(value)) {
    auto message = from_json_scalar(*slot.message, value);
    if (!message) return message.error();
    return StagedValue(std::move(*message), std::nullopt, false);
  }
  if (slot.field == nullptr) {
    const auto type = Access::make<MessageType>(slot.message);
    if (value.kind() != ValueKind::message || value.as<MessageView>().type() != type) {
      return Error(ErrorCode::type_mismatch,
                   fmt::format("the value is no message of type {}", type.full_name()));
    }
    return StagedValue(DynamicMessage(value.as<MessageView>()), std::nullopt, false);
  }
  const bool as_element = slot.as_element;
  const auto handle = Access::make<Field>(slot.field);
  DynamicMessage holder(handle.containing_type());
  const auto stored =
      as_element ? holder.mutable_list(handle).try_add(value) : holder.try_set(handle, value);
  if (!stored) return stored.error();
  return StagedValue(std::move(holder), handle, as_element);
}

Result<StagedValue> StagedValue::from_literal(const FieldDef& field, bool as_element,
                                              std::string_view literal) {
  const auto handle = Access::make<Field>(&field);
  const std::string text = field.is_extension ? fmt::format("[{}]: {}", field.text_name, literal)
                                              : fmt::format("{}: {}", field.text_name, literal);
  auto holder = from_text_with_json_forms(*field.parent, text);
  if (!holder) return holder.error();

  const std::size_t own_fields = holder->has(handle) ? 1 : 0;
  if (holder->fields().size() > own_fields || (as_element && holder->list(handle).size() != 1)) {
    return Error(ErrorCode::invalid_argument,
                 fmt::format("{} is not one value", quote_excerpt(literal)));
  }
  return StagedValue(std::move(*holder), handle, as_element);
}

Result<StagedValue> StagedValue::from_typed_text(const ValueSlot& slot, std::string_view text) {
  Result<StagedValue> staged = from_text_format(slot, text);
  if (!has_json_form(slot.message)) return staged;
  // `12:30` and `#1` are in the text format too, as an unknown field and a comment.
  const bool starts_as_json = !text.empty() && (text[0] == '#' || is_digit(text[0]));
  if (staged && !starts_as_json) return staged;
  if (looks_like_text_format(*slot.message, text)) return staged;
  return from_json_form(slot, text);
}

Result<StagedValue> StagedValue::from_json_form(const ValueSlot& slot, std::string_view text) {
  const bool is_map = slot.takes_many() && slot.field->cardinality == Cardinality::map;
  if (!is_map && !(slot.takes_many() && text.starts_with('['))) {
    auto message = from_typed_json(*slot.message, text);
    if (!message) return message.error();
    if (!slot.takes_many()) return StagedValue(std::move(*message), std::nullopt, false);
    auto list = from_value({slot.field, true, slot.message}, *message);
    if (list) list->as_element_ = false;
    return list;
  }
  auto holder = from_json_container(*slot.field, text);
  if (!holder) return holder.error();
  return StagedValue(std::move(*holder), Access::make<Field>(slot.field), false);
}

Result<StagedValue> StagedValue::from_text_format(const ValueSlot& slot, std::string_view text) {
  if (slot.field == nullptr) {
    if (text.starts_with('{') && text.ends_with('}')) text = text.substr(1, text.size() - 2);
    auto message = from_text_with_json_forms(*slot.message, text);
    if (!message) return message.error();
    return StagedValue(std::move(*message), std::nullopt, false);
  }
  const FieldDef& field = *slot.field;
  const bool as_element = slot.as_element;
  const bool takes_many = slot.takes_many();
  if (takes_many && text.starts_with('[')) return from_literal(field, false, text);
  if (info(field.kind).is_text() && !text.starts_with('"')) {
    return takes_many ? from_literal(field, false, quote(text)) : from_value(slot, text);
  }
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  const bool in_braces = first != std::string_view::npos && text[first] == '{';
  if (field.kind == FieldKind::message && !in_braces) {
    return from_literal(field, as_element, fmt::format("{{{}\n}}", text));
  }
  return from_literal(field, as_element, text);
}

Value StagedValue::value() const {
  if (!field_) return holder_;
  return as_element_ ? holder_.list(*field_)[0] : holder_.get(*field_);
}

}  // namespace dynmsg::detail

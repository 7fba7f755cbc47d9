#include "runtime/path/staged_value.hpp"

#include <string>

#include <fmt/format.h>

#include <dynmsg/text.hpp>

#include "runtime/base/access.hpp"
#include "runtime/base/kinds.hpp"
#include "runtime/base/wording.hpp"

namespace dynmsg::detail {

Result<StagedValue> StagedValue::from_value(const FieldDef& field, bool as_element, Value value) {
  const auto handle = Access::make<Field>(&field);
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
  auto holder = from_text(handle.containing_type(), text, {.allow_partial = true});
  if (!holder) return holder.error().with_place({});

  const std::size_t own_fields = holder->has(handle) ? 1 : 0;
  if (holder->fields().size() > own_fields || (as_element && holder->list(handle).size() != 1)) {
    return Error(ErrorCode::invalid_argument,
                 fmt::format("{} is not one value", quote_excerpt(literal)));
  }
  return StagedValue(std::move(*holder), handle, as_element);
}

Result<StagedValue> StagedValue::from_typed_text(const FieldDef& field, bool as_element,
                                                 std::string_view text) {
  const bool takes_many = field.cardinality != Cardinality::single && !as_element;
  if (takes_many && text.starts_with('[')) return from_literal(field, false, text);
  if (info(field.kind).is_text() && !text.starts_with('"')) {
    return takes_many ? from_literal(field, false, quote(text))
                      : from_value(field, as_element, text);
  }
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  const bool in_braces = first != std::string_view::npos && text[first] == '{';
  if (field.kind == FieldKind::message && !in_braces) {
    return from_literal(field, as_element, fmt::format("{{{}\n}}", text));
  }
  return from_literal(field, as_element, text);
}

Value StagedValue::value() const {
  return as_element_ ? holder_.list(field_)[0] : holder_.get(field_);
}

}  // namespace dynmsg::detail

#pragma once

#include <string_view>

#include <dynmsg/message.hpp>
#include <dynmsg/result.hpp>

#include "runtime/base/definitions.hpp"

// Values of the well-known types as JSON spells them, for a path's setters. Errors have no place.

namespace dynmsg::detail {

[[nodiscard]] inline bool has_json_form(const MessageDef* type) noexcept {
  return type != nullptr && type->well_known != WellKnown::none;
}

/// Whether what a user typed for the type is meant as the text format, be it right or wrong.
[[nodiscard]] bool looks_like_text_format(const MessageDef& type, std::string_view text);
/// JSON in which a string needs no quotes.
[[nodiscard]] Result<DynamicMessage> from_typed_json(const MessageDef& type, std::string_view text);
/// The text format, in which a well-known type may also be the scalar that it is in JSON. Required
/// fields may be missing.
[[nodiscard]] Result<DynamicMessage> from_text_with_json_forms(const MessageDef& type,
                                                               std::string_view text);
/// A message of the field's parent type, with the list or map that the JSON spells.
[[nodiscard]] Result<DynamicMessage> from_json_container(const FieldDef& field,
                                                         std::string_view json);

[[nodiscard]] bool is_json_scalar(const Value& value) noexcept;
[[nodiscard]] Result<DynamicMessage> from_json_scalar(const MessageDef& type, const Value& value);

}  // namespace dynmsg::detail

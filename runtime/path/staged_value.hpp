#pragma once

#include <optional>
#include <string_view>
#include <utility>

#include <dynmsg/message.hpp>
#include <dynmsg/result.hpp>

#include "runtime/base/definitions.hpp"

namespace dynmsg::detail {

/// What a value is for.
struct ValueSlot {
  const FieldDef* field = nullptr;      ///< Null for a message that no field holds.
  bool as_element = false;              ///< One element of the list `field`, not all of it.
  const MessageDef* message = nullptr;  ///< Of each value; null for scalars.

  [[nodiscard]] bool takes_many() const noexcept {
    return field != nullptr && field->cardinality != Cardinality::single && !as_element;
  }
};

/// A value that a slot is known to take, held in a message of its own. Storing it cannot be
/// refused, and no edit elsewhere disturbs it.
class StagedValue {
 public:
  /// A well-known type also takes the scalar that it is in JSON.
  [[nodiscard]] static Result<StagedValue> from_value(const ValueSlot& slot, Value value);
  /// Reads what the text format has after a field's colon. An error has no place.
  [[nodiscard]] static Result<StagedValue> from_literal(const FieldDef& field, bool as_element,
                                                        std::string_view literal);
  /// As `from_literal`, but a string needs no quotes and a message no braces. A well-known type
  /// also takes its JSON form.
  [[nodiscard]] static Result<StagedValue> from_typed_text(const ValueSlot& slot,
                                                           std::string_view text);

  [[nodiscard]] Value value() const;

 private:
  StagedValue(DynamicMessage holder, std::optional<Field> field, bool as_element) noexcept
      : holder_(std::move(holder)), field_(field), as_element_(as_element) {}

  [[nodiscard]] static Result<StagedValue> from_text_format(const ValueSlot& slot,
                                                            std::string_view text);
  [[nodiscard]] static Result<StagedValue> from_json_form(const ValueSlot& slot,
                                                          std::string_view text);

  DynamicMessage holder_;
  std::optional<Field> field_;  ///< None if the value is `holder_` itself.
  bool as_element_;
};

}  // namespace dynmsg::detail

#pragma once

#include <string_view>
#include <utility>

#include <dynmsg/message.hpp>
#include <dynmsg/result.hpp>

#include "runtime/base/definitions.hpp"

namespace dynmsg::detail {

/// A value that a field is known to take, held in a message of its own. Storing it cannot be
/// refused, and no edit elsewhere disturbs it.
///
/// With `as_element` it is one element of the list `field`, and otherwise the whole field.
class StagedValue {
 public:
  [[nodiscard]] static Result<StagedValue> from_value(const FieldDef& field, bool as_element,
                                                      Value value);
  /// Reads what the text format has after a field's colon. An error has no place.
  [[nodiscard]] static Result<StagedValue> from_literal(const FieldDef& field, bool as_element,
                                                        std::string_view literal);
  /// As `from_literal`, but a string needs no quotes and a message no braces.
  [[nodiscard]] static Result<StagedValue> from_typed_text(const FieldDef& field, bool as_element,
                                                           std::string_view text);

  [[nodiscard]] Value value() const;

 private:
  StagedValue(DynamicMessage holder, Field field, bool as_element) noexcept
      : holder_(std::move(holder)), field_(field), as_element_(as_element) {}

  DynamicMessage holder_;
  Field field_;
  bool as_element_;
};

}  // namespace dynmsg::detail

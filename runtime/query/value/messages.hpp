#pragma once

#include <cstddef>

#include "runtime/query/value/frame.hpp"

// Making messages from values, and taking them out of an `Any`.

namespace dynmsg::detail::cel {

/// The well-known types, for expressions over a schema that imports none of them.
[[nodiscard]] const Schema& well_known_schema();

[[nodiscard]] QueryValue settle_message(Frame& frame, QueryValue message);

/// Finishes reading a value: unpacks an `Any`, and fails on a time that is out of range.
[[nodiscard]] inline QueryValue settle(Frame& frame, const QueryValue& value) {
  if (value.kind() != QueryKind::message || Values::form(value) == Form::plain) return value;
  return settle_message(frame, value);
}

/// Fills one message, and counts its memory as it grows. A call that returns false has left its
/// error in the frame.
class MessageBuilder {
 public:
  MessageBuilder(Frame& frame, const MessageType& type) : frame_(frame), message_(type) {}

  [[nodiscard]] bool set(Field field, const QueryValue& value) {
    return set(message_, field, value);
  }
  /// The message, as CEL sees it.
  [[nodiscard]] QueryValue finish() &&;

 private:
  [[nodiscard]] bool set(MessageRef message, Field field, const QueryValue& value);
  [[nodiscard]] bool set_list(ListRef list, const QueryValue& elements);
  [[nodiscard]] bool set_map(MapRef map, const QueryValue& entries);
  [[nodiscard]] bool fill(MessageRef message, const QueryValue& value);
  [[nodiscard]] bool fill_json(MessageRef message, const QueryValue& value);
  [[nodiscard]] bool pack(MessageRef any, const QueryValue& value);
  [[nodiscard]] std::optional<Value> scalar(Field field, const QueryValue& value);
  [[nodiscard]] bool stored(const Result<void>& outcome);
  [[nodiscard]] bool mismatch(std::string_view target, const QueryValue& value);

  Frame& frame_;
  DynamicMessage message_;
  std::size_t counted_ = 0;
};

}  // namespace dynmsg::detail::cel

#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include <dynmsg/message.hpp>

#include "runtime/arrow/field_plan.hpp"
#include "runtime/wire/parser.hpp"

namespace dynmsg::detail::arrow {

/// Turns rows into messages, one after another in the same memory: the reverse of `BatchBuilder`.
class MessageBuilder {
 public:
  /// Throws as `plan_rows` does. The reader must outlive the builder.
  MessageBuilder(const ArrayReader& rows, const MessageType& type, const ParseOptions& options);

  /// The message of the row at a position of the reader, valid until the next call.
  /// Throws `Exception`, with the field's path, on a value that does not fit.
  [[nodiscard]] MessageView build(std::size_t at);

 private:
  // Each of these gives a cell that lies in the arena, for the value at a position.
  Cell value(const FieldPlan& plan, std::size_t at);
  Cell text(const FieldDef& field, std::string_view content);
  Cell message(const FieldPlan& plan, std::size_t at);
  Cell list(const FieldPlan& plan, std::size_t at);
  Cell map(const FieldPlan& plan, std::size_t at);
  /// The same for an index, where a null is an error. `role` names the value.
  Cell required_value(const FieldPlan& plan, std::size_t index, const char* role);

  void fill(const FieldPlan& plan, std::size_t at, Message* message);
  void parse(const MessageDef& type, std::string_view bytes, Message* message);
  void add_entry(const FieldPlan& plan, Cell& map, const Cell& key, const FieldPlan& values,
                 std::size_t index);
  /// Counts bytes that the message is sure to have, before memory is taken for them. Dictionaries
  /// and views let a small array stand for a huge message.
  void charge(std::size_t bytes);

  FieldPlan plan_;
  ParseOptions options_;
  DynamicMessage message_;
  Arena& arena_;
  std::vector<Frame> stack_;  // For the parser.
  std::size_t bytes_left_ = 0;
  bool may_lack_required_ = false;
};

}  // namespace dynmsg::detail::arrow

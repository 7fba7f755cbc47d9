#pragma once

#include "runtime/specialize/assembler.hpp"
#include "runtime/specialize/encoder_calls.hpp"

namespace dynmsg::detail {

/// Makes a function for each type that writes a message backwards, as `Encoder` does.
///
/// One function serves plain and canonical bytes. It leaves to the tables all in which they differ
/// but the order of maps: NaNs, unknown fields and missing required fields. So it does with rare
/// shapes, and with what is too deep. A failure makes the position null, which ends every caller.
class EncoderCompiler : public Assembler {
 public:
  EncoderCompiler(std::span<MessageTable* const> types, std::span<std::uint8_t> memory);

 private:
  /// A function's variables on the stack.
  enum Slot : std::uint8_t {
    own_message,
    child_end,
    items,
    remaining,
    entry,
    entry_end,
    slot_count
  };

  // encoder_compiler.cpp: functions, and finding the fields that are set.
  void compile(MessageTable& type);
  void entry_point(MessageTable& type);
  void check_message();
  void fields();
  void test_presence(std::uint32_t index);
  void leave();
  void take_position();

  // encoder_fields.cpp: what each shape of field does.
  void write(const FieldTable& field, const Location& cell, Slot holder = own_message);
  void single(const FieldTable& field, const Location& cell, const Label& by_tables);
  void list(const FieldTable& field, const Location& cell, const Label& by_tables);
  void packed(const FieldTable& field, const Location& cell, const Label& by_tables);
  void map(const FieldTable& field, const Location& cell);
  void child(const FieldTable& field, const Location& pointer);
  void load_number(const FieldTable& field, const Location& from, std::uint32_t width);

  // encoder_values.cpp: writing bytes.
  void room();
  void mark(Slot slot);
  void length_and_tag(Slot slot, const FieldTable& field);
  void tag(const FieldTable& field, std::uint32_t added_to_wire_type = 0);
  void short_value_and_tag(const FieldTable* field);
  void varint_and_tag(const FieldTable* field);
  void counted_and_tag(const FieldTable& field);
  void shared_routines();

  [[nodiscard]] DynmsgXbyak::Address variable(Slot slot) const { return qword[rsp + 8 * slot]; }

  // These registers outlast calls of C++.
  const Register& message_ = rbx;
  const Register& at_ = rbp;
  const Register& call_ = r12;
  const Register& levels_ = r13;
  const Register& origin_ = r14;  ///< This and the next are copies of the output's.
  const Register& floor_ = r15;

  Label long_varint_;
  Label reload_output_;

  // Of the function that is being made.
  const MessageTable* type_ = nullptr;
  Label* done_ = nullptr;
};

}  // namespace dynmsg::detail

#include "runtime/specialize/encoder_compiler.hpp"

#include "runtime/specialize/compilers.hpp"

namespace dynmsg::detail {

EncoderCompiler::EncoderCompiler(std::span<MessageTable* const> types,
                                 std::span<std::uint8_t> memory)
    : Assembler(memory, types) {
  shared_routines();
  for (MessageTable* type : types) compile(*type);
  end_code();
}

void EncoderCompiler::compile(MessageTable& type) {
  type_ = &type;
  done_ = &new_label();
  const std::span rows(type.fields, type.field_count);
  const auto needs_variables = [](const FieldTable& row) { return row.shape > Shape::text; };
  // An odd number of words aligns the stack for calls.
  frame_size_ = std::any_of(rows.begin(), rows.end(), needs_variables) ? 8 * (slot_count | 1) : 0;

  align(16);
  L(*function_of(&type));
  if (frame_size_ != 0) {
    sub(rsp, frame_size_);
    mov(variable(own_message), message_);
  }
  check_message();
  fields();
  L(*done_);
  leave();
  end_function();
  entry_point(type);
}

void EncoderCompiler::entry_point(MessageTable& type) {
  type.write_code = getCurr<decltype(type.write_code)>();
  save_registers();
  mov(call_, rdi);
  mov(message_, rsi);
  mov(at_, rdx);
  mov(levels_, rcx);
  mov(rcx, qword[call_ + offsetof(WriteCall, output)]);
  mov(origin_, qword[rcx + BackwardOutput::origin_offset()]);
  mov(floor_, qword[rcx + BackwardOutput::floor_offset()]);
  call(*function_of(&type));
  mov(rax, at_);
  restore_registers();
}

void EncoderCompiler::leave() {
  if (frame_size_ != 0) add(rsp, frame_size_);
  ret();
}

/// Goes on at the position that C++ has returned.
void EncoderCompiler::take_position() {
  call(reload_output_);
  jz(*done_);
}

void EncoderCompiler::test_presence(std::uint32_t index) {
  test(byte[message_ + index / 8], 1U << (index % 8));
}

/// Deals with unknown and required fields.
void EncoderCompiler::check_message() {
  const Label& by_tables = out_of_line([this] {
    call_cpp(encoder_calls::message, {}, [&] {
      mov(rdi, call_);
      mov(rsi, at_);
      load_address(rdx, type_);
      mov(rcx, message_);
      mov(r8, levels_);
    });
    call(reload_output_);
    leave();
  });
  const auto require = [&](const PresenceMask& mask) {
    mov(rax, qword[message_ + 8 * mask.word]);
    andn(rax, rax, constant(mask.bits));
    jnz(by_tables);
  };
  if (type_->first_required != 0) require({0, type_->first_required});
  std::for_each_n(type_->later_required, type_->later_required_count, require);

  Label& back = new_label();
  test_presence(type_->field_count);
  jnz(out_of_line([&] {
    cmp(qword[call_ + offsetof(WriteCall, key_order)], 0);
    jne(by_tables);
    const FieldTable& unknown = type_->fields[type_->field_count];
    write(unknown, message_ + unknown.offset);
    jmp(back);
  }));
  L(back);
}

/// From the last field to the first. The code for each leads on to the next, and beside it runs a
/// chain of tests, so that neither a run of set fields nor one of unset fields takes a jump.
void EncoderCompiler::fields() {
  const auto& defs = type_->def->fields;
  // Both by how many fields are left.
  std::vector<Label*> writes(defs.size() + 1, done_);
  std::vector<Label*> tests(defs.size() + 1, done_);
  for (std::size_t left = 1; left <= defs.size(); ++left) {
    writes[left] = &new_label();
    tests[left] = &new_label();
  }
  for (std::uint32_t left = type_->field_count; left != 0; --left) {
    const FieldTable& row = type_->fields[left - 1];
    const OneofDef* oneof = defs[left - 1].oneof;
    // No other member of a oneof follows one that is set.
    if (left == defs.size() || oneof == nullptr || defs[left].oneof != oneof) {
      test_presence(left - 1);
      jz(*tests[left - 1]);
    }
    L(*writes[left]);
    write(row, message_ + row.offset);
    std::uint32_t next = left - 1;
    while (oneof != nullptr && next != 0 && defs[next - 1].oneof == oneof) --next;
    if (next != left - 1) jmp(*tests[next]);
  }
  static_cast<void>(out_of_line([=, this] {
    for (std::uint32_t left = type_->field_count; left != 0; --left) {
      L(*tests[left]);
      if (left % 8 == 0 && left > 8) {
        cmp(byte[message_ + (left / 8 - 1)], 0);
        je(*tests[left - 8]);
      }
      test_presence(left - 1);
      jnz(*writes[left]);
    }
    leave();
  }));
}

std::size_t compile_encoders(std::span<MessageTable* const> types, std::span<std::uint8_t> memory) {
  return EncoderCompiler(types, memory).getSize();
}

}  // namespace dynmsg::detail

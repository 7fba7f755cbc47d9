// Code that writes bytes before the position. Only what calls C++ changes `r8` to `r11`.

#include "runtime/specialize/encoder_compiler.hpp"
#include "runtime/wire/varint.hpp"

namespace dynmsg::detail {

void EncoderCompiler::shared_routines() {
  // Takes the position in `rax`, and sets the zero flag if that is null.
  L(reload_output_);
  mov(at_, rax);
  mov(rcx, qword[call_ + offsetof(WriteCall, output)]);
  mov(origin_, qword[rcx + BackwardOutput::origin_offset()]);
  mov(floor_, qword[rcx + BackwardOutput::floor_offset()]);
  test(rax, rax);
  ret();

  // Writes `rax`, which takes nine or ten bytes.
  L(long_varint_);
  pdep(rdx, rax, constant(~continuation_bits));
  or_(rdx, constant(continuation_bits));
  mov(byte[at_ - 1], 1);
  mov(rcx, rax);
  sar(rcx, 63);
  add(at_, rcx);
  shr(rax, 56);
  mov(byte[at_ - 1], al);
  mov(qword[at_ - 9], rdx);
  sub(at_, 9);
  ret();
}

/// Ensures `BackwardOutput::slack`.
void EncoderCompiler::room() {
  Label& back = new_label();
  cmp(at_, floor_);
  jb(out_of_line([this, &back] {
    call_cpp(encoder_calls::room, {r8, r9, r10}, [&] {
      mov(rdi, call_);
      mov(rsi, at_);
    });
    take_position();
    jmp(back);
  }));
  L(back);
}

/// Notes where something ends whose length will be needed.
void EncoderCompiler::mark(Slot slot) {
  mov(rax, at_);
  sub(rax, origin_);
  mov(variable(slot), rax);
}

void EncoderCompiler::length_and_tag(Slot slot, const FieldTable& field) {
  room();
  mov(rax, origin_);
  add(rax, variable(slot));
  sub(rax, at_);
  varint_and_tag(&field);
}

void EncoderCompiler::tag(const FieldTable& field, std::uint32_t added_to_wire_type) {
  const std::uint64_t bytes =
      field.tag_bytes + (std::uint64_t{added_to_wire_type} << (64 - 8 * field.tag_size));
  mov(dword[at_ - 4], static_cast<std::uint32_t>(bytes >> 32));
  if (field.tag_size > 4) mov(byte[at_ - 5], static_cast<std::uint8_t>(bytes >> 24));
  sub(at_, field.tag_size);
}

/// Writes the one byte in `eax`, and the field's tag if it is given.
void EncoderCompiler::short_value_and_tag(const FieldTable* field) {
  if (field == nullptr || field->tag_size > 3) {
    mov(byte[at_ - 1], al);
    dec(at_);
    if (field != nullptr) tag(*field);
    return;
  }
  shl(eax, 24);
  or_(eax, static_cast<std::uint32_t>(field->tag_bytes >> 40));
  mov(dword[at_ - 4], eax);
  sub(at_, field->tag_size + 1);
}

/// Writes `rax`, and the field's tag if it is given.
void EncoderCompiler::varint_and_tag(const FieldTable* field) {
  Label& back = new_label();
  cmp(rax, 0x7f);
  ja(out_of_line([this, field, &back] {
    Label& written = new_label();
    lzcnt(rcx, rax);
    xor_(ecx, 63);
    cmp(ecx, 56);
    jae(out_of_line([this, &written] {
      call(long_varint_);
      jmp(written);
    }));
    // As `write_within_word`.
    pdep(rax, rax, constant(~continuation_bits));
    or_(rax, constant(continuation_bits));
    lea(ecx, ptr[rcx + rcx * 8 + 73]);
    shr(ecx, 6);
    imul(edx, ecx, -8);
    shlx(rax, rax, rdx);
    btr(rax, 63);
    mov(qword[at_ - 8], rax);
    sub(at_, rcx);
    L(written);
    if (field != nullptr) tag(*field);
    jmp(back);
  }));
  short_value_and_tag(field);
  L(back);
}

/// Writes the `rax` bytes of the arena at `rsi`, their length and the tag.
void EncoderCompiler::counted_and_tag(const FieldTable& field) {
  const auto copy_32_before = [this](const Location& to, const Location& from) {
    movdqu(xmm0, ptr[from - 16]);
    movdqu(xmm1, ptr[from - 32]);
    movdqu(ptr[to - 16], xmm0);
    movdqu(ptr[to - 32], xmm1);
  };
  Label& copied = new_label();
  Label& back = new_label();
  cmp(rax, 32);
  ja(out_of_line([=, this, &field, &copied, &back] {
    Label& by_call = new_label();
    Label& next = new_label();
    cmp(rax, 0x7f);
    ja(by_call);
    mov(rdx, at_);
    sub(rdx, rax);
    cmp(rdx, floor_);
    jb(by_call);
    mov(ecx, eax);
    L(next);
    copy_32_before(rdx + rcx, rsi + rcx);
    sub(ecx, 32);
    ja(next);
    jmp(copied);
    L(by_call);
    call_cpp(encoder_calls::counted, {r8, r9, r10}, [&] {
      mov(rdi, call_);
      mov(rdx, rsi);
      mov(rsi, at_);
      mov(rcx, rax);
    });
    take_position();
    tag(field);
    jmp(back);
  }));
  copy_32_before(at_, rsi + rax);
  L(copied);
  sub(at_, rax);
  short_value_and_tag(&field);
  L(back);
}

}  // namespace dynmsg::detail

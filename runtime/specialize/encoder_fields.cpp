// Code for each shape of field, as encoder.hpp has it for the tables.

#include "runtime/specialize/encoder_compiler.hpp"
#include "runtime/wire/floats.hpp"

namespace dynmsg::detail {
namespace {

constexpr std::size_t count_offset = offsetof(Cell, size);

bool is_varint(const FieldTable& field) { return field.encoding <= Encoding::boolean; }

}  // namespace

/// `message_` points to a message or to a map's entry, and the variable `holder` has the same.
void EncoderCompiler::write(const FieldTable& field, const Location& cell, Slot holder) {
  Label& back = new_label();
  const Label& by_tables = out_of_line([this, &field, cell, &back] {
    call_cpp(encoder_calls::field, {}, [&] {
      mov(rdi, call_);
      mov(rsi, at_);
      load_address(rdx, &field);
      lea(rcx, ptr[cell]);
      mov(r8, levels_);
    });
    take_position();
    jmp(back);
  });
  const MessageTable* held = field.shape == Shape::map ? field.child->fields[1].child : field.child;
  if (field.shape == Shape::unknown || (held != nullptr && function_of(held) == nullptr)) {
    jmp(by_tables);
    return L(back);
  }
  if (field.child != nullptr) {
    sub(levels_, 1);
    jl(out_of_line([this, &by_tables] {
      inc(levels_);
      jmp(by_tables);
    }));
  }
  if (field.shape == Shape::map) {
    map(field, cell);
  } else if (field.shape == Shape::packed_numbers) {
    packed(field, cell, by_tables);
  } else if (field.shape >= Shape::numbers) {
    list(field, cell, by_tables);
  } else {
    single(field, cell, by_tables);
  }
  if (field.child != nullptr) {
    inc(levels_);
    mov(message_, variable(holder));
  }
  L(back);
}

/// Sets `rax` to what the wire has for a number of `width` bytes.
void EncoderCompiler::load_number(const FieldTable& field, const Location& from,
                                  std::uint32_t width) {
  const bool is_zigzag =
      field.encoding == Encoding::zigzag32 || field.encoding == Encoding::zigzag64;
  if (width == 8) {
    mov(rax, qword[from]);
  } else if (width == 1) {
    movzx(eax, byte[from]);
  } else {
    is_zigzag || field.encoding == Encoding::int32 ? movsxd(rax, dword[from])
                                                   : mov(eax, dword[from]);
  }
  if (!is_zigzag) return;
  cqo();
  add(rax, rax);
  xor_(rax, rdx);
}

void EncoderCompiler::single(const FieldTable& field, const Location& cell,
                             const Label& by_tables) {
  if (field.child != nullptr) return child(field, cell);
  room();
  if (field.shape == Shape::text || field.shape == Shape::texts) {
    mov(rsi, qword[cell]);
    mov(eax, dword[cell + count_offset]);
    return counted_and_tag(field);
  }
  load_number(field, cell, field.shape == Shape::numbers ? field.width : 8);
  if (is_varint(field)) return varint_and_tag(&field);
  if (holds_floats(field) && field.shape != Shape::numbers) {
    // As `is_nan`. A floating-point comparison could trap on a signalling NaN.
    lea(rcx, ptr[rax + rax]);
    field.width == 4 ? cmp(ecx, 0xff000000) : cmp(rcx, constant(0xffe0000000000000));
    ja(by_tables);
  }
  sub(at_, field.width);
  mov(ptr[at_], rax.changeBit(8 * field.width));
  tag(field);
}

/// Changes `message_`.
void EncoderCompiler::child(const FieldTable& field, const Location& pointer) {
  const bool is_group = field.shape == Shape::group || field.shape == Shape::groups;
  mov(message_, qword[pointer]);
  if (is_group) {
    room();
    tag(field, 1);
  } else {
    mark(child_end);
  }
  call(*function_of(field.child));
  if (!is_group) return length_and_tag(child_end, field);
  room();
  tag(field);
}

/// A list that has a tag for each element. `r8` runs from its end to its start, `r9`.
void EncoderCompiler::list(const FieldTable& field, const Location& cell, const Label& by_tables) {
  if (field.shape == Shape::numbers && holds_floats(field)) {
    cmp(qword[call_ + offsetof(WriteCall, key_order)], 0);
    jne(by_tables);
  }
  Label& next = new_label();
  mov(r9, qword[cell]);
  mov(r8d, dword[cell + count_offset]);
  imul(r8, r8, field.width);
  add(r8, r9);
  if (field.child != nullptr) mov(variable(items), r9);
  L(next);
  sub(r8, field.width);
  if (field.child != nullptr) mov(variable(remaining), r8);
  single(field, r8, by_tables);
  if (field.child != nullptr) {
    mov(r8, variable(remaining));
    cmp(r8, variable(items));
  } else {
    cmp(r8, r9);
  }
  jne(next);
}

void EncoderCompiler::packed(const FieldTable& field, const Location& cell,
                             const Label& by_tables) {
  if (field.encoding >= Encoding::boolean) {  // Stored as the wire has it.
    if (holds_floats(field)) {
      cmp(qword[call_ + offsetof(WriteCall, key_order)], 0);
      jne(by_tables);
    }
    room();
    mov(rsi, qword[cell]);
    mov(eax, dword[cell + count_offset]);
    imul(rax, rax, field.width);
    return counted_and_tag(field);
  }
  constexpr std::uint32_t long_list = 12;
  Label& next = new_label();
  mov(r8d, dword[cell + count_offset]);
  cmp(r8d, long_list);
  jae(by_tables);
  mov(r9, qword[cell]);
  mark(child_end);
  L(next);
  room();
  load_number(field, r9 + r8 * field.width - field.width, field.width);
  varint_and_tag(nullptr);
  dec(r8d);
  jnz(next);
  length_and_tag(child_end, field);
}

/// `items` is null while the entries come from the stack of sorted ones.
void EncoderCompiler::map(const FieldTable& field, const Location& cell) {
  Label& next = new_label();
  Label& found = new_label();
  Label& end = new_label();
  const Label& next_sorted = out_of_line([this, &found, &end] {
    call_cpp(encoder_calls::pop_sorted, {}, [&] { mov(rdi, call_); });
    mov(message_, rax);
    test(rax, rax);
    jnz(found);
    jmp(end);
  });
  const Label& sort = out_of_line([this, &field, cell, &next, &next_sorted] {
    cmp(dword[cell + count_offset], 1);
    je(next);
    mov(variable(items), 0);
    call_cpp(encoder_calls::push_sorted, {}, [&] {
      mov(rdi, call_);
      load_address(rsi, &field);
      lea(rdx, ptr[cell]);
    });
    test(rax, rax);
    jnz(next_sorted);
    xor_(at_, at_);
    jmp(*done_);
  });
  mov(rax, qword[cell]);
  mov(variable(items), rax);
  mov(ecx, dword[cell + count_offset]);
  imul(rcx, rcx, sizeof(Entry));
  add(rcx, rax);
  mov(variable(remaining), rcx);
  cmp(qword[call_ + offsetof(WriteCall, key_order)], 0);
  jne(sort);

  L(next);
  mov(message_, variable(remaining));
  sub(message_, sizeof(Entry));
  mov(variable(remaining), message_);
  Label& written = new_label();
  cmp(dword[message_ + offsetof(Entry, key) + offsetof(Cell, capacity)], Entry::gap_mark);
  je(written);
  L(found);
  mov(variable(entry), message_);
  mark(entry_end);
  write(field.child->fields[1], message_ + offsetof(Entry, value), entry);
  write(field.child->fields[0], message_ + offsetof(Entry, key), entry);
  length_and_tag(entry_end, field);
  L(written);
  mov(rax, variable(items));
  test(rax, rax);
  jz(next_sorted);
  cmp(rax, variable(remaining));
  jne(next);
  L(end);
}

}  // namespace dynmsg::detail

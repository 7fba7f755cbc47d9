// Code for each kind of field, as cursor.hpp has it for the tables.

#include "runtime/specialize/parser_compiler.hpp"
#include "runtime/wire/varint.hpp"

namespace dynmsg::detail {
namespace {

constexpr std::size_t size_offset = offsetof(Cell, size);
constexpr std::size_t capacity_offset = offsetof(Cell, capacity);

WireType wire_type_in(const ParseEntry& entry) { return static_cast<WireType>(entry.tag & 7); }

const EnumDef* closed_enum_of(const FieldDef& field) {
  return field.closed_enum ? field.enumeration : nullptr;
}

}  // namespace

void ParserCompiler::handle(const Handler& handler) {
  if (handler.op >= ParseOp::map_scalar) return map_entry(handler);
  if (handler.op >= ParseOp::packed_varint) return packed(handler);
  if (handler.field->message != nullptr) return submessage(handler);
  handler.field->cardinality == Cardinality::single ? single(handler) : element(handler);
}

void ParserCompiler::test_presence(const Handler& handler) {
  const std::uint32_t index = handler.field->index;
  if (index < 31) return test(first_word_.cvt32(), 1U << index);
  if (index < word_bits) return test(constant(handler.entry->bit()), first_word_);
  test(byte[message_ + index / 8], 1U << (index % 8));
}

void ParserCompiler::set_presence(const Handler& handler) {
  if (const OneofDef* oneof = handler.field->oneof) {
    for (const PresenceMask& mask : oneof->masks) clear_presence(mask.word, mask.bits);
  }
  const std::uint32_t index = handler.field->index;
  if (index < 31) return or_(first_word_, 1U << index);
  if (index < word_bits) return bts(first_word_, index);
  or_(byte[message_ + index / 8], 1U << (index % 8));
}

/// May change `rsi`.
void ParserCompiler::clear_presence(std::uint32_t word, std::uint64_t bits) {
  if (word == 0) return and_(first_word_, constant(~bits));
  mov(rsi, ~bits);
  and_(qword[message_ + 8 * word], rsi);
}

void ParserCompiler::single(const Handler& handler) {
  const FieldDef& field = *handler.field;
  const Location cell = message_ + field.offset;
  if (info(field.kind).is_text()) {
    text(at_ + handler.tag_size, limit_, field.checks_utf8);
    mov(qword[cell], rdi);
    mov(qword[cell + size_offset], rcx);
    mov(at_, rdx);
  } else {
    number(at_ + handler.tag_size, wire_type_in(*handler.entry), info(field.kind).encoding,
           closed_enum_of(field));
    mov(qword[cell], rcx);
    mov(at_, rdi);
  }
  if (field.has_presence) return set_presence(handler);
  Label& back = new_label();
  test(rcx, rcx);
  jz(out_of_line([&] {
    clear_presence(field.word, handler.entry->bit());
    jmp(back);
  }));
  set_presence(handler);
  L(back);
}

/// Sets `rax` to the place of one more element, and changes `rsi`.
void ParserCompiler::add_element(const Handler& handler, std::uint32_t width) {
  const Location list = message_ + handler.field->offset;
  Label& has_room = new_label();
  Label& back = new_label();
  test_presence(handler);
  jnz(out_of_line([=, this, &has_room, &back] {
    mov(esi, dword[list + size_offset]);
    cmp(esi, dword[list + capacity_offset]);
    je(out_of_line([=, this, &has_room] {
      call_cpp(parser_calls::grow, {rcx, rdx, rdi, rsi, r8}, [&] {
        mov(rdi, call_);
        lea(rsi, ptr[list]);
        mov(edx, width);
      });
      test(rax, rax);
      jnz(has_room);
      jmp(*failed_);
    }));
    L(has_room);
    lea(eax, ptr[rsi + 1]);
    mov(dword[list + size_offset], eax);
    imul(rax, rsi, static_cast<int>(width));
    add(rax, qword[list]);
    jmp(back);
  }));
  allocate(first_list_size);
  mov(qword[list], rax);
  mov(rsi, 1 | (std::uint64_t{first_list_size / width} << 32));
  mov(qword[list + size_offset], rsi);
  set_presence(handler);
  L(back);
}

void ParserCompiler::element(const Handler& handler) {
  const FieldDef& field = *handler.field;
  const KindInfo& kind = info(field.kind);
  if (kind.is_text()) {
    text(at_ + handler.tag_size, limit_, field.checks_utf8);
    add_element(handler, sizeof(Cell));
    mov(qword[rax], rdi);
    mov(qword[rax + size_offset], rcx);
    mov(at_, rdx);
    return;
  }
  number(at_ + handler.tag_size, kind.wire_type, kind.encoding, closed_enum_of(field));
  add_element(handler, kind.width);
  mov(ptr[rax], rcx.changeBit(8 * kind.width));
  mov(at_, rdi);
}

/// Parses into the new message at `rax`, from `rdi` to `rdx`.
void ParserCompiler::enter(const MessageTable& child, std::uint32_t levels, std::uint32_t end_tag) {
  const auto unused = static_cast<std::uint32_t>((levels - 1) * parser_calls::level_size);
  for (std::uint32_t word = 1; word < child.word_count; ++word) mov(qword[rax + 8 * word], 0);
  for (const Register& saved : {message_, limit_, first_word_}) push(saved);
  if (unused != 0) sub(rsp, unused);
  mov(message_, rax);
  mov(at_, rdi);
  if (end_tag == 0) mov(limit_, rdx);
  xor_(first_word_.cvt32(), first_word_.cvt32());
  call(*function_of(&child));
  if (unused != 0) add(rsp, unused);
  if (end_tag == 0) {
    // The limit is known long before the position, so the next field need not wait for this one.
    cmp(at_, limit_);
    mov(at_, limit_);
  }
  for (const Register& saved : {first_word_, limit_, message_}) pop(saved);
  if (end_tag == 0) return jne(*failed_);

  Label& back = new_label();
  const Label& careful = out_of_line([this, end_tag, &back] {
    call_cpp(parser_calls::end_of_group, {}, [&] {
      mov(rdi, at_);
      mov(rsi, limit_);
      mov(edx, end_tag);
    });
    mov(at_, rax);
    test(rax, rax);
    jnz(back);
    jmp(*failed_);
  });
  cmp(at_, limit_);
  jae(*failed_);
  end_tag < 0x80 ? movzx(eax, byte[at_]) : movzx(eax, word[at_]);
  cmp(eax, as_loaded(end_tag));
  jne(careful);
  add(at_, end_tag < 0x80 ? 1 : 2);
  L(back);
}

void ParserCompiler::submessage(const Handler& handler) {
  const FieldDef& field = *handler.field;
  const MessageTable& child = *field.message->table;
  cmp(rsp, qword[call_ + offsetof(ParseCall, stack_floor)]);
  jbe(*tables_);
  field.delimited ? lea(rdi, ptr[at_ + handler.tag_size]) : length(at_ + handler.tag_size, limit_);
  if (field.cardinality == Cardinality::list) {
    add_element(handler, sizeof(Message*));
    mov(rcx, rax);
    allocate(child.size);
    mov(qword[rcx], rax);
  } else {
    test_presence(handler);
    jnz(*tables_);
    allocate(child.size);
    mov(qword[message_ + field.offset], rax);
    set_presence(handler);
  }
  enter(child, 1, field.delimited ? handler.entry->tag + 1 : 0);
}

void ParserCompiler::packed(const Handler& handler) {
  const std::uint32_t width = info(handler.field->kind).width;
  const Location list = message_ + handler.field->offset;
  Label& back = new_label();
  const Label& by_call = out_of_line([this, &handler, &back] {
    mov(qword[message_], first_word_);
    call_cpp(parser_calls::packed_numbers, {}, [&] {
      mov(r8, rdi);
      mov(r9, rcx);
      mov(rdi, call_);
      load_address(rsi, type_);
      mov(rdx, message_);
      load_address(rcx, handler.entry);
    });
    mov(first_word_, qword[message_]);
    mov(at_, rax);
    test(rax, rax);
    jnz(back);
    jmp(*failed_);
  });
  length(at_ + handler.tag_size, limit_);
  if (handler.op == ParseOp::packed_varint) {
    jmp(by_call);
    return L(back);
  }
  lea(rax, ptr[rcx - 1]);
  cmp(rax, short_run_size);
  jae(by_call);
  test_presence(handler);
  jnz(by_call);
  if (handler.op < ParseOp::packed_fixed32) {
    short_varints(handler, width);
  } else {
    test(cl, width - 1);
    jnz(*tables_);
    allocate(short_run_size);
    movdqu(xmm0, ptr[rdi]);
    movdqu(ptr[rax], xmm0);
    mov(qword[list], rax);
    shr(ecx, width == 4 ? 2 : 3);
    mov(dword[list + size_offset], ecx);
    mov(dword[list + capacity_offset], short_run_size / width);
    mov(at_, rdx);
  }
  set_presence(handler);
  L(back);
}

void ParserCompiler::short_varints(const Handler& handler, std::uint32_t width) {
  const Location list = message_ + handler.field->offset;
  lea(r8d, ptr[rcx * static_cast<int>(width) + 7]);
  and_(r8d, ~7U);
  allocate_up_to(rax + r8);
  mov(qword[list], rax);
  mov(dword[list + capacity_offset], ecx);
  mov(r8, rdx);
  xor_(r9d, r9d);
  Label& next = new_label();
  L(next);
  varint(rdi, rcx, continuation_bits);
  mov(ptr[rax + r9 * static_cast<int>(width)], rcx.changeBit(static_cast<int>(8 * width)));
  inc(r9d);
  cmp(rdi, r8);
  jb(next);
  jne(*failed_);
  mov(dword[list + size_offset], r9d);
  mov(at_, r8);
}

/// Reads a key or value in an entry that ends at `r9`, as `number` or `text` do. Both set `rdx` to
/// its end here.
void ParserCompiler::entry_part(const ParseEntry& part, const FieldDef& field,
                                const Register& tag) {
  cmp(tag, r9);
  jae(*tables_);
  cmp(byte[tag], part.tag);
  jne(*tables_);
  if (field.message != nullptr) return length(tag + 1, r9);
  if (info(field.kind).is_text()) return text(tag + 1, r9, field.checks_utf8);
  number(tag + 1, wire_type_in(part), info(field.kind).encoding, closed_enum_of(field));
  mov(rdx, rdi);
}

void ParserCompiler::map_entry(const Handler& handler) {
  const FieldDef& key = handler.field->map_key();
  const FieldDef& value = handler.field->map_value();
  const ParseEntry* parts = handler.entry->child->entries;
  const bool has_text_key = info(key.kind).is_text();
  lea(rax, ptr[rsp - (value.message != nullptr ? parser_calls::level_size : 0)]);
  cmp(rax, qword[call_ + offsetof(ParseCall, stack_floor)]);
  jbe(*tables_);
  length(at_ + handler.tag_size, limit_);
  mov(r9, rdx);
  entry_part(parts[1], key, rdi);
  mov(r10, has_text_key ? rdi : rcx);
  mov(r8, rcx);
  entry_part(parts[2], value, rdx);
  cmp(rdx, r9);
  jne(*tables_);

  mov(at_, rdx);
  const auto pass = [&] {
    xor_(edx, edx);
    test_presence(handler);
    setnz(dl);
    set_presence(handler);
    mov(rdi, call_);
    lea(rsi, ptr[message_ + handler.field->offset]);
    mov(rcx, r10);
  };
  const std::initializer_list<Register> kept{rdi, rcx};
  has_text_key ? call_cpp(parser_calls::text_key_value, kept, pass)
               : call_cpp(parser_calls::number_key_value, kept, pass);
  test(rax, rax);
  jz(*failed_);
  const bool has_text = info(value.kind).is_text();
  has_text ? mov(qword[rax + size_offset], rcx) : mov(qword[rax + size_offset], 0);
  if (value.message == nullptr) return mov(qword[rax], has_text ? rdi : rcx);
  mov(rcx, rax);
  allocate(value.message->table->size);
  mov(qword[rcx], rax);
  mov(rdx, at_);
  enter(*value.message->table, 2, 0);
}

}  // namespace dynmsg::detail

// Code that reads one value. It leaves `r8` to `r11` alone.

#include "runtime/specialize/parser_compiler.hpp"
#include "runtime/wire/varint.hpp"

namespace dynmsg::detail {

/// Sets `value`, and `rdi` to the end. `stop_bits` has the top bit of each byte that may be the
/// last, among the first eight.
void ParserCompiler::varint(const Location& from, const Register& value, std::uint64_t stop_bits) {
  Label& back = new_label();
  const Label& of_nine_or_ten = stop_bits != continuation_bits ? *tables_ : out_of_line([&] {
    pext(value, value, constant(~continuation_bits));
    movzx(edx, word[rdi + 7]);
    add(rdi, 8);
    Label& join = new_label();
    movzx(esi, dl);
    test(dl, dl);
    jns(join);
    test(edx, 0x8000);
    jnz(*tables_);
    inc(rdi);
    pext(rsi, rdx, constant(0x17f));
    L(join);
    shl(rsi, 56);
    or_(value, rsi);
    jmp(back);
  });
  movzx(value.cvt32(), byte[from]);
  lea(rdi, ptr[from + 1]);
  test(value.cvt8(), value.cvt8());
  js(out_of_line([&, stop_bits] {
    Label& longer = new_label();
    movsx(edx, byte[rdi]);
    shl(edx, 7);
    js(longer);
    lea(value.cvt32(), ptr[value + rdx - 0x80]);
    inc(rdi);
    jmp(back);
    L(longer);
    mov(value, qword[rdi - 1]);
    andn(rdx, value, constant(stop_bits));
    jz(of_nine_or_ten);
    blsmsk(rsi, rdx);
    tzcnt(rdx, rdx);
    and_(value, rsi);
    shr(edx, 3);
    pext(value, value, constant(~continuation_bits));
    add(rdi, rdx);
    jmp(back);
  }));
  L(back);
}

/// Sets `rcx` to a cell's bits, and `rdi` to the end.
void ParserCompiler::number(const Location& from, WireType type, Encoding encoding,
                            const EnumDef* closed) {
  if (type == WireType::varint) {
    varint(from, rcx, continuation_bits);
  } else {
    type == WireType::fixed32 ? mov(ecx, dword[from]) : mov(rcx, qword[from]);
    lea(rdi, ptr[from + (type == WireType::fixed32 ? 4 : 8)]);
  }
  decode_number(encoding);
  if (closed == nullptr) return;
  Label& back = new_label();
  cmp(ecx, 64);
  jae(out_of_line([this, &back, closed] {
    call_cpp(parser_calls::declares, {rcx, rdi, r8, r9, r10, r11}, [&] {
      load_address(rdi, closed);
      mov(esi, ecx);
    });
    test(al, al);
    jnz(back);
    jmp(*tables_);
  }));
  mov(rax, closed->low_numbers);
  bt(rax, rcx);
  jnc(*tables_);
  L(back);
}

/// Sets `rcx` to a length, and `rdi` and `rdx` to where its bytes start and end.
void ParserCompiler::length(const Location& from, const Register& end) {
  varint(from, rcx, continuation_bits >> 24);
  lea(rdx, ptr[rdi + rcx]);
  cmp(rdx, end);
  ja(*tables_);
}

/// As `length`. Bulk text goes to the tables, which know whether it is borrowed.
void ParserCompiler::text(const Location& from, const Register& end, bool checks_utf8) {
  length(from, end);
  if (!checks_utf8) {
    cmp(rcx, bulk_size);
    jae(*tables_);
    return;
  }
  Label& back = new_label();
  const Label& careful = out_of_line([this, &back] {
    cmp(rcx, bulk_size);
    jae(*tables_);
    call_cpp(parser_calls::is_valid_text, {rcx, rdx, rdi, r8, r9, r10, r11},
             [&] { mov(rsi, rcx); });
    test(al, al);
    jnz(back);
    jmp(*tables_);
  });
  cmp(rcx, 32);
  ja(careful);
  movdqu(xmm0, ptr[rdi]);
  movdqu(xmm1, ptr[rdi + 16]);
  pmovmskb(eax, xmm0);
  pmovmskb(esi, xmm1);
  shl(esi, 16);
  or_(eax, esi);
  bzhi(eax, eax, ecx);
  jnz(careful);
  L(back);
}

/// Sets `rax` to a block, and changes `rsi`.
void ParserCompiler::allocate(std::uint32_t size) { allocate_up_to(rax + size); }

/// The same for a block that is to end at `end`, which counts from `rax`.
void ParserCompiler::allocate_up_to(const Location& end) {
  Label& back = new_label();
  const Label& by_call = out_of_line([this, &back] {
    sub(rsi, rax);
    call_cpp(parser_calls::allocate, {rcx, rdx, rdi, r8, r9, r10, r11}, [&] { mov(rdi, call_); });
    test(rax, rax);
    jnz(back);
    jmp(*failed_);
  });
  mov(rax, qword[arena_ + Arena::cursor_offset()]);
  lea(rsi, ptr[end]);
  if (red_zone != 0) jmp(by_call);  // AddressSanitizer must be told.
  cmp(rsi, qword[arena_ + Arena::end_offset()]);
  ja(by_call);
  mov(qword[arena_ + Arena::cursor_offset()], rsi);
  L(back);
}

}  // namespace dynmsg::detail

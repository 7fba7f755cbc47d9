#include "runtime/specialize/skipper.hpp"

#include "runtime/base/kinds.hpp"
#include "runtime/specialize/assembler.hpp"
#include "runtime/specialize/code_pages.hpp"

namespace dynmsg::detail {
namespace {

class SkipperCompiler : public Assembler {
 public:
  SkipperCompiler(std::span<const SimpleField> fields, std::span<std::uint8_t> memory,
                  Skipper& skipper)
      : Assembler(memory, {}) {
    std::vector<Label> handlers(fields.size());
    std::vector<Label> tests(fields.size() + 1);
    nop(16);  // UndefinedBehaviorSanitizer looks before a function that is called by pointer.
    skipper.run = getCurr<decltype(skipper.run)>();
    lea(last_, ptr[limit_ - 1]);
    load_tag();
    for (std::size_t index = 0; index < fields.size(); ++index) {
      const SimpleField& field = fields[index];
      compare_tag(field.entry->tag);
      jne(tests[index + 1]);
      L(handlers[index]);
      handle(field);
      load_tag();
      if (!field.repeats) continue;
      compare_tag(field.entry->tag);
      je(handlers[index]);
    }
    L(tests.back());
    L(stop_);
    mov(rax, at_);
    ret();
    for (std::size_t index = 1; index < fields.size(); ++index) {
      L(tests[index]);
      compare_tag(fields[index].entry->tag);
      je(handlers[index]);
    }
    jmp(stop_);
    end_function();
    end_code();
  }

 private:
  /// Every field has at least two bytes.
  void load_tag() {
    cmp(at_, last_);
    jae(stop_);
    movzx(eax, word[at_]);
  }

  /// Sets `rcx` to the value, and `r9` to its end.
  void varint(std::uint32_t tag_size, std::uint32_t most_bytes) {
    if (tag_size == 1) {
      movzx(ecx, ah);
    } else {
      lea(r9, ptr[at_ + 2]);
      cmp(r9, limit_);
      jae(stop_);
      movzx(ecx, byte[r9]);
    }
    lea(r9, ptr[at_ + tag_size + 1]);
    Label& back = new_label();
    test(cl, cl);
    js(out_of_line([this, most_bytes, &back] {
      and_(ecx, 0x7f);
      xor_(r10d, r10d);
      Label& next = new_label();
      L(next);
      add(r10d, 7);
      cmp(r10d, 7 * most_bytes);
      je(stop_);
      cmp(r9, limit_);
      jae(stop_);
      movzx(eax, byte[r9]);
      inc(r9);
      mov(r11d, eax);
      and_(r11d, 0x7f);
      shlx(r11, r11, r10);
      or_(rcx, r11);
      test(al, al);
      js(next);
      jmp(back);
    }));
    L(back);
  }

  void handle(const SimpleField& field) {
    const ParseEntry& entry = *field.entry;
    const std::uint32_t tag_size = entry.tag < 0x80 ? 1 : 2;
    const auto type = static_cast<WireType>(entry.tag & 7);
    if (type == WireType::length_delimited) {
      varint(tag_size, 5);
      return lea(at_, ptr[r9 + rcx]);
    }
    if (type == WireType::varint) {
      varint(tag_size, 10);
    } else {
      const std::uint32_t width = type == WireType::fixed32 ? 4 : 8;
      if (!field.is_kept) return add(at_, tag_size + width);
      lea(r9, ptr[at_ + tag_size + width]);
      cmp(r9, limit_);
      ja(stop_);
      mov(rcx.changeBit(static_cast<int>(8 * width)), ptr[at_ + tag_size]);
    }
    mov(at_, r9);
    if (field.is_kept) keep(entry, field.encoding);
  }

  void keep(const ParseEntry& entry, Encoding encoding) {
    decode_number(encoding);
    mov(qword[message_ + entry.offset], rcx);
    const Location presence = message_ + 8 * entry.word;
    mov(rax, entry.keep & ~entry.bit());
    and_(rax, qword[presence]);
    mov(r9, rax);
    bts(rax, entry.shift);
    if (!entry.has_presence) {
      test(rcx, rcx);
      cmovz(rax, r9);
    }
    mov(qword[presence], rax);
  }

  const Register& message_ = rdi;
  const Register& at_ = rsi;
  const Register& limit_ = rdx;
  const Register& last_ = r8;
  Label stop_;
};

}  // namespace

Skipper compile_skipper(std::span<const SimpleField> fields) {
  constexpr std::size_t most_code_for_a_field = 512;
  Skipper skipper;
  skipper.pages = make_code_pages(
      (fields.size() + 1) * most_code_for_a_field,
      [&](std::span<std::uint8_t> memory) { SkipperCompiler(fields, memory, skipper); });
  return skipper.pages ? skipper : Skipper();
}

}  // namespace dynmsg::detail

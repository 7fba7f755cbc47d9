#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <initializer_list>
#include <span>
#include <unordered_map>
#include <vector>

// A host may link another version of it.
#define Xbyak DynmsgXbyak
#include <xbyak/xbyak.h>
#undef Xbyak

#include "runtime/base/tables.hpp"

namespace dynmsg::detail {

/// What the compilers of parsers and of encoders share. The code follows the System V convention
/// only where it is entered and where it calls C++.
class Assembler : protected DynmsgXbyak::CodeGenerator {
 public:
  using CodeGenerator::getSize;

 protected:
  using Label = DynmsgXbyak::Label;
  using Register = DynmsgXbyak::Reg64;
  using Location = DynmsgXbyak::RegExp;

  /// Each of `types` gets a label for its function.
  Assembler(std::span<std::uint8_t> memory, std::span<MessageTable* const> types)
      : CodeGenerator(memory.size(), memory.data()) {
    setDefaultJmpNEAR(true);
    for (const MessageTable* type : types) functions_.try_emplace(type);
  }

  /// Null for a type that is left to the tables.
  [[nodiscard]] Label* function_of(const MessageTable* type) {
    const auto found = functions_.find(type);
    return found != functions_.end() ? &found->second : nullptr;
  }

  /// Lasts until `end_function`.
  [[nodiscard]] Label& new_label() { return labels_.emplace_back(); }

  /// Code for a rare case, which is put after the function so that the common case jumps nowhere.
  [[nodiscard]] Label& out_of_line(std::function<void()> emit) {
    Label& start = new_label();
    postponed_.emplace_back(&start, std::move(emit));
    return start;
  }

  void end_function() {
    for (; !postponed_.empty(); postponed_.pop_front()) {
      L(*postponed_.front().first);
      postponed_.front().second();
    }
    labels_.clear();
  }

  /// Starts and ends a function that C++ calls. In between, the stack is aligned for a call.
  void save_registers() {
    for (const Register& saved : {rbx, rbp, r12, r13, r14, r15, rax}) push(saved);
  }
  void restore_registers() {
    for (const Register& saved : {rcx, r15, r14, r13, r12, rbp, rbx}) pop(saved);
    ret();
  }

  template <class Pointee>
  void load_address(const Register& target, Pointee* pointer) {
    mov(target, reinterpret_cast<std::uintptr_t>(pointer));
  }

  /// Calls a `noexcept` function whose arguments `pass` sets. `kept` survive it.
  template <class Function, class Pass>
  void call_cpp(Function* function, std::initializer_list<Register> kept, Pass pass) {
    const bool pads = (frame_size_ / 8 + kept.size()) % 2 == 0;
    for (const Register& saved : kept) push(saved);
    if (pads) push(rax);
    pass();
    load_address(rax, function);
    call(rax);
    if (pads) add(rsp, 8);
    for (auto saved = std::rbegin(kept); saved != std::rend(kept); ++saved) pop(*saved);
  }

  /// A tag of one or two bytes, as a load of so many reads it.
  static std::uint32_t as_loaded(std::uint32_t tag) {
    return tag < 0x80 ? tag : (tag & 0x7f) | 0x80 | (tag >> 7 << 8);
  }

  /// Compares it with the two bytes in `eax`.
  void compare_tag(std::uint32_t tag) { cmp(eax.changeBit(tag < 0x80 ? 8 : 32), as_loaded(tag)); }

  /// Makes the number in `rcx` a cell's bits, as `decode` does. Changes `rax`.
  void decode_number(Encoding encoding) {
    switch (encoding) {
      case Encoding::int32:
      case Encoding::sfixed32: movsxd(rcx, ecx); break;
      case Encoding::uint32: mov(ecx, ecx); break;
      case Encoding::zigzag32:
      case Encoding::zigzag64:
        encoding == Encoding::zigzag32 ? shr(ecx, 1) : shr(rcx, 1);
        sbb(rax, rax);
        xor_(rcx, rax);
        break;
      case Encoding::boolean:
        test(rcx, rcx);
        setnz(cl);
        movzx(ecx, cl);
        break;
      default: break;
    }
  }

  /// An operand that holds the value.
  [[nodiscard]] DynmsgXbyak::Address constant(std::uint64_t value) {
    return qword[rip + constants_[value]];
  }
  /// To be called once, after all functions.
  void end_code() {
    align(8);
    for (auto& [value, label] : constants_) {
      L(label);
      dq(value);
    }
  }

  /// The stack that the function which is being made holds beside its return address.
  std::uint32_t frame_size_ = 0;

 private:
  std::unordered_map<const MessageTable*, Label> functions_;
  std::unordered_map<std::uint64_t, Label> constants_;
  std::deque<Label> labels_;
  std::deque<std::pair<Label*, std::function<void()>>> postponed_;
};

}  // namespace dynmsg::detail

#include "runtime/specialize/parser_compiler.hpp"

#include <unordered_set>

#include "runtime/specialize/compilers.hpp"
#include "runtime/wire/reader.hpp"

namespace dynmsg::detail {

ParserCompiler::ParserCompiler(std::span<MessageTable* const> types, std::span<std::uint8_t> memory)
    : Assembler(memory, types) {
  std::unordered_set<const MessageTable*> groups;
  for (const MessageTable* type : types) {
    for (const FieldDef& field : type->def->fields) {
      if (field.delimited) groups.insert(field.message->table);
    }
  }
  for (MessageTable* type : types) compile(*type, groups.contains(type));
  end_code();
}

void ParserCompiler::compile(MessageTable& type, bool is_group) {
  type_ = &type;
  for (Label** label : {&dispatch_, &tables_, &done_, &failed_}) *label = &new_label();
  find_handlers();

  align(16);
  L(*function_of(&type));
  go_on(nullptr, 0);
  for (std::size_t index = 0; index < handlers_.size(); ++index) {
    if (index == declared_count_) finish();
    L(*handlers_[index].start);
    handle(handlers_[index]);
    go_on(&handlers_[index], index + 1);
  }
  if (handlers_.size() == declared_count_) finish();
  dispatch(is_group);
  hand_to_tables();
  L(*failed_);
  mov(at_, INT64_MAX);
  ret();
  end_function();
  entry_point(type);
}

void ParserCompiler::entry_point(MessageTable& type) {
  type.parse_code = getCurr<decltype(type.parse_code)>();
  save_registers();
  mov(call_, rdi);
  mov(message_, rsi);
  mov(at_, rdx);
  mov(limit_, rcx);
  mov(arena_, qword[call_ + offsetof(ParseCall, arena)]);
  mov(first_word_, qword[message_]);
  imul(r8, r8, -static_cast<int>(parser_calls::level_size));
  lea(rax, ptr[rsp + r8 - 8]);
  mov(qword[call_ + offsetof(ParseCall, stack_floor)], rax);
  call(*function_of(&type));
  cmp(at_, limit_);
  sete(al);
  restore_registers();
}

void ParserCompiler::find_handlers() {
  handlers_.clear();
  for (const bool as_declared : {true, false}) {
    for (const FieldDef& field : type_->def->fields) {
      constexpr std::int32_t first_with_long_tag = 2048;
      if (field.number >= first_with_long_tag) break;
      const FieldDef& held = field.cardinality == Cardinality::map ? field.map_value() : field;
      if (held.message != nullptr && function_of(held.message->table) == nullptr) continue;
      const bool may_pack = field.cardinality == Cardinality::list && info(field.kind).is_number();
      if (!as_declared && !may_pack) continue;
      WireType type = field.delimited ? WireType::group : info(field.kind).wire_type;
      if (may_pack && field.packed == as_declared) type = WireType::length_delimited;
      const ParseEntry* entry = find_entry(*type_, 8 * field.number + static_cast<int>(type));
      handlers_.push_back({entry, &field,
                           entry->op == ParseOp::wide_oneof ? entry->then : entry->op,
                           entry->tag < 0x80 ? 1U : 2U, &new_label()});
    }
    if (as_declared) declared_count_ = handlers_.size();
  }
}

void ParserCompiler::jump_if_tag(const Handler& handler) {
  compare_tag(handler.entry->tag);
  je(*handler.start);
}

/// Goes to the next field. Writers send them by number, so the likeliest follows without a jump.
void ParserCompiler::go_on(const Handler* last, std::size_t next) {
  const bool repeats = last != nullptr && last->field->cardinality != Cardinality::single &&
                       (last->op < ParseOp::packed_varint || last->op > ParseOp::packed_fixed64);
  const std::size_t adjacent = next;
  const OneofDef* oneof = last != nullptr ? last->field->oneof : nullptr;
  while (oneof != nullptr && next < declared_count_ && handlers_[next].field->oneof == oneof)
    ++next;
  const auto try_from = [this](std::size_t first) {
    constexpr std::size_t worth_a_test = 6;
    const std::size_t end = std::min(first + worth_a_test, declared_count_);
    for (std::size_t index = first; index < end; ++index) jump_if_tag(handlers_[index]);
    jmp(*dispatch_);
  };

  cmp(at_, limit_);
  if (next >= declared_count_ && !repeats) {
    jb(out_of_line([this] {
      movzx(eax, word[at_]);
      jmp(*dispatch_);
    }));
    if (adjacent != declared_count_) jmp(*done_);
    return;
  }
  jae(*done_);
  movzx(eax, word[at_]);
  if (repeats) jump_if_tag(*last);
  if (next != adjacent || next >= declared_count_) return try_from(next);
  compare_tag(handlers_[next].entry->tag);
  jne(out_of_line([=] { try_from(next + 1); }));
}

/// Finds the handler of any tag, whose first two bytes are in `eax`.
void ParserCompiler::dispatch(bool is_group) {
  L(*dispatch_);
  if (is_group) {
    lea(ecx, ptr[rax - end_group_type]);
    test(cl, 7);
    jz(*done_);
  }
  constexpr std::size_t worth_a_table = 8;
  if (handlers_.size() >= worth_a_table) return jump_by_table();
  for (const Handler& handler : handlers_) jump_if_tag(handler);
}

void ParserCompiler::jump_by_table() {
  const std::uint32_t mask = std::min(type_->entry_mask, 0x3ff8U);
  std::vector<std::vector<const Handler*>> buckets(mask / 8 + 1);
  for (const Handler& handler : handlers_) {
    buckets[(handler.entry->tag & mask) / 8].push_back(&handler);
  }
  Label& table = new_label();
  mov(ecx, 0x7f7f);
  mov(edx, 0x7f);
  test(al, al);
  cmovns(ecx, edx);
  pext(ecx, eax, ecx);
  and_(ecx, mask);
  lea(rdx, ptr[rip + table]);
  jmp(qword[rdx + rcx]);

  std::vector<Label*> targets(buckets.size(), tables_);
  for (std::size_t index = 0; index < buckets.size(); ++index) {
    if (buckets[index].empty()) continue;
    L(*(targets[index] = &new_label()));
    for (const Handler* handler : buckets[index]) jump_if_tag(*handler);
    jmp(*tables_);
  }
  align(8);
  L(table);
  for (const Label* target : targets) putL(*target);
}

void ParserCompiler::hand_to_tables() {
  L(*tables_);
  mov(qword[message_], first_word_);
  mov(r9, rsp);
  call_cpp(parser_calls::field, {}, [&] {
    mov(rdi, call_);
    load_address(rsi, type_);
    mov(rdx, message_);
    mov(rcx, at_);
    mov(r8, limit_);
  });
  mov(first_word_, qword[message_]);
  mov(at_, rax);
  test(rax, rax);
  jnz(*function_of(type_));
}

void ParserCompiler::finish() {
  L(*done_);
  mov(qword[message_], first_word_);
  if (type_->has_required) {
    const Label& lacking = out_of_line([this] {
      call_cpp(parser_calls::note_lack_of_required, {}, [&] { mov(rdi, call_); });
      ret();
    });
    andn(rax, first_word_, constant(type_->first_required));
    jnz(lacking);
    for (const PresenceMask& mask : std::span(type_->later_required, type_->later_required_count)) {
      mov(rax, qword[message_ + 8 * mask.word]);
      andn(rax, rax, constant(mask.bits));
      jnz(lacking);
    }
  }
  ret();
}

std::size_t compile_parsers(std::span<MessageTable* const> types, std::span<std::uint8_t> memory) {
  return ParserCompiler(types, memory).getSize();
}

}  // namespace dynmsg::detail

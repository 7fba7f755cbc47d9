#pragma once

#include <vector>

#include "runtime/specialize/assembler.hpp"
#include "runtime/specialize/parser_calls.hpp"

namespace dynmsg::detail {

/// Makes a function for each type that parses fields until the limit, or the end tag of a group.
///
/// The code for a field changes nothing until it has seen that the case is a common one. Otherwise
/// it jumps to `tables_`, which has the tables parse that field, so they decide what is an error.
/// A failure sets the position past any limit, which ends every caller too.
/// It allocates just what the tables do, so that a limit on memory gives the same result.
class ParserCompiler : public Assembler {
 public:
  ParserCompiler(std::span<MessageTable* const> types, std::span<std::uint8_t> memory);

 private:
  /// A tag that the code knows.
  struct Handler {
    const ParseEntry* entry;
    const FieldDef* field;
    ParseOp op;
    std::uint32_t tag_size;
    Label* start;
  };

  // parser_compiler.cpp: functions, and the order of fields.
  void compile(MessageTable& type, bool is_group);
  void entry_point(MessageTable& type);
  void find_handlers();
  void jump_if_tag(const Handler& handler);
  void go_on(const Handler* last, std::size_t next);
  void dispatch(bool is_group);
  void jump_by_table();
  void hand_to_tables();
  void finish();

  // parser_fields.cpp: what each kind of field does. It starts at the tag and ends after the value.
  void handle(const Handler& handler);
  void single(const Handler& handler);
  void element(const Handler& handler);
  void submessage(const Handler& handler);
  void packed(const Handler& handler);
  void short_varints(const Handler& handler, std::uint32_t width);
  void map_entry(const Handler& handler);
  void entry_part(const ParseEntry& part, const FieldDef& field, const Register& tag);
  void enter(const MessageTable& child, std::uint32_t levels, std::uint32_t end_tag);
  void add_element(const Handler& handler, std::uint32_t width);
  void test_presence(const Handler& handler);
  void set_presence(const Handler& handler);
  void clear_presence(std::uint32_t word, std::uint64_t bits);

  // parser_values.cpp: reading, and allocating.
  void varint(const Location& from, const Register& value, std::uint64_t stop_bits);
  void number(const Location& from, WireType type, Encoding encoding, const EnumDef* closed);
  void length(const Location& from, const Register& end);
  void text(const Location& from, const Register& end, bool checks_utf8);
  void allocate(std::uint32_t size);
  void allocate_up_to(const Location& end);

  // These registers outlast calls of C++.
  const Register& message_ = rbx;
  const Register& at_ = rbp;
  const Register& limit_ = r12;
  const Register& first_word_ = r13;  ///< Of presence. The message gets it at the end.
  const Register& call_ = r14;
  const Register& arena_ = r15;

  // Of the function that is being made.
  const MessageTable* type_ = nullptr;
  std::vector<Handler> handlers_;  ///< The declared tags by number, and then the others.
  std::size_t declared_count_ = 0;
  Label* dispatch_ = nullptr;
  Label* tables_ = nullptr;
  Label* done_ = nullptr;
  Label* failed_ = nullptr;
};

}  // namespace dynmsg::detail

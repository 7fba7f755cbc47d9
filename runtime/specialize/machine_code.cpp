// Which types get machine code, and the pages that hold it.

#include "runtime/specialize/machine_code.hpp"

#include <cpuid.h>

#include <algorithm>
#include <array>
#include <unordered_set>

#include "runtime/specialize/code_pages.hpp"
#include "runtime/specialize/compilers.hpp"
#include "runtime/wire/varint.hpp"

namespace dynmsg::detail {
namespace {

constexpr std::size_t code_size_cap = std::size_t{32} << 20;
/// More than any field takes, with its share of a jump table, or a type without fields.
constexpr std::size_t most_code_for_a_field = 2048 + 256;
constexpr std::size_t most_fields = 1024;

/// Those near the root first. Without one, those of a file before those of its imports.
std::vector<const MessageDef*> by_priority(const SchemaData& schema, const MessageDef* root) {
  std::vector<const MessageDef*> types;
  if (root == nullptr) {
    for (const MessageDef& type : schema.messages) types.push_back(&type);
    std::reverse(types.begin(), types.end());
    return types;
  }
  types.push_back(root);
  std::unordered_set<const MessageDef*> seen{nullptr, root};
  for (std::size_t next = 0; next < types.size(); ++next) {
    for (const FieldDef& field : types[next]->fields) {
      if (seen.insert(field.message).second) types.push_back(field.message);
    }
  }
  return types;
}

}  // namespace

bool can_make_machine_code() noexcept {
  if (!has_fast_bit_extraction() || __builtin_cpu_supports("bmi") == 0) return false;
  std::array<unsigned, 4> features{};
  __get_cpuid(0x80000001, features.data(), &features[1], &features[2], &features[3]);
  return (features[2] & bit_LZCNT) != 0;
}

bool add_machine_code(SchemaData& schema, const MessageDef* root) {
  if (!can_make_machine_code()) return false;
  std::vector<MessageTable*> tables;
  std::size_t size = 2 * most_code_for_a_field;  // For what all types share.
  for (const MessageDef* type : by_priority(schema, root)) {
    const std::size_t needed = (type->fields.size() + 1) * most_code_for_a_field;
    if (type->map_entry || type->message_set || type->fields.size() > most_fields) continue;
    if (size + needed > code_size_cap) break;
    size += needed;
    tables.push_back(&schema.message_tables[type->table - schema.message_tables.data()]);
  }

  schema.machine_code = make_code_pages(size, [&](std::span<std::uint8_t> memory) {
    compile_encoders(tables, memory.subspan(compile_parsers(tables, memory)));
  });
  if (schema.machine_code) return true;
  for (MessageTable* table : tables) {
    table->parse_code = nullptr;
    table->write_code = nullptr;
  }
  return false;
}

}  // namespace dynmsg::detail

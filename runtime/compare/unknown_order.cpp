#include "runtime/compare/unknown_order.hpp"

#include <algorithm>
#include <tuple>

#include "runtime/wire/message_set.hpp"
#include "runtime/wire/reader.hpp"

namespace dynmsg::detail {

std::vector<RankedField> in_canonical_order(std::string_view unknown, bool message_set) {
  std::vector<RankedField> fields;
  for (WireReader reader(unknown); !reader.done();) {
    const UnknownField field = reader.next().value();
    const auto item = message_set ? read_set_item(field) : std::nullopt;
    fields.push_back({item ? item->type_id : static_cast<std::uint32_t>(field.number), field});
  }
  std::stable_sort(fields.begin(), fields.end(), [](const auto& left, const auto& right) {
    return std::tie(left.rank, left.field.wire_type) < std::tie(right.rank, right.field.wire_type);
  });
  return fields;
}

void append_canonical(std::string& out, const UnknownField& field) {
  if (field.wire_type != WireType::group) return append_field(out, field);
  // The parser has bounded the nesting of groups.
  const std::uint64_t number = static_cast<std::uint64_t>(field.number) << 3;
  append_varint(out, number | static_cast<std::uint64_t>(WireType::group));
  for (const RankedField& inner : in_canonical_order(field.bytes, false)) {
    append_canonical(out, inner.field);
  }
  append_varint(out, number | end_group_type);
}

std::string canonical_unknown(const MessageTable& table, const Cell& cell) {
  std::string out;
  for (const RankedField& ranked : in_canonical_order(cell.unknown->text(), table.message_set)) {
    append_canonical(out, ranked.field);
  }
  return out;
}

}  // namespace dynmsg::detail

#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include "runtime/message/storage.hpp"

// Work on whole trees. None of it recurses, so any depth is fine.

namespace dynmsg::detail {

/// The index of the first set field from `index` on, or else the number of fields.
[[nodiscard]] inline std::size_t next_set_field(Source source, std::size_t index) noexcept {
  const std::size_t count = source.type->table->field_count;
  while (index < count) {
    const std::uint64_t bits = presence(source.data)[index / word_bits] >> (index % word_bits);
    if (bits != 0) return index + static_cast<std::size_t>(std::countr_zero(bits));
    index += word_bits - index % word_bits;
  }
  return count;
}

/// Calls `visit(child, position)` for each message in a set field's cell.
template <class Visit>
void for_each_child(const FieldDef& field, const Cell& cell, Visit&& visit) {
  if (field.message == nullptr) return;
  if (field.cardinality == Cardinality::single) {
    visit(Source{field.message, cell.message}, 0);
  } else if (field.cardinality == Cardinality::list) {
    for (std::size_t at = 0; at < cell.size; ++at) {
      visit(Source{field.message, cell.elements<Message*>()[at]}, at);
    }
  } else if (const MessageDef* type = field.map_value().message) {
    for (std::size_t at = 0; at < cell.size; ++at) {
      if (!cell.entries[at].is_gap()) visit(Source{type, cell.entries[at].value.message}, at);
    }
  }
}

/// Visits every message of the tree, parents first. `visit` may edit the message that it is given.
void for_each_message(Target root, const std::function<void(Target)>& visit);

/// Visits every message in field order, with its path and its depth on the wire, for as long as
/// `visit` returns true.
void for_each_path(Source root,
                   const std::function<bool(Source, const std::string&, std::size_t)>& visit);

/// The types must be equal. `source` may be any part of the target's tree.
void merge(Target target, Source source);
void copy(Target target, Source source);

/// A deep copy in `arena`, not yet part of any tree.
[[nodiscard]] Target clone(Arena& arena, const MessageDef& type, const Message* source);

}  // namespace dynmsg::detail

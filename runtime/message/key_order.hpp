#pragma once

#include <cstddef>
#include <cstdint>

#include <fmt/format.h>

#include "runtime/message/storage.hpp"

namespace dynmsg::detail {

struct OrderedEntry {
  std::uint64_t rank;  ///< Decides most comparisons without a look at the key.
  const Entry* entry;
};

/// A stack of entries that needs the heap only for large maps.
using KeyOrder = fmt::basic_memory_buffer<OrderedEntry, 256>;

/// Writes a map's entries sorted by key, as canonical bytes have them, and returns their number.
/// `out` must have room for `map.size`.
std::size_t sort_by_key(const Cell& map, FieldKind key_kind, OrderedEntry* out);

/// Appends them to a vector or `KeyOrder`, which nested maps can share as a stack.
template <class Entries>
void append_in_key_order(const Cell& map, FieldKind key_kind, Entries& out) {
  const std::size_t first = out.size();
  out.resize(first + map.size);
  out.resize(first + sort_by_key(map, key_kind, out.data() + first));
}

}  // namespace dynmsg::detail

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "runtime/query/value/value.hpp"

// Keys: which values can be one, and how they are found.

namespace dynmsg::detail::cel {

/// The room that a map in an arena needs for each entry.
inline constexpr std::size_t map_entry_size = sizeof(Pair) + sizeof(std::uint32_t);

/// Indexes the pairs, which stand at the start of such room. Fails on a bad or repeated key.
[[nodiscard]] Result<QueryValue> finish_map(Pair* pairs, std::size_t count);

/// The key as a field's map holds it, or nothing if no key of that kind equals it.
[[nodiscard]] std::optional<Value> as_key(const QueryValue& key, FieldKind kind);

/// The steps that finding or indexing a key counts as.
[[nodiscard]] inline std::uint64_t lookup_cost(const QueryValue& key) {
  return 8 + (key.kind() == QueryKind::string ? key.as<std::string_view>().size() / 4 : 0);
}

/// Numbers of different types are one key if they are equal. The value may need `settle`.
[[nodiscard]] std::optional<QueryValue> find_in_map(const QueryValue& map, const QueryValue& key);

}  // namespace dynmsg::detail::cel

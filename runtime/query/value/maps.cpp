#include "runtime/query/value/maps.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include <fmt/format.h>

#include "runtime/query/value/compare.hpp"
#include "runtime/query/value/print.hpp"

namespace dynmsg::detail::cel {
namespace {

bool is_key(QueryKind kind) {
  return kind == QueryKind::string || (kind >= QueryKind::boolean && kind < QueryKind::float64);
}

bool key_before(const QueryValue& left, const QueryValue& right) {
  const Order order = order_of(left, right);
  return order == Order::none ? left.kind() < right.kind() : order == Order::less;
}

/// A double that is a whole number as an integer, and any other value as it is.
QueryValue whole(const QueryValue& key) {
  if (key.kind() != QueryKind::float64) return key;
  const auto number = key.as<double>();
  if (number != std::trunc(number) || number < -0x1p63 || number >= 0x1p64) return key;
  if (number < 0) return static_cast<std::int64_t>(number);
  return static_cast<std::uint64_t>(number);
}

template <class T>
std::optional<Value> integer_key(const QueryValue& given) {
  const QueryValue key = whole(given);
  if (key.kind() == QueryKind::signed_integer && std::in_range<T>(key.as<std::int64_t>())) {
    return static_cast<T>(key.as<std::int64_t>());
  }
  if (key.kind() == QueryKind::unsigned_integer && std::in_range<T>(key.as<std::uint64_t>())) {
    return static_cast<T>(key.as<std::uint64_t>());
  }
  return std::nullopt;
}

}  // namespace

Result<QueryValue> finish_map(Pair* pairs, std::size_t count) {
  for (const Pair& pair : std::span(pairs, count)) {
    if (!is_key(pair.first.kind())) {
      return Error(ErrorCode::type_mismatch,
                   fmt::format("a map's key cannot be of type {}", type_name(pair.first)));
    }
  }
  auto* const first = reinterpret_cast<std::uint32_t*>(pairs + count);
  const auto before = [&](std::uint32_t left, std::uint32_t right) {
    return key_before(pairs[left].first, pairs[right].first);
  };
  std::iota(first, first + count, 0U);
  std::sort(first, first + count, before);
  for (std::size_t index = 1; index < count; ++index) {
    if (!before(first[index - 1], first[index])) {
      return Error(ErrorCode::invalid_argument,
                   fmt::format("the key {} is repeated", excerpt(pairs[first[index]].first)));
    }
  }
  return Values::span(QueryKind::map, pairs, count);
}

std::optional<Value> as_key(const QueryValue& key, FieldKind kind) {
  switch (kind) {
    case FieldKind::string:
      if (key.kind() != QueryKind::string) return std::nullopt;
      return key.as<std::string_view>();
    case FieldKind::boolean:
      if (key.kind() != QueryKind::boolean) return std::nullopt;
      return key.as<bool>();
    case FieldKind::int32:
    case FieldKind::sint32:
    case FieldKind::sfixed32: return integer_key<std::int32_t>(key);
    case FieldKind::uint32:
    case FieldKind::fixed32: return integer_key<std::uint32_t>(key);
    case FieldKind::uint64:
    case FieldKind::fixed64: return integer_key<std::uint64_t>(key);
    default: return integer_key<std::int64_t>(key);
  }
}

std::optional<QueryValue> find_in_map(const QueryValue& map, const QueryValue& key) {
  if (Values::in_field(map)) {
    const std::optional<Value> stored = as_key(key, Values::key_kind(map));
    const auto found = stored ? Values::view<MapView>(map).find(*stored) : std::nullopt;
    if (!found) return std::nullopt;
    return from_entry(map, *found);
  }
  const QueryValue wanted = whole(key);
  if (!is_key(wanted.kind())) return std::nullopt;
  const std::span<const Pair> pairs = Values::items<Pair>(map);
  const auto* first = reinterpret_cast<const std::uint32_t*>(pairs.data() + pairs.size());
  const auto* last = first + pairs.size();
  const auto* found = std::partition_point(
      first, last, [&](std::uint32_t index) { return key_before(pairs[index].first, wanted); });
  if (found == last || key_before(wanted, pairs[*found].first)) return std::nullopt;
  return pairs[*found].second;
}

}  // namespace dynmsg::detail::cel

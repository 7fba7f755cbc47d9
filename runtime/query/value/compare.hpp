#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/query/value/frame.hpp"

namespace dynmsg::detail::cel {

/// Each is a bit, so that a relation is the set of the orders for which it holds.
enum class Order : std::uint8_t {
  none = 0,  ///< Such values have no order.
  less = 1,
  equal = 2,
  greater = 4,
  unordered = 8,  ///< One is NaN.
};

template <class T>
[[nodiscard]] Order order_between(T left, T right) {
  // Without branches: which way a filter goes is as hard to predict as its data.
  const int bits = int{left < right} | int{left == right} << 1 | int{left > right} << 2;
  return static_cast<Order>(bits | int{bits == 0} << 3);
}

[[nodiscard]] Order order_of(const QueryValue& left, const QueryValue& right);

/// CEL's equality: numbers of any type by value, NaN unequal to all, an `Any` by what it holds.
[[nodiscard]] bool equal(Frame& frame, const QueryValue& left, const QueryValue& right,
                         std::size_t depth = 0);

}  // namespace dynmsg::detail::cel

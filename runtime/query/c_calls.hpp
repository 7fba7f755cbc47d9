#pragma once

#include <string_view>

#include <fmt/format.h>

#include <dynmsg/query.h>
#include <dynmsg/c_bridge.hpp>
#include <dynmsg/query.hpp>

// What the C functions of this library share.

namespace dynmsg::detail::cel {

template <class T>
T* given(T* pointer, std::string_view what) {
  if (pointer == nullptr) raise({ErrorCode::invalid_argument, fmt::format("{} is null", what)});
  return pointer;
}

/// Zeroes the result, sets it to what `make` returns, and returns what that throws.
template <class T, class Make>
dynmsg_error* produce(T* result, Make make) noexcept {
  try {
    *given(result, "the pointer for the result") = T{};
    *result = make();
    return nullptr;
  } catch (...) {
    return give_exception_to_c();
  }
}

/// Null, or a member that is 0, keeps the default.
[[nodiscard]] inline QueryLimits limits_from_c(const dynmsg_query_limits* chosen) {
  QueryLimits limits;
  if (chosen == nullptr) return limits;
  if (chosen->max_length != 0) limits.max_length = chosen->max_length;
  if (chosen->max_depth != 0) limits.max_depth = chosen->max_depth;
  if (chosen->max_cost != 0) limits.max_cost = chosen->max_cost;
  if (chosen->max_memory != 0) limits.max_memory = chosen->max_memory;
  return limits;
}

}  // namespace dynmsg::detail::cel

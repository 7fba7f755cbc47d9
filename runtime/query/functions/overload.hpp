#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include "runtime/query/value/frame.hpp"

// The functions and operators that CEL defines, but for those that control evaluation or compare.

namespace dynmsg::detail::cel {

/// Of the kinds that the overload declares, and none an error.
using Arguments = std::span<const QueryValue>;
using Implementation = std::function<QueryValue(Frame&, Arguments)>;

enum class CallStyle : std::uint8_t { global, member, either };

struct Overload {
  std::string_view name;
  CallStyle style;
  std::string_view parameters;  ///< Types between commas, the receiver first.
  std::string_view result;
  QueryValue (*call)(Frame&, Arguments);
  /// Does once the work that depends only on a constant last argument. If that is wrong, it leaves
  /// the error in the frame and returns an empty function.
  Implementation (*prepare)(Frame&, const QueryValue& last) = nullptr;
};

[[nodiscard]] std::span<const Overload> arithmetic_overloads();
[[nodiscard]] std::span<const Overload> conversion_overloads();
[[nodiscard]] std::span<const Overload> string_overloads();
[[nodiscard]] std::span<const Overload> format_overloads();
[[nodiscard]] std::span<const Overload> regex_overloads();
[[nodiscard]] std::span<const Overload> calendar_overloads();

/// The value of `type` that has this number or name, for strong enums.
[[nodiscard]] QueryValue to_enum(Frame& frame, EnumType type, const QueryValue& value);

[[nodiscard]] inline std::string_view text_of(const QueryValue& value) {
  return value.as<std::string_view>();
}
[[nodiscard]] inline std::int64_t int_of(const QueryValue& value) {
  return value.as<std::int64_t>();
}

}  // namespace dynmsg::detail::cel

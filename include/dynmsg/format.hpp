#pragma once

#include <concepts>
#include <string>
#include <string_view>

#include <fmt/format.h>

#include <dynmsg/error.hpp>
#include <dynmsg/export.hpp>
#include <dynmsg/fingerprint.hpp>
#include <dynmsg/message.hpp>
#include <dynmsg/value.hpp>

namespace dynmsg {

/// A value on one line, as the text format writes it: strings in quotes, enums by name, a message
/// in braces, a list or map in brackets. What nests past the depth limit shows as `...`.
[[nodiscard]] DYNMSG_API std::string to_string(Value value);
/// Appends the same to `out`, which the value must not point into.
DYNMSG_API void append_value(std::string& out, Value value);
/// A message's fields on one line of the text format, without braces around them.
[[nodiscard]] DYNMSG_API std::string to_line(MessageArg message);

namespace detail {

/// Formats through a string, so width and alignment work as they do for strings.
struct Formatter : fmt::formatter<std::string_view> {
#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ == 12
  // g++ 12 sees an overflow in fmt 9's parser that is not there. Inlined here, it can be silenced.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wstringop-overflow"
  [[gnu::flatten]] constexpr auto parse(fmt::format_parse_context& context) {
    return fmt::formatter<std::string_view>::parse(context);
  }
#pragma GCC diagnostic pop
#endif

  template <class T, class Context>
  auto format(const T& item, Context& context) const {
    return fmt::formatter<std::string_view>::format(text_of(item), context);
  }

 private:
  template <class T>
  static std::string text_of(const T& item) {
    if constexpr (std::derived_from<T, MessageReads>) {
      return to_line(item);
    } else if constexpr (requires { item.to_string(); }) {
      return item.to_string();
    } else {
      return std::string(dynmsg::to_string(item));
    }
  }
};

}  // namespace detail
}  // namespace dynmsg

// fmt prints messages as `to_line` does, and the rest as their `to_string` does.
template <>
struct fmt::formatter<dynmsg::DynamicMessage> : dynmsg::detail::Formatter {};
template <>
struct fmt::formatter<dynmsg::MessageView> : dynmsg::detail::Formatter {};
template <>
struct fmt::formatter<dynmsg::MessageRef> : dynmsg::detail::Formatter {};
template <>
struct fmt::formatter<dynmsg::Value> : dynmsg::detail::Formatter {};
template <>
struct fmt::formatter<dynmsg::ListView> : dynmsg::detail::Formatter {};
template <>
struct fmt::formatter<dynmsg::ListRef> : dynmsg::detail::Formatter {};
template <>
struct fmt::formatter<dynmsg::MapView> : dynmsg::detail::Formatter {};
template <>
struct fmt::formatter<dynmsg::MapRef> : dynmsg::detail::Formatter {};
template <>
struct fmt::formatter<dynmsg::FieldKind> : dynmsg::detail::Formatter {};
template <>
struct fmt::formatter<dynmsg::Error> : dynmsg::detail::Formatter {};
template <>
struct fmt::formatter<dynmsg::Fingerprint> : dynmsg::detail::Formatter {};

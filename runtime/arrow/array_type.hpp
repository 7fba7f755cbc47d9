#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace dynmsg::detail::arrow {

/// What the values of an array are, however they are laid out.
enum class Content : std::uint8_t {
  unsupported,
  null,
  boolean,
  signed_integer,
  unsigned_integer,
  floating,
  decimal,
  timestamp,
  duration,
  interval,  ///< Months, days and nanoseconds.
  string,
  binary,
  list,  ///< Or a map, which is a list of structs.
  structure,
};

/// How the bytes of a string, or the elements of a list, are found.
enum class Extent : std::uint8_t { none, offsets, views, fixed };

/// What a format string of Arrow's C data interface says.
struct ArrayType {
  Content content = Content::unsupported;
  /// Bytes of a number or an offset; for `Extent::fixed`, the size of each value.
  std::size_t width = 0;
  Extent extent = Extent::none;
  int scale = 0;  ///< The decimal places of a decimal, or of a time in seconds.

  [[nodiscard]] static ArrayType of(std::string_view format);

  [[nodiscard]] bool is_integer() const noexcept {
    return content == Content::signed_integer || content == Content::unsigned_integer;
  }
  [[nodiscard]] bool is_number() const noexcept {
    return is_integer() || content == Content::floating || content == Content::decimal;
  }
  [[nodiscard]] bool is_text() const noexcept {
    return content == Content::string || content == Content::binary;
  }
  /// The fewest buffers that such an array has.
  [[nodiscard]] std::int64_t buffer_count() const noexcept;
  /// For errors, as in "the column has integers".
  [[nodiscard]] std::string_view plural() const noexcept;
};

}  // namespace dynmsg::detail::arrow

#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

// Strings as CEL counts them, in code points. A string of a proto2 field may be invalid UTF-8, so
// nothing here relies on more than the first two bits of a byte.

namespace dynmsg::detail::cel {

inline constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

[[nodiscard]] inline bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
[[nodiscard]] inline bool continues_character(char byte) { return (byte & 0xc0) == 0x80; }

/// Where the character after the one at `offset` starts.
[[nodiscard]] inline std::size_t next_character(std::string_view text, std::size_t offset) {
  ++offset;
  while (offset < text.size() && continues_character(text[offset])) ++offset;
  return offset;
}

[[nodiscard]] std::size_t count_characters(std::string_view text);
/// How many bytes at the start are valid UTF-8.
[[nodiscard]] std::size_t valid_prefix(std::string_view text);
void append_character(std::string& out, char32_t code);

/// The nearest double to a whole text. Nothing if it is no number, or too large.
[[nodiscard]] std::optional<double> read_double(std::string_view text);

}  // namespace dynmsg::detail::cel

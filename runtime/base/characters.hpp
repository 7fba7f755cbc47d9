#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

// The classes of characters in the text format and in `.proto` source.

namespace dynmsg::detail {

[[nodiscard]] constexpr bool is_digit(char c) noexcept { return c >= '0' && c <= '9'; }
[[nodiscard]] constexpr char to_lower(char c) noexcept {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c | 0x20) : c;
}
/// Whether an identifier may start with it.
[[nodiscard]] constexpr bool is_letter(char c) noexcept {
  return static_cast<unsigned>((c | 0x20) - 'a') < 26 || c == '_';
}
[[nodiscard]] constexpr bool is_word_character(char c) noexcept {
  return is_letter(c) || is_digit(c);
}
[[nodiscard]] constexpr bool is_space(char c) noexcept {
  return c == ' ' || (c >= '\t' && c <= '\r');
}
[[nodiscard]] constexpr bool is_quote(char c) noexcept { return c == '"' || c == '\''; }
/// 16 for what is no hexadecimal digit.
[[nodiscard]] constexpr unsigned digit_value(char c) noexcept {
  if (is_digit(c)) return static_cast<unsigned>(c - '0');
  const char lower = to_lower(c);
  return lower >= 'a' && lower <= 'f' ? static_cast<unsigned>(lower - 'a' + 10) : 16;
}

/// The end of the run of printable ASCII that stands for itself between two `quote`s.
[[nodiscard]] inline const char* end_of_plain_run(const char* at, const char* end,
                                                  char quote) noexcept {
  constexpr std::uint64_t ones = 0x0101'0101'0101'0101;
  for (; end - at >= 8; at += 8) {
    std::uint64_t word = 0;
    std::memcpy(&word, at, 8);
    // Each term sets a byte's top bit for one kind of stop. Carries spoil only later bytes.
    const std::uint64_t stops =
        (word | (word + ones) | (word - ones * ' ') | ((word ^ (ones * '\\')) - ones) |
         ((word ^ (ones * static_cast<unsigned char>(quote))) - ones)) &
        (ones * 0x80);
    if (stops != 0) return at + std::countr_zero(stops) / 8;
  }
  while (at != end && *at >= ' ' && *at <= '~' && *at != quote && *at != '\\') ++at;
  return at;
}

}  // namespace dynmsg::detail

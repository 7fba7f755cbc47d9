#pragma once

#include <array>
#include <bit>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <string_view>

// Numbers as JSON spells them. Each function takes a whole token, and rounds at most once.

namespace dynmsg::detail::json {

enum class NumberStatus : std::uint8_t { ok, malformed, fractional, out_of_range };

struct Integer {
  std::uint64_t magnitude = 0;
  bool negative = false;
};

[[nodiscard]] constexpr bool is_digit(char character) noexcept {
  return character >= '0' && character <= '9';
}

[[nodiscard]] bool is_number(std::string_view text) noexcept;

/// Takes every spelling of a whole number, such as `1e3` and `1.0`.
[[nodiscard]] NumberStatus read_integer(std::string_view text, Integer& out) noexcept;

/// What is too small for the type becomes zero; what is too large is out of range.
[[nodiscard]] NumberStatus read_float(std::string_view text, float& out) noexcept;
[[nodiscard]] NumberStatus read_float(std::string_view text, double& out) noexcept;

// The rest read the usual spellings, in one pass over text that has a NUL after it. They return
// where they stopped, or null for what they leave to the functions above.

/// Appends digits to `number`, which wraps around.
[[nodiscard, gnu::always_inline]] inline const char* scan_digits(const char* at,
                                                                 std::uint64_t& number) noexcept {
  for (std::uint64_t digit = 0; (digit = static_cast<std::uint8_t>(*at) - 48U) < 10; ++at) {
    number = 10 * number + digit;
  }
  return at;
}

[[nodiscard, gnu::always_inline]] inline const char* scan_integer(const char* at,
                                                                  std::int64_t& out) noexcept {
  const bool negative = *at == '-';
  if (negative) [[unlikely]] {
    ++at;
  }
  std::uint64_t magnitude = static_cast<std::uint8_t>(*at) - 48U;
  if (magnitude > 9) return nullptr;
  const char* const end = magnitude == 0 ? at + 1 : scan_digits(at + 1, magnitude);
  if (end - at > 19 || magnitude > INT64_MAX) return nullptr;
  out = static_cast<std::int64_t>(negative ? 0 - magnitude : magnitude);
  return end;
}

/// Stops before an exponent.
template <class T>
[[nodiscard]] inline const char* scan_float(const char* at, T& out) noexcept {
  static constexpr std::array<double, 19> powers{1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,
                                                 1e7,  1e8,  1e9,  1e10, 1e11, 1e12, 1e13,
                                                 1e14, 1e15, 1e16, 1e17, 1e18};
  const bool negative = *at == '-';
  const char* const first = at + (negative ? 1 : 0);
  std::uint64_t digits = 0;
  const char* const point = *first == '0' ? first + 1 : scan_digits(first, digits);
  const char* const end = *point == '.' ? scan_digits(point + 1, digits) : point;
  if (point == first || end == point + 1) return nullptr;
  if (end - first > 19 || digits > std::uint64_t{1} << 53) {
    return std::from_chars(at, end, out, std::chars_format::fixed).ec == std::errc{} ? end
                                                                                     : nullptr;
  }
  // Both are exact, so the quotient is the nearest double.
  auto number = static_cast<double>(static_cast<std::int64_t>(digits));
  if (end != point) number /= powers[static_cast<std::size_t>(end - point - 1)];
  // Rounding it again goes wrong only from halfway between two floats.
  constexpr std::uint64_t half = 1 << 28;
  if (sizeof(T) == 4 && std::bit_cast<std::uint64_t>(number) % (2 * half) == half) return nullptr;
  out = static_cast<T>(negative ? -number : number);
  return end;
}

}  // namespace dynmsg::detail::json

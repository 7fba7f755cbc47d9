#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

// Writing numbers in decimal. Each function returns the end of its text, and may write past it.

namespace dynmsg::detail {

/// The room that `write_integer` and `write_float` need.
inline constexpr std::size_t number_room = 32;

/// The digits of a number below 10^8, one to a byte and the first lowest. Each step halves all
/// groups of digits at once.
[[nodiscard]] inline std::uint64_t eight_digits(std::uint32_t number) noexcept {
  const std::uint64_t fours = number / 10'000 | std::uint64_t{number % 10'000} << 32;
  const std::uint64_t hundreds = (fours * 10'486 >> 20) & 0x7f'0000'007f;
  const std::uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
  const std::uint64_t tens = (twos * 103 >> 10) & 0x000f'000f'000f'000f;
  return tens | (twos - 10 * tens) << 8;
}

inline char* write_digits(char* at, std::uint64_t digits, unsigned skipped) noexcept {
  digits = (digits | 0x3030'3030'3030'3030) >> (8 * skipped);
  std::memcpy(at, &digits, 8);
  return at + 8 - skipped;
}

/// For a number that is not zero.
inline char* write_positive(char* at, std::uint64_t number) noexcept {
  constexpr std::uint32_t group = 100'000'000;
  if (number >= group) [[unlikely]] {
    return write_digits(write_positive(at, number / group), eight_digits(number % group), 0);
  }
  const std::uint64_t digits = eight_digits(static_cast<std::uint32_t>(number));
  return write_digits(at, digits, static_cast<unsigned>(std::countr_zero(digits)) / 8);
}

template <std::integral T>
[[gnu::always_inline]] inline char* write_integer(char* at, T number) noexcept {
  const auto bits = static_cast<std::uint64_t>(number);
  if (bits < 100) {
    const std::uint64_t tens = bits * 103 >> 10;
    char* const last = at + (bits < 10 ? 0 : 1);
    *at = static_cast<char>('0' + tens);
    *last = static_cast<char>('0' + bits - 10 * tens);
    return last + 1;
  }
  if (number > 0) return write_positive(at, bits);
  *at = '-';
  return write_positive(at + 1, 0 - bits);
}

/// Writes the point and the fewest digits that tell `fraction / 2^scale` from its neighbours, which
/// are `2^-scale` away. The fraction is not zero, and `scale` is below 64.
inline char* write_fraction(char* at, std::uint64_t fraction, int scale) noexcept {
  static constexpr auto powers_of_five = [] {
    std::array<std::uint64_t, 20> powers{1};
    for (std::size_t next = 1; next < powers.size(); ++next) powers[next] = 5 * powers[next - 1];
    return powers;
  }();
  // Decimals of this many places lie further apart than the neighbours, so that at most one is near
  // enough. With one more place, the nearest always is.
  int places = scale * 1233 >> 12;
  const std::uint64_t unit = std::uint64_t{1} << (scale - places);
  const std::uint64_t rest = fraction * powers_of_five[places] & (unit - 1);
  if (2 * std::min(rest, unit - rest) >= powers_of_five[places]) ++places;

  // Halves round to even. A leading 1 keeps the zeros after the point, which then takes its place.
  const __uint128_t twice = __uint128_t{2 * fraction} * powers_of_five[places];
  const int shift = (scale - places + 1) & 63;
  const __uint128_t below_half = (std::uint64_t{1} << (shift - 1)) - 1;
  auto digits = static_cast<std::uint64_t>((twice + below_half + (twice >> shift & 1)) >> shift);
  digits += powers_of_five[places] << places;
  while (digits % 100'000'000 == 0) digits /= 100'000'000;
  if (digits % 10'000 == 0) digits /= 10'000;
  if (digits % 100 == 0) digits /= 100;
  if (digits % 10 == 0) digits /= 10;
  char* const end = write_positive(at, digits);
  *at = '.';
  return end;
}

/// Writes the fewest digits that read back as the same finite number:
/// `1`, `-0`, `0.25`, `1e-05`, `1.5e+300`.
template <std::floating_point T>
char* write_float(char* at, T number) noexcept {
  using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  constexpr int stored_bits = std::numeric_limits<T>::digits - 1;
  // Below this, every digit of a whole number is significant.
  constexpr T plain_below = static_cast<T>(sizeof(T) == 4 ? 1e7 : 1e15);
  const T size = std::abs(number);
  if (size >= plain_below || (size < static_cast<T>(1e-4) && size != 0)) {
    return std::to_chars(at, at + number_room, number, std::chars_format::scientific).ptr;
  }
  *at = '-';
  const auto whole = static_cast<std::int64_t>(size);
  char* const point = write_integer(at + (std::signbit(number) ? 1 : 0), whole);
  if (static_cast<T>(whole) == size) return point;

  const std::uint64_t bits = std::bit_cast<Bits>(size);
  const int scale = std::numeric_limits<T>::max_exponent - 1 + stored_bits -
                    static_cast<int>(bits >> stored_bits);
  if (scale >= 64) return std::to_chars(at, at + number_room, number, std::chars_format::fixed).ptr;
  constexpr std::uint64_t leading_bit = std::uint64_t{1} << stored_bits;
  const std::uint64_t significand = bits % leading_bit + leading_bit;
  return write_fraction(point, significand & ((std::uint64_t{1} << scale) - 1), scale);
}

}  // namespace dynmsg::detail

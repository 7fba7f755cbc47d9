#pragma once

#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include <dynmsg/query_value.hpp>

#include "runtime/query/value/value.hpp"

// The commonest cells, which need no escapes, written with few branches: their lengths are as hard
// to predict as the data. Each function returns the end, or null to leave the value to
// `append_text` or `append_json`, which would give the same text. They may scribble on all of
// `plain_cell_room`.

namespace dynmsg::detail::cel {

inline constexpr std::size_t longest_plain_text = 256;
inline constexpr std::size_t plain_cell_room = longest_plain_text + 8;
inline constexpr std::uint64_t each_byte = 0x0101010101010101;

/// The eight decimal digits of a number below 10^8, the first in the lowest byte.
[[nodiscard]] inline std::uint64_t eight_digits(std::uint32_t number) {
  const std::uint64_t fours = number / 10'000 | std::uint64_t{number % 10'000} << 32;
  const std::uint64_t hundreds = (fours * 10'486 >> 20) & 0x0000007f0000007f;
  const std::uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
  const std::uint64_t tens = (twos * 103 >> 10) & 0x000f000f000f000f;
  return tens | (twos - 10 * tens) << 8;
}

inline void store_digits(char* at, std::uint64_t digits) {
  static_assert(std::endian::native == std::endian::little);
  digits |= '0' * each_byte;
  std::memcpy(at, &digits, sizeof digits);
}

/// Takes zero, and numbers from 1e-4 to 1e6 with at most six significant digits. No two such
/// decimals give the same `float`, so one that reads back as `number` is the shortest.
template <class Real>
[[nodiscard, gnu::noinline]] char* write_plain_real(char* at, Real number) {
  static constexpr std::array<Real, 7> scales{1e6, 1e5, 1e4, 1e3, 1e2, 1e1, 1};
  const Real size = std::abs(number);
  if (!(size < scales[0])) return nullptr;
  const int whole_digits = int{size >= 1} + int{size >= 10} + int{size >= 100} + int{size >= 1000} +
                           int{size >= 10'000} + int{size >= 100'000};
  const Real scale = scales[static_cast<std::size_t>(whole_digits)];
  const auto scaled = static_cast<std::int32_t>(size * scale + Real{0.5});
  // Both are exact, so their quotient is rounded as reading the decimal would be.
  if (static_cast<Real>(scaled) / scale != size) return nullptr;
  if (static_cast<std::uint32_t>(scaled) - 1 < 99) return nullptr;  // It takes an exponent.
  *at = '-';
  at += int{std::signbit(number)};
  const std::uint64_t digits = eight_digits(static_cast<std::uint32_t>(scaled)) >> 8;
  const int lone_zero = int{whole_digits == 0};
  store_digits(at, digits >> 8 * (1 - lone_zero));
  at += whole_digits + lone_zero;
  const std::uint64_t fraction = digits >> 8 * (1 + whole_digits);
  *at = '.';
  store_digits(at + 1, fraction);
  return at + (std::bit_width(fraction << 1 | 1) + 6) / 8 + int{fraction != 0};
}

/// The same in half the steps, for the likes of prices: below 10,000, with at most two decimals.
template <class Real>
[[nodiscard, gnu::always_inline]] inline char* write_hundredths(char* at, Real number) {
  static constexpr auto pairs = [] {
    std::array<std::uint16_t, 100> digits{};
    for (std::size_t both = 0; both < digits.size(); ++both) {
      digits[both] = static_cast<std::uint16_t>(both / 10 | both % 10 << 8);
    }
    return digits;
  }();
  const Real size = std::abs(number);
  if (!(size < 10'000)) return write_plain_real(at, number);
  const auto rounded = static_cast<std::int32_t>(size * 100 + Real{0.5});
  if (static_cast<Real>(rounded) / 100 != size) return write_plain_real(at, number);
  *at = '-';
  at += int{std::signbit(number)};
  const auto scaled = static_cast<std::uint32_t>(rounded);
  const std::uint32_t whole = pairs[scaled / 10'000] | std::uint32_t{pairs[scaled / 100 % 100]}
                                                           << 16;
  const int zeros = std::countr_zero(whole | 1U << 24) / 8;
  store_digits(at, whole >> 8 * zeros);
  at += 4 - zeros;
  const std::uint32_t fraction = pairs[scaled % 100];
  *at = '.';
  store_digits(at + 1, fraction);
  return at + 2 * int{fraction != 0} + int{fraction > 0xff};
}

/// Takes what JSON gives no quotes.
[[nodiscard]] inline char* write_plain_integer(char* at, std::uint64_t size, bool is_negative) {
  *at = '-';
  at += int{is_negative};
  if (size >= 100'000'000) {
    return size >> 53 == 0 ? std::to_chars(at, at + 16, size).ptr : nullptr;
  }
  const std::uint64_t digits = eight_digits(static_cast<std::uint32_t>(size));
  const int zeros = std::countr_zero(digits | std::uint64_t{1} << 56) / 8;
  store_digits(at, digits >> 8 * zeros);
  return at + 8 - zeros;
}

/// Takes printable ASCII without quotes, commas and backslashes.
[[nodiscard]] inline char* write_plain_text(char* at, std::string_view text) {
  const std::size_t size = text.size();
  if (size > longest_plain_text) return nullptr;
  std::uint64_t unusual = 0;
  // Where all bytes are ASCII, a byte can only borrow if a lower one is unusual.
  const auto test = [&](std::uint64_t word) {
    unusual |= word | (word + each_byte) | (word - ' ' * each_byte) |
               ((word ^ '"' * each_byte) - each_byte) | ((word ^ ',' * each_byte) - each_byte) |
               ((word ^ '\\' * each_byte) - each_byte);
  };
  const auto copy = [&](auto word, std::size_t offset) {
    std::memcpy(&word, text.data() + offset, sizeof word);
    std::memcpy(at + offset, &word, sizeof word);
    return std::uint64_t{word};
  };
  if (size >= 8) {
    for (std::size_t done = 0; done < size - 8; done += 8) test(copy(std::uint64_t{}, done));
    test(copy(std::uint64_t{}, size - 8));
  } else if (size >= 4) {
    test(copy(std::uint32_t{}, 0) | copy(std::uint32_t{}, size - 4) << 32);
  } else {
    for (std::size_t done = 0; done < size; ++done) test(copy(std::uint8_t{}, done) * each_byte);
  }
  return (unusual & 0x80 * each_byte) == 0 ? at + size : nullptr;
}

/// Takes only numbers, and no enums.
[[nodiscard, gnu::always_inline]] inline char* write_plain_number(char* at,
                                                                  const QueryValue& value) {
  const auto [bits, enum_type] = Values::view<Values::Words>(value);
  if (value.kind() == QueryKind::float64) {
    const auto number = std::bit_cast<double>(bits);
    return Values::form(value) == Form::float32 ? write_hundredths(at, static_cast<float>(number))
                                                : write_hundredths(at, number);
  }
  if (value.kind() == QueryKind::unsigned_integer) return write_plain_integer(at, bits, false);
  if (value.kind() != QueryKind::signed_integer || enum_type != 0) return nullptr;
  const bool is_negative = static_cast<std::int64_t>(bits) < 0;
  return write_plain_integer(at, is_negative ? 0 - bits : bits, is_negative);
}

}  // namespace dynmsg::detail::cel

#include "runtime/json/numbers.hpp"

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <optional>

namespace dynmsg::detail::json {
namespace {

/// `-whole.fraction` times ten to the `exponent`.
struct Decimal {
  bool negative = false;
  std::string_view whole;
  std::string_view fraction;
  std::int64_t exponent = 0;
};

bool take(std::string_view& text, char character) noexcept {
  if (!text.starts_with(character)) return false;
  text.remove_prefix(1);
  return true;
}

std::string_view take_digits(std::string_view& text) noexcept {
  std::size_t count = 0;
  while (count < text.size() && is_digit(text[count])) ++count;
  const std::string_view digits(text.data(), count);
  text.remove_prefix(count);
  return digits;
}

std::optional<Decimal> split(std::string_view text) noexcept {
  // More than the digits of any input can make up for.
  constexpr std::int64_t exponent_ceiling = std::int64_t{1} << 40;
  Decimal number;
  number.negative = take(text, '-');
  number.whole = take_digits(text);
  if (number.whole.empty() || (number.whole[0] == '0' && number.whole.size() > 1)) return {};
  if (take(text, '.')) {
    number.fraction = take_digits(text);
    if (number.fraction.empty()) return {};
  }
  if (take(text, 'e') || take(text, 'E')) {
    const bool downwards = !take(text, '+') && take(text, '-');
    const std::string_view digits = take_digits(text);
    if (digits.empty()) return {};
    for (const char digit : digits) {
      number.exponent = std::min(10 * number.exponent + (digit - '0'), exponent_ceiling);
    }
    if (downwards) number.exponent = -number.exponent;
  }
  if (!text.empty()) return {};
  return number;
}

bool is_below_one(const Decimal& number) noexcept {
  if (number.whole != "0") return std::ssize(number.whole) + number.exponent <= 0;
  const std::size_t zeros = number.fraction.find_first_not_of('0');
  return zeros == std::string_view::npos || number.exponent <= static_cast<std::int64_t>(zeros);
}

template <class T>
NumberStatus read_rounded(std::string_view text, T& out) noexcept {
  const std::optional<Decimal> number = split(text);
  if (!number) return NumberStatus::malformed;
  if (std::from_chars(text.data(), text.data() + text.size(), out).ec == std::errc{}) {
    return NumberStatus::ok;
  }
  if (!is_below_one(*number)) return NumberStatus::out_of_range;
  out = number->negative ? -T{0} : T{0};
  return NumberStatus::ok;
}

bool append_digit(std::uint64_t& magnitude, int digit) noexcept {
  return !__builtin_mul_overflow(magnitude, 10, &magnitude) &&
         !__builtin_add_overflow(magnitude, digit, &magnitude);
}

}  // namespace

bool is_number(std::string_view text) noexcept { return split(text).has_value(); }

NumberStatus read_integer(std::string_view text, Integer& out) noexcept {
  const std::optional<Decimal> number = split(text);
  if (!number) return NumberStatus::malformed;
  out = {0, number->negative};
  std::int64_t before_point = std::ssize(number->whole) + number->exponent;
  for (const std::string_view digits : {number->whole, number->fraction}) {
    for (const char digit : digits) {
      if (before_point-- <= 0) {
        if (digit != '0') return NumberStatus::fractional;
      } else if (!append_digit(out.magnitude, digit - '0')) {
        return NumberStatus::out_of_range;
      }
    }
  }
  for (; before_point > 0 && out.magnitude != 0; --before_point) {
    if (!append_digit(out.magnitude, 0)) return NumberStatus::out_of_range;
  }
  return NumberStatus::ok;
}

NumberStatus read_float(std::string_view text, float& out) noexcept {
  return read_rounded(text, out);
}

NumberStatus read_float(std::string_view text, double& out) noexcept {
  return read_rounded(text, out);
}

}  // namespace dynmsg::detail::json

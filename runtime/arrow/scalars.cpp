#include "runtime/arrow/scalars.hpp"

#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>
#include <optional>

#include <fmt/format.h>

#include "runtime/message/paths.hpp"
#include "runtime/message/values.hpp"

namespace dynmsg::detail::arrow {
namespace {

std::uint64_t checked_bits(const FieldDef& field, const Value& value) {
  const Result<Cell> cell = to_cell(field, value);
  if (!cell) raise(cell.error().with_place({}));
  return cell->bits;
}

double from_half(std::uint64_t bits) {
  const auto exponent = static_cast<int>(bits >> 10 & 31);
  const auto fraction = static_cast<double>(bits & 1023);
  double size =
      exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
  if (exponent == 31) size = fraction == 0 ? HUGE_VAL : std::numeric_limits<double>::quiet_NaN();
  return bits >> 15 != 0 ? -size : size;
}

__int128_t decimal_digits(const ArrayReader& array, std::size_t at) {
  if (array.type().width <= 8) return static_cast<std::int64_t>(array.bits(at));
  const auto low = ArrayReader::load<__int128_t>(array.address(at), 0);
  if (array.type().width > 16 &&
      ArrayReader::load<__int128_t>(array.address(at), 1) != low >> 127) {
    raise({ErrorCode::out_of_range, "the decimal has more than 38 digits"});
  }
  return low;
}

/// Nothing if it has a fraction, or needs more than 64 bits.
std::optional<Value> whole_decimal(__int128_t digits, int scale) {
  for (; scale > 0 && digits % 10 == 0; --scale) digits /= 10;
  const auto fits = [&] { return digits >= INT64_MIN && digits <= UINT64_MAX; };
  for (; scale < 0 && fits(); ++scale) digits *= 10;
  if (scale != 0 || !fits()) return std::nullopt;
  if (digits < 0) return static_cast<std::int64_t>(digits);
  return static_cast<std::uint64_t>(digits);
}

/// By way of text, so that it is rounded only once.
template <class Float>
std::optional<Value> nearest_to_decimal(__int128_t digits, int scale) {
  std::array<char, 64> text{};
  const char* const end = fmt::format_to(text.data(), "{}e{}", digits, -scale);
  Float number = 0;
  if (std::from_chars(text.data(), end, number).ec != std::errc{}) return std::nullopt;
  return number;
}

Value decimal_value(FieldKind kind, __int128_t digits, int scale) {
  const std::optional<Value> value =
      kind == FieldKind::float32   ? nearest_to_decimal<float>(digits, scale)
      : kind == FieldKind::float64 ? nearest_to_decimal<double>(digits, scale)
                                   : whole_decimal(digits, scale);
  if (value) return *value;
  raise({ErrorCode::out_of_range,
         fmt::format("the decimal {}{} does not fit a field of type {}", digits,
                     scale == 0 ? "" : fmt::format("e{}", -scale), info(kind).name)});
}

}  // namespace

std::uint64_t number_bits(const FieldDef& field, const ArrayReader& array, std::size_t at) {
  const ArrayType& type = array.type();
  if (type.content == Content::decimal) {
    return checked_bits(field, decimal_value(field.kind, decimal_digits(array, at), type.scale));
  }
  const std::uint64_t bits = array.bits(at);
  if (type.content == Content::unsigned_integer) return checked_bits(field, bits);
  if (type.is_integer()) return checked_bits(field, static_cast<std::int64_t>(bits));
  if (type.width == 8) return checked_bits(field, std::bit_cast<double>(bits));
  if (type.width == 2) return checked_bits(field, from_half(bits));
  return checked_bits(field, std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
}

std::uint64_t enum_bits(const FieldDef& field, std::string_view text) {
  if (const EnumValueDef* value = field.enumeration->by_name.find(text)) {
    return static_cast<std::uint64_t>(value->number);
  }
  std::int64_t number = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  if (error != std::errc{} || stop != end) raise(no_such_value(*field.enumeration, text));
  return checked_bits(field, number);
}

TimeParts time_parts(const ArrayReader& array, std::size_t at) {
  constexpr std::int64_t second = 1'000'000'000;
  const ArrayType& type = array.type();
  if (type.content == Content::interval) {
    const char* const parts = array.address(at);
    if (ArrayReader::load<std::int32_t>(parts, 0) != 0) {
      raise({ErrorCode::out_of_range, "an interval with months has no fixed duration"});
    }
    const __int128_t days = ArrayReader::load<std::int32_t>(parts, 1);
    const __int128_t nanos = days * 86'400 * second + ArrayReader::load<std::int64_t>(parts, 1);
    return {static_cast<std::int64_t>(nanos / second), static_cast<std::int64_t>(nanos % second)};
  }
  static constexpr std::array<std::int64_t, 4> ticks_in_second{1, 1000, 1'000'000, second};
  const auto unit = static_cast<std::size_t>(type.scale / 3);
  const auto ticks = static_cast<std::int64_t>(array.bits(at));
  const TimeParts time{ticks / ticks_in_second[unit],
                       ticks % ticks_in_second[unit] * ticks_in_second[3 - unit]};
  // A timestamp's nanos count forward, and a duration's have the sign of its seconds.
  if (type.content == Content::duration || time.nanos >= 0) return time;
  return {time.seconds - 1, time.nanos + second};
}

}  // namespace dynmsg::detail::arrow

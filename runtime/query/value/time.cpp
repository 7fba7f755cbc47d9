#include "runtime/query/value/time.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <iterator>
#include <limits>
#include <utility>

#include <fmt/format.h>

#include "runtime/query/value/text.hpp"

namespace dynmsg::detail::cel {
namespace {

constexpr std::int64_t first_second = -62'135'596'800;  // Of the year 1.
constexpr std::int64_t last_second = 253'402'300'799;   // Of the year 9999.
constexpr std::int64_t longest_duration = 315'576'000'000;

/// Whether the text starts like `shape`, in which 0 stands for any digit.
bool has_shape(std::string_view text, std::string_view shape) {
  return text.size() >= shape.size() &&
         std::equal(shape.begin(), shape.end(), text.begin(), [](char wanted, char found) {
           return wanted == '0' ? is_digit(found) : found == wanted;
         });
}

int two_digits(std::string_view text, std::size_t offset) {
  return (text[offset] - '0') * 10 + (text[offset + 1] - '0');
}

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits;
}

/// The whole nanoseconds in a fraction of `unit`.
std::int64_t fraction_of(std::int64_t unit, std::string_view digits) {
  std::int64_t count = 0;
  for (std::size_t index = digits.size(); index-- > 0;) {
    count = (count + (digits[index] - '0') * unit) / 10;
  }
  return count;
}

}  // namespace

bool is_valid_time(QueryKind kind, QueryTime time) noexcept {
  if (time.nanos <= -nanos_in_second || time.nanos >= nanos_in_second) return false;
  if (kind == QueryKind::timestamp) {
    return time.seconds >= first_second && time.seconds <= last_second && time.nanos >= 0;
  }
  return time.seconds >= -longest_duration && time.seconds <= longest_duration &&
         (time.seconds == 0 || time.nanos == 0 || (time.seconds < 0) == (time.nanos < 0));
}

Nanoseconds nanoseconds_of(const QueryValue& time) {
  const auto parts = time.as<QueryTime>();
  return Nanoseconds{parts.seconds} * nanos_in_second + parts.nanos;
}

std::optional<QueryValue> time_from(QueryKind kind, Nanoseconds count) {
  if (kind == QueryKind::duration) {
    const auto narrow = static_cast<std::int64_t>(count);
    if (narrow != count) return std::nullopt;
    return Values::time(
        kind, {narrow / nanos_in_second, static_cast<std::int32_t>(narrow % nanos_in_second)});
  }
  count -= Nanoseconds{first_second} * nanos_in_second;
  if (count < 0 || count / nanos_in_second > last_second - first_second) return std::nullopt;
  return Values::time(kind, {static_cast<std::int64_t>(count / nanos_in_second) + first_second,
                             static_cast<std::int32_t>(count % nanos_in_second)});
}

std::optional<int> read_utc_offset(std::string_view text) {
  const int sign = text.starts_with('-') ? -1 : 1;
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  if (text.size() != 5 || !has_shape(text, "00:00")) return std::nullopt;
  if (two_digits(text, 0) > 23 || two_digits(text, 3) > 59) return std::nullopt;
  return sign * (two_digits(text, 0) * 3600 + two_digits(text, 3) * 60);
}

std::optional<Nanoseconds> read_timestamp(std::string_view text) {
  namespace chrono = std::chrono;
  if (!has_shape(text, "0000-00-00T00:00:00") && !has_shape(text, "0000-00-00t00:00:00")) {
    return std::nullopt;
  }
  const auto date = chrono::year(two_digits(text, 0) * 100 + two_digits(text, 2)) /
                    two_digits(text, 5) / two_digits(text, 8);
  const std::optional<int> clock = read_utc_offset(text.substr(11, 5));
  const int second = two_digits(text, 17);
  if (!date.ok() || !clock || second > 59) return std::nullopt;

  text.remove_prefix(19);
  std::int64_t nanos = 0;
  if (has_shape(text, ".0")) {
    text.remove_prefix(1);
    nanos = fraction_of(nanos_in_second, take_digits(text));
  }
  const std::optional<int> offset = text == "Z" || text == "z" ? 0
                                    : text.size() == 6         ? read_utc_offset(text)
                                                               : std::nullopt;
  if (!offset) return std::nullopt;
  const std::int64_t midnight =
      chrono::sys_seconds(chrono::sys_days(date)).time_since_epoch().count();
  return Nanoseconds{midnight + *clock + second - *offset} * nanos_in_second + nanos;
}

std::optional<Nanoseconds> read_duration(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, std::int64_t>, 8> units{
      {{"ns", 1},
       {"us", 1000},
       {"\u00b5s", 1000},
       {"\u03bcs", 1000},
       {"ms", 1'000'000},
       {"s", nanos_in_second},
       {"m", 60 * nanos_in_second},
       {"h", 3600 * nanos_in_second}}};
  // Beyond every duration, and far from overflowing.
  constexpr Nanoseconds ceiling = std::numeric_limits<std::uint64_t>::max();
  const int sign = text.starts_with('-') ? -1 : 1;
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  if (text == "0") return 0;
  Nanoseconds total = 0;
  do {
    const std::string_view whole = take_digits(text);
    std::string_view fraction;
    if (text.starts_with('.')) {
      text.remove_prefix(1);
      fraction = take_digits(text);
    }
    const auto unit = std::find_if(units.begin(), units.end(), [&](const auto& known) {
      return text.starts_with(known.first);
    });
    if (unit == units.end() || (whole.empty() && fraction.empty())) return std::nullopt;
    text.remove_prefix(unit->first.size());
    Nanoseconds count = 0;
    for (const char digit : whole) count = std::min(ceiling, count * 10 + (digit - '0'));
    total = std::min(ceiling, total + count * unit->second + fraction_of(unit->second, fraction));
  } while (!text.empty());
  return sign * total;
}

void append_time(std::string& out, const QueryValue& time, int group) {
  namespace chrono = std::chrono;
  const auto [seconds, nanos] = time.as<QueryTime>();
  const auto end = std::back_inserter(out);
  if (time.kind() == QueryKind::timestamp) {
    const chrono::sys_seconds moment{chrono::seconds(seconds)};
    const auto day = chrono::floor<chrono::days>(moment);
    const chrono::year_month_day date(day);
    const std::int64_t clock = (moment - day).count();
    fmt::format_to(end, "{:04}-{:02}-{:02}T{:02}:{:02}:{:02}", int{date.year()},
                   unsigned{date.month()}, unsigned{date.day()}, clock / 3600, clock / 60 % 60,
                   clock % 60);
  } else {
    fmt::format_to(end, "{}{}", seconds < 0 || nanos < 0 ? "-" : "", std::abs(seconds));
  }
  if (nanos != 0) {
    fmt::format_to(end, ".{:09}", std::abs(nanos));
    const std::size_t zeros = out.size() - 1 - out.find_last_not_of('0');
    out.resize(out.size() - zeros + zeros % static_cast<std::size_t>(group));
  }
  out += time.kind() == QueryKind::timestamp ? 'Z' : 's';
}

}  // namespace dynmsg::detail::cel

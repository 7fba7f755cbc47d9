#include "runtime/json/time_text.hpp"

#include <algorithm>
#include <chrono>
#include <cstdlib>

#include <fmt/format.h>

#include "runtime/base/wording.hpp"
#include "runtime/json/numbers.hpp"
#include "runtime/json/path_builder.hpp"

namespace dynmsg::detail::json {
namespace {

namespace chrono = std::chrono;

constexpr std::int64_t first_second = -62'135'596'800;  // 0001-01-01T00:00:00Z
constexpr std::int64_t last_second = 253'402'300'799;   // 9999-12-31T23:59:59Z
constexpr std::int64_t longest_duration = 315'576'000'000;
constexpr std::int32_t most_nanos = 999'999'999;

constexpr const char* timestamp_range = "a timestamp must lie in the years 0001 to 9999";
constexpr const char* duration_range = "a duration is at most 315576000000 seconds either way";

void append_digits(OutputBuffer& out, std::int64_t number, std::size_t count) {
  char* const start = out.reserve(count);
  for (char* at = start + count; at != start; number /= 10) {
    *--at = static_cast<char>('0' + number % 10);
  }
  out.commit(start + count);
}

/// 0, 3, 6 or 9 digits: the fewest that lose nothing.
void append_fraction(OutputBuffer& out, std::int32_t nanos) {
  if (nanos == 0) return;
  std::size_t count = 9;
  for (; nanos % 1000 == 0; nanos /= 1000) count -= 3;
  out.append('.');
  append_digits(out, nanos, count);
}

/// Takes a text apart from its start. After one mismatch, `matched` is false for good.
class Scanner {
 public:
  explicit Scanner(std::string_view text) noexcept : rest_(text) {}

  [[nodiscard]] bool matched() const noexcept { return ok_ && rest_.empty(); }

  bool take(char character) noexcept {
    if (!rest_.starts_with(character)) return false;
    rest_.remove_prefix(1);
    return true;
  }
  void expect(char character) noexcept { ok_ &= take(character); }

  /// Exactly `count` digits, for a number of at most `highest`.
  int digits(std::size_t count, int highest) noexcept {
    const std::size_t before = rest_.size();
    const std::int64_t number = all_digits();
    ok_ &= before - rest_.size() == count && number <= highest;
    return ok_ ? static_cast<int>(number) : 0;
  }

  /// One or more digits. A number beyond every range here saturates.
  std::int64_t all_digits() noexcept {
    ok_ &= !rest_.empty() && is_digit(rest_[0]);
    std::int64_t number = 0;
    for (; !rest_.empty() && is_digit(rest_[0]); rest_.remove_prefix(1)) {
      number = std::min(10 * number + (rest_[0] - '0'), longest_duration + 1);
    }
    return number;
  }

  /// An optional point with one to nine digits.
  std::int32_t nanos() noexcept {
    if (!take('.')) return 0;
    const std::size_t before = rest_.size();
    std::int64_t number = all_digits();
    std::size_t count = before - rest_.size();
    ok_ &= count <= 9;
    for (; count < 9; ++count) number *= 10;
    return ok_ ? static_cast<std::int32_t>(number) : 0;
  }

  /// `HH:MM`, in seconds.
  int hours_and_minutes() noexcept {
    const int hours = digits(2, 23);
    expect(':');
    return 3600 * hours + 60 * digits(2, 59);
  }

 private:
  std::string_view rest_;
  bool ok_ = true;
};

void check_timestamp(Time time) {
  if (time.seconds < first_second || time.seconds > last_second) {
    fail(ErrorCode::out_of_range, timestamp_range);
  }
  if (time.nanos < 0 || time.nanos > most_nanos) {
    fail(ErrorCode::out_of_range, "a timestamp's nanos must be from 0 to 999999999");
  }
}

void check_duration(Time time) {
  if (time.seconds < -longest_duration || time.seconds > longest_duration) {
    fail(ErrorCode::out_of_range, duration_range);
  }
  if (time.nanos < -most_nanos || time.nanos > most_nanos) {
    fail(ErrorCode::out_of_range, "a duration's nanos must be less than a second");
  }
  if ((time.seconds < 0 && time.nanos > 0) || (time.seconds > 0 && time.nanos < 0)) {
    fail(ErrorCode::out_of_range, "a duration's seconds and nanos must have the same sign");
  }
}

}  // namespace

void append_timestamp(OutputBuffer& out, Time time) {
  check_timestamp(time);
  const chrono::sys_seconds instant{chrono::seconds(time.seconds)};
  const chrono::sys_days day = chrono::floor<chrono::days>(instant);
  const chrono::year_month_day date(day);
  const std::int64_t second = (instant - day).count();
  const auto part = [&](char before, std::int64_t number) {
    out.append(before);
    append_digits(out, number, 2);
  };
  append_digits(out, static_cast<int>(date.year()), 4);
  part('-', static_cast<unsigned>(date.month()));
  part('-', static_cast<unsigned>(date.day()));
  part('T', second / 3600);
  part(':', second / 60 % 60);
  part(':', second % 60);
  append_fraction(out, time.nanos);
  out.append('Z');
}

void append_duration(OutputBuffer& out, Time time) {
  check_duration(time);
  if (time.seconds < 0 || time.nanos < 0) out.append('-');
  out.append_integer(std::abs(time.seconds));
  append_fraction(out, std::abs(time.nanos));
  out.append('s');
}

Time read_timestamp(std::string_view text) {
  Scanner scanner(text);
  const chrono::year year(scanner.digits(4, 9999));
  scanner.expect('-');
  const chrono::month month(scanner.digits(2, 12));
  scanner.expect('-');
  const chrono::year_month_day date(year, month, chrono::day(scanner.digits(2, 31)));
  scanner.expect('T');
  Time time{scanner.hours_and_minutes()};
  scanner.expect(':');
  time.seconds += scanner.digits(2, 59);
  time.nanos = scanner.nanos();
  if (scanner.take('+')) {
    time.seconds -= scanner.hours_and_minutes();
  } else if (scanner.take('-')) {
    time.seconds += scanner.hours_and_minutes();
  } else {
    scanner.expect('Z');
  }
  if (!scanner.matched() || !date.ok()) {
    fail(ErrorCode::malformed, fmt::format("{} is not a timestamp", quote_excerpt(text)),
         R"(write one as "2024-01-31T09:30:00Z" or "2024-01-31T09:30:00.25+01:00")");
  }
  time.seconds += chrono::sys_seconds(chrono::sys_days(date)).time_since_epoch().count();
  check_timestamp(time);
  return time;
}

Time read_duration(std::string_view text) {
  Scanner scanner(text);
  const int sign = scanner.take('-') ? -1 : 1;
  const Time time{sign * scanner.all_digits(), sign * scanner.nanos()};
  scanner.expect('s');
  if (!scanner.matched()) {
    fail(ErrorCode::malformed, fmt::format("{} is not a duration", quote_excerpt(text)),
         R"(write one in seconds, as "90s" or "-0.25s")");
  }
  check_duration(time);
  return time;
}

}  // namespace dynmsg::detail::json

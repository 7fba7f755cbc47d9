#include "runtime/query/functions/time_zone.hpp"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <fstream>
#include <string>

#include "runtime/query/value/text.hpp"
#include "runtime/query/value/time.hpp"

// The files are those of RFC 8536, version 2 and later.

namespace dynmsg::detail::cel {
namespace {

bool is_ascii_letter(char letter) { return (letter | 0x20) >= 'a' && (letter | 0x20) <= 'z'; }

std::uint64_t big_endian(std::string_view bytes, std::size_t offset, std::size_t width) {
  std::uint64_t number = 0;
  for (const char byte : bytes.substr(offset, width)) {
    number = number << 8 | static_cast<std::uint8_t>(byte);
  }
  return number;
}

/// Reads a rule such as `EST5EDT,M3.2.0,M11.1.0/1:30`.
class ZoneRuleReader {
 public:
  explicit ZoneRuleReader(std::string_view text) : text_(text) {}

  /// Nothing if the zone has no daylight saving time that comes back by weekday.
  std::optional<TimeZone::Rule> read() {
    TimeZone::Rule rule;
    skip_name();
    rule.standard = -clock();
    skip_name();
    rule.daylight = text_.starts_with(',') ? rule.standard + 3600 : -clock();
    if (!read_change(rule.start) || !read_change(rule.end)) return std::nullopt;
    return rule;
  }

 private:
  bool accept(char letter) {
    if (!text_.starts_with(letter)) return false;
    text_.remove_prefix(1);
    return true;
  }
  void skip_name() {
    const bool is_quoted = accept('<');
    while (!text_.empty() && (is_quoted ? !accept('>') : is_ascii_letter(text_[0]))) {
      text_.remove_prefix(1);
    }
  }
  int number() {
    int value = 0;
    for (; value < 1000 && !text_.empty() && is_digit(text_[0]); text_.remove_prefix(1)) {
      value = value * 10 + (text_[0] - '0');
    }
    return value;
  }
  int clock() {
    const bool is_negative = !accept('+') && accept('-');
    int seconds = number() * 3600;
    if (accept(':')) seconds += number() * 60;
    if (accept(':')) seconds += number();
    return is_negative ? -seconds : seconds;
  }
  bool read_change(TimeZone::YearlyChange& change) {
    if (!accept(',') || !accept('M')) return false;
    change.month = number();
    change.week = accept('.') ? number() : 0;
    change.weekday = accept('.') ? number() : 7;
    change.seconds = accept('/') ? clock() : 2 * 3600;
    return change.month >= 1 && change.month <= 12 && change.week >= 1 && change.week <= 5 &&
           change.weekday < 7;
  }

  std::string_view text_;
};

std::int64_t local_moment(const TimeZone::YearlyChange& change, std::chrono::year year) {
  namespace chrono = std::chrono;
  const chrono::weekday weekday(static_cast<unsigned>(change.weekday));
  const chrono::sys_days day =
      change.week == 5
          ? chrono::sys_days(year / change.month / weekday[chrono::last])
          : chrono::sys_days(year / change.month / weekday[static_cast<unsigned>(change.week)]);
  return chrono::sys_seconds(day).time_since_epoch().count() + change.seconds;
}

}  // namespace

std::optional<TimeZone> TimeZone::find(std::string_view name) {
  if (const std::optional<int> offset = name == "UTC" ? 0 : read_utc_offset(name)) {
    TimeZone fixed;
    fixed.first_offset_ = *offset;
    return fixed;
  }
  // Without dots, a name cannot leave the folder.
  const bool is_name = std::ranges::all_of(name, [](char letter) {
    return is_ascii_letter(letter) || is_digit(letter) || letter == '/' || letter == '_' ||
           letter == '-' || letter == '+';
  });
  if (!is_name || name.empty() || name.size() > 64 || name[0] < 'A' || name[0] > 'Z') {
    return std::nullopt;
  }
  const char* folder = std::getenv("TZDIR");
  std::string path = folder != nullptr && *folder != '\0' ? folder : "/usr/share/zoneinfo";
  std::ifstream file(path.append("/").append(name), std::ios::binary);
  std::string bytes(std::size_t{1} << 16, '\0');
  file.read(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  bytes.resize(static_cast<std::size_t>(file.gcount()));
  return from_tzif(bytes);
}

std::optional<TimeZone> TimeZone::from_tzif(std::string_view bytes) {
  constexpr std::size_t header_size = 44;
  constexpr std::size_t type_size = 6;
  std::size_t change_count = 0;
  std::size_t type_count = 0;
  std::string_view block;
  // The data comes twice: with times of 4 bytes, and then of 8.
  for (const std::size_t width : {4U, 8U}) {
    if (bytes.size() < header_size || !bytes.starts_with("TZif")) return std::nullopt;
    const auto count = [&](std::size_t index) { return big_endian(bytes, 20 + 4 * index, 4); };
    change_count = count(3);
    type_count = count(4);
    const std::size_t size = count(0) + count(1) + count(2) * (width + 4) +
                             change_count * (width + 1) + type_count * type_size + count(5);
    if (type_count == 0 || size > bytes.size() - header_size) return std::nullopt;
    block = bytes.substr(header_size, size);
    bytes.remove_prefix(header_size + size);
  }
  const auto offset_of = [&](std::size_t type) {
    return static_cast<std::int32_t>(big_endian(block, change_count * 9 + type * type_size, 4));
  };
  TimeZone zone;
  zone.first_offset_ = offset_of(0);
  for (std::size_t index = 0; index < change_count; ++index) {
    const std::size_t type = big_endian(block, change_count * 8 + index, 1);
    if (type >= type_count) return std::nullopt;
    zone.changes_.emplace_back(static_cast<std::int64_t>(big_endian(block, index * 8, 8)),
                               offset_of(type));
  }
  if (bytes.starts_with('\n')) zone.rule_ = ZoneRuleReader(bytes.substr(1)).read();
  return zone;
}

int TimeZone::offset_at(std::int64_t moment) const {
  namespace chrono = std::chrono;
  const auto next = std::partition_point(
      changes_.begin(), changes_.end(), [&](const auto& change) { return change.first <= moment; });
  if (next != changes_.end() || !rule_) {
    return next == changes_.begin() ? first_offset_ : (next - 1)->second;
  }
  const chrono::sys_seconds local{chrono::seconds(moment + rule_->standard)};
  const chrono::year year = chrono::year_month_day(chrono::floor<chrono::days>(local)).year();
  const std::int64_t start = local_moment(rule_->start, year) - rule_->standard;
  const std::int64_t end = local_moment(rule_->end, year) - rule_->daylight;
  const bool is_daylight =
      start < end ? moment >= start && moment < end : moment >= start || moment < end;
  return is_daylight ? rule_->daylight : rule_->standard;
}

}  // namespace dynmsg::detail::cel

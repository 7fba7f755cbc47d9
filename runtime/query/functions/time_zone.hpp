#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

namespace dynmsg::detail::cel {

/// The offsets from UTC of one place through time. Immutable.
class TimeZone {
 public:
  /// `UTC`, an offset such as `-08:00`, or a name in the system's database, which is in the folder
  /// `$TZDIR` or else /usr/share/zoneinfo.
  [[nodiscard]] static std::optional<TimeZone> find(std::string_view name);

  /// Seconds east of Greenwich at a moment, given in seconds since 1970.
  [[nodiscard]] int offset_at(std::int64_t moment) const;
  [[nodiscard]] std::size_t space_used() const { return changes_.size() * sizeof changes_[0]; }

  /// A weekday of a month, and a local time on it.
  struct YearlyChange {
    int month = 1;
    int week = 1;  ///< 5 is the last.
    int weekday = 0;
    int seconds = 0;
  };
  /// What holds after the last listed change.
  struct Rule {
    int standard = 0;
    int daylight = 0;
    YearlyChange start;
    YearlyChange end;
  };

 private:
  [[nodiscard]] static std::optional<TimeZone> from_tzif(std::string_view bytes);

  int first_offset_ = 0;
  std::vector<std::pair<std::int64_t, int>> changes_;
  std::optional<Rule> rule_;
};

}  // namespace dynmsg::detail::cel

#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <vector>

#include <fmt/format.h>

#include "descriptors/input/site.hpp"

namespace dynmsg::detail {

/// The numbers that a message or enum sets aside.
class NumberRanges {
 public:
  enum class Use : std::uint8_t { free, reserved, extensions };

  void add(std::int64_t first, std::int64_t last, Use use) {
    ranges_.push_back({first, last, use});
  }

  /// Call once, after the last `add`. Fails unless the ranges lie apart and within the bounds.
  void check(std::int64_t lowest, std::int64_t highest, const Site& site) {
    std::sort(ranges_.begin(), ranges_.end(),
              [](const Range& left, const Range& right) { return left.first < right.first; });
    std::int64_t next = lowest;
    for (const Range& range : ranges_) {
      if (range.first < lowest || range.last > highest || range.last < range.first) {
        site.fail(fmt::format("the range {} to {} must ascend, within {} to {}", range.first,
                              range.last, lowest, highest));
      }
      if (range.first < next) {
        site.fail(fmt::format("the range {} to {} overlaps another", range.first, range.last));
      }
      next = range.last + 1;
    }
  }

  [[nodiscard]] Use use_of(std::int64_t number) const {
    const auto after = std::partition_point(
        ranges_.begin(), ranges_.end(), [&](const Range& range) { return range.first <= number; });
    if (after == ranges_.begin() || std::prev(after)->last < number) return Use::free;
    return std::prev(after)->use;
  }

 private:
  struct Range {
    std::int64_t first;
    std::int64_t last;
    Use use;
  };
  std::vector<Range> ranges_;
};

}  // namespace dynmsg::detail

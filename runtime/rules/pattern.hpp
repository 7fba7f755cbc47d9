#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "runtime/query/value/frame.hpp"

namespace re2 {
class RE2;
}  // namespace re2

namespace dynmsg::detail::rules {

/// A regular expression in RE2's syntax. Most that rules have are anchored runs of character
/// classes, such as `^[a-z][a-z0-9_]{2,15}$`. Those are first tried without RE2, whose every call
/// takes a lock.
class Pattern {
 public:
  /// Throws `Exception` if the expression is wrong.
  explicit Pattern(std::string_view expression);

  /// Whether a part of the text matches. What RE2 has to do is charged to the frame.
  [[nodiscard]] bool matches(std::string_view text, cel::Frame& frame) const;
  /// Without RE2. It never backtracks, so only a match is certain; such a text is ASCII.
  [[nodiscard]] bool matches_greedily(std::string_view text) const;

 private:
  struct Run {
    std::array<bool, 256> takes{};
    std::size_t least = 1;
    std::size_t most = 1;
  };

  /// Nothing unless the whole expression is such runs.
  [[nodiscard]] static std::optional<std::vector<Run>> read_runs(std::string_view expression);

  std::shared_ptr<const re2::RE2> regex_;
  std::optional<std::vector<Run>> runs_;
};

}  // namespace dynmsg::detail::rules

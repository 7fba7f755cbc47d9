#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include <dynmsg/result.hpp>

namespace dynmsg::detail {

/// One step of a path as it is written. The views point into the path's text.
struct ParsedStep {
  bool anywhere = false;    ///< It follows `..`.
  bool names_type = false;  ///< `..<Type>`.
  std::string_view name;    ///< An extension's has its parentheses.
  std::optional<std::string_view> subscript;
};

/// Splits a path into steps, knowing no type. The text must outlive it.
class PathScanner {
 public:
  explicit PathScanner(std::string_view text) noexcept;

  [[nodiscard]] bool at_end() const noexcept { return rest_.empty(); }
  [[nodiscard]] Result<ParsedStep> next();

  /// The error, placed at the column where `part`, a piece of the text, starts.
  [[nodiscard]] Error locate(const Error& error, std::string_view part) const;

 private:
  bool take(std::string_view token) noexcept;
  std::string_view take_name(bool dotted) noexcept;
  [[nodiscard]] Result<std::string_view> take_subscript();
  [[nodiscard]] Error expected(std::string_view what) const;

  std::string_view text_;
  std::string_view rest_;
  bool first_ = true;
};

}  // namespace dynmsg::detail

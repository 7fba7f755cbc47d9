#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <dynmsg/error.hpp>

// What the program says to a person, as opposed to its data.

namespace dynmsg::cli {

enum class Style : std::uint8_t { bold, faint, red, green, yellow, cyan };

/// Whether the descriptor is a terminal, and neither `NO_COLOR` nor `TERM=dumb` forbids colour.
[[nodiscard]] bool shows_colour(int descriptor);
[[nodiscard]] std::string painted(Style style, std::string_view text);

/// Such as "1 record" and "2 records".
[[nodiscard]] std::string counted(std::uint64_t count, std::string_view noun);

/// Keeps files from taking the number of a standard stream that is closed, which still fails.
void reserve_standard_descriptors() noexcept;

void write_to_stderr(std::string_view text) noexcept;
/// `excerpt` is a line of source and its caret, to stand before the hint.
void print_error(const Error& error, std::string_view excerpt = {});
void print_warning(const Error& error);

/// A progress bar on standard error. It appears only on a terminal, and only on long work.
class Progress {
 public:
  Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { clear(); }

  /// Whether it is time to `draw`. Cheap enough to ask for each record.
  [[nodiscard]] bool due() const;
  void draw(std::uint64_t records, std::uint64_t bytes, std::optional<std::uint64_t> total_bytes);
  /// Removes the bar until the next `draw`.
  void clear() noexcept;
  /// Removes it for good.
  void stop() noexcept;

 private:
  bool enabled_;
  bool visible_ = false;
  std::chrono::steady_clock::time_point next_;
};

}  // namespace dynmsg::cli

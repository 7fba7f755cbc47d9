#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <exception>
#include <limits>
#include <string>
#include <string_view>
#include <utility>

namespace dynmsg::detail {

/// Thrown when output has passed its limit.
struct OutputLimitReached : std::exception {};

/// The room that `write_integer` and `write_float` need.
inline constexpr std::size_t number_room = 32;

/// Writes in decimal, and returns the end.
template <std::integral T>
char* write_integer(char* at, T number) noexcept {
  if (static_cast<std::uint64_t>(number) < 10) {
    *at = static_cast<char>('0' + number);
    return at + 1;
  }
  return std::to_chars(at, at + number_room, number).ptr;
}

/// Writes a number from 1e-4 up that is not whole, if it has at most `digits10` significant digits,
/// and otherwise returns null. No two such decimals give the same float, so none is shorter.
template <std::floating_point T>
char* write_short_decimal(char* at, T size) noexcept {
  constexpr T bound = static_cast<T>(sizeof(T) == 4 ? 1e6 : 1e15);
  if (size >= bound) return nullptr;
  const auto whole = static_cast<std::int64_t>(size);
  auto scale = static_cast<std::int64_t>(bound);
  int places = std::numeric_limits<T>::digits10;
  for (std::int64_t power = 1; power <= whole; power *= 10, --places) scale /= 10;
  // Both are exact as `T`, so their quotient is rounded as reading the decimal would.
  const auto scaled = static_cast<std::int64_t>(size * static_cast<T>(scale) + static_cast<T>(0.5));
  if (static_cast<T>(scaled) / static_cast<T>(scale) != size) return nullptr;
  at = write_integer(at, whole);
  *at = '.';
  auto fraction = static_cast<std::uint64_t>(scaled - whole * scale);
  for (; fraction % 10 == 0; fraction /= 10) --places;
  for (int place = places; place > 0; --place, fraction /= 10) {
    at[place] = static_cast<char>('0' + fraction % 10);
  }
  return at + places + 1;
}

/// Writes the fewest digits that read back as the same finite number, and returns the end:
/// `1`, `-0`, `0.25`, `1e-05`, `1.5e+300`.
template <std::floating_point T>
char* write_float(char* at, T number) noexcept {
  // Below this, every digit of a whole number is significant.
  constexpr T plain_below = static_cast<T>(sizeof(T) == 4 ? 1e7 : 1e15);
  const T size = std::abs(number);
  if (size < plain_below) {
    if (const auto whole = static_cast<std::int64_t>(size); static_cast<T>(whole) == size) {
      *at = '-';
      return write_integer(at + (std::signbit(number) ? 1 : 0), whole);
    }
    if (size >= static_cast<T>(1e-4)) {
      *at = '-';
      if (char* end = write_short_decimal(at + (number < 0 ? 1 : 0), size)) return end;
      return std::to_chars(at, at + number_room, number, std::chars_format::fixed).ptr;
    }
  }
  return std::to_chars(at, at + number_room, number, std::chars_format::scientific).ptr;
}

/// Text that grows at its end. Short output needs no heap memory until `take` or `finish`.
///
/// Whatever makes room may throw `OutputLimitReached`, and those two do exactly when the text is
/// longer than the limit.
class OutputBuffer {
 public:
  /// With a target, the text goes after what that holds, and uses its spare capacity.
  explicit OutputBuffer(std::size_t limit, std::string* target = nullptr) noexcept
      : limit_(limit), heap_(target != nullptr ? *target : own_), prefix_(heap_.size()) {
    start_ = cursor_ = first_.data();
    end_ = start_ + std::min(first_.size(), limit);
  }
  OutputBuffer(const OutputBuffer&) = delete;
  OutputBuffer& operator=(const OutputBuffer&) = delete;
  ~OutputBuffer() = default;

  /// The end of the text, with room for `count` bytes. Write there, then `commit` the new end.
  /// The limit does not bound `count`, so take room for long text in pieces.
  [[nodiscard]] char* reserve(std::size_t count) {
    if (count > static_cast<std::size_t>(end_ - cursor_)) [[unlikely]] {
      grow(count);
    }
    return cursor_;
  }
  void commit(char* end) noexcept { cursor_ = end; }

  void append(char character) {
    char* at = reserve(1);
    *at = character;
    commit(at + 1);
  }
  void append(std::string_view text) {
    if (text.size() > limit_) throw OutputLimitReached{};
    commit(std::copy(text.begin(), text.end(), reserve(text.size())));
  }
  void append_spaces(std::size_t count) {
    if (count > limit_) throw OutputLimitReached{};
    commit(std::fill_n(reserve(count), count, ' '));
  }
  template <std::integral T>
  void append_integer(T number) {
    commit(write_integer(reserve(number_room), number));
  }
  /// The number must be finite.
  template <std::floating_point T>
  void append_float(T number) {
    commit(write_float(reserve(number_room), number));
  }

  [[nodiscard]] std::size_t size() const noexcept {
    return static_cast<std::size_t>(cursor_ - start_);
  }
  /// Valid until room is next made.
  [[nodiscard]] std::string_view view() const noexcept { return {start_, size()}; }
  /// Drops all after the first `size` bytes.
  void truncate(std::size_t size) noexcept { cursor_ = start_ + size; }

  /// Leaves the text in the target. Nothing may be written afterwards.
  void finish() {
    if (size() > limit_) throw OutputLimitReached{};
    if (start_ == first_.data()) {
      heap_.append(view());
    } else {
      heap_.resize(prefix_ + size());
    }
  }
  /// The text of a buffer without a target. Nothing may be written afterwards.
  [[nodiscard]] std::string take() {
    finish();
    return std::move(own_);
  }

 private:
  [[gnu::noinline]] void grow(std::size_t count) {
    const std::size_t used = size();
    if (used > limit_) throw OutputLimitReached{};
    if (start_ == first_.data()) {
      if (used + count <= first_.size()) {
        end_ = cursor_ + count;
        return;
      }
      if (heap_.capacity() < 4 * first_.size()) heap_.reserve(4 * first_.size());
      heap_.append(view());
    }
    // The string doubles its own capacity. Small steps clear only memory that is about to be used.
    heap_.resize(prefix_ + used + std::max(count, first_.size()));
    start_ = heap_.data() + prefix_;
    cursor_ = start_ + used;
    end_ = heap_.data() + heap_.size();
  }

  std::array<char, 4096> first_;
  char* start_;
  char* cursor_;
  char* end_;
  std::size_t limit_;
  std::string own_;
  std::string& heap_;
  std::size_t prefix_;  // What `heap_` held before.
};

}  // namespace dynmsg::detail

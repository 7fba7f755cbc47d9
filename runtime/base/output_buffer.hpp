#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <exception>
#include <string>
#include <string_view>
#include <utility>

#include "runtime/base/number_text.hpp"

namespace dynmsg::detail {

/// Thrown when output has passed its limit.
struct OutputLimitReached : std::exception {};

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
  /// The same for a writer that keeps the end of the text to itself, and need not `commit` first.
  [[nodiscard, gnu::always_inline]] char* reserve(char* end, std::size_t count) {
    if (count <= static_cast<std::size_t>(end_ - end)) [[likely]] {
      return end;
    }
    commit(end);
    grow(count);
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

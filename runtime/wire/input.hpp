#pragma once

#include <cstddef>
#include <cstring>
#include <string_view>

#include "runtime/base/arena.hpp"
#include "runtime/base/tables.hpp"

namespace dynmsg::detail {

/// From this size on, a packed array of fixed-width numbers, or borrowed text, is bulk data.
inline constexpr std::size_t bulk_size = 4096;

/// The parser's copy of the input. It lies in the arena, so the parser may read past its end and
/// strings may point into it. Bulk data may be missing from it, and is read from the original.
class Input {
 public:
  Input(Arena& arena, const MessageTable& table, std::string_view original, bool borrow)
      : original_(original),
        copy_(reinterpret_cast<char*>(arena.allocate((original.size() + 7) & ~std::size_t{7}))),
        borrow_(borrow) {
    if (original.size() - 16 <= 256 - 16) {
      copy_small(original.size());
    } else {
      copy_around_bulk(table);
    }
  }

  [[nodiscard]] const char* begin() const noexcept { return copy_; }
  [[nodiscard]] const char* end() const noexcept { return copy_ + original_.size(); }

  /// The same place in the caller's buffer, which has no margin.
  [[nodiscard]] const char* original(const char* at) const noexcept {
    return original_.data() + (at - copy_);
  }

  /// Where a message should keep the text that stands at `at`.
  [[nodiscard]] const char* text(const char* at, std::size_t size) const noexcept {
    if (size >= bulk_size && borrow_) [[unlikely]] {
      return original(at);
    }
    return at;
  }

 private:
  /// A few fixed-size copies cost less than a call, and less than the `rep movs` of an inlined one.
  void copy_small(std::size_t size) noexcept {
    const char* from = original_.data();
    if (size > 64) {
      char* const to = copy_;
      for (const std::size_t at : {std::size_t{64}, std::size_t{128}, std::size_t{192}, size}) {
        if (at <= size) std::memcpy(to + at - 64, from + at - 64, 64);
      }
      return;
    }
    const std::size_t second = size > 32 ? 16 : 0;
    for (const std::size_t at : {std::size_t{0}, second, size - 16 - second, size - 16}) {
      std::memcpy(copy_ + at, from + at, 16);
    }
  }
  void copy_around_bulk(const MessageTable& table);

  std::string_view original_;
  char* copy_;
  bool borrow_;
};

}  // namespace dynmsg::detail

#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <fmt/format.h>

#include "runtime/base/tables.hpp"

// What the walks of equality and hashing share. Each is one function with a handler for each shape
// of field, and a stack of frames in place of recursion, which costs more and bounds the depth.
// A frame holds the label at which the walk resumes. The walk keeps a pointer to the top frame, and
// moves that to push and pop.

namespace dynmsg::detail {

template <class Frame>
class FixedStack {
 public:
  [[nodiscard]] Frame* bottom() noexcept { return frames_.data(); }
  /// Whether another frame fits.
  [[nodiscard]] bool make_room(const Frame* top) const noexcept { return top != &frames_.back(); }

 private:
  std::array<Frame, 64> frames_;
};

template <class Frame>
class GrowingStack {
 public:
  GrowingStack() { frames_.resize(frames_.capacity()); }

  [[nodiscard]] Frame* bottom() noexcept { return frames_.data(); }
  /// Always true. It may move the frames.
  [[nodiscard]] bool make_room(Frame*& top) {
    if (const std::size_t size = frames_.size(); top == &frames_[size - 1]) [[unlikely]] {
      frames_.resize(2 * size);
      top = &frames_[size - 1];
    }
    return true;
  }

 private:
  fmt::basic_memory_buffer<Frame, 64> frames_;
};

/// A stack that may grow costs a walk its registers, so a quick walk has a fixed one, and gives up
/// on a deeper tree.
template <class Frame, bool Quick>
using WalkStack = std::conditional_t<Quick, FixedStack<Frame>, GrowingStack<Frame>>;

/// The row of the lowest bit, of which there must be one. Clears that bit.
[[nodiscard, gnu::always_inline]] inline const FieldTable* take_field(
    const FieldTable* fields, std::uint64_t& bits) noexcept {
#if defined(__x86_64__) && !defined(DYNMSG_PORTABLE)
  // g++ would clear the register before, and widen the result after.
  std::size_t position = 0;
  asm("rep bsf %1, %0" : "=r"(position) : "r"(bits) : "cc");
#else
  const auto position = static_cast<std::size_t>(std::countr_zero(bits));
#endif
  bits &= bits - 1;
  return fields + position;
}

using ShapeHandlers = std::array<const void*, static_cast<std::size_t>(Shape::unknown) + 1>;

/// Hides where the table is, or g++ would work that out again for each field.
[[nodiscard, gnu::always_inline]] inline const void* const* in_register(
    const ShapeHandlers& table) noexcept {
  const void* const* first = table.data();
  asm("" : "+r"(first));
  return first;
}

}  // namespace dynmsg::detail

// Goes to the handler of the next set field, or resumes the top frame. The processor predicts a
// jump for each handler better than a shared one, and the `asm` keeps g++ from merging them.
#define DYNMSG_NEXT_FIELD()           \
  if (bits == 0) [[unlikely]]         \
    goto * top->resume;               \
  field = take_field(fields, bits);   \
  asm volatile("" : : "i"(__LINE__)); \
  goto* handlers[static_cast<std::size_t>(field->shape)]

// Adds a frame, for the caller to fill in.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define DYNMSG_PUSH(label)                \
  if (!stack.make_room(top)) [[unlikely]] \
    goto give_up;                         \
  (++top)->resume = &&label
// NOLINTEND(bugprone-macro-parentheses)

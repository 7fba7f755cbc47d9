#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>
#include <utility>

namespace dynmsg::detail::arrow {

/// Bytes that grow on demand, and read as zero until they are written. So rows that nothing is
/// written to cost no work of their own.
class Buffer {
 public:
  struct Free {
    void operator()(void* memory) const noexcept { std::free(memory); }
  };
  using Memory = std::unique_ptr<std::byte, Free>;

  /// The `size` bytes at `offset`. Valid until the next call.
  [[nodiscard]] std::byte* at(std::size_t offset, std::size_t size) {
    if (offset + size >= ready_) [[unlikely]] {
      grow(offset + size);
    }
    return memory_.get() + offset;
  }
  template <class T>
  void store(std::size_t index, const T& value) {
    std::memcpy(at(index * sizeof(T), sizeof(T)), &value, sizeof(T));
  }
  void set_bit(std::size_t index) { *at(index / 8, 1) |= std::byte{1} << (index % 8); }

  /// Makes all bytes zero again, and keeps the memory.
  void clear() noexcept { ready_ = 0; }

  /// Gives away the first `size` bytes, never as a null pointer, and starts anew.
  [[nodiscard]] Memory take(std::size_t size) {
    reallocate(size + 1);
    if (size > ready_) std::memset(memory_.get() + ready_, 0, size - ready_);
    expected_ = size + size / 8;
    ready_ = capacity_ = 0;
    return std::move(memory_);
  }

 private:
  [[gnu::noinline]] void grow(std::size_t size) {
    // Small steps clear only memory that is about to be used.
    const std::size_t ready = size + std::clamp<std::size_t>(size, 64, 4096);
    if (ready > capacity_) reallocate(std::max({ready, 2 * capacity_, expected_}));
    std::memset(memory_.get() + ready_, 0, ready - ready_);
    ready_ = ready;
  }
  void reallocate(std::size_t capacity) {
    std::byte* const old = memory_.release();
    auto* const moved = static_cast<std::byte*>(std::realloc(old, capacity));
    memory_.reset(moved != nullptr ? moved : old);
    if (moved == nullptr) throw std::bad_alloc();
    capacity_ = capacity;
  }

  Memory memory_;
  std::size_t ready_ = 0;  // Bytes that are written or zero.
  std::size_t capacity_ = 0;
  std::size_t expected_ = 0;  // One batch tends to be like the last.
};

}  // namespace dynmsg::detail::arrow

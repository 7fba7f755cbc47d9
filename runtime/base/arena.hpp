#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <new>

#include "runtime/base/poison.hpp"

namespace dynmsg::detail {

/// Thrown when an arena would pass its limit.
struct ArenaLimitReached : std::bad_alloc {};

/// The memory of one message tree. Blocks are 8-aligned and never move, and `margin` bytes on
/// either side of any block may be read with `load` or `copy_with_margin`. AddressSanitizer reports
/// any other access to margins, free space and released blocks.
///
/// Parsing takes blocks with `allocate`, which only bumps a pointer. Edits use `acquire` and
/// `release`, which recycle blocks by size, so that endless editing needs bounded memory.
class Arena {
 public:
  static constexpr std::size_t margin = 32;

  /// One heap block that holds the arena, `root_size` bytes that outlast `reset`, and `room` more.
  [[nodiscard]] static Arena* create(std::size_t root_size, std::size_t room);
  static void destroy(Arena* arena) noexcept;

  [[nodiscard]] std::byte* root() noexcept { return reinterpret_cast<std::byte*>(this + 1); }

  /// `size` must be a multiple of 8.
  [[nodiscard]] std::byte* allocate(std::size_t size) {
    if (size + red_zone > static_cast<std::size_t>(end_ - cursor_)) [[unlikely]] {
      add_chunk(size + red_zone);
    }
    std::byte* block = cursor_;
    cursor_ += size + red_zone;
    unpoison(block, size);
    return block;
  }

  /// `size` must be a result of `block_size`.
  [[nodiscard]] std::byte* acquire(std::size_t size) {
    return free_lists_ == nullptr ? allocate(size) : reuse(size);
  }
  /// Takes back a block from either source.
  void release(void* block, std::size_t size) noexcept;

  /// Rounds up to a size that is recycled exactly: by 8 up to 128, then eight sizes a doubling.
  [[nodiscard]] static constexpr std::size_t block_size(std::size_t size) noexcept {
    const std::size_t step = size <= 128 ? 8 : std::bit_floor(size - 1) / 8;
    return (size + step - 1) & ~(step - 1);
  }

  /// Ends every block but the root, and keeps the memory.
  void reset() noexcept {
    if (chunks_ != nullptr && chunks_->previous != nullptr) [[unlikely]] {
      join_chunks();
    }
    poison(start_, static_cast<std::size_t>(cursor_ - start_));
    if (used_before_ != 0) poison_first_block();
    cursor_ = start_;
    used_before_ = 0;
    free_lists_ = nullptr;
    dropped_ = 0;
  }

  [[nodiscard]] bool owns(const void* pointer) const noexcept {
    if (within(pointer, this, first_size_)) return true;
    for (const Chunk* chunk = chunks_; chunk != nullptr; chunk = chunk->previous) {
      if (within(pointer, chunk, chunk->size)) return true;
    }
    return false;
  }

  /// Bytes taken from the heap.
  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  /// Bytes allocated since the last reset. Unlike `size()`, it does not depend on what came before.
  [[nodiscard]] std::size_t used() const noexcept {
    return used_before_ + static_cast<std::size_t>(cursor_ - start_);
  }
  [[nodiscard]] std::size_t used_with_root() const noexcept { return used() + root_size_; }

  /// Bounds `used()` from now on.
  void set_limit(std::size_t limit) noexcept {
    limit_ = limit;
    end_ = cursor_ + std::min(static_cast<std::size_t>(room_end_ - cursor_), allowance());
  }
  void remove_limit() noexcept {
    limit_ = SIZE_MAX;
    end_ = room_end_;
  }

  /// Where machine code finds the next free byte, and the end of the room.
  [[nodiscard]] static constexpr std::size_t cursor_offset() noexcept {
    return offsetof(Arena, cursor_);
  }
  [[nodiscard]] static constexpr std::size_t end_offset() noexcept { return offsetof(Arena, end_); }

 private:
  struct alignas(16) Chunk {
    Chunk* previous;
    std::size_t size;
  };
  struct FreeBlock {
    FreeBlock* next;
  };

  Arena() = default;
  static bool within(const void* pointer, const void* start, std::size_t size) noexcept {
    return reinterpret_cast<std::uintptr_t>(pointer) - reinterpret_cast<std::uintptr_t>(start) <
           size;
  }
  [[nodiscard]] std::size_t allowance() const noexcept { return limit_ - std::min(limit_, used()); }
  void poison_first_block() noexcept {
    poison(root() + root_size_, first_size_ - sizeof(Arena) - root_size_);
  }
  void add_chunk(std::size_t needed);
  void start_room(std::byte* start, std::byte* end) noexcept;
  void start_chunk(void* memory, std::size_t size) noexcept;
  void start_first_block() noexcept;
  void join_chunks() noexcept;
  void free_chunks() noexcept;
  std::byte* reuse(std::size_t size);

  std::byte* cursor_ = nullptr;
  std::byte* end_ = nullptr;    // Of the room, or earlier where the limit would be passed.
  std::byte* start_ = nullptr;  // Of the current chunk's room.
  std::byte* room_end_ = nullptr;
  std::size_t used_before_ = 0;       // In earlier chunks.
  FreeBlock** free_lists_ = nullptr;  // By size; made once enough has been released.
  Chunk* chunks_ = nullptr;           // Those after the first block, newest first.
  std::size_t first_size_ = 0;
  std::size_t root_size_ = 0;
  std::size_t dropped_ = 0;  // Bytes released while there were no free lists.
  std::size_t size_ = 0;
  std::size_t limit_ = SIZE_MAX;
};

}  // namespace dynmsg::detail

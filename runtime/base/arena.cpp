#include "runtime/base/arena.hpp"

#include <algorithm>

namespace dynmsg::detail {
namespace {

constexpr std::size_t smallest_room = 512 - 2 * Arena::margin;

/// The free list of the largest recycled size that is at most `size`, which is 8 or more.
constexpr std::size_t list_of(std::size_t size) noexcept {
  if (size <= 128) return size / 8;
  const auto doublings = static_cast<std::size_t>(std::bit_width(size)) - 8;
  return 8 + 8 * doublings + (size >> (doublings + 4));
}
static_assert(list_of(128) == 16 && list_of(143) == 16 && list_of(144) == 17 && list_of(256) == 24);

// No block is larger than a map of 2^31 entries.
constexpr std::size_t list_count = list_of(std::size_t{1} << 37) + 1;

}  // namespace

Arena* Arena::create(std::size_t root_size, std::size_t room) {
  static_assert(sizeof(Arena) >= margin && sizeof(Arena) % 8 == 0);
  const std::size_t size = sizeof(Arena) + root_size + (room & ~std::size_t{7}) + margin;
  auto* arena = new (::operator new(size)) Arena();
  arena->first_size_ = arena->size_ = size;
  arena->root_size_ = root_size;
  arena->start_first_block();
  return arena;
}

void Arena::destroy(Arena* arena) noexcept {
  arena->free_chunks();
  ::operator delete(arena);
}

void Arena::start_room(std::byte* start, std::byte* end) noexcept {
  used_before_ = used();
  start_ = cursor_ = start;
  room_end_ = end;
  set_limit(limit_);
}

void Arena::start_first_block() noexcept {
  poison_first_block();
  start_room(root() + root_size_, reinterpret_cast<std::byte*>(this) + first_size_ - margin);
}

void Arena::start_chunk(void* memory, std::size_t size) noexcept {
  chunks_ = new (memory) Chunk{chunks_, size};
  poison(chunks_ + 1, size - sizeof(Chunk));
  start_room(static_cast<std::byte*>(memory) + margin,
             static_cast<std::byte*>(memory) + size - margin);
  size_ += size;
}

void Arena::add_chunk(std::size_t needed) {
  const std::size_t allowed = allowance();
  if (needed > allowed) throw ArenaLimitReached();
  // A quarter leaves little unused, and its extra allocations do not show in the time.
  const std::size_t growth = size_ / 4;
  const std::size_t room = std::min(std::max({needed, growth, smallest_room}), allowed);
  const std::size_t size = (room & ~std::size_t{7}) + 2 * margin;
  start_chunk(::operator new(size), size);
}

void Arena::free_chunks() noexcept {
  while (chunks_ != nullptr) {
    Chunk* previous = chunks_->previous;
    ::operator delete(chunks_);
    chunks_ = previous;
  }
  size_ = first_size_;
}

void Arena::join_chunks() noexcept {
  const std::size_t size = size_;
  start_ = cursor_ = nullptr;
  used_before_ = 0;
  poison_first_block();
  free_chunks();
  if (void* memory = ::operator new(size, std::nothrow)) {
    start_chunk(memory, size);
  } else {
    start_first_block();
  }
}

std::byte* Arena::reuse(std::size_t size) {
  FreeBlock*& first = free_lists_[list_of(size)];
  if (first == nullptr) return allocate(size);
  FreeBlock* block = first;
  unpoison(block, size);
  first = block->next;
  return reinterpret_cast<std::byte*>(block);
}

void Arena::release(void* block, std::size_t size) noexcept {
  if (size < sizeof(FreeBlock)) return;
  if (free_lists_ == nullptr) {
    // Most messages never free as much as the lists themselves would take.
    constexpr std::size_t lists_size = list_count * sizeof(void*);
    dropped_ += size;
    if (dropped_ < lists_size) return poison(block, size);
    try {
      free_lists_ = reinterpret_cast<FreeBlock**>(allocate(lists_size));
    } catch (const std::bad_alloc&) {
      return poison(block, size);  // The block only goes unused.
    }
    std::fill_n(free_lists_, list_count, nullptr);
  }
  FreeBlock*& first = free_lists_[list_of(size)];
  first = new (block) FreeBlock{first};
  poison(block, size);
}

}  // namespace dynmsg::detail

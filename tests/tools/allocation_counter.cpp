// Preloaded into a program, it prints at the end how often the program called glibc's allocator.

#include <atomic>
#include <cstddef>
#include <cstdio>

namespace {

std::atomic<unsigned long> calls;

[[gnu::destructor]] void print_count() { std::fprintf(stderr, "allocations: %lu\n", calls.load()); }

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier): these are glibc's names.
#pragma GCC visibility push(default)
extern "C" {

void* __libc_malloc(std::size_t size);
void* __libc_calloc(std::size_t count, std::size_t size);
void* __libc_realloc(void* block, std::size_t size);
void* __libc_memalign(std::size_t alignment, std::size_t size);

void* malloc(std::size_t size) noexcept {
  ++calls;
  return __libc_malloc(size);
}

void* calloc(std::size_t count, std::size_t size) noexcept {
  ++calls;
  return __libc_calloc(count, size);
}

void* realloc(void* block, std::size_t size) noexcept {
  ++calls;
  return __libc_realloc(block, size);
}

void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  ++calls;
  return __libc_memalign(alignment, size);
}
}
#pragma GCC visibility pop
// NOLINTEND(bugprone-reserved-identifier)

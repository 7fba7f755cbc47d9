#include "runtime/base/schema_memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstddef>

namespace dynmsg::detail {
namespace {

constexpr std::size_t huge_page_size = std::size_t{2} << 20;

/// Page faults are a third of the time that a large schema takes to load, unless its pages are
/// huge.
class HugePageResource : public std::pmr::memory_resource {
  static std::size_t alignment_for(std::size_t size, std::size_t alignment) {
    return size >= huge_page_size ? std::max(alignment, huge_page_size) : alignment;
  }

  void* do_allocate(std::size_t size, std::size_t alignment) override {
    void* block = std::pmr::new_delete_resource()->allocate(size, alignment_for(size, alignment));
    if (size >= huge_page_size) ::madvise(block, size - size % huge_page_size, MADV_HUGEPAGE);
    return block;
  }
  void do_deallocate(void* block, std::size_t size, std::size_t alignment) override {
    std::pmr::new_delete_resource()->deallocate(block, size, alignment_for(size, alignment));
  }
  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override {
    return this == &other;
  }
};

}  // namespace

std::pmr::memory_resource* SchemaMemory::blocks() {
  // It is never destroyed, since a schema may outlive any static object.
  static union Immortal {
    constexpr Immortal() : resource() {}
    ~Immortal() {}
    HugePageResource resource;
  } immortal;
  return &immortal.resource;
}

}  // namespace dynmsg::detail

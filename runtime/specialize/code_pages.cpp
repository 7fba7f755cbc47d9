#include "runtime/specialize/code_pages.hpp"

#include <sys/mman.h>

#include <exception>

namespace dynmsg::detail {

std::shared_ptr<void> make_code_pages(std::size_t size,
                                      const std::function<void(std::span<std::uint8_t>)>& write) {
  // What stays unused is never touched, and so takes no memory.
  void* const pages =
      mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) return nullptr;
  std::shared_ptr<void> owner(pages, [size](void* start) { munmap(start, size); });
  try {
    write({static_cast<std::uint8_t*>(pages), size});
  } catch (const std::exception&) {
    return nullptr;
  }
  return mprotect(pages, size, PROT_READ | PROT_EXEC) == 0 ? owner : nullptr;
}

}  // namespace dynmsg::detail

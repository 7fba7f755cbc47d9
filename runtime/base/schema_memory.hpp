#pragma once

#include <memory_resource>
#include <string_view>

namespace dynmsg::detail {

/// Holds the many small parts of a schema, and frees them all at its end. For one thread at a time.
class SchemaMemory {
 public:
  [[nodiscard]] std::pmr::memory_resource* resource() noexcept { return &parts_; }

  [[nodiscard]] char* allocate_text(std::size_t size) {
    return static_cast<char*>(parts_.allocate(size, 1));
  }
  /// A copy, with a zero byte after it for the C interface.
  [[nodiscard]] std::string_view keep(std::string_view text) {
    char* copy = allocate_text(text.size() + 1);
    copy[text.copy(copy, text.size())] = '\0';
    return {copy, text.size()};
  }

 private:
  std::pmr::monotonic_buffer_resource parts_{std::pmr::new_delete_resource()};
};

}  // namespace dynmsg::detail

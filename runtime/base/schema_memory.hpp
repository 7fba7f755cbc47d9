#pragma once

#include <cstddef>
#include <memory_resource>
#include <string_view>
#include <utility>

namespace dynmsg::detail {

/// Holds the many small parts of a schema, and frees them all at its end. For one thread at a time.
class SchemaMemory {
 public:
  [[nodiscard]] std::pmr::memory_resource* resource() noexcept { return &parts_; }

  [[nodiscard]] char* allocate_text(std::size_t size) {
    if (size > text_room_) [[unlikely]] {
      if (size > text_block_size / 8) return static_cast<char*>(parts_.allocate(size, 1));
      next_text_ = static_cast<char*>(parts_.allocate(text_block_size, 1));
      text_room_ = text_block_size;
    }
    text_room_ -= size;
    return std::exchange(next_text_, next_text_ + size);
  }
  /// A copy, with a zero byte after it for the C interface.
  [[nodiscard]] std::string_view keep(std::string_view text) {
    char* copy = allocate_text(text.size() + 1);
    copy[text.copy(copy, text.size())] = '\0';
    return {copy, text.size()};
  }

 private:
  [[nodiscard]] static std::pmr::memory_resource* blocks();

  std::pmr::monotonic_buffer_resource parts_{blocks()};
  // Names are cut from a block of their own, which spares a virtual call for each.
  static constexpr std::size_t text_block_size = 1024;
  char* next_text_ = nullptr;
  std::size_t text_room_ = 0;
};

}  // namespace dynmsg::detail

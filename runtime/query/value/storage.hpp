#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include <dynmsg/query_value.hpp>

namespace dynmsg::detail::cel {

/// What is inside a `QueryArena`: a stack of memory, which can be rewound to an earlier height.
class Storage {
 public:
  struct Mark {
    std::size_t block = 0;
    std::size_t offset = 0;
    std::size_t messages = 0;
    std::size_t used = 0;  ///< Bytes, those of messages included.
  };

  [[nodiscard]] static Storage& of(QueryArena& arena);
  [[nodiscard]] static Mark mark(const QueryArena& arena) {
    return arena.storage_ ? arena.storage_->top_ : Mark{};
  }
  [[nodiscard]] static std::size_t used(const QueryArena& arena) {
    return arena.storage_ ? arena.storage_->top_.used : 0;
  }
  /// Ends all that was made since the mark.
  static void rewind(QueryArena& arena, const Mark& mark) noexcept {
    if (used(arena) != mark.used) arena.storage_->rewind_to(mark);
  }

  /// Aligned for a `QueryValue`.
  [[nodiscard]] void* allocate(std::size_t size);
  [[nodiscard]] MessageView keep(DynamicMessage message);
  /// Counts memory that is held elsewhere.
  void count(std::size_t size) { top_.used += size; }

  /// For putting one string together.
  std::string buffer;

 private:
  struct Block {
    std::unique_ptr<std::byte[]> bytes;
    std::size_t size = 0;
  };

  void rewind_to(const Mark& mark) noexcept;

  std::vector<Block> blocks_;
  std::vector<DynamicMessage> messages_;
  Mark top_;
};

}  // namespace dynmsg::detail::cel

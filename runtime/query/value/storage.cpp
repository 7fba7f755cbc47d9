#include "runtime/query/value/storage.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "runtime/query/value/maps.hpp"

namespace dynmsg {
namespace detail::cel {

Storage& Storage::of(QueryArena& arena) {
  if (!arena.storage_) arena.storage_ = {new Storage, [](Storage* storage) { delete storage; }};
  return *arena.storage_;
}

void* Storage::allocate(std::size_t size) {
  size = (size + alignof(QueryValue) - 1) / alignof(QueryValue) * alignof(QueryValue);
  if (blocks_.empty() || size > blocks_[top_.block].size - top_.offset) {
    const std::size_t next = top_.offset == 0 ? top_.block : top_.block + 1;
    if (next == blocks_.size() || blocks_[next].size < size) {
      const std::size_t room = std::max(size, std::size_t{1024} << std::min<std::size_t>(next, 10));
      Block block{std::make_unique_for_overwrite<std::byte[]>(room), room};
      blocks_.reserve(next + 1);
      blocks_.resize(next);
      blocks_.push_back(std::move(block));
    }
    top_.block = next;
    top_.offset = 0;
  }
  top_.used += size;
  return blocks_[top_.block].bytes.get() + std::exchange(top_.offset, top_.offset + size);
}

MessageView Storage::keep(DynamicMessage message) {
  messages_.push_back(std::move(message));
  top_.messages = messages_.size();
  top_.used += sizeof message + messages_.back().space_used();
  return messages_.back().view();
}

void Storage::rewind_to(const Mark& mark) noexcept {
  while (messages_.size() > mark.messages) messages_.pop_back();
  top_ = mark;
}

}  // namespace detail::cel

using detail::cel::Storage;

void QueryArena::clear() noexcept { Storage::rewind(*this, {}); }

QueryValue QueryArena::string(std::string_view text) {
  auto* copy = static_cast<char*>(Storage::of(*this).allocate(text.size()));
  return std::string_view(copy, text.copy(copy, text.size()));
}

QueryValue QueryArena::bytes(std::string_view bytes) {
  return QueryValue::bytes(string(bytes).as<std::string_view>());
}

QueryValue QueryArena::list(std::span<const QueryValue> elements) {
  auto* copy = static_cast<QueryValue*>(Storage::of(*this).allocate(elements.size_bytes()));
  std::uninitialized_copy(elements.begin(), elements.end(), copy);
  return detail::cel::Values::span(QueryKind::list, copy, elements.size());
}

Result<QueryValue> QueryArena::map(std::span<const std::pair<QueryValue, QueryValue>> entries) {
  auto* copy = static_cast<detail::cel::Pair*>(
      Storage::of(*this).allocate(entries.size() * detail::cel::map_entry_size));
  std::uninitialized_copy(entries.begin(), entries.end(), copy);
  return detail::cel::finish_map(copy, entries.size());
}

}  // namespace dynmsg

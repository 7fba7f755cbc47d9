#include "runtime/wire/packed_output.hpp"

#include <algorithm>

#include "runtime/wire/varint.hpp"

namespace dynmsg::detail {
namespace {

template <class Stored, bool IsZigzag>
std::uint64_t on_wire(Stored element) noexcept {
  const auto bits = static_cast<std::uint64_t>(element);
  return IsZigzag ? zigzag(bits) : bits;
}

/// Looks at a block as a whole first, so that in most blocks no branch depends on a length.
template <class Stored, bool IsZigzag, class Bits>
char* write_block(char* at, std::span<const Stored> block) noexcept {
  std::uint64_t any = 0;
  for (const Stored element : block) any |= on_wire<Stored, IsZigzag>(element);
  if (any < 0x80) {
    at -= block.size();
    std::transform(block.begin(), block.end(), at, on_wire<Stored, IsZigzag>);
    return at;
  }
  for (auto element = block.rbegin(); element != block.rend(); ++element) {
    const std::uint64_t value = on_wire<Stored, IsZigzag>(*element);
    at = any >> 56 == 0 ? write_within_word<Bits>(at, value) : write_varint_before(at, value);
  }
  return at;
}

template <class Stored, bool IsZigzag = false>
char* write_list(BackwardOutput& output, char* at, const Cell& cell) {
  constexpr std::size_t block_size = 64;
  constexpr std::size_t longest_varint = 10;
  std::span<const Stored> list = cell.elements<const Stored>();
  if (list.size() <= 4) {
    at = output.room(at);
    for (auto element = list.rbegin(); element != list.rend(); ++element) {
      at = write_varint_before(at, on_wire<Stored, IsZigzag>(*element));
    }
    return at;
  }
  const auto write = has_fast_bit_extraction() ? write_block<Stored, IsZigzag, ExtractedBits>
                                               : write_block<Stored, IsZigzag, ShiftedBits>;
  while (!list.empty()) {
    const std::size_t count = std::min(list.size(), block_size);
    at = write(output.room(at, count * longest_varint), list.last(count));
    list = list.first(list.size() - count);
  }
  return at;
}

}  // namespace

char* write_varints(BackwardOutput& output, char* at, const FieldTable& field, const Cell& list) {
  switch (field.encoding) {
    case Encoding::int32: return write_list<std::int32_t>(output, at, list);
    case Encoding::uint32: return write_list<std::uint32_t>(output, at, list);
    case Encoding::zigzag32: return write_list<std::int32_t, true>(output, at, list);
    case Encoding::zigzag64: return write_list<std::int64_t, true>(output, at, list);
    default: return write_list<std::uint64_t>(output, at, list);
  }
}

}  // namespace dynmsg::detail

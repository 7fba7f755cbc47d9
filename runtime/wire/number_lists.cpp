// The parser's handling of runs of numbers.

#include <bit>

#include "runtime/wire/parser.hpp"
#include "runtime/wire/varint.hpp"

namespace dynmsg::detail {
namespace {

constexpr std::size_t block_size = 64;

/// Bit n: whether byte n of the block ends a varint.
std::uint64_t varint_ends(const char* block) noexcept {
  std::uint64_t continued = 0;
  for (std::size_t at = 0; at < block_size; at += 16) {
    continued |= std::uint64_t{top_bits(block + at)} << at;
  }
  return ~continued;
}

/// At least the number of varints that end in [at, end), and not much more.
std::size_t count_varints(const char* at, const char* end) noexcept {
  std::size_t count = 0;
  for (; end - at >= static_cast<std::ptrdiff_t>(block_size); at += block_size) {
    std::uint8_t ends = 0;  // As narrow as the bytes, so that the loop is vectorized.
    for (std::size_t next = 0; next < block_size; ++next) {
      ends += load<std::int8_t>(at + next) >= 0 ? 1 : 0;
    }
    count += ends;
  }
  return count + static_cast<std::size_t>(end - at);
}

/// For each size of varint, which bits of its first eight bytes, and of the next two, count.
struct VarintMask {
  std::uint64_t low;
  std::uint64_t high;
};
constexpr auto varint_masks = [] {
  std::array<VarintMask, block_size> masks{};
  for (std::size_t last = 0; last < masks.size(); ++last) {
    masks[last].low = ~continuation_bits >> (last < 7 ? 56 - 8 * last : 0);
    masks[last].high = last < 8 ? 0 : last == 8 ? 0x7f : 0x17f;
  }
  return masks;
}();

/// Reads whole blocks, and returns where it stopped. One look at a block finds where all its
/// varints end, so that no value waits for the one before, and no branch depends on a length.
template <class Stored, Encoding Kind, class Bits>
const char* read_blocks(const char* at, const char* end, Stored*& out) noexcept {
  Stored* next = out;
  while (end - at >= static_cast<std::ptrdiff_t>(block_size)) {
    std::uint64_t ends = varint_ends(at);
    std::uint64_t too_long = ~ends;  // Becomes the starts of ten continued bytes in a row.
    for (const int known : {1, 2, 4, 2}) too_long &= too_long >> known;
    if (too_long != 0) break;
    std::size_t first = 0;
    do {
      const auto last = static_cast<std::size_t>(std::countr_zero(ends));
      const VarintMask& mask = varint_masks[last - first];
      std::uint64_t raw = Bits::gather(load<std::uint64_t>(at + first), mask.low);
      if constexpr (sizeof(Stored) != 4) {
        raw |= Bits::gather(load<std::uint16_t>(at + first + 8), mask.high) << 56;
      }
      *next++ = static_cast<Stored>(decode(Kind, raw));
      first = last + 1;
      ends &= ends - 1;
    } while (ends != 0);
    at += first;
  }
  out = next;
  return at;
}

template <class Stored, Encoding Kind>
bool read_run(Parser& parser, Message* message, const ParseEntry& entry, const char* at,
              const char* end) {
  auto* first = reinterpret_cast<Stored*>(
      parser.reserve(message, entry, sizeof(Stored), count_varints(at, end)));
  Stored* next = first;
  if (end - at >= static_cast<std::ptrdiff_t>(block_size)) {
    at = has_fast_bit_extraction() ? read_blocks<Stored, Kind, ExtractedBits>(at, end, next)
                                   : read_blocks<Stored, Kind, ShiftedBits>(at, end, next);
  }
  while (at < end) {
    std::uint64_t raw = 0;
    // A last varint that is cut short was not counted, and so has no room.
    if (!read_varint(at, raw) || at > end) return false;
    *next++ = static_cast<Stored>(decode(Kind, raw));
  }
  cell_at(message, entry.offset).size += static_cast<std::uint32_t>(next - first);
  return true;
}

[[gnu::noinline]] bool read_closed_run(Parser& parser, const MessageTable& table, Message* message,
                                       const ParseEntry& entry, const char* at, const char* end) {
  while (at < end) {
    std::uint64_t raw = 0;
    if (!read_varint(at, raw)) return false;
    const auto number = static_cast<std::int32_t>(raw);
    if (entry.closed_enum->declares(number)) {
      std::memcpy(parser.reserve(message, entry, sizeof number, 1), &number, sizeof number);
      ++cell_at(message, entry.offset).size;
    } else {
      parser.keep_missed_enum(table, message, entry, raw);
    }
  }
  return at == end;
}

}  // namespace

bool Parser::varints(const MessageTable& table, Message* message, const ParseEntry& entry,
                     const char* at, const char* end) {
  if (entry.closed_enum != nullptr) return read_closed_run(*this, table, message, entry, at, end);
  switch (entry.encoding) {
    case Encoding::varint64:
      return read_run<std::uint64_t, Encoding::varint64>(*this, message, entry, at, end);
    case Encoding::zigzag32:
      return read_run<std::uint32_t, Encoding::zigzag32>(*this, message, entry, at, end);
    case Encoding::zigzag64:
      return read_run<std::uint64_t, Encoding::zigzag64>(*this, message, entry, at, end);
    case Encoding::boolean:
      return read_run<std::uint8_t, Encoding::boolean>(*this, message, entry, at, end);
    default: return read_run<std::uint32_t, Encoding::uint32>(*this, message, entry, at, end);
  }
}

void Parser::fixed_numbers(Message* message, const ParseEntry& entry, std::size_t width,
                           const char* at, std::size_t size) {
  if (size == 0) return;
  std::memcpy(reserve(message, entry, width, size / width), input.original(at), size);
  cell_at(message, entry.offset).size += static_cast<std::uint32_t>(size / width);
}

std::byte* Parser::reserve(Message* message, const ParseEntry& entry, std::size_t width,
                           std::size_t count) {
  Cell& list = cell_at(message, entry.offset);
  if (!has_bit(message, entry.index())) {
    set_bit(message, entry.index());
    const std::size_t bytes = (count * width + 7) & ~std::size_t{7};
    list = {{.items = arena.allocate(bytes)}, 0, static_cast<std::uint32_t>(count)};
  } else if (list.capacity - list.size < count) {
    grow(list, width, count);
  }
  return list.items + list.size * width;
}

void Parser::grow(Cell& list, std::size_t width, std::size_t count) {
  // Input is under 2 GiB, so twice a list's size fits a cell. Short lists grow faster, since most
  // of their cost is this call.
  const std::size_t factor = list.size < 16 ? 4 : 2;
  const std::size_t capacity = std::max(factor * list.size, list.size + count);
  std::byte* items = arena.allocate((capacity * width + 7) & ~std::size_t{7});
  std::memcpy(items, list.items, list.size * width);
  list.items = items;
  list.capacity = static_cast<std::uint32_t>(capacity);
}

}  // namespace dynmsg::detail

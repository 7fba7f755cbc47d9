#include "runtime/arrow/append.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>

namespace dynmsg::detail::arrow {
namespace {

/// The bits that are written to must be zero. Returns how many are set.
std::size_t copy_bits(Buffer& to, std::size_t at, Buffer& from, std::size_t first,
                      std::size_t count) {
  constexpr std::size_t step = 56;  // What a word holds at any shift within a byte.
  std::size_t set = 0;
  for (std::size_t done = 0; done < count; done += step) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, from.at((first + done) / 8, 8), 8);
    bits = bits >> (first % 8) & ((std::uint64_t{1} << std::min(step, count - done)) - 1);
    set += static_cast<std::size_t>(std::popcount(bits));
    std::byte* const target = to.at((at + done) / 8, 8);
    bits = bits << (at % 8) | std::to_integer<std::uint64_t>(*target);
    std::memcpy(target, &bits, 8);
  }
  return set;
}

void copy_bytes(Buffer& to, std::size_t at, Buffer& from, std::size_t first, std::size_t count) {
  std::memcpy(to.at(at, count), from.at(first, count), count);
}

void append_with_offsets(Column& to, std::size_t rows, Column& from, std::size_t first,
                         std::size_t count) {
  if (from.closed_rows < first + count) from.skip_to(first + count);
  to.skip_to(rows);
  const auto offsets = [&](Column& column, std::size_t row) {
    return reinterpret_cast<std::int32_t*>(
        column.values.at(row * column.width, (count + 1) * column.width));
  };
  const std::int32_t* const source = offsets(from, first);
  const auto begin = static_cast<std::size_t>(source[0]);
  const auto length = static_cast<std::size_t>(source[count] - source[0]);
  const std::int32_t shift = static_cast<std::int32_t>(to.end) - source[0];
  std::transform(source, source + count + 1, offsets(to, rows),
                 [&](std::int32_t offset) { return offset + shift; });
  if (to.has_text()) {
    copy_bytes(to.text, to.end, from.text, begin, length);
  } else {
    append_rows(to.children[0], to.end, from.children[0], begin, length);
  }
  to.end += length;
  to.closed_rows += count;
}

}  // namespace

void append_rows(Column& to, std::size_t rows, Column& from, std::size_t first, std::size_t count) {
  if (count == 0) return;
  if (to.optional) to.valid_rows += copy_bits(to.validity, rows, from.validity, first, count);
  if (to.has_offsets()) {
    append_with_offsets(to, rows, from, first, count);
  } else if (to.layout == Layout::structure) {
    for (std::size_t i = 0; i < to.children.size(); ++i) {
      append_rows(to.children[i], rows, from.children[i], first, count);
    }
  } else if (to.layout == Layout::boolean) {
    copy_bits(to.values, rows, from.values, first, count);
  } else {
    copy_bytes(to.values, rows * to.width, from.values, first * to.width, count * to.width);
  }
}

void clear_rows(Column& column) noexcept {
  column.validity.clear();
  column.values.clear();
  column.text.clear();
  column.valid_rows = column.closed_rows = column.end = 0;
  for (Column& child : column.children) clear_rows(child);
}

}  // namespace dynmsg::detail::arrow

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "runtime/base/poison.hpp"

#if defined(__SSE2__) && !defined(DYNMSG_PORTABLE)
#define DYNMSG_SSE2 1
#include <emmintrin.h>
#endif

// Work on short runs of bytes without a loop. Every function may read 16 bytes from each pointer
// whatever the size, so it is only for memory in an arena. SSE2 is part of every x86-64, so it
// needs no check at run time.

namespace dynmsg::detail {

template <class T>
[[nodiscard]] inline T load(const void* from) noexcept {
  T value;
  copy_with_margin<sizeof value>(&value, from);
  return value;
}

/// Up to 16 bytes, with zeros after them.
struct ShortBytes {
  std::uint64_t low;
  std::uint64_t high;
};

inline constexpr std::array<std::uint64_t, 4> ones_then_zeros{~0ULL, ~0ULL, 0, 0};

[[nodiscard]] inline ShortBytes load_short(const char* from, std::size_t size) noexcept {
  const char* mask = reinterpret_cast<const char*>(ones_then_zeros.data()) + 16 - size;
  return {load<std::uint64_t>(from) & load<std::uint64_t>(mask),
          load<std::uint64_t>(from + 8) & load<std::uint64_t>(mask + 8)};
}

#ifdef DYNMSG_SSE2

/// Bit n: the top bit of byte n.
[[nodiscard]] inline std::uint32_t top_bits(const char* from) noexcept {
  return static_cast<std::uint32_t>(_mm_movemask_epi8(load<__m128i>(from)));
}

/// Bit n: whether byte n differs.
[[nodiscard]] inline std::uint32_t differing(const char* left, const char* right) noexcept {
  const __m128i same = _mm_cmpeq_epi8(load<__m128i>(left), load<__m128i>(right));
  return static_cast<std::uint32_t>(_mm_movemask_epi8(same)) ^ 0xffffU;
}

/// Bit n: whether byte n is `wanted`.
[[nodiscard]] inline std::uint32_t matching(const char* from, char wanted) noexcept {
  const __m128i same = _mm_cmpeq_epi8(load<__m128i>(from), _mm_set1_epi8(wanted));
  return static_cast<std::uint32_t>(_mm_movemask_epi8(same));
}

#else

/// Gathers the top bits of 16 bytes.
[[nodiscard]] inline std::uint32_t gather(std::uint64_t low, std::uint64_t high) noexcept {
  const auto eight = [](std::uint64_t bytes) {
    return static_cast<std::uint32_t>(((bytes & 0x8080808080808080) * 0x0002040810204081) >> 56);
  };
  return eight(low) | (eight(high) << 8);
}

[[nodiscard]] inline std::uint32_t nonzero(std::uint64_t low, std::uint64_t high) noexcept {
  constexpr std::uint64_t rest = 0x7f7f7f7f7f7f7f7f;
  return gather(((low & rest) + rest) | low, ((high & rest) + rest) | high);
}

[[nodiscard]] inline std::uint32_t top_bits(const char* from) noexcept {
  return gather(load<std::uint64_t>(from), load<std::uint64_t>(from + 8));
}

[[nodiscard]] inline std::uint32_t differing(const char* left, const char* right) noexcept {
  return nonzero(load<std::uint64_t>(left) ^ load<std::uint64_t>(right),
                 load<std::uint64_t>(left + 8) ^ load<std::uint64_t>(right + 8));
}

[[nodiscard]] inline std::uint32_t matching(const char* from, char wanted) noexcept {
  const std::uint64_t all = 0x0101010101010101 * static_cast<std::uint8_t>(wanted);
  return nonzero(load<std::uint64_t>(from) ^ all, load<std::uint64_t>(from + 8) ^ all) ^ 0xffffU;
}

#endif

/// Whether none of the lowest `count` bits is set. `count` is at most 32.
[[nodiscard]] inline bool none_below(std::uint32_t bits, std::size_t count) noexcept {
  return static_cast<std::size_t>(__builtin_ctzll(bits | (std::uint64_t{1} << 32))) >= count;
}

/// This one and the next take any size. They may read 32 bytes from the start of a shorter run.
[[nodiscard]] inline bool same_bytes(const char* left, const char* right,
                                     std::size_t size) noexcept {
  if (size > 32) return std::memcmp(left, right, size) == 0;
  return none_below(differing(left, right) | (differing(left + 16, right + 16) << 16), size);
}

[[nodiscard, gnu::always_inline]] inline bool is_ascii(const char* text,
                                                       std::size_t size) noexcept {
  if (size <= 32) return none_below(top_bits(text) | (top_bits(text + 16) << 16), size);
  const char* last = text + size - 32;
  for (; text < last; text += 32) {
    if ((top_bits(text) | top_bits(text + 16)) != 0) return false;
  }
  return (top_bits(last) | top_bits(last + 16)) == 0;
}

}  // namespace dynmsg::detail

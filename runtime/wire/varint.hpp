#pragma once

#include <bit>
#include <cstdint>

#include "runtime/base/short_bytes.hpp"
#include "runtime/base/tables.hpp"

// Varints in memory that has a margin: reading may look 10 bytes ahead, and writing may scribble
// on 16 bytes before the result.

namespace dynmsg::detail {

/// The position of the highest set bit, of which there must be one.
[[nodiscard, gnu::always_inline]] inline std::uint64_t highest_bit(std::uint64_t bits) noexcept {
#ifdef DYNMSG_SSE2
  // `bsr` is slow on AMD's processors. Those that lack `lzcnt` run it as `bsr`, and the result for
  // 1 tells which it was. The old value is cleared because some wait for it.
  const auto count = [](std::uint64_t word) {
    std::uint64_t result = 0;
    asm("lzcntq %1, %0" : "+r"(result) : "r"(word) : "cc");
    return result;
  };
  return count(bits) ^ count(1);
#else
  return static_cast<std::uint64_t>(63 - std::countl_zero(bits));
#endif
}

/// Whether there are `pext` and `pdep`. Before Zen 3, AMD's take hundreds of cycles.
[[nodiscard]] inline bool has_fast_bit_extraction() noexcept {
#if defined(__x86_64__) && !defined(DYNMSG_PORTABLE)
  return __builtin_cpu_supports("bmi2") && !__builtin_cpu_is("amdfam15h") &&
         !__builtin_cpu_is("amdfam17h");
#else
  return false;
#endif
}

/// A number and where it ends; `end` is null if the varint is too long.
struct Varint {
  const char* end;
  std::uint64_t value;
};

/// Joins the low seven bits of eight bytes.
[[nodiscard]] inline std::uint64_t squeeze(std::uint64_t bytes) noexcept {
  bytes = (bytes & 0x007f007f007f007f) | ((bytes & 0x7f007f007f007f00) >> 1);
  bytes = (bytes & 0x00003fff00003fff) | ((bytes & 0x3fff00003fff0000) >> 2);
  return (bytes & 0x000000000fffffff) | ((bytes & 0x0fffffff00000000) >> 4);
}

inline constexpr std::uint64_t continuation_bits = 0x8080808080808080;

/// Moves the bits of a varint together and apart, by shifts.
struct ShiftedBits {
  /// `mask` has the low seven bits of the first few bytes, or fewer of the last of them.
  static std::uint64_t gather(std::uint64_t bytes, std::uint64_t mask) noexcept {
    return squeeze(bytes & mask);
  }
  /// The inverse of `squeeze`, for the low 56 bits.
  static std::uint64_t spread(std::uint64_t bits) noexcept {
    bits = (bits & 0x000000000fffffff) | ((bits & 0x00fffffff0000000) << 4);
    bits = (bits & 0x00003fff00003fff) | ((bits & 0x0fffc0000fffc000) << 2);
    return (bits & 0x007f007f007f007f) | ((bits & 0x3f803f803f803f80) << 1);
  }
};

#if defined(__x86_64__) && !defined(DYNMSG_PORTABLE)
/// The same by BMI2. Not by its intrinsics, for which every caller would have to be compiled.
struct ExtractedBits {
  static std::uint64_t gather(std::uint64_t bytes, std::uint64_t mask) noexcept {
    asm volatile("pext %1, %0, %0" : "+r"(bytes) : "r"(mask));
    return bytes;
  }
  static std::uint64_t spread(std::uint64_t bits) noexcept {
    asm volatile("pdep %1, %0, %0" : "+r"(bits) : "r"(~continuation_bits));
    return bits;
  }
};
#else
using ExtractedBits = ShiftedBits;
#endif

/// Has no branch on the length up to eight bytes, since that is hard to predict. It is static so
/// that its callers know which registers it leaves alone.
[[nodiscard, gnu::noinline]] static inline Varint read_long_varint(const char* at) noexcept {
  const auto bytes = load<std::uint64_t>(at);
  if (const std::uint64_t stops = ~bytes & continuation_bits; stops != 0) {
    return {at + std::countr_zero(stops) / 8 + 1, squeeze(bytes & (stops ^ (stops - 1)))};
  }
  const std::uint64_t ninth = load<std::uint8_t>(at + 8);
  const std::uint64_t value = squeeze(bytes) | ((ninth & 0x7f) << 56);
  if (ninth < 0x80) return {at + 9, value};
  const std::uint64_t tenth = load<std::uint8_t>(at + 9);
  return {tenth < 0x80 ? at + 10 : nullptr, value | (tenth << 63)};
}

/// Advances `at`. Returns false if the varint is longer than `MaxBytes`.
template <int MaxBytes = 10>
[[nodiscard, gnu::always_inline]] inline bool read_varint(const char*& at,
                                                          std::uint64_t& value) noexcept {
  value = load<std::uint8_t>(at);
  if (value < 0x80) [[likely]] {
    ++at;
    return true;
  }
  if (const std::uint64_t second = load<std::uint8_t>(at + 1); second < 0x80) {
    value += (second << 7) - 0x80;
    at += 2;
    return true;
  }
  const Varint varint = read_long_varint(at);
  if (varint.end == nullptr || (MaxBytes < 10 && varint.end - at > MaxBytes)) return false;
  at = varint.end;
  value = varint.value;
  return true;
}

/// Reads a length, which must not reach past `limit`.
[[nodiscard, gnu::always_inline]] inline bool read_length(const char*& at, const char* limit,
                                                          std::uint64_t& size) noexcept {
  return read_varint<5>(at, size) && static_cast<std::ptrdiff_t>(size) <= limit - at;
}

/// A cell's bits from the number that the wire holds.
[[nodiscard, gnu::always_inline]] inline std::uint64_t decode(Encoding encoding,
                                                              std::uint64_t raw) noexcept {
  const auto low = static_cast<std::uint32_t>(raw);
  switch (encoding) {
    case Encoding::int32:
    case Encoding::sfixed32: return static_cast<std::uint64_t>(static_cast<std::int32_t>(low));
    case Encoding::uint32: return low;
    case Encoding::zigzag32: return (low >> 1) ^ (0 - (raw & 1));
    case Encoding::zigzag64: return (raw >> 1) ^ (0 - (raw & 1));
    case Encoding::boolean: return raw != 0 ? 1 : 0;
    default: return raw;
  }
}

/// Serves both widths, since cells are sign-extended.
[[nodiscard]] inline std::uint64_t zigzag(std::uint64_t bits) noexcept {
  return (bits << 1) ^ (0 - (bits >> 63));
}

/// Writes a varint of at most eight bytes, with no branch on its length.
template <class Bits>
[[nodiscard, gnu::always_inline]] inline char* write_within_word(char* at,
                                                                 std::uint64_t value) noexcept {
  const auto size = (highest_bit(value | 1) * 9 + 73) / 64;
  const std::uint64_t bytes =
      ((Bits::spread(value) | continuation_bits) << ((0 - 8 * size) % 64)) & (UINT64_MAX >> 1);
  std::memcpy(at - 8, &bytes, 8);
  return at - size;
}

[[nodiscard, gnu::noinline]] static inline char* write_long_varint_before(
    char* at, std::uint64_t value) noexcept {
  if (value >> 56 == 0) return write_within_word<ShiftedBits>(at, value);
  const std::uint64_t bytes = ShiftedBits::spread(value) | continuation_bits;
  if (value >> 63 != 0) *--at = 1;
  *--at = static_cast<char>(value >> 56);
  std::memcpy(at - 8, &bytes, 8);
  return at - 8;
}

/// Writes the shortest varint so that it ends at `at`, and returns its start.
[[nodiscard, gnu::always_inline]] inline char* write_varint_before(char* at,
                                                                   std::uint64_t value) noexcept {
  if (value < 0x80) [[likely]] {
    at[-1] = static_cast<char>(value);
    return at - 1;
  }
  if (value >= 0x4000) return write_long_varint_before(at, value);
  at[-2] = static_cast<char>(value | 0x80);
  at[-1] = static_cast<char>(value >> 7);
  return at - 2;
}

}  // namespace dynmsg::detail

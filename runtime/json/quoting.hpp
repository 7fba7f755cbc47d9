#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "runtime/base/json_keys.hpp"
#include "runtime/base/output_buffer.hpp"
#include "runtime/base/short_bytes.hpp"

// Writing JSON strings. Beyond what JSON demands, they escape all that could act on a terminal or
// reorder a line. Text that is not UTF-8 is refused.

namespace dynmsg::detail::json {

inline constexpr std::size_t block_size = 16;

/// Bit n: whether byte n of the block is not plain.
[[nodiscard]] inline std::uint32_t not_plain(const char* block) noexcept {
#ifdef DYNMSG_SSE2
  // Adding one makes DEL negative too, and the subtraction all else that is unprintable.
  const auto bytes = load<__m128i>(block);
  const __m128i raised = _mm_add_epi8(bytes, _mm_set1_epi8(1));
  const __m128i unprintable = _mm_subs_epi8(raised, _mm_set1_epi8(' ' + 1));
  const __m128i escaped = _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')),
                                       _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\')));
  return static_cast<std::uint32_t>(_mm_movemask_epi8(_mm_or_si128(unprintable, escaped)));
#else
  std::uint32_t found = 0;
  const auto bytes = load<std::array<char, block_size>>(block);
  for (std::size_t at = 0; at < block_size; ++at) found |= (is_plain(bytes[at]) ? 0U : 1U) << at;
  return found;
#endif
}

void append_quoted(OutputBuffer& out, std::string_view text);
void append_quoted_base64(OutputBuffer& out, std::string_view bytes);

/// Text up to this size may go to `write_quoted_plain`, which needs room for it and two quotes.
inline constexpr std::size_t longest_plain = 16 * block_size;

/// Writes text of a message, where a block past its end is readable, and returns the end. Returns
/// null for text that needs `append_quoted`.
[[nodiscard, gnu::always_inline]] inline char* write_quoted_plain(char* at,
                                                                  std::string_view text) noexcept {
  *at++ = '"';
  const char* from = text.data();
  std::size_t left = text.size();
  if (left - 1 >= block_size) {
    if (left == 0) return std::fill_n(at, 1, '"');
    if (left > longest_plain) return nullptr;
    for (; left > block_size; left -= block_size, from += block_size, at += block_size) {
      if (not_plain(from) != 0) return nullptr;
      std::memcpy(at, from, block_size);
    }
  }
  if (!none_below(not_plain(from), left)) return nullptr;
  copy_with_margin<block_size>(at, from);
  at[left] = '"';
  return at + left + 1;
}

}  // namespace dynmsg::detail::json

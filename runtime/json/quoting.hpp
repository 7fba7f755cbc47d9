#pragma once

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
  // Adding one makes DEL negative too, so that one signed comparison finds all that is unprintable.
  const __m128i raised = _mm_add_epi8(load<__m128i>(block), _mm_set1_epi8(1));
  const int unprintable = _mm_movemask_epi8(_mm_cmplt_epi8(raised, _mm_set1_epi8(' ' + 1)));
  return static_cast<std::uint32_t>(unprintable) | matching(block, '"') | matching(block, '\\');
#else
  std::uint32_t found = 0;
  const auto bytes = load<std::array<char, block_size>>(block);
  for (std::size_t at = 0; at < block_size; ++at) found |= (is_plain(bytes[at]) ? 0U : 1U) << at;
  return found;
#endif
}

void append_quoted(OutputBuffer& out, std::string_view text);
void append_quoted_base64(OutputBuffer& out, std::string_view bytes);

/// As `append_quoted`, for text in a message, where a block past the end of short text is readable.
inline void append_quoted_stored(OutputBuffer& out, std::string_view text) {
  constexpr std::size_t longest_short = 256;
  if (text.empty()) return out.append("\"\"");
  if (text.size() <= longest_short) {
    char* const at = out.reserve(longest_short + 2);
    *at = '"';
    std::size_t done = 0;
    std::uint32_t special = 0;
    for (; text.size() - done > block_size; done += block_size) {
      special |= not_plain(text.data() + done);
      std::memcpy(at + 1 + done, text.data() + done, block_size);
    }
    copy_with_margin<block_size>(at + 1 + done, text.data() + done);
    at[1 + text.size()] = '"';
    if (special == 0 && none_below(not_plain(text.data() + done), text.size() - done)) {
      return out.commit(at + text.size() + 2);
    }
  }
  append_quoted(out, text);
}

}  // namespace dynmsg::detail::json

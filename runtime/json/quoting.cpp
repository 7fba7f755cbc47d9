#include "runtime/json/quoting.hpp"

#include <bit>
#include <cstdint>

#include "runtime/base/utf8.hpp"
#include "runtime/json/base64.hpp"
#include "runtime/json/path_builder.hpp"

namespace dynmsg::detail::json {
namespace {

constexpr std::size_t longest_escape = 6;

/// Controls, line separators, and the marks that override the direction of text.
bool needs_escape(std::uint32_t code) noexcept {
  return code < 0xa0 || (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

std::uint32_t code_point(std::string_view character) noexcept {
  std::uint32_t code = static_cast<std::uint8_t>(character[0]) & (0xffU >> character.size());
  for (const char byte : character.substr(1)) code = code << 6 | (byte & 0x3f);
  return code;
}

char* write_escape(char* at, std::uint32_t code) noexcept {
  constexpr std::string_view with_letter = "\"\\\b\f\n\r\t";
  constexpr std::string_view letters = "\"\\bfnrt";
  *at++ = '\\';
  for (std::size_t index = 0; index < letters.size(); ++index) {
    if (code != static_cast<std::uint32_t>(with_letter[index])) continue;
    *at = letters[index];
    return at + 1;
  }
  *at++ = 'u';
  for (int shift = 12; shift >= 0; shift -= 4) *at++ = "0123456789abcdef"[(code >> shift) & 15];
  return at;
}

/// Writes the character that `text` starts with, and returns its size.
std::size_t append_character(OutputBuffer& out, std::string_view text) {
  if (is_plain(text[0])) {
    out.append(text[0]);
    return 1;
  }
  const std::string_view character = text.substr(0, utf8_character_size(text));
  if (character.empty()) {
    fail(ErrorCode::invalid_utf8, "JSON cannot carry a string that is not UTF-8",
         "the text and binary formats can");
  }
  if (const std::uint32_t code = code_point(character); needs_escape(code)) {
    out.commit(write_escape(out.reserve(longest_escape), code));
  } else {
    out.append(character);
  }
  return character.size();
}

}  // namespace

void append_quoted(OutputBuffer& out, std::string_view text) {
  out.append('"');
  while (!text.empty()) {
    if (text.size() >= block_size && is_plain(text[0])) {
      char* const at = out.reserve(block_size);
      std::memcpy(at, text.data(), block_size);
      const int count = std::countr_zero(not_plain(text.data()) | 1U << block_size);
      out.commit(at + count);
      text.remove_prefix(count);
    } else {
      text.remove_prefix(append_character(out, text));
    }
  }
  out.append('"');
}

void append_quoted_base64(OutputBuffer& out, std::string_view bytes) {
  // A multiple of 3, so that only the last piece has padding.
  constexpr std::size_t piece_size = 3 * 1024;
  out.append('"');
  while (!bytes.empty()) {
    const std::string_view piece = bytes.substr(0, piece_size);
    out.commit(write_base64(out.reserve(base64_size(piece.size())), piece));
    bytes.remove_prefix(piece.size());
  }
  out.append('"');
}

}  // namespace dynmsg::detail::json

#include "runtime/json/quoting.hpp"

#include <bit>
#include <cstdint>
#include <utility>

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

/// Writes the character that `text` starts with, which is not plain, and takes it off.
char* write_character(char* at, std::string_view& text) {
  const bool is_ascii = static_cast<std::uint8_t>(text[0]) < 0x80;
  const std::string_view character = text.substr(0, is_ascii ? 1 : utf8_character_size(text));
  if (character.empty()) {
    fail(ErrorCode::invalid_utf8, "JSON cannot carry a string that is not UTF-8",
         "the text and binary formats can");
  }
  text.remove_prefix(character.size());
  const std::uint32_t code = code_point(character);
  return needs_escape(code) ? write_escape(at, code)
                            : std::copy(character.begin(), character.end(), at);
}

}  // namespace

void append_quoted(OutputBuffer& out, std::string_view text) {
  char* at = out.reserve(2);
  *at++ = '"';
  std::array<char, 2 * block_size> padded_end{};
  for (bool is_padded = false; !text.empty();) {
    if (text.size() < block_size && !std::exchange(is_padded, true)) {
      text = {padded_end.data(), text.copy(padded_end.data(), block_size)};
    }
    at = out.reserve(at, block_size + longest_escape);
    std::memcpy(at, text.data(), block_size);
    const std::uint32_t stops = not_plain(text.data());
    if (stops == 0) {
      at += block_size;
      text.remove_prefix(block_size);
      continue;
    }
    // The padding is not plain, so this stays within the text.
    at += std::countr_zero(stops);
    text.remove_prefix(std::countr_zero(stops));
    if (!text.empty()) at = write_character(at, text);
  }
  *at = '"';
  out.commit(at + 1);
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

#include <algorithm>

#include <fmt/format.h>

#include <dynmsg/pasted.hpp>

#include "runtime/base/characters.hpp"
#include "runtime/base/text_input.hpp"
#include "runtime/base/utf8.hpp"
#include "runtime/base/wording.hpp"
#include "runtime/json/base64.hpp"

namespace dynmsg {
namespace detail {
namespace {

constexpr std::string_view dump_hint =
    "leave out the offsets and text of a hex dump, as xxd -p does";

Error stray_character(std::string_view text, std::size_t at, std::string_view alphabet,
                      std::string_view hint = {}) {
  const std::size_t size = std::max<std::size_t>(1, utf8_character_size(text.substr(at)));
  return {ErrorCode::malformed, fmt::format("{} is not {}", quote(text.substr(at, size)), alphabet),
          place_in_text(text, at), std::string(hint)};
}

Result<std::string> read_hex(std::string_view text) {
  std::string bytes;
  for (std::size_t at = 0; at < text.size();) {
    // A colon before a space ends the offset of a dump, which must not pass for data.
    const bool joins = text[at] == ':' && at + 1 < text.size() && !is_space(text[at + 1]);
    if (is_space(text[at]) || text[at] == ',' || joins) {
      ++at;
      continue;
    }
    const std::string_view start = text.substr(at, 2);
    const bool prefixed = start == "0x" || start == "0X" || start == "\\x";
    const std::size_t first = prefixed ? at + 2 : at;
    std::size_t end = first;
    while (end < text.size() && digit_value(text[end]) < 16) ++end;
    if (end == first) return stray_character(text, at, "a hexadecimal digit", dump_hint);
    if (prefixed && end - first == 1) {
      bytes += static_cast<char>(digit_value(text[first]));
    } else if ((end - first) % 2 != 0) {
      if (end < text.size() && is_letter(text[end])) {
        return stray_character(text, end, "a hexadecimal digit");
      }
      return Error(ErrorCode::malformed, "an odd number of hexadecimal digits",
                   place_in_text(text, at), "a byte has two digits");
    }
    for (at = first; at + 1 < end; at += 2) {
      bytes += static_cast<char>(16 * digit_value(text[at]) + digit_value(text[at + 1]));
    }
    at = end;
  }
  return bytes;
}

Result<std::string> read_base64(std::string_view text) {
  std::string digits;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (is_space(c)) continue;
    if (!is_word_character(c) && std::string_view("+/-=").find(c) == std::string_view::npos) {
      return stray_character(text, at, "base64");
    }
    if (c != '=' && digits.ends_with('=')) {
      return Error(ErrorCode::malformed, "base64 goes on after its padding",
                   place_in_text(text, at));
    }
    digits += c;
  }
  std::string bytes(json::most_decoded(digits.size()), '\0');
  const std::optional<std::size_t> size = json::read_base64(digits, bytes.data());
  if (!size) {
    return Error(ErrorCode::truncated, "base64 ends in the middle of a byte, or is wrongly padded",
                 place_in_text(text, text.find_last_not_of(" \t\r\n")));
  }
  bytes.resize(*size);
  return bytes;
}

}  // namespace
}  // namespace detail

Result<std::string> bytes_from_hex(std::string_view text) {
  const Result<std::string_view> body = detail::without_byte_order_mark(text);
  return body ? detail::read_hex(*body) : body.error();
}

Result<std::string> bytes_from_base64(std::string_view text) {
  const Result<std::string_view> body = detail::without_byte_order_mark(text);
  return body ? detail::read_base64(*body) : body.error();
}

}  // namespace dynmsg

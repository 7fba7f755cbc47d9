#include "runtime/query/value/text.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>

namespace dynmsg::detail::cel {

std::size_t count_characters(std::string_view text) {
  if (text.empty()) return 0;
  return text.size() -
         static_cast<std::size_t>(std::count_if(text.begin() + 1, text.end(), continues_character));
}

std::size_t valid_prefix(std::string_view text) {
  std::size_t offset = 0;
  while (offset < text.size()) {
    const auto lead = static_cast<std::uint8_t>(text[offset]);
    const std::size_t size = lead < 0x80 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    if (size > 1) {
      if (lead < 0xc2 || lead > 0xf4 || next_character(text.substr(offset, size), 0) < size) break;
      // The second byte rules out long forms, surrogates and what lies past U+10FFFF.
      const auto second = static_cast<std::uint8_t>(text[offset + 1]);
      if (second < (lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80)) break;
      if (second > (lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf)) break;
    }
    offset += size;
  }
  return offset;
}

void append_character(std::string& out, char32_t code) {
  const int more = int{code >= 0x80} + int{code >= 0x800} + int{code >= 0x10000};
  out += static_cast<char>((more == 0 ? 0U : 0xff80U >> more) | code >> (6 * more));
  for (int shift = 6 * (more - 1); shift >= 0; shift -= 6) {
    out += static_cast<char>(0x80 | (code >> shift & 0x3f));
  }
}

std::optional<double> read_double(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const char* const last = text.data() + text.size();
  double number = 0;
  const auto [end, fault] = std::from_chars(text.data(), last, number);
  if (end != last || fault == std::errc::invalid_argument) return std::nullopt;
  if (fault == std::errc{}) return number;
  // Too small is as much out of range as too large, and only the wider type tells which it was.
  long double wide = 0;
  const bool is_tiny = std::from_chars(text.data(), last, wide).ec == std::errc{}
                           ? wide > -1 && wide < 1
                           : text.find('-', 1) != std::string_view::npos;
  if (!is_tiny) return std::nullopt;
  return text.starts_with('-') ? -0.0 : 0.0;
}

}  // namespace dynmsg::detail::cel

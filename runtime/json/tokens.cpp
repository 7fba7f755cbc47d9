#include "runtime/json/tokens.hpp"

#include <algorithm>
#include <cstring>
#include <string>

#include <fmt/format.h>

#include "runtime/base/characters.hpp"
#include "runtime/base/text_input.hpp"
#include "runtime/base/utf8.hpp"
#include "runtime/base/wording.hpp"
#include "runtime/json/numbers.hpp"
#include "runtime/json/path_builder.hpp"

namespace dynmsg::detail::json {
namespace {

constexpr bool is_mark(char byte) noexcept {
  return byte == ',' || byte == ':' || byte == '{' || byte == '}' || byte == '[' || byte == ']';
}

[[noreturn]] void refuse_string() {
  fail(ErrorCode::malformed, "this string has a faulty escape, or half a surrogate pair",
       R"(a backslash itself is written \\)");
}

/// Reads `\uXXXX`.
std::uint32_t read_code_unit(Position& at) {
  if (at[0] != '\\' || at[1] != 'u') refuse_string();
  std::uint32_t unit = 0;
  for (const char digit : std::string_view(at + 2, 4)) {
    if (digit_value(digit) == 16) refuse_string();
    unit = 16 * unit + digit_value(digit);
  }
  at += 6;
  return unit;
}

/// The code point of the escape at `at`, which it passes.
std::uint32_t read_escape(Position& at) {
  if (*at != '\\') refuse_string();
  constexpr std::string_view letters = R"(n"\/trbf)";
  for (std::size_t index = 0; index < letters.size(); ++index) {
    if (at[1] != letters[index]) continue;
    at += 2;
    return static_cast<std::uint32_t>("\n\"\\/\t\r\b\f"[index]);
  }
  const std::uint32_t first = read_code_unit(at);
  if (first < 0xd800 || first > 0xdfff) return first;
  const std::uint32_t high = first - 0xd800;
  const std::uint32_t low = read_code_unit(at) - 0xdc00;
  if (high >= 0x400 || low >= 0x400) refuse_string();
  return 0x10000 + (high << 10 | low);
}

char* write_utf8(char* at, std::uint32_t code) noexcept {
  const int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  *at++ = static_cast<char>((more == 0 ? 0 : 0xff80U >> more) | code >> (6 * more));
  for (int shift = 6 * (more - 1); shift >= 0; shift -= 6) {
    *at++ = static_cast<char>(0x80 | ((code >> shift) & 0x3f));
  }
  return at;
}

/// The first quote, backslash or control character. Refuses text before it that is not UTF-8.
Position skip_literal_text(Position at) {
  const Position beyond_ascii = skip_literal_ascii(at);
  for (at = beyond_ascii; static_cast<unsigned char>(*at) >= 0x80;) {
    at += std::countr_one(top_bits(at));
    at = skip_literal_ascii(at);
  }
  if (at != beyond_ascii && !is_utf8({beyond_ascii, at})) refuse_string();
  return at;
}

std::string hint_for(std::string_view token, char found, std::string_view wanted) {
  if (token == "NaN" || token == "Infinity" || token == "-Infinity") {
    return fmt::format("JSON has this only as a string: put {} in double quotes", token);
  }
  if (found == '\'') return "JSON puts strings and keys in double quotes";
  if (found == '/' || found == '#') return "JSON has no comments";
  if (found == '}' && wanted.starts_with("a key")) return "JSON allows no comma before a '}'";
  return {};
}

}  // namespace

std::optional<Error> find_lexical_fault(std::string_view text) {
  constexpr std::size_t none = std::string_view::npos;
  const bool all_utf8 = is_utf8(text);
  std::size_t open_quote = none;
  bool escaped = false;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t size = all_utf8 ? 1 : utf8_character_size(text.substr(at));
    if (size == 0) {
      return Error(ErrorCode::invalid_utf8, "the text is not UTF-8", place_in_text(text, at));
    }
    if (open_quote != none && static_cast<unsigned char>(text[at]) < ' ') {
      const bool ends_line = text[at] == '\n' || text[at] == '\r';
      return Error(
          ErrorCode::malformed,
          ends_line ? "the line ends inside a string" : "a control character in a string",
          place_in_text(text, at),
          ends_line ? R"(close the string, or write \n)" : R"(write it as an escape, like \t)");
    }
    if (text[at] == '"' && !escaped) open_quote = open_quote == none ? at : none;
    escaped = !escaped && text[at] == '\\';
    at += size;
  }
  if (open_quote != none) {
    return Error(ErrorCode::truncated, "this string never ends", place_in_text(text, open_quote),
                 "the text may be cut short");
  }
  if (!std::all_of(text.begin(), text.end(), is_white_space)) return std::nullopt;
  return Error(ErrorCode::truncated, "there is no JSON value", place_in_text(text, text.size()),
               "an empty message is {}");
}

Tokens::Tokens(std::string_view text) {
  char* copy = short_text_.data();
  if (text.size() + padding > short_text_.size()) {
    long_text_ = std::make_unique_for_overwrite<char[]>(text.size() + padding);
    copy = long_text_.get();
  }
  std::memset(copy + text.size(), 0, padding);
  text_ = copy;
  end_ = std::copy(text.begin(), text.end(), copy);
  at_ = skip_space(text_);
}

Position Tokens::string_end(Position quote) const noexcept {
  for (Position at = quote + 1; at < end_;) {
    const std::uint32_t stops = matching(at, '"') | matching(at, '\\');
    at += std::countr_zero(stops | 1U << 16);
    if (stops == 0) continue;
    if (*at == '"') return at + 1;
    at += 2;
  }
  return end_;
}

Position Tokens::token_end() const noexcept {
  if (at_ == unescaped_token_) return unescaped_token_end_;
  if (is_mark(*at_)) return at_ + 1;
  Position at = at_;
  for (; at != end_ && !is_mark(*at) && !is_white_space(*at); ++at) {
    if (*at == '"') return string_end(at);
    if (*at == '\\' && (at[1] == '"' || at[1] == '\\')) ++at;
  }
  return at;
}

// The reader's caller tells bad UTF-8 and control characters from faulty escapes.
std::string_view Tokens::unescape() {
  Position at = at_ + 1;
  Position stop = skip_literal_text(at);
  std::string_view text(at, stop);
  if (*stop != '"') {
    if (!unescaped_) unescaped_ = std::make_unique_for_overwrite<char[]>(end_ - text_ + padding);
    char* const first = unescaped_.get() + offset();
    char* out = std::copy(at, stop, first);
    while (*stop != '"') {
      at = stop;
      out = write_utf8(out, read_escape(at));
      stop = skip_literal_text(at);
      out = std::copy(at, stop, out);
    }
    text = {first, out};
  }
  unescaped_token_ = at_;
  unescaped_token_end_ = stop + 1;
  return text;
}

void Tokens::refuse_token(std::string_view wanted) const {
  if (at_end()) {
    fail(ErrorCode::truncated, fmt::format("expected {}, but the text ends", wanted),
         "the text may be cut short");
  }
  const std::string_view token = raw();
  std::string found = quote_excerpt(token);
  if (peek() == '"') {
    found = "the string " + quote_excerpt(token.substr(1, token.size() - 2));
  } else if (peek() == '{' || peek() == '[') {
    found = peek() == '{' ? "an object" : "an array";
  } else if (token == "null" || token == "true" || token == "false") {
    found = token;
  } else if (is_number(token)) {
    found = "a number";
  }
  fail(ErrorCode::malformed, fmt::format("expected {}, found {}", wanted, found),
       hint_for(token, peek(), wanted));
}

}  // namespace dynmsg::detail::json

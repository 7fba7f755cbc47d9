#include "runtime/query/syntax/lexer.hpp"

#include <algorithm>
#include <charconv>
#include <optional>

#include <fmt/format.h>

#include "runtime/query/value/frame.hpp"
#include "runtime/query/value/text.hpp"

namespace dynmsg::detail::cel {
namespace {

bool is_one_of(char letter, std::string_view letters) {
  return letters.find(letter) != std::string_view::npos;
}
bool is_word_letter(char letter) {
  return is_digit(letter) || letter == '_' || ((letter | 0x20) >= 'a' && (letter | 0x20) <= 'z');
}

std::optional<std::uint64_t> read_digits(std::string_view digits, int base) {
  std::uint64_t number = 0;
  const char* const last = digits.data() + digits.size();
  const auto [end, fault] = std::from_chars(digits.data(), last, number, base);
  if (end != last || fault != std::errc{}) return std::nullopt;
  return number;
}

}  // namespace

Lexer::Lexer(std::string_view text) : text_(text) {
  if (text.starts_with(byte_order_mark)) position_ = byte_order_mark.size();
}

char Lexer::peek(std::size_t ahead) const {
  return position_ + ahead < text_.size() ? text_[position_ + ahead] : '\0';
}

void Lexer::skip_space() {
  while (is_one_of(peek(), " \t\n\r\f") || (peek() == '/' && peek(1) == '/')) {
    position_ = peek() == '/' ? std::min(text_.find('\n', position_), text_.size()) : position_ + 1;
  }
}

void Lexer::skip_digits() {
  while (is_digit(peek())) ++position_;
}

Token Lexer::next() {
  skip_space();
  Token token;
  token.offset = static_cast<std::uint32_t>(position_);
  if (position_ == text_.size()) return token;
  if (is_digit(peek()) || (peek() == '.' && is_digit(peek(1)))) {
    read_number(token);
  } else if (is_word_letter(peek()) || is_one_of(peek(), "'\"")) {
    read_word(token);
  } else if (peek() == '`') {
    read_quoted_word(token);
  } else {
    read_symbol(token);
  }
  token.spelling = text_.substr(token.offset, position_ - token.offset);
  return token;
}

void Lexer::read_number(Token& token) {
  constexpr std::string_view hex_digits = "0123456789abcdefABCDEF";
  const bool is_hex = peek() == '0' && is_one_of(peek(1), "xX") && is_one_of(peek(2), hex_digits);
  const std::size_t start = position_ += is_hex ? 2 : 0;
  while (is_hex ? is_one_of(peek(), hex_digits) : is_digit(peek())) ++position_;
  const std::size_t whole_end = position_;
  if (!is_hex && peek() == '.' && is_digit(peek(1))) {
    ++position_;
    skip_digits();
  }
  if (is_one_of(peek(), "eE") && is_digit(peek(is_one_of(peek(1), "+-") ? 2 : 1))) {
    position_ += 2;
    skip_digits();
  }
  const std::string_view digits = text_.substr(start, position_ - start);
  if (position_ != whole_end) {
    const std::optional<double> real = read_double(digits);
    if (!real) refuse(token.offset, ErrorCode::out_of_range, "the number is too large");
    token.sort = Token::Sort::real;
    token.real = *real;
    return;
  }
  const std::optional<std::uint64_t> magnitude = read_digits(digits, is_hex ? 16 : 10);
  if (!magnitude) refuse(token.offset, ErrorCode::out_of_range, "the integer is too large");
  token.magnitude = *magnitude;
  token.sort = is_one_of(peek(), "uU") ? Token::Sort::unsigned_integer : Token::Sort::integer;
  if (token.sort == Token::Sort::unsigned_integer) ++position_;
}

/// A word, or a string with the letters that may stand before it.
void Lexer::read_word(Token& token) {
  const bool is_bytes = is_one_of(peek(), "bB");
  const bool is_raw = is_one_of(peek(is_bytes ? 1 : 0), "rR");
  const std::size_t prefix = std::size_t{is_bytes} + std::size_t{is_raw};
  if (is_one_of(peek(prefix), "'\"")) {
    position_ += prefix;
    token.sort = is_bytes ? Token::Sort::bytes : Token::Sort::string;
    return read_string(token, is_raw);
  }
  token.sort = Token::Sort::word;
  while (is_word_letter(peek())) ++position_;
}

void Lexer::read_quoted_word(Token& token) {
  token.sort = Token::Sort::quoted_word;
  for (++position_; is_word_letter(peek()) || is_one_of(peek(), ".-/ "); ++position_) {
    token.content += peek();
  }
  if (peek() != '`' || token.content.empty()) {
    refuse(position_, ErrorCode::malformed,
           "a name in backticks is made of letters, digits, spaces and _ . - /");
  }
  ++position_;
}

void Lexer::read_string(Token& token, bool is_raw) {
  const bool is_triple = peek(1) == peek() && peek(2) == peek();
  const std::string_view quotes = text_.substr(position_, is_triple ? 3 : 1);
  position_ += quotes.size();
  while (!text_.substr(position_).starts_with(quotes)) {
    if (position_ == text_.size() || (!is_triple && is_one_of(peek(), "\r\n"))) {
      refuse(token.offset, ErrorCode::malformed, "the string has no closing quote");
    }
    if (peek() == '\\' && !is_raw) {
      read_escape(token);
    } else {
      token.content += text_[position_++];
    }
  }
  position_ += quotes.size();
}

void Lexer::read_escape(Token& token) {
  constexpr std::string_view letters = "abfnrtv\\?\"'`";
  const char letter = peek(1);
  if (const std::size_t index = letters.find(letter); index < letters.size()) {
    token.content += "\a\b\f\n\r\t\v\\?\"'`"[index];
    position_ += 2;
    return;
  }
  const bool is_bytes = token.sort == Token::Sort::bytes;
  const bool is_octal = is_one_of(letter, "0123");
  const std::size_t count = is_octal ? 3 : letter == 'u' ? 4 : letter == 'U' ? 8 : 2;
  std::optional<std::uint64_t> code;
  const std::size_t start = position_ + (is_octal ? 1 : 2);
  if ((is_octal || is_one_of(letter, is_bytes ? "xX" : "xXuU")) && start + count <= text_.size()) {
    code = read_digits(text_.substr(start, count), is_octal ? 8 : 16);
  }
  if (!code || *code > 0x10ffff || (*code >= 0xd800 && *code < 0xe000)) {
    refuse(position_, ErrorCode::malformed, "invalid escape",
           "a backslash is written \\\\, or as it is in a raw string such as r'\\d'");
  }
  if (is_bytes) {
    token.content += static_cast<char>(*code);
  } else {
    append_character(token.content, static_cast<char32_t>(*code));
  }
  position_ = start + count;
}

void Lexer::read_symbol(Token& token) {
  token.sort = Token::Sort::symbol;
  const char letter = peek();
  if ((is_one_of(letter, "=!<>") && peek(1) == '=') ||
      (is_one_of(letter, "&|") && peek(1) == letter)) {
    position_ += 2;
  } else if (is_one_of(letter, "()[]{}.,:?+-*/%!<>")) {
    ++position_;
  } else {
    const std::size_t size = next_character(text_, position_) - position_;
    refuse(position_, ErrorCode::malformed,
           fmt::format("unexpected \"{}\"", text_.substr(position_, size)),
           is_one_of(letter, "=&|") ? fmt::format("did you mean {0}{0}?", letter) : "");
  }
}

}  // namespace dynmsg::detail::cel

#include "descriptors/source/tokenizer.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include <fmt/format.h>

#include "runtime/base/characters.hpp"
#include "runtime/base/wording.hpp"

namespace dynmsg::detail {
namespace {

/// Sorts comments as they come. Line comments on adjacent lines make one block.
class CommentSorter {
 public:
  explicit CommentSorter(TokenComments& out) : out_(out) {
    out.trailing.clear();
    out.detached.clear();
    out.leading.clear();
  }

  /// Where the comment's text goes. A block that is still open at the end leads the next token.
  std::string* open(bool is_line_comment) {
    if (!is_line_comment || !in_line_comments_) close();
    is_open_ = true;
    in_line_comments_ = is_line_comment;
    return &out_.leading;
  }

  void close() {
    if (!std::exchange(is_open_, false)) return;
    ++closed_;
    if (std::exchange(may_trail_, false)) {
      out_.trailing = out_.leading;
      has_trailing_ = true;
    } else {
      out_.detached.push_back(out_.leading);
    }
    out_.leading.clear();
  }

  void part_from_previous() { may_trail_ = false; }

  /// A lone comment between two tokens of one line belongs to neither.
  void detach_lone_comment() {
    if (closed_ + (is_open_ ? 1 : 0) != 1) return;
    if (has_trailing_) out_.detached.push_back(std::exchange(out_.trailing, {}));
    part_from_previous();
    close();
  }

 private:
  TokenComments& out_;
  int closed_ = 0;
  bool is_open_ = false;
  bool in_line_comments_ = false;
  bool may_trail_ = true;
  bool has_trailing_ = false;
};

}  // namespace

Tokenizer::Tokenizer(std::string_view text) noexcept
    : at_(text.data()), end_(text.data() + text.size()), line_start_(at_) {
  current_.text = text.substr(0, 0);
}

void Tokenizer::advance() noexcept {
  if (*at_ == '\t') shift_ += 7 - column() % 8;
  if (*at_++ != '\n') return;
  ++line_;
  line_start_ = at_;
  shift_ = 0;
}

void Tokenizer::skip_blanks() noexcept {
  while (peek() != '\n' && is_space(peek())) advance();
}

void Tokenizer::skip_line_comment(std::string* content) {
  const char* start = at_ + 2;
  const void* newline = std::memchr(start, '\n', static_cast<std::size_t>(end_ - start));
  at_ = newline != nullptr ? static_cast<const char*>(newline) : end_;
  if (at_ != end_) advance();
  if (content != nullptr) content->append(start, static_cast<std::size_t>(at_ - start));
}

bool Tokenizer::skip_block_comment(std::string* content) {
  for (at_ += 2; at_ != end_ && (peek() != '/' || peek(1) != '*');) {
    if (peek() == '*' && peek(1) == '/') {
      at_ += 2;
      return true;
    }
    const char letter = peek();
    if (content != nullptr) *content += letter;
    advance();
    if (letter != '\n') continue;
    // The indentation and one star are decoration.
    skip_blanks();
    if (peek() == '*' && peek(1) != '/') ++at_;
  }
  return false;
}

TokenKind Tokenizer::invalid(std::string_view fault) noexcept {
  fault_ = fault;
  return TokenKind::invalid;
}

TokenKind Tokenizer::scan_number() noexcept {
  const auto skip_digits = [&](unsigned base) {
    const char* start = at_;
    while (digit_value(peek()) < base) ++at_;
    return at_ != start;
  };
  TokenKind kind = TokenKind::integer;
  bool sound = true;
  if (peek() == '0' && to_lower(peek(1)) == 'x') {
    at_ += 2;
    sound = skip_digits(16);
  } else if (peek() == '0' && is_digit(peek(1))) {
    skip_digits(8);
  } else {
    skip_digits(10);
    if (peek() == '.') {
      kind = TokenKind::real;
      ++at_;
      skip_digits(10);
    }
    if (to_lower(peek()) == 'e') {
      kind = TokenKind::real;
      at_ += peek(1) == '-' || peek(1) == '+' ? 2 : 1;
      sound = skip_digits(10);
    }
  }
  for (; is_word_character(peek()) || peek() == '.'; ++at_) sound = false;
  return sound ? kind : invalid("this is not a valid number");
}

bool Tokenizer::scan_escape() noexcept {
  const char letter = peek();
  if (std::string_view("abfnrtv\\?'\"01234567").find(letter) != std::string_view::npos) {
    ++at_;
    return true;
  }
  const int digits = to_lower(letter) == 'x' ? 1 : letter == 'u' ? 4 : letter == 'U' ? 8 : 0;
  std::uint32_t code = 0;
  for (int index = 1; index <= digits; ++index) {
    if (digit_value(peek(index)) == 16) return false;
    code = 16 * code + digit_value(peek(index));
  }
  return digits != 0 && code < 0x200000;
}

TokenKind Tokenizer::scan_string() noexcept {
  const char quote = *at_++;
  bool sound = true;
  while (peek() != quote) {
    if (peek() == '\n' || peek() == '\0') return invalid("the string does not end on its line");
    const bool escapes = peek() == '\\';
    advance();
    if (escapes && !scan_escape()) sound = false;
  }
  ++at_;
  return sound ? TokenKind::string : invalid("the string has an invalid escape");
}

void Tokenizer::next() noexcept {
  previous_ = current_;
  for (;;) {
    while (is_space(peek())) advance();
    current_ = {TokenKind::symbol, {at_, at_}, line_, column(), 0};
    if (peek() != '/') break;
    if (peek(1) == '/') {
      skip_line_comment(nullptr);
    } else if (peek(1) != '*') {
      break;
    } else if (!skip_block_comment(nullptr)) {
      current_.kind = invalid(at_ == end_ ? "the comment does not end" : "comments cannot nest");
      current_.text = {current_.text.data(), 2};
      return;
    }
  }
  const char first = peek();
  if (is_letter(first)) {
    current_.kind = TokenKind::identifier;
    at_ = std::find_if_not(at_, end_, [](char letter) { return is_word_character(letter); });
  } else if (is_digit(first) || (first == '.' && is_digit(peek(1)))) {
    current_.kind = scan_number();
  } else if (is_quote(first)) {
    current_.kind = scan_string();
  } else if (at_ == end_) {
    current_.kind = TokenKind::end;
  } else {
    ++at_;
    if (first < ' ' || first > '~') {
      current_.kind = invalid("only a string or a comment can have this character");
    }
  }
  current_.text = {current_.text.data(), at_};
  current_.end_column = column();
}

void Tokenizer::next(TokenComments& comments) {
  CommentSorter sorter(comments);
  const bool is_first = current_.text.empty();
  // The last line of the previous token, or of a block comment that starts on its line.
  int shared_line = is_first ? -1 : line_;
  if (is_first) sorter.part_from_previous();
  for (bool on_its_line = !is_first;; on_its_line = false) {
    skip_blanks();
    if (peek() == '/' && peek(1) == '/') {
      skip_line_comment(sorter.open(true));
    } else if (peek() == '/' && peek(1) == '*') {
      const Tokenizer before = *this;
      if (!skip_block_comment(sorter.open(false))) {
        *this = before;
        break;
      }
      if (on_its_line) shared_line = line_;
      skip_blanks();
      if (peek() == '\n') advance();
    } else if (peek() != '\n') {
      break;
    } else {
      advance();
      sorter.close();
      if (!on_its_line) sorter.part_from_previous();
    }
    if (on_its_line) sorter.close();
  }
  next();
  if (at(TokenKind::end) || at('}') || at(']') || at(')')) sorter.close();
  if (!at(TokenKind::end) && current_.line == shared_line) sorter.detach_lone_comment();
}

void Tokenizer::expect(char symbol) {
  if (!accept(symbol)) fail_expecting(quote({&symbol, 1}));
}

std::string_view Tokenizer::expect(TokenKind kind, std::string_view expected) {
  if (!at(kind)) fail_expecting(expected);
  next();
  return previous_.text;
}

void Tokenizer::fail_expecting(std::string_view expected) const {
  if (at(TokenKind::invalid)) throw SyntaxError{current_.text.data(), std::string(fault_)};
  const std::string found = at(TokenKind::end)      ? "the end"
                            : at(TokenKind::string) ? "a string"
                                                    : quote_excerpt(current_.text);
  throw SyntaxError{current_.text.data(),
                    fmt::format("expected {}, but found {}", expected, found)};
}

}  // namespace dynmsg::detail

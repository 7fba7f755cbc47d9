#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include <dynmsg/error.hpp>

#include "runtime/base/characters.hpp"

namespace dynmsg::detail {

/// What the reader of the text format throws. It never leaves `from_text`.
struct TextFault {
  Error error;
  std::size_t offset;
};

[[noreturn]] void fail_at(std::size_t offset, const Error& error);

struct IntegerToken {
  std::uint64_t magnitude = 0;
  std::uint32_t hex_digits = 0;  ///< 0 unless it is hexadecimal.
  bool negative = false;
  bool too_large = false;  ///< For 64 bits.

  /// Whether it lies within `-lowest_magnitude` and `highest`. Without room below zero, a sign is
  /// refused even on zero.
  [[nodiscard]] bool fits(std::uint64_t lowest_magnitude, std::uint64_t highest) const noexcept {
    if (too_large) return false;
    return negative ? lowest_magnitude != 0 && magnitude <= lowest_magnitude : magnitude <= highest;
  }
  [[nodiscard]] std::uint64_t bits() const noexcept { return negative ? 0 - magnitude : magnitude; }
};

/// Reads the tokens of the text format, each as the kind that the caller expects. Between calls it
/// stands at the start of a token, or at the end. It throws `TextFault`.
class TextScanner {
 public:
  explicit TextScanner(std::string_view text) noexcept
      : begin_(text.data()),
        at_(begin_),
        end_(begin_ + text.size()),
        line_end_(text.find('\n') == std::string_view::npos ? '\r' : '\n') {
    move_to(at_);
  }

  [[nodiscard]] bool done() const noexcept { return at_ == end_; }
  [[nodiscard]] std::size_t offset() const noexcept { return offset_of(at_); }
  /// Where the token before this one ended.
  [[nodiscard]] std::size_t previous_end() const noexcept { return offset_of(previous_end_); }
  /// The first character of the next token, or NUL at the end.
  [[nodiscard]] char peek() const noexcept { return character_at(at_); }

  bool accept(char symbol) noexcept {
    if (peek() != symbol) return false;
    move_to(at_ + 1);
    return true;
  }
  void expect(char symbol, std::string_view expected) {
    if (!accept(symbol)) unexpected(expected);
  }

  /// Takes the next token if it is exactly this identifier.
  bool accept_word(std::string_view word) noexcept {
    if (static_cast<std::size_t>(end_ - at_) < word.size() || peek() != word[0] ||
        is_word_character(character_at(at_ + word.size())) ||
        std::memcmp(at_, word.data(), word.size()) != 0) {
      return false;
    }
    move_to(at_ + word.size());
    return true;
  }
  std::string_view identifier(std::string_view expected) {
    if (!is_letter(peek())) unexpected(expected);
    const char* const start = at_;
    const char* stop = start + 1;
    while (is_word_character(character_at(stop))) ++stop;
    move_to(stop);
    return {start, static_cast<std::size_t>(stop - start)};
  }
  /// An extension's name or a type URL, without its brackets, spaces and comments.
  std::string bracketed_name();

  /// One or more literals in a row. The result points into `buffer` if it had to be put together,
  /// and otherwise into the input, where it is known to be UTF-8.
  std::string_view string(std::string& buffer);
  IntegerToken integer(std::string_view expected);
  /// For `float` and `double`.
  template <class Float>
  Float floating();
  /// Any string, number or identifier.
  void skip_scalar(std::string& buffer);
  /// The same, and returns it as it is written.
  std::string_view scalar_spelling() {
    const char* const start = at_;
    std::string buffer;
    skip_scalar(buffer);
    return {start, static_cast<std::size_t>(previous_end_ - start)};
  }

  /// Takes an opening `{` or `<`, and returns what closes it.
  char open_block();
  /// Whether the block that opened at `start` ends here. NUL closes the whole text.
  bool close_block(char closer, std::size_t start) {
    if (done()) {
      if (closer != '\0') unclosed_block(closer, start);
      return true;
    }
    return closer != '\0' && accept(closer);
  }
  void skip_separator() noexcept {
    if (peek() == ',' || peek() == ';') move_to(at_ + 1);
  }
  /// Calls `read_value` for the one value that follows, or for each in a list.
  template <class ReadValue>
  void each_value(ReadValue&& read_value) {
    const bool list = accept('[');
    if (list && accept(']')) return;
    do {
      read_value();
    } while (list && accept(','));
    if (list) expect(']', R"("," or "]")");
  }

  /// The token at `start` as an error may show it.
  [[nodiscard]] std::string excerpt(std::size_t start) const;
  [[noreturn]] void unexpected(std::string_view expected) const;

 private:
  [[nodiscard]] char character_at(const char* at) const noexcept { return at != end_ ? *at : '\0'; }
  [[nodiscard]] std::size_t offset_of(const char* at) const noexcept {
    return static_cast<std::size_t>(at - begin_);
  }
  /// Goes to the first token at or after `at`.
  void move_to(const char* at) noexcept {
    previous_end_ = at;
    while (at != end_ && is_space(*at)) ++at;
    at_ = at;
    if (peek() == '#') [[unlikely]] {
      skip_comments();
    }
  }
  void skip_comments() noexcept;
  void end_number(const char* stop, std::string_view expected);
  void append_literal(std::string& buffer);
  const char* append_escape(const char* backslash, std::string& buffer) const;
  const char* append_code_point(const char* backslash, int digits, std::string& buffer) const;
  [[noreturn]] void unclosed_block(char closer, std::size_t start) const;

  const char* begin_;
  const char* at_;
  const char* end_;
  const char* previous_end_ = nullptr;
  char line_end_;  ///< CR in a text without LF, whose first comment would else swallow the rest.
};

}  // namespace dynmsg::detail

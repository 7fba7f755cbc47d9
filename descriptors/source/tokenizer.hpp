#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace dynmsg::detail {

enum class TokenKind : std::uint8_t { end, identifier, integer, real, string, symbol, invalid };

/// Lines and columns count from 0. As in source info, a column counts bytes, and a tab takes it to
/// the next multiple of 8.
struct Token {
  TokenKind kind = TokenKind::end;
  std::string_view text{};
  int line = 0;
  int column = 0;
  int end_column = 0;
};

/// The comments between two tokens, sorted by whom they belong to.
struct TokenComments {
  std::string trailing;  ///< Of the token before.
  std::vector<std::string> detached;
  std::string leading;  ///< Of the token after.
};

/// Thrown at text that breaks the grammar.
struct SyntaxError {
  const char* at;
  std::string message;
  std::string hint{};
  bool is_limit = false;
};

/// Cuts `.proto` source into tokens. A copy is cheap, and goes on from the same place.
class Tokenizer {
 public:
  /// Stands before the first token.
  explicit Tokenizer(std::string_view text) noexcept;

  [[nodiscard]] const Token& current() const noexcept { return current_; }
  [[nodiscard]] const Token& previous() const noexcept { return previous_; }
  [[nodiscard]] bool at(TokenKind kind) const noexcept { return current_.kind == kind; }
  [[nodiscard]] bool at(std::string_view word) const noexcept { return current_.text == word; }
  [[nodiscard]] bool at(char symbol) const noexcept {
    return current_.kind == TokenKind::symbol && current_.text[0] == symbol;
  }

  void next() noexcept;
  /// The same, and replaces `comments` with those that it passes.
  void next(TokenComments& comments);
  /// Moves past the word or symbol, if that is the current token.
  template <class Spelling>
  bool accept(const Spelling& spelling) noexcept {
    const bool found = at(spelling);
    if (found) next();
    return found;
  }

  /// These move past the token, or fail. `expected` is for the error, as in "a field's name".
  void expect(char symbol);
  std::string_view expect(TokenKind kind, std::string_view expected);
  /// Throws `SyntaxError`. An invalid token tells its own fault.
  [[noreturn]] void fail_expecting(std::string_view expected) const;

  /// The text from that token to the previous one.
  [[nodiscard]] std::string_view since(const Token& first) const noexcept {
    return {first.text.data(), previous_.text.data() + previous_.text.size()};
  }

 private:
  [[nodiscard]] char peek(std::ptrdiff_t ahead = 0) const noexcept {
    return end_ - at_ > ahead ? at_[ahead] : '\0';
  }
  [[nodiscard]] int column() const noexcept { return static_cast<int>(at_ - line_start_) + shift_; }
  /// Moves past one byte of any kind.
  void advance() noexcept;
  void skip_blanks() noexcept;
  /// These two append the comment's text, if `content` is not null.
  void skip_line_comment(std::string* content);
  [[nodiscard]] bool skip_block_comment(std::string* content);
  TokenKind scan_number() noexcept;
  TokenKind scan_string() noexcept;
  [[nodiscard]] bool scan_escape() noexcept;
  TokenKind invalid(std::string_view fault) noexcept;

  const char* at_;
  const char* end_;
  const char* line_start_;
  int line_ = 0;
  int shift_ = 0;  ///< What tabs add to this line's columns.
  Token current_;
  Token previous_;
  std::string_view fault_;  ///< Of an invalid token.
};

}  // namespace dynmsg::detail

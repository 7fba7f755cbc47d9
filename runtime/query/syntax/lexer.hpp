#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace dynmsg::detail::cel {

struct Token {
  enum class Sort : std::uint8_t {
    end,
    symbol,
    word,
    quoted_word,  ///< In backticks.
    integer,
    unsigned_integer,
    real,
    string,
    bytes,
  };

  Sort sort = Sort::end;
  std::uint32_t offset = 0;
  std::string_view spelling;
  std::string content;          ///< Of a string, bytes or a quoted word, without escapes.
  std::uint64_t magnitude = 0;  ///< A sign is a token of its own.
  double real = 0;
};

/// Splits valid UTF-8 into tokens. Throws `Exception` on what is none.
class Lexer {
 public:
  explicit Lexer(std::string_view text);
  [[nodiscard]] Token next();

 private:
  [[nodiscard]] char peek(std::size_t ahead = 0) const;
  void skip_space();
  void skip_digits();
  void read_number(Token& token);
  void read_word(Token& token);
  void read_quoted_word(Token& token);
  void read_string(Token& token, bool is_raw);
  void read_escape(Token& token);
  void read_symbol(Token& token);

  std::string_view text_;
  std::size_t position_ = 0;
};

}  // namespace dynmsg::detail::cel

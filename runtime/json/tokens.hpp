#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include <dynmsg/error.hpp>

#include "runtime/base/short_bytes.hpp"

namespace dynmsg::detail::json {

/// A place in the text of a `Tokens`, which ends with NULs.
using Position = const char*;

[[nodiscard]] constexpr bool is_white_space(char byte) noexcept {
  return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
}

[[nodiscard, gnu::always_inline]] inline Position skip_space(Position at) noexcept {
  if (*at <= ' ') [[unlikely]] {
    while (is_white_space(*at)) ++at;
  }
  return at;
}

/// The first quote, backslash, control character or byte beyond ASCII.
[[nodiscard, gnu::always_inline]] inline Position skip_literal_ascii(Position at) noexcept {
  for (;; at += 16) {
#ifdef DYNMSG_SSE2
    // Flipping this bit puts the quote next to the controls, so that both turn negative.
    const auto block = load<__m128i>(at);
    const __m128i low = _mm_subs_epi8(_mm_xor_si128(block, _mm_set1_epi8(2)), _mm_set1_epi8('!'));
    const auto stops = static_cast<std::uint32_t>(
        _mm_movemask_epi8(_mm_or_si128(low, _mm_cmpeq_epi8(block, _mm_set1_epi8('\\')))));
#else
    constexpr std::uint64_t high_bits = 0xe0e0e0e0e0e0e0e0;
    const std::uint32_t controls =
        nonzero(load<std::uint64_t>(at) & high_bits, load<std::uint64_t>(at + 8) & high_bits);
    const std::uint32_t stops =
        (controls ^ 0xffffU) | top_bits(at) | matching(at, '"') | matching(at, '\\');
#endif
    if (stops != 0) [[likely]] {
      return at + static_cast<unsigned>(std::countr_zero(stops));
    }
  }
}

/// What makes a text no JSON whatever its grammar: bad UTF-8, a control character in a string, a
/// string without an end, or no token at all. Such a fault comes before any other.
[[nodiscard]] std::optional<Error> find_lexical_fault(std::string_view text);

/// A cursor over the tokens of a JSON text. The caller must know what a token is before passing it.
/// After the last comes one that starts with a NUL.
///
/// The text that it hands out lives as long as it does, and 32 bytes after its end may be read.
class Tokens {
 public:
  /// Copies the text.
  explicit Tokens(std::string_view text);
  Tokens(const Tokens&) = delete;
  Tokens& operator=(const Tokens&) = delete;
  ~Tokens() = default;

  /// The first character of the current token.
  [[nodiscard]] char peek() const noexcept { return *at_; }
  void advance() noexcept { at_ = skip_space(token_end()); }
  /// Passes the token if it is this bracket, comma or colon.
  [[nodiscard]] bool take(char mark) noexcept {
    if (peek() != mark) return false;
    at_ = skip_space(at_ + 1);
    return true;
  }
  /// The same, but refuses any other token. `wanted` is what the error calls the right ones.
  void expect(char mark, std::string_view wanted) {
    if (!take(mark)) [[unlikely]] {
      refuse_token(wanted);
    }
  }
  [[noreturn]] void refuse_token(std::string_view wanted) const;

  /// The current token as written.
  [[nodiscard]] std::string_view raw() const noexcept { return {at_, token_end()}; }
  /// What the current token, which must be a string, stands for. Refuses a faulty one.
  [[nodiscard]] std::string_view string() {
    const Position stop = skip_literal_ascii(at_ + 1);
    return *stop == '"' ? std::string_view(at_ + 1, stop) : unescape();
  }

  [[nodiscard]] Position position() const noexcept { return at_; }
  void seek(Position position) noexcept { at_ = position; }
  [[nodiscard]] std::size_t offset() const noexcept {
    return static_cast<std::size_t>(at_ - text_);
  }
  [[nodiscard]] bool at_end() const noexcept { return at_ == end_; }
  /// The text from a position on.
  [[nodiscard]] std::string_view rest(Position from) const noexcept { return {from, end_}; }

 private:
  static constexpr std::size_t padding = 32;

  [[nodiscard]] Position token_end() const noexcept;
  [[nodiscard]] Position string_end(Position quote) const noexcept;
  [[nodiscard]] std::string_view unescape();

  Position at_;
  Position text_;
  Position end_;
  std::unique_ptr<char[]> long_text_;
  /// Each unescaped string is at the offset of its token, where it always fits.
  std::unique_ptr<char[]> unescaped_;
  Position unescaped_token_ = nullptr;  // The last one, whose end is known.
  Position unescaped_token_end_ = nullptr;
  std::array<char, 4096> short_text_;
};

}  // namespace dynmsg::detail::json

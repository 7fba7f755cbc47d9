#include "descriptors/input/set_text.hpp"

#include <algorithm>

#include "runtime/base/characters.hpp"

namespace dynmsg::detail {
namespace {

/// Cuts the text format into words, strings and single symbols, and no finer.
class RoughTokens {
 public:
  explicit RoughTokens(std::string_view text) : text_(text) { next(); }

  /// The current token's first character; 0 at the end.
  [[nodiscard]] char first() const { return peek(start_); }
  [[nodiscard]] std::size_t start() const { return start_; }

  void next() {
    for (start_ = end_; is_space(first()) || first() == '#'; ++start_) {
      if (first() == '#') start_ = std::min(text_.find('\n', start_), text_.size() - 1);
    }
    end_ = start_ + 1;
    const auto in_word = [](char letter) {
      return is_word_character(letter) || letter == '.' || letter == '-' || letter == '+';
    };
    if (is_quote(first())) {
      while (end_ < text_.size() && peek(end_) != first()) end_ += peek(end_) == '\\' ? 2 : 1;
      ++end_;
    } else if (in_word(first())) {
      while (in_word(peek(end_))) ++end_;
    }
  }

  bool accept(std::string_view symbols) {
    const bool found = symbols.find(first()) != std::string_view::npos;
    if (found) next();
    return found;
  }

  /// Skips from inside a bracket to just after the one that closes it.
  void skip_rest_of_bracket() {
    for (int depth = 1; depth > 0 && first() != 0;) {
      if (accept("{<[")) {
        ++depth;
      } else if (accept("}>]")) {
        --depth;
      } else {
        next();
      }
    }
  }

  void skip_value() {
    accept(":");
    if (accept("{<[")) {
      skip_rest_of_bracket();
    } else {
      if (first() == '-' && end_ == start_ + 1) next();
      next();
      while (is_quote(first())) next();
    }
    accept(",;");
  }

 private:
  [[nodiscard]] char peek(std::size_t at) const { return at < text_.size() ? text_[at] : '\0'; }

  std::string_view text_;
  std::size_t start_ = 0;
  std::size_t end_ = 0;
};

}  // namespace

std::string without_extensions(std::string_view text) {
  std::string kept(text);
  RoughTokens tokens(text);
  for (char previous = 0; tokens.first() != 0;) {
    const std::size_t start = tokens.start();
    const bool may_start_name = tokens.first() == '[' && previous != ':';
    previous = tokens.first();
    tokens.next();
    if (!may_start_name || !is_letter(tokens.first())) continue;
    tokens.skip_rest_of_bracket();
    tokens.skip_value();
    for (std::size_t at = start; at < std::min(tokens.start(), kept.size()); ++at) {
      if (kept[at] != '\n') kept[at] = ' ';
    }
  }
  return kept;
}

}  // namespace dynmsg::detail

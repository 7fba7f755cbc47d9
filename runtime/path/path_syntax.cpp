#include "runtime/path/path_syntax.hpp"

#include <algorithm>
#include <string>

#include <fmt/format.h>

#include "runtime/base/text_input.hpp"
#include "runtime/base/wording.hpp"

namespace dynmsg::detail {
namespace {

std::string_view trimmed(std::string_view text) noexcept {
  constexpr std::string_view spaces = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
  return text.substr(0, text.find_last_not_of(spaces) + 1);
}

bool is_name_character(char c) noexcept {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

}  // namespace

PathScanner::PathScanner(std::string_view text) noexcept : text_(text), rest_(trimmed(text)) {
  if (rest_ == ".") rest_.remove_prefix(1);
}

Result<ParsedStep> PathScanner::next() {
  ParsedStep step;
  step.anywhere = take("..");
  if (!step.anywhere && !take(".") && !first_) return expected("a dot");
  first_ = false;

  const char* const start = rest_.data();
  if (step.anywhere && take("<")) {
    step.names_type = true;
    step.name = take_name(true);
    if (step.name.empty()) return expected("a type's name");
    if (!take(">")) return expected("\">\"");
    return step;
  }
  if (take("(")) {
    if (take_name(true).empty()) return expected("an extension's full name");
    if (!take(")")) return expected("\")\"");
  } else if (take_name(false).empty()) {
    return expected("a field's name");
  }
  step.name = {start, rest_.data()};

  if (take("[")) {
    const auto subscript = take_subscript();
    if (!subscript) return subscript.error();
    step.subscript = *subscript;
  }
  return step;
}

Error PathScanner::locate(const Error& error, std::string_view part) const {
  const auto offset = static_cast<std::size_t>(part.data() - text_.data());
  return error.with_place(
      {.column = place_in_text(text_, offset).column, .path = std::string(text_)});
}

bool PathScanner::take(std::string_view token) noexcept {
  if (!rest_.starts_with(token)) return false;
  rest_.remove_prefix(token.size());
  return true;
}

std::string_view PathScanner::take_name(bool dotted) noexcept {
  std::size_t size = 0;
  while (size < rest_.size() &&
         (is_name_character(rest_[size]) || (dotted && rest_[size] == '.'))) {
    ++size;
  }
  const std::string_view name = rest_.substr(0, size);
  rest_.remove_prefix(size);
  return name;
}

Result<std::string_view> PathScanner::take_subscript() {
  char open_quote = 0;
  for (std::size_t at = 0; at < rest_.size(); ++at) {
    const char c = rest_[at];
    if (open_quote != 0) {
      if (c == '\\') ++at;
      if (c == open_quote) open_quote = 0;
    } else if (c == '"' || c == '\'') {
      open_quote = c;
    } else if (c == ']') {
      const std::string_view inside = trimmed(rest_.substr(0, at));
      if (inside.empty()) return expected("an index, a key or \"*\"");
      rest_.remove_prefix(at + 1);
      return inside;
    }
  }
  const char* cause = open_quote != 0 ? "the key's closing quote is missing" : "\"]\" is missing";
  return locate({ErrorCode::malformed, cause}, rest_);
}

Error PathScanner::expected(std::string_view what) const {
  const std::string found = rest_.empty() ? "the path ends" : "found " + quote_excerpt(rest_);
  return locate({ErrorCode::malformed, fmt::format("expected {}, but {}", what, found)}, rest_);
}

}  // namespace dynmsg::detail

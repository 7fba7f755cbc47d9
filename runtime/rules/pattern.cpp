#include "runtime/rules/pattern.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <string>

#include <fmt/format.h>
#include <re2/re2.h>

#include "runtime/base/characters.hpp"

namespace dynmsg::detail::rules {
namespace {

std::shared_ptr<const RE2> make_regex(std::string_view expression) {
  RE2::Options options;
  options.set_log_errors(false);
  options.set_never_capture(true);
  options.set_max_mem(std::int64_t{2} << 20);
  return std::make_shared<const RE2>(std::string(expression), options);
}

bool is_one_of(std::string_view letters, char letter) {
  return letters.find(letter) != std::string_view::npos;
}

/// The length of the character, escape or bracketed class at the start; 0 for anything else.
std::size_t class_length(std::string_view text) {
  const auto is_plain_escape = [&](std::size_t at) {
    return at + 1 < text.size() &&
           (!is_word_character(text[at + 1]) || is_one_of("dDsSwW", text[at + 1]));
  };
  if (text[0] == '\\') return is_plain_escape(0) ? 2 : 0;
  if (text[0] != '[') return is_one_of("^$()|*+?{}]", text[0]) ? 0 : 1;
  const std::size_t first = text.starts_with("[^") ? 2 : 1;
  for (std::size_t at = first; at < text.size() && text[at] != '['; ++at) {
    if (text[at] == ']') return at == first ? 0 : at + 1;
    if (text[at] != '\\') continue;
    if (!is_plain_escape(at)) break;
    ++at;
  }
  return 0;
}

/// Takes a count from the start. RE2 reads one with a leading zero as plain text.
bool take_count(std::string_view& text, std::size_t& count) {
  const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), count);
  const auto length = static_cast<std::size_t>(end - text.data());
  if (fault != std::errc{} || length > 4 || (length > 1 && text[0] == '0')) return false;
  text.remove_prefix(length);
  return true;
}

/// Takes a repetition from the start, if one is there. Returns false if it is of an unusual form.
bool take_repetition(std::string_view& text, std::size_t& least, std::size_t& most) {
  const auto take = [&](char letter) {
    const bool is_there = text.starts_with(letter);
    if (is_there) text.remove_prefix(1);
    return is_there;
  };
  if (take('?')) {
    least = 0;
  } else if (take('+')) {
    most = SIZE_MAX;
  } else if (take('*')) {
    least = 0;
    most = SIZE_MAX;
  } else if (take('{')) {
    if (!take_count(text, least)) return false;
    most = least;
    if (take(',') && !take_count(text, most)) most = SIZE_MAX;
    return take('}');
  }
  return true;
}

}  // namespace

Pattern::Pattern(std::string_view expression) : regex_(make_regex(expression)) {
  if (!regex_->ok()) {
    raise({ErrorCode::invalid_argument,
           fmt::format("invalid regular expression: {}", regex_->error())});
  }
  runs_ = read_runs(expression);
}

std::optional<std::vector<Pattern::Run>> Pattern::read_runs(std::string_view expression) {
  constexpr std::size_t longest = 256;
  const auto is_ascii = [](char letter) { return (letter & 0x80) == 0; };
  if (expression.size() > longest || !expression.starts_with('^') || !expression.ends_with('$') ||
      !std::ranges::all_of(expression, is_ascii)) {
    return std::nullopt;
  }
  std::vector<Run> runs;
  for (std::string_view rest = expression.substr(1, expression.size() - 2); !rest.empty();) {
    const std::size_t length = class_length(rest);
    if (length == 0) return std::nullopt;
    Run& run = runs.emplace_back();
    if (length == 1 && rest[0] != '.') {
      run.takes[static_cast<std::uint8_t>(rest[0])] = true;
    } else {
      // RE2 itself says what the class holds.
      const auto alone = make_regex(rest.substr(0, length));
      for (std::size_t code = 0; code < 128; ++code) {
        run.takes[code] = RE2::FullMatch(std::string(1, static_cast<char>(code)), *alone);
      }
    }
    rest.remove_prefix(length);
    if (!take_repetition(rest, run.least, run.most)) return std::nullopt;
  }
  return runs;
}

bool Pattern::matches_greedily(std::string_view text) const {
  if (!runs_) return false;
  std::size_t at = 0;
  for (const Run& run : *runs_) {
    const std::size_t start = at;
    const std::size_t end = at + std::min(run.most, text.size() - at);
    while (at < end && run.takes[static_cast<std::uint8_t>(text[at])]) ++at;
    if (at - start < run.least) return false;
  }
  return at == text.size();
}

bool Pattern::matches(std::string_view text, cel::Frame& frame) const {
  if (matches_greedily(text)) return true;
  // At worst RE2 follows every instruction for every byte.
  frame.charge(16 + text.size() * (1 + static_cast<std::uint64_t>(regex_->ProgramSize()) / 8));
  return RE2::PartialMatch(re2::StringPiece(text.data(), text.size()), *regex_);
}

}  // namespace dynmsg::detail::rules

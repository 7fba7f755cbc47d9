#include <algorithm>
#include <cstdint>
#include <memory>

#include <fmt/format.h>
#include <re2/re2.h>

#include "runtime/query/functions/overload.hpp"
#include "runtime/query/value/print.hpp"

namespace dynmsg::detail::cel {
namespace {

/// The most that RE2 may use for one pattern, its caches included.
constexpr std::size_t regex_memory = std::size_t{2} << 20;

/// Null if the pattern is wrong, with the error in the frame.
std::shared_ptr<const RE2> compile_regex(Frame& frame, const QueryValue& pattern) {
  // A class such as \pL takes RE2 as long to read as thousands of steps, outside its own limit.
  const std::string_view text = text_of(pattern);
  const auto classes = std::ranges::count(text, '\\') + std::ranges::count(text, '[');
  frame.charge(2000 + 100 * text.size() + 20'000 * static_cast<std::uint64_t>(classes));
  RE2::Options options;
  options.set_log_errors(false);
  options.set_never_capture(true);
  options.set_max_mem(regex_memory);
  auto regex = std::make_shared<const RE2>(re2::StringPiece(text.data(), text.size()), options);
  const bool is_too_large = regex->error_code() == RE2::ErrorPatternTooLarge;
  frame.charge(is_too_large ? 4 * regex_memory
                            : 100 * static_cast<std::uint64_t>(std::max(regex->ProgramSize(), 0)));
  if (regex->ok()) return regex;
  (void)frame.fail(ErrorCode::invalid_argument,
                   fmt::format("invalid regular expression {}: {}", excerpt(pattern),
                               regex->error().substr(0, regex->error().find(':'))));
  return nullptr;
}

QueryValue search(Frame& frame, const RE2& regex, std::string_view text) {
  // At worst RE2 follows every instruction for every byte.
  frame.charge(16 + text.size() * (1 + static_cast<std::uint64_t>(regex.ProgramSize()) / 8));
  return RE2::PartialMatch(re2::StringPiece(text.data(), text.size()), regex);
}

QueryValue matches_pattern(Frame& frame, Arguments arguments) {
  const auto regex = compile_regex(frame, arguments[1]);
  return regex ? search(frame, *regex, text_of(arguments[0])) : failure();
}

Implementation prepare_pattern(Frame& planning, const QueryValue& pattern) {
  planning.expect_room(regex_memory);
  const auto regex = compile_regex(planning, pattern);
  if (!regex) return {};
  Storage::of(planning.arena).count(regex_memory);
  return [regex](Frame& frame, Arguments arguments) {
    return search(frame, *regex, text_of(arguments[0]));
  };
}

}  // namespace

std::span<const Overload> regex_overloads() {
  static constexpr Overload overloads[] = {
      {"matches", CallStyle::either, "string, string", "bool", matches_pattern, prepare_pattern},
  };
  return overloads;
}

}  // namespace dynmsg::detail::cel

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <limits>
#include <memory>
#include <optional>
#include <string>

#include <fmt/format.h>

#include "runtime/query/functions/overload.hpp"
#include "runtime/query/value/messages.hpp"
#include "runtime/query/value/print.hpp"
#include "runtime/query/value/text.hpp"

namespace dynmsg::detail::cel {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

/// The first argument's text, with the cost of going through it.
std::string_view scanned(Frame& frame, Arguments arguments) {
  frame.charge_bytes(text_of(arguments[0]).size());
  return text_of(arguments[0]);
}

/// In linear time, which `std::string_view::find` does not promise.
std::size_t find_part(std::string_view text, std::string_view part, std::size_t from = 0) {
  if (part.empty()) return from;
  if (part.size() > text.size() - from) return nowhere;
  const void* found = memmem(text.data() + from, text.size() - from, part.data(), part.size());
  return found == nullptr ? nowhere
                          : static_cast<std::size_t>(static_cast<const char*>(found) - text.data());
}

/// Where the character with that index starts. The end has an index too.
std::optional<std::size_t> byte_offset(Frame& frame, std::string_view text,
                                       const QueryValue& index) {
  std::size_t offset = 0;
  std::int64_t left = int_of(index);
  for (; left > 0 && offset < text.size(); --left) offset = next_character(text, offset);
  if (left == 0) return offset;
  (void)frame.fail(ErrorCode::out_of_range, fmt::format("no index {} in a string of {} characters",
                                                        int_of(index), count_characters(text)));
  return std::nullopt;
}

QueryValue character_index(std::string_view text, std::size_t offset) {
  if (offset == nowhere) return std::int64_t{-1};
  return static_cast<std::int64_t>(count_characters(text.substr(0, offset)));
}

QueryValue size_of(Frame& frame, Arguments arguments) {
  const QueryValue& value = arguments[0];
  if (value.kind() == QueryKind::string) {
    return static_cast<std::int64_t>(count_characters(scanned(frame, arguments)));
  }
  return static_cast<std::int64_t>(value.kind() == QueryKind::bytes ? text_of(value).size()
                                                                    : value.size());
}

QueryValue contains_part(Frame& frame, Arguments arguments) {
  return find_part(scanned(frame, arguments), text_of(arguments[1])) != nowhere;
}

template <bool AtStart>
QueryValue has_affix(Frame& frame, Arguments arguments) {
  const std::string_view affix = text_of(arguments[1]);
  frame.charge(affix.size() / 16);
  return AtStart ? text_of(arguments[0]).starts_with(affix)
                 : text_of(arguments[0]).ends_with(affix);
}

QueryValue char_at(Frame& frame, Arguments arguments) {
  const std::string_view text = scanned(frame, arguments);
  const auto offset = byte_offset(frame, text, arguments[1]);
  if (!offset) return failure();
  return text.substr(*offset, next_character(text, *offset) - *offset);
}

template <bool IsLast>
QueryValue index_of(Frame& frame, Arguments arguments) {
  const std::string_view text = scanned(frame, arguments);
  const std::string_view part = text_of(arguments[1]);
  std::optional<std::size_t> from = IsLast ? text.size() : 0;
  if (arguments.size() == 3) from = byte_offset(frame, text, arguments[2]);
  if (!from) return failure();
  // A search from the end may compare the part at every position.
  if (IsLast) frame.charge(text.size() * (1 + part.size() / 64));
  return character_index(text, IsLast ? text.rfind(part, *from) : find_part(text, part, *from));
}

QueryValue substring(Frame& frame, Arguments arguments) {
  const std::string_view text = scanned(frame, arguments);
  const auto start = byte_offset(frame, text, arguments[1]);
  const auto end = arguments.size() == 3 ? byte_offset(frame, text, arguments[2]) : text.size();
  if (!start || !end) return failure();
  if (*start <= *end) return text.substr(*start, *end - *start);
  return frame.fail(ErrorCode::out_of_range, "the substring ends before it starts");
}

template <char First>
QueryValue switch_case(Frame& frame, Arguments arguments) {
  const std::string_view text = scanned(frame, arguments);
  char* const changed = frame.allocate<char>(text.size());
  std::transform(text.begin(), text.end(), changed, [](char letter) {
    return letter >= First && letter < First + 26 ? static_cast<char>(letter ^ 0x20) : letter;
  });
  return std::string_view(changed, text.size());
}

/// Unicode's White_Space property. UTF-8 sorts as code points do.
bool is_white_space(std::string_view character) {
  if (character.size() == 1) return character == " " || (character >= "\t" && character <= "\r");
  constexpr std::array<std::string_view, 8> others{"\xc2\x85", "\u00a0", "\u1680", "\u2028",
                                                   "\u2029",   "\u202f", "\u205f", "\u3000"};
  return (character >= "\u2000" && character <= "\u200a") ||
         std::ranges::count(others, character) != 0;
}

QueryValue trim(Frame& frame, Arguments arguments) {
  std::string_view text = text_of(arguments[0]);
  frame.charge(text.size());
  while (!text.empty() && is_white_space(text.substr(0, next_character(text, 0)))) {
    text.remove_prefix(next_character(text, 0));
  }
  while (!text.empty()) {
    std::size_t last = text.size() - 1;
    while (last > 0 && continues_character(text[last])) --last;
    if (!is_white_space(text.substr(last))) break;
    text = text.substr(0, last);
  }
  return text;
}

QueryValue reverse(Frame& frame, Arguments arguments) {
  const std::string_view text = text_of(arguments[0]);
  frame.charge(text.size());
  char* const reversed = frame.allocate<char>(text.size());
  for (std::size_t start = 0, end = 0; start < text.size(); start = end) {
    end = next_character(text, start);
    text.copy(reversed + text.size() - end, end - start, start);
  }
  return std::string_view(reversed, text.size());
}

/// The optional last argument that bounds a count. A negative one bounds nothing.
std::uint64_t count_limit(Arguments arguments, std::size_t position) {
  return position < arguments.size() ? static_cast<std::uint64_t>(int_of(arguments[position]))
                                     : std::numeric_limits<std::uint64_t>::max();
}

QueryValue replace(Frame& frame, Arguments arguments) {
  const std::string_view text = scanned(frame, arguments);
  const std::string_view old = text_of(arguments[1]);
  std::string& out = frame.buffer();
  std::size_t copied = 0;
  std::size_t from = 0;
  for (std::uint64_t left = count_limit(arguments, 3); left > 0 && from <= text.size(); --left) {
    const std::size_t found = find_part(text, old, from);
    if (found == nowhere) break;
    frame.append(out, text.substr(copied, found - copied));
    frame.append(out, text_of(arguments[2]));
    copied = found + old.size();
    from = old.empty() ? next_character(text, found) : copied;
  }
  frame.append(out, text.substr(copied));
  return frame.keep(out);
}

QueryValue split(Frame& frame, Arguments arguments) {
  const std::string_view text = scanned(frame, arguments);
  const std::string_view separator = text_of(arguments[1]);
  const std::uint64_t limit = text.empty() && separator.empty() ? 0 : count_limit(arguments, 2);
  // Once to count the parts, and once to store them.
  const auto find_parts = [&](QueryValue* parts) {
    std::size_t count = 0;
    for (std::size_t start = 0; count < limit; ++count) {
      frame.charge(4);
      std::size_t end =
          separator.empty() ? next_character(text, start) : find_part(text, separator, start);
      if (count + 1 == limit || end >= text.size()) end = nowhere;
      if (parts != nullptr) std::construct_at(parts + count, text.substr(start, end - start));
      if (end == nowhere) return count + 1;
      start = end + separator.size();
    }
    return count;
  };
  auto* const parts = frame.allocate<QueryValue>(find_parts(nullptr));
  return Values::span(QueryKind::list, parts, find_parts(parts));
}

QueryValue join_strings(Frame& frame, Arguments arguments) {
  std::string& out = frame.buffer();
  for (std::size_t index = 0, size = arguments[0].size(); index < size; ++index) {
    const QueryValue part = settle(frame, element_at(arguments[0], index));
    if (failed(part)) return part;
    if (part.kind() != QueryKind::string) {
      return frame.fail(ErrorCode::type_mismatch,
                        fmt::format("join takes strings, not {}", type_name(part)));
    }
    if (index > 0 && arguments.size() == 2) frame.append(out, text_of(arguments[1]));
    frame.append(out, text_of(part));
  }
  return frame.keep(out);
}

QueryValue quote_string(Frame& frame, Arguments arguments) {
  constexpr std::string_view escaped = "\a\b\f\n\r\t\v\\\"";
  const std::string_view text = text_of(arguments[0]);
  frame.charge(text.size());
  frame.expect_room(text.size() * 3);
  std::string& out = frame.buffer() += '"';
  for (std::size_t start = 0, end = 0; start < text.size(); start = end) {
    end = next_character(text, start);
    const std::string_view character = text.substr(start, end - start);
    if (valid_prefix(character) < character.size()) {
      out += "\ufffd";
    } else if (const std::size_t index = escaped.find(character[0]); index != nowhere) {
      out += {'\\', "abfnrtv\\\""[index]};
    } else {
      out += character;
    }
  }
  return frame.keep(out += '"');
}

}  // namespace

std::span<const Overload> string_overloads() {
  using enum CallStyle;
  static constexpr Overload overloads[] = {
      {"size", either, "string", "int", size_of},
      {"size", either, "bytes", "int", size_of},
      {"size", either, "list", "int", size_of},
      {"size", either, "map", "int", size_of},
      {"contains", member, "string, string", "bool", contains_part},
      {"startsWith", member, "string, string", "bool", has_affix<true>},
      {"endsWith", member, "string, string", "bool", has_affix<false>},
      {"charAt", member, "string, int", "string", char_at},
      {"indexOf", member, "string, string", "int", index_of<false>},
      {"indexOf", member, "string, string, int", "int", index_of<false>},
      {"lastIndexOf", member, "string, string", "int", index_of<true>},
      {"lastIndexOf", member, "string, string, int", "int", index_of<true>},
      {"substring", member, "string, int", "string", substring},
      {"substring", member, "string, int, int", "string", substring},
      {"lowerAscii", member, "string", "string", switch_case<'A'>},
      {"upperAscii", member, "string", "string", switch_case<'a'>},
      {"trim", member, "string", "string", trim},
      {"reverse", member, "string", "string", reverse},
      {"replace", member, "string, string, string", "string", replace},
      {"replace", member, "string, string, string, int", "string", replace},
      {"split", member, "string, string", "list(string)", split},
      {"split", member, "string, string, int", "list(string)", split},
      {"join", member, "list(string)", "string", join_strings},
      {"join", member, "list(string), string", "string", join_strings},
      {"strings.quote", global, "string", "string", quote_string},
  };
  return overloads;
}

}  // namespace dynmsg::detail::cel

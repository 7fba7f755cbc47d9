#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string_view>

#include "runtime/base/definitions.hpp"
#include "runtime/json/numbers.hpp"
#include "runtime/json/tokens.hpp"

// The reader's short ways. Each `scan_` function returns the end of a token that has the usual
// spelling. It returns null for any other, right or wrong, and so decides on no error.

namespace dynmsg::detail::json {

/// Whether a number or a word surely ends before this character.
constexpr bool ends_value(char next) noexcept {
  return next == ',' || next == '}' || next == ']' || is_white_space(next);
}

[[gnu::always_inline]] inline bool at_word(Position at, std::string_view word) noexcept {
  return std::memcmp(at, word.data(), word.size()) == 0 && ends_value(at[word.size()]);
}

/// A string of ASCII without escapes.
[[gnu::always_inline]] inline Position scan_string(Position at) noexcept {
  if (*at != '"') return nullptr;
  const Position stop = skip_literal_ascii(at + 1);
  return *stop == '"' ? stop + 1 : nullptr;
}

/// An integer that fits the field.
[[gnu::always_inline]] inline Position scan_fitting(Position at, const FieldDef& field,
                                                    std::uint64_t& bits) noexcept {
  std::int64_t number = 0;
  Position end = nullptr;
  if (*at == '"') {
    end = scan_integer(at + 1, number);
    if (end == nullptr || *end != '"') return nullptr;
    ++end;
  } else {
    end = scan_integer(at, number);
    if (end == nullptr || !ends_value(*end)) return nullptr;
  }
  bits = static_cast<std::uint64_t>(number);
  const bool fits = bits + field.element_sign <= field.element_mask;
  return fits && (number >= 0 || field.element_sign != 0) ? end : nullptr;
}

template <class T, class Bits>
[[gnu::always_inline]] inline Position scan_real(Position at, std::uint64_t& bits) noexcept {
  T number = 0;
  const Position end = scan_float(at, number);
  bits = std::bit_cast<Bits>(number);
  return end != nullptr && ends_value(*end) ? end : nullptr;
}

[[gnu::always_inline]] inline Position scan_enum(Position at, const EnumDef& type,
                                                 std::uint64_t& bits) noexcept {
  const Position end = scan_string(at);
  const EnumValueDef* named = end != nullptr ? type.by_name.find({at + 1, end - 1}) : nullptr;
  if (named == nullptr) return nullptr;
  bits = static_cast<std::uint64_t>(std::int64_t{named->number});
  return end;
}

[[gnu::always_inline]] inline bool at_key(Position at, const QuotedKey& key) noexcept {
  const char* const text = key.text.data();
  std::uint32_t other = differing(at, text);
  if (key.size > 16) other |= differing(at + 16, text + 16) << 16;
  return key.size - 1U < static_cast<unsigned>(std::countr_zero(other | 1U << 31));
}

/// Passes a key, and returns its field. Most texts have fields in their order, so it tries
/// `expected` first, which may be the end of the fields. After null, `at` means nothing.
[[gnu::always_inline]] inline const FieldDef* scan_key(Position& at, const MessageDef& type,
                                                       const FieldDef* expected) noexcept {
  const Position start = at;
  if (expected != std::to_address(type.fields.end()) && at_key(start, expected->json_key)) {
    at += expected->json_key.size - 1;
    return expected;
  }
  at = scan_string(start);
  return at != nullptr ? type.by_json_key.find({start + 1, at - 1}) : nullptr;
}

/// Passes a comma, or moves to the token that stands in its place.
[[gnu::always_inline]] inline bool take_comma(Position& at) noexcept {
  if (*at != ',') {
    at = skip_space(at);
    if (*at != ',') return false;
  }
  at = skip_space(at + 1);
  return true;
}

}  // namespace dynmsg::detail::json

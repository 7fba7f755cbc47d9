#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "descriptors/source/tokenizer.hpp"
#include "runtime/base/kinds.hpp"

// Numbers, strings and names: from tokens to values, and to the spelling that descriptors use.

namespace dynmsg::detail {

/// Decimal, octal or hexadecimal, without a sign. None if it is no integer, or too large.
[[nodiscard]] std::optional<std::uint64_t> parse_integer(std::string_view text);
/// The bits of an integer of that kind, as in a `Cell`. None if it is out of range.
[[nodiscard]] std::optional<std::uint64_t> fit_integer(std::uint64_t magnitude, bool negative,
                                                       const KindInfo& kind);
/// As `strtod` reads it in the C locale.
[[nodiscard]] std::optional<double> parse_real(std::string_view text);
/// The bits of a `float` or `double` field with that value, as in a `Cell`.
[[nodiscard]] std::uint64_t real_bits(double value, FieldKind kind);
/// In any of the text format's spellings.
[[nodiscard]] std::optional<bool> parse_bool(std::string_view text);
/// Appends the text with its escapes resolved.
void append_unescaped(std::string& out, std::string_view text);

// These move past a value's tokens, and throw `SyntaxError` if there is none.

/// An integer with an optional sign; its bits as in a `Cell`.
std::uint64_t read_integer(Tokenizer& tokens, FieldKind kind, std::string_view expected);
/// Any number, `inf` or `nan`, with an optional sign.
double read_real(Tokenizer& tokens);
/// Adjacent strings, joined.
std::string read_string(Tokenizer& tokens, std::string_view expected);
/// Identifiers with dots between them, and perhaps before them. The result points into the text,
/// or into `buffer` if there are spaces to remove.
std::string_view read_name(Tokenizer& tokens, std::string& buffer, std::string_view expected);

/// The shortest of the two spellings that protoc chooses from.
[[nodiscard]] std::string spell_real(double value, bool is_float);
[[nodiscard]] std::string spell_bytes(std::string_view bytes);

/// The name without its underscores, and with a capital letter after each.
[[nodiscard]] std::string default_json_name(std::string_view field_name);

}  // namespace dynmsg::detail

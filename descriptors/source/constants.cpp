#include "descriptors/source/constants.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <clocale>
#include <cmath>
#include <cstdlib>
#include <iterator>

#include <fmt/format.h>

#include "runtime/base/characters.hpp"

namespace dynmsg::detail {
namespace {

constexpr std::string_view escape_letters = "abfnrtv";
constexpr std::string_view escaped_bytes = "\a\b\f\n\r\t\v";

/// Takes up to `most` digits off the front.
std::uint32_t take_digits(std::string_view& text, unsigned base, int most) {
  std::uint32_t value = 0;
  for (; most > 0 && !text.empty() && digit_value(text[0]) < base; --most) {
    value = value * base + digit_value(text[0]);
    text.remove_prefix(1);
  }
  return value;
}

void append_code_point(std::string& out, std::uint32_t code) {
  if (code > 0x10ffff) {
    out += fmt::format("\\U{:08x}", code);
    return;
  }
  const int more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  out += static_cast<char>(more == 0 ? code : (0xff80U >> more) | (code >> (6 * more)));
  for (int shift = 6 * more - 6; shift >= 0; shift -= 6) {
    out += static_cast<char>(0x80 | ((code >> shift) & 0x3f));
  }
}

/// `text` starts after a `\u` or `\U`.
std::uint32_t take_code_point(std::string_view& text, int digits) {
  const std::uint32_t code = take_digits(text, 16, digits);
  if (code >> 10 != 0xd800 >> 10 || !text.starts_with("\\u")) return code;
  std::string_view rest = text.substr(2);
  const std::uint32_t low = take_digits(rest, 16, 4);
  if (low >> 10 != 0xdc00 >> 10) return code;
  text = rest;
  return 0x10000 + ((code & 0x3ff) << 10) + (low & 0x3ff);
}

}  // namespace

std::optional<std::uint64_t> parse_integer(std::string_view text) {
  int base = text.starts_with('0') ? 8 : 10;
  if (text.starts_with("0x") || text.starts_with("0X")) {
    base = 16;
    text.remove_prefix(2);
  }
  std::uint64_t value = 0;
  const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  if (fault != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::optional<std::uint64_t> fit_integer(std::uint64_t magnitude, bool negative,
                                         const KindInfo& kind) {
  const bool is_signed = kind.value_kind != ValueKind::unsigned_integer;
  const std::uint64_t most =
      (UINT64_MAX >> (64 - 8 * kind.width + (is_signed ? 1 : 0))) + (negative ? 1 : 0);
  if ((negative && !is_signed) || magnitude > most) return std::nullopt;
  return negative ? 0 - magnitude : magnitude;
}

std::optional<double> parse_real(std::string_view text) {
  // Unlike `from_chars`, this rounds what is out of range to zero or infinity.
  static const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
  const std::string terminated(text);
  char* end = nullptr;
  const double value = strtod_l(terminated.c_str(), &end, plain);
  if (text.empty() || end != terminated.c_str() + text.size()) return std::nullopt;
  return value;
}

std::uint64_t real_bits(double value, FieldKind kind) {
  if (kind == FieldKind::float64) return std::bit_cast<std::uint64_t>(value);
  return std::bit_cast<std::uint32_t>(static_cast<float>(value));
}

std::optional<bool> parse_bool(std::string_view text) {
  if (text == "true" || text == "True" || text == "t" || parse_integer(text) == 1U) return true;
  if (text == "false" || text == "False" || text == "f" || parse_integer(text) == 0U) return false;
  return std::nullopt;
}

void append_unescaped(std::string& out, std::string_view text) {
  for (;;) {
    const std::size_t backslash = text.find('\\');
    if (backslash == std::string_view::npos || backslash + 1 == text.size()) break;
    out += text.substr(0, backslash);
    const char letter = text[backslash + 1];
    text.remove_prefix(backslash + (digit_value(letter) < 8 ? 1 : 2));
    if (digit_value(letter) < 8) {
      out += static_cast<char>(take_digits(text, 8, 3));
    } else if (to_lower(letter) == 'x') {
      out += static_cast<char>(take_digits(text, 16, 2));
    } else if (to_lower(letter) == 'u') {
      append_code_point(out, take_code_point(text, letter == 'u' ? 4 : 8));
    } else {
      const std::size_t index = escape_letters.find(letter);
      out += index != std::string_view::npos ? escaped_bytes[index] : letter;
    }
  }
  out += text;
}

std::uint64_t read_integer(Tokenizer& tokens, FieldKind kind, std::string_view expected) {
  const Token first = tokens.current();
  const bool negative = tokens.accept('-');
  const auto magnitude = parse_integer(tokens.expect(TokenKind::integer, expected));
  const auto bits = magnitude ? fit_integer(*magnitude, negative, info(kind)) : std::nullopt;
  if (!bits) {
    throw SyntaxError{first.text.data(),
                      fmt::format("the number is out of range for {}", info(kind).name)};
  }
  return *bits;
}

double read_real(Tokenizer& tokens) {
  const bool negative = tokens.accept('-');
  const std::string_view text = tokens.current().text;
  std::optional<double> value;
  if (tokens.at(TokenKind::integer)) {
    const auto integer = parse_integer(text);
    if (integer) value = static_cast<double>(*integer);
    if (!integer && text[0] != '0') value = parse_real(text);
  } else if (tokens.at(TokenKind::real) || tokens.at("inf") || tokens.at("nan")) {
    value = parse_real(text);
  }
  if (!value) tokens.fail_expecting("a number");
  tokens.next();
  return negative ? -*value : *value;
}

std::string read_string(Tokenizer& tokens, std::string_view expected) {
  std::string joined;
  do {
    const std::string_view literal = tokens.expect(TokenKind::string, expected);
    append_unescaped(joined, literal.substr(1, literal.size() - 2));
  } while (tokens.at(TokenKind::string));
  return joined;
}

std::string_view read_name(Tokenizer& tokens, std::string& buffer, std::string_view expected) {
  const Token first = tokens.current();
  std::size_t size = tokens.accept('.') ? 1 : 0;
  size += tokens.expect(TokenKind::identifier, expected).size();
  while (tokens.accept('.')) size += 1 + tokens.expect(TokenKind::identifier, "a name").size();
  const std::string_view text = tokens.since(first);
  if (text.size() == size) return text;
  buffer.clear();
  Tokenizer parts(text);
  for (parts.next(); !parts.at(TokenKind::end); parts.next()) buffer += parts.current().text;
  return buffer;
}

std::string spell_real(double value, bool is_float) {
  if (std::isnan(value)) return "nan";
  const auto rounded = [&](double number) {
    return is_float ? static_cast<double>(static_cast<float>(number)) : number;
  };
  value = rounded(value);
  std::string text = fmt::format("{:.{}g}", value, is_float ? 6 : 15);
  if (rounded(*parse_real(text)) == value) return text;
  return fmt::format("{:.{}g}", value, is_float ? 9 : 17);
}

std::string spell_bytes(std::string_view bytes) {
  std::string text;
  for (const char byte : bytes) {
    if (byte == '\n' || byte == '\r' || byte == '\t') {
      text += {'\\', escape_letters[escaped_bytes.find(byte)]};
    } else if (byte == '\\' || is_quote(byte)) {
      text += {'\\', byte};
    } else if (byte < ' ' || byte > '~') {
      fmt::format_to(std::back_inserter(text), "\\{:03o}", static_cast<unsigned char>(byte));
    } else {
      text += byte;
    }
  }
  return text;
}

std::string default_json_name(std::string_view field_name) {
  std::string name(field_name);
  std::size_t size = 0;
  bool starts_word = false;
  for (const char letter : field_name) {
    const bool raise = starts_word && letter >= 'a' && letter <= 'z';
    starts_word = letter == '_';
    if (!starts_word) name[size++] = raise ? static_cast<char>(letter - 'a' + 'A') : letter;
  }
  name.resize(size);
  return name;
}

}  // namespace dynmsg::detail

#include "runtime/text/read_values.hpp"

#include <bit>

#include <fmt/format.h>

#include "runtime/base/limits.hpp"
#include "runtime/base/utf8.hpp"
#include "runtime/message/paths.hpp"
#include "runtime/wire/reader.hpp"

namespace dynmsg::detail {
namespace {

constexpr std::uint64_t highest_field_number = (1U << 29) - 1;

[[noreturn]] void refuse_range(const TextScanner& scanner, std::size_t start, std::string_view kind,
                               std::uint64_t lowest_magnitude, std::uint64_t highest) {
  fail_at(start, {ErrorCode::out_of_range,
                  fmt::format("{} is outside the range of {}, {}{} to {}", scanner.excerpt(start),
                              kind, lowest_magnitude != 0 ? "-" : "", lowest_magnitude, highest)});
}

std::uint64_t read_integer(TextScanner& scanner, const KindInfo& kind, std::string_view expected) {
  const bool is_signed = kind.value_kind != ValueKind::unsigned_integer;
  const std::uint64_t highest = UINT64_MAX >> (64 - 8 * kind.width + (is_signed ? 1 : 0));
  const std::uint64_t lowest_magnitude = is_signed ? highest + 1 : 0;
  const std::size_t start = scanner.offset();
  const IntegerToken token = scanner.integer(expected);
  if (!token.fits(lowest_magnitude, highest)) {
    refuse_range(scanner, start, kind.name, lowest_magnitude, highest);
  }
  return token.bits();
}

bool read_bool(TextScanner& scanner) {
  for (const std::string_view word : {"true", "True", "t"}) {
    if (scanner.accept_word(word)) return true;
  }
  for (const std::string_view word : {"false", "False", "f"}) {
    if (scanner.accept_word(word)) return false;
  }
  const TextScanner before = scanner;
  const IntegerToken token = scanner.integer("true or false");
  if (!token.fits(0, 1)) before.unexpected("true or false");
  return token.magnitude == 1;
}

std::uint64_t read_enum(TextScanner& scanner, const FieldDef& field) {
  constexpr std::string_view expected = "the name or number of an enum value";
  const EnumDef& type = *field.enumeration;
  const std::size_t start = scanner.offset();
  if (is_letter(scanner.peek())) {
    const std::string_view name = scanner.identifier(expected);
    const EnumValueDef* value = type.by_name.find(name);
    if (value == nullptr) fail_at(start, no_such_value(type, name));
    return static_cast<std::uint64_t>(value->number);
  }
  const std::uint64_t bits = read_integer(scanner, info(field.kind), expected);
  if (const auto number = static_cast<std::int32_t>(bits);
      field.closed_enum && !type.declares(number)) {
    fail_at(start, not_in_closed_enum(type, number));
  }
  return bits;
}

Cell read_text(TextScanner& scanner, const FieldDef& field, std::string& buffer) {
  const std::size_t start = scanner.offset();
  const std::string_view text = scanner.string(buffer);
  if (field.checks_utf8 && text.data() == buffer.data() && !is_utf8(text)) {
    fail_at(start, {ErrorCode::invalid_utf8, "the escapes in this string do not form UTF-8"});
  }
  return text_cell(text);
}

UnknownField read_numbered_scalar(TextScanner& scanner, std::int32_t number, std::string& buffer) {
  if (is_quote(scanner.peek())) {
    return {number, WireType::length_delimited, 0, scanner.string(buffer)};
  }
  const std::size_t start = scanner.offset();
  const IntegerToken token = scanner.integer("an integer, a string or a block");
  constexpr std::uint64_t lowest_magnitude = std::uint64_t{1} << 63;
  if (!token.fits(lowest_magnitude, UINT64_MAX)) {
    refuse_range(scanner, start, "a varint", lowest_magnitude, UINT64_MAX);
  }
  const std::uint32_t digits = token.negative ? 0 : token.hex_digits;
  const WireType wire_type = digits == 8    ? WireType::fixed32
                             : digits == 16 ? WireType::fixed64
                                            : WireType::varint;
  return {number, wire_type, token.bits()};
}

bool opens_block(char c) { return c == '{' || c == '<'; }

}  // namespace

void Depth::refuse(std::size_t offset) const { fail_at(offset, too_deep(limit)); }

Cell read_scalar(TextScanner& scanner, const FieldDef& field, std::string& buffer) {
  const KindInfo& kind = info(field.kind);
  switch (kind.value_kind) {
    case ValueKind::string:
    case ValueKind::bytes: return read_text(scanner, field, buffer);
    case ValueKind::boolean: return number_cell(read_bool(scanner) ? 1 : 0);
    case ValueKind::enumeration: return number_cell(read_enum(scanner, field));
    case ValueKind::float32:
      return number_cell(std::bit_cast<std::uint32_t>(scanner.floating<float>()));
    case ValueKind::float64:
      return number_cell(std::bit_cast<std::uint64_t>(scanner.floating<double>()));
    default: return number_cell(read_integer(scanner, kind, "an integer"));
  }
}

std::int32_t read_numbered_field(TextScanner& scanner, Depth depth, std::string& out) {
  const std::size_t start = scanner.offset();
  const IntegerToken token = scanner.integer("a field number");
  if (!token.fits(0, highest_field_number) || token.magnitude == 0) {
    fail_at(start, {ErrorCode::out_of_range,
                    fmt::format("a field number lies between 1 and {}", highest_field_number)});
  }
  const auto number = static_cast<std::int32_t>(token.magnitude);
  const bool colon = scanner.accept(':');
  std::string buffer;
  scanner.each_value([&] {
    if (!opens_block(scanner.peek())) {
      if (!colon) scanner.unexpected(R"(":" or "{")");
      append_field(out, read_numbered_scalar(scanner, number, buffer));
      return;
    }
    const std::size_t opening = scanner.offset();
    const Depth inside = depth.deeper(opening);
    const char closer = scanner.open_block();
    buffer.clear();
    while (!scanner.close_block(closer, opening)) {
      read_numbered_field(scanner, inside, buffer);
      scanner.skip_separator();
    }
    append_field(out,
                 {number, closer == '>' ? WireType::group : WireType::length_delimited, 0, buffer});
  });
  return number;
}

void skip_field_value(TextScanner& scanner, Depth depth) {
  const bool colon = scanner.accept(':');
  std::string buffer;
  scanner.each_value([&] {
    if (!opens_block(scanner.peek())) {
      if (!colon) scanner.unexpected(R"(":" or "{")");
      scanner.skip_scalar(buffer);
      return;
    }
    const std::size_t opening = scanner.offset();
    const Depth inside = depth.deeper(opening);
    const char closer = scanner.open_block();
    while (!scanner.close_block(closer, opening)) {
      if (scanner.peek() == '[') {
        scanner.bracketed_name();
      } else if (is_digit(scanner.peek())) {
        scanner.integer("a field number");
      } else {
        scanner.identifier("a field name");
      }
      skip_field_value(scanner, inside);
      scanner.skip_separator();
    }
  });
}

}  // namespace dynmsg::detail

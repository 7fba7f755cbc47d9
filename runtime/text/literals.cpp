#include "runtime/text/literals.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include <fmt/format.h>

#include "runtime/base/characters.hpp"
#include "runtime/base/utf8.hpp"

namespace dynmsg::detail {
namespace {

/// How a byte is written between double quotes.
struct Spelling {
  std::array<char, 4> text;
  std::uint32_t size;
};

constexpr std::array<Spelling, 256> spellings = [] {
  std::array<Spelling, 256> table{};
  const auto digit = [](unsigned value) { return static_cast<char>('0' + value % 8); };
  for (unsigned byte = 0; byte < table.size(); ++byte) {
    table[byte] = byte >= ' ' && byte <= '~'
                      ? Spelling{{static_cast<char>(byte)}, 1}
                      : Spelling{{'\\', digit(byte / 64), digit(byte / 8), digit(byte)}, 4};
  }
  table['\n'] = {{'\\', 'n'}, 2};
  table['\r'] = {{'\\', 'r'}, 2};
  table['\t'] = {{'\\', 't'}, 2};
  table['"'] = {{'\\', '"'}, 2};
  table['\\'] = {{'\\', '\\'}, 2};
  return table;
}();

void write_escaped(OutputBuffer& out, std::string_view bytes) {
  constexpr std::size_t piece_size = 512;
  for (std::size_t done = 0; done < bytes.size(); done += piece_size) {
    const std::string_view piece = bytes.substr(done, piece_size);
    char* at = out.reserve(4 * piece.size());
    for (const char byte : piece) {
      const Spelling& spelling = spellings[static_cast<unsigned char>(byte)];
      std::memcpy(at, spelling.text.data(), 4);
      at += spelling.size;
    }
    out.commit(at);
  }
}

/// Writes the leading run that needs no escapes, and returns the rest.
std::string_view write_plain_run(OutputBuffer& out, std::string_view text) {
  const char* const stop = end_of_plain_run(text.data(), text.data() + text.size(), '"');
  const auto size = static_cast<std::size_t>(stop - text.data());
  out.append(text.substr(0, size));
  return text.substr(size);
}

/// Of one valid character of two or more bytes.
std::uint32_t code_point(std::string_view character) {
  std::uint32_t code = static_cast<unsigned char>(character[0]) & (0x7fU >> character.size());
  for (const char byte : character.substr(1)) code = (code << 6) | (byte & 0x3fU);
  return code;
}

/// Control characters, line breaks, the byte-order mark, and what changes the text's direction.
bool disturbs_display(std::uint32_t code) {
  return code < 0xa0 || code == 0x61c || code == 0x200e || code == 0x200f ||
         (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069) || code == 0xfeff;
}

template <class Float, class Bits>
bool write_floating(OutputBuffer& out, Bits bits) {
  const auto number = std::bit_cast<Float>(bits);
  if (std::isnan(number)) {
    out.append("nan");
    return bits == std::bit_cast<Bits>(std::numeric_limits<Float>::quiet_NaN());
  }
  if (std::isinf(number)) {
    out.append(number < 0 ? "-inf" : "inf");
  } else if (sizeof(Float) == 4 && std::abs(number) == 7.0385307e-26F) {
    // The one float whose shortest digits give its neighbour when read through a double, as
    // libprotobuf reads them.
    out.append(number < 0 ? "-7.0385307e-26" : "7.0385307e-26");
  } else {
    out.append_float(number);
  }
  return true;
}

}  // namespace

void write_bytes(OutputBuffer& out, std::string_view bytes) {
  out.append('"');
  write_escaped(out, write_plain_run(out, bytes));
  out.append('"');
}

void write_string(OutputBuffer& out, std::string_view text) {
  out.append('"');
  for (text = write_plain_run(out, text); !text.empty(); text = write_plain_run(out, text)) {
    const std::string_view character =
        text.substr(0, std::max<std::size_t>(1, utf8_character_size(text)));
    if (character.size() == 1) {
      write_escaped(out, character);
    } else if (const std::uint32_t code = code_point(character); disturbs_display(code)) {
      out.commit(fmt::format_to(out.reserve(6), "\\u{:04x}", code));
    } else {
      out.append(character);
    }
    text.remove_prefix(character.size());
  }
  out.append('"');
}

bool write_scalar(OutputBuffer& out, ValueKind kind, const EnumDef* enumeration,
                  const Cell& value) {
  switch (kind) {
    case ValueKind::float32:
      return write_floating<float>(out, static_cast<std::uint32_t>(value.bits));
    case ValueKind::float64: return write_floating<double>(out, value.bits);
    case ValueKind::string: write_string(out, value.text()); break;
    case ValueKind::bytes: write_bytes(out, value.text()); break;
    case ValueKind::boolean: out.append(value.bits != 0 ? "true" : "false"); break;
    case ValueKind::unsigned_integer: out.append_integer(value.bits); break;
    case ValueKind::enumeration:
      if (const EnumValueDef* named = enumeration->find(static_cast<std::int32_t>(value.bits))) {
        out.append(named->name);
        break;
      }
      [[fallthrough]];
    default: out.append_integer(static_cast<std::int64_t>(value.bits));
  }
  return true;
}

void write_wire_number(OutputBuffer& out, const UnknownField& field) {
  if (field.wire_type == WireType::varint) {
    out.append_integer(field.value);
    return;
  }
  const int digits = field.wire_type == WireType::fixed32 ? 8 : 16;
  out.commit(fmt::format_to(out.reserve(18), "0x{:0{}x}", field.value, digits));
}

}  // namespace dynmsg::detail

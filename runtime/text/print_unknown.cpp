#include "runtime/text/print_unknown.hpp"

#include <algorithm>
#include <bit>
#include <vector>

#include "runtime/base/utf8.hpp"
#include "runtime/text/literals.hpp"
#include "runtime/wire/reader.hpp"

namespace dynmsg::detail {
namespace {

std::size_t shortest_varint(std::uint64_t value) { return (std::bit_width(value | 1) + 6) / 7; }

/// Also refuses a ten-byte varint with bits that do not fit into 64.
bool is_shortest(const WireField& field, std::string_view bytes) {
  std::size_t size = shortest_varint(static_cast<std::uint64_t>(field.number) << 3);
  if (size == 5 && static_cast<unsigned char>(bytes[field.offset + 4]) > 0x0f) return false;
  switch (field.wire_type) {
    case WireType::varint:
      if (field.value >> 63 != 0 && bytes[field.end - 1] != 1) return false;
      size += shortest_varint(field.value);
      break;
    case WireType::length_delimited:
      size += shortest_varint(field.bytes.size()) + field.bytes.size();
      break;
    case WireType::fixed32: size += 4; break;
    case WireType::fixed64: size += 8; break;
    case WireType::group: break;
  }
  return size == field.end - field.offset;
}

bool shows_as_block(std::string_view bytes, std::size_t levels_left) {
  const auto is_control = [](char c) { return static_cast<unsigned char>(c) < ' '; };
  if (levels_left == 0 ||
      (std::none_of(bytes.begin(), bytes.end(), is_control) && is_utf8(bytes))) {
    return false;
  }
  return form_of_fields(bytes, levels_left - 1) == FieldsForm::shortest;
}

void skip_group(WireReader& reader) {
  for (std::size_t open = 1; open != 0;) {
    const WireField field = reader.next_flat().value();
    if (field.wire_type == WireType::group) open = field.ends_group ? open - 1 : open + 1;
  }
}

}  // namespace

FieldsForm form_of_fields(std::string_view bytes, std::size_t max_depth) {
  FieldsForm form = FieldsForm::shortest;
  std::vector<std::int32_t> open;
  for (WireReader reader(bytes); !reader.done();) {
    const Result<WireField> field = reader.next_flat();
    if (!field) return FieldsForm::unusable;
    if (!is_shortest(*field, bytes)) form = FieldsForm::padded;
    if (field->ends_group) {
      if (open.empty() || open.back() != field->number) return FieldsForm::unusable;
      open.pop_back();
    } else if (field->wire_type == WireType::group) {
      if (open.size() == max_depth) return FieldsForm::unusable;
      open.push_back(field->number);
    }
  }
  return open.empty() ? form : FieldsForm::unusable;
}

void print_wire_fields(const TextLayout& layout, std::string_view fields, std::size_t level,
                       std::size_t max_level) {
  OutputBuffer& out = layout.out();
  for (WireReader reader(fields); !reader.done();) {
    const WireField field = reader.next_flat().value();
    if (field.ends_group) {
      layout.close_block(--level, ">");
      continue;
    }
    layout.start_item(level, "");
    out.append_integer(field.number);
    const bool delimited = field.wire_type == WireType::length_delimited;
    if (field.wire_type == WireType::group && level < max_level) {
      layout.open_block('<');
      ++level;
    } else if (field.wire_type == WireType::group) {
      skip_group(reader);
      out.append(" < ... >");
      layout.end_item();
    } else if (delimited && shows_as_block(field.bytes, max_level - level)) {
      layout.open_block();
      print_wire_fields(layout, field.bytes, level + 1, max_level);
      layout.close_block(level);
    } else {
      layout.start_value();
      if (!delimited) {
        write_wire_number(out, field);
      } else if (is_utf8(field.bytes)) {
        write_string(out, field.bytes);
      } else {
        write_bytes(out, field.bytes);
      }
      layout.end_item();
    }
  }
}

}  // namespace dynmsg::detail

#include "descriptors/layout/derive.hpp"

#include <algorithm>
#include <bit>

#include "runtime/base/access.hpp"
#include "runtime/base/arena.hpp"
#include "runtime/base/kinds.hpp"

namespace dynmsg::detail {
namespace {

constexpr std::int32_t largest_tagged_number = (1 << 29) - 1;

void index_enum(EnumDef& type) {
  type.by_name.reserve(type.values.size());
  type.by_number.reserve(type.values.size());
  for (const EnumValueDef& value : type.values) {
    type.by_name.add(value.name, &value);
    type.by_number.push_back(&value);
    if (value.number >= 0 && value.number < 64) type.low_numbers |= 1ULL << value.number;
  }
  auto& sorted = type.by_number;
  std::stable_sort(sorted.begin(), sorted.end(),
                   [](auto* left, auto* right) { return left->number < right->number; });
  const auto alias = [](auto* left, auto* right) { return left->number == right->number; };
  sorted.erase(std::unique(sorted.begin(), sorted.end(), alias), sorted.end());
}

/// Bits must come in ascending order.
void add_bit(std::vector<PresenceMask>& masks, std::uint32_t index) {
  const std::uint32_t word = index / word_bits;
  if (masks.empty() || masks.back().word != word) masks.push_back({word, 0});
  masks.back().bits |= std::uint64_t{1} << (index % word_bits);
}

void index_message(MessageDef& type) {
  type.handles.reserve(type.fields.size());
  type.by_name.reserve(type.fields.size());
  for (FieldDef& field : type.fields) {
    field.index = static_cast<std::uint32_t>(type.handles.size());
    field.word = field.index / word_bits;
    type.handles.push_back(Access::make<Field>(&field));
    if (field.is_extension) {
      type.extensions_by_name.add(field.full_name, &field);
    } else {
      type.by_name.add(field.name, &field);
    }
    if (field.oneof != nullptr) {
      OneofDef& oneof = type.oneofs[field.oneof - type.oneofs.data()];
      oneof.fields.push_back(&field);
      add_bit(oneof.masks, field.index);
    }
  }
}

void index_json_keys(MessageDef& type) {
  std::size_t key_count = 0;
  for (const FieldDef& field : type.fields) {
    if (!field.is_extension) key_count += field.json_name.data() == field.name.data() ? 1 : 2;
  }
  type.by_json_key.reset(key_count);
  bool any_shared = false;
  for (FieldDef& field : type.fields) {
    if (field.is_extension) continue;
    const FieldDef* first = type.by_json_key.add(field.json_name, &field);
    if (first == &field) continue;
    any_shared = field.shares_json_name = type.fields[first->index].shares_json_name = true;
  }
  // The key that a field is written with comes before every other field's second spelling.
  if (any_shared) type.by_json_key.reset(key_count);
  for (FieldDef& field : type.fields) {
    if (field.is_extension) continue;
    const std::string_view key = field.shares_json_name ? field.name : field.json_name;
    if (any_shared && type.by_json_key.add(key, &field) != &field) continue;
    field.json_key = QuotedKey(key);  // The reader takes a match with it for the field.
  }
  for (const FieldDef& field : type.fields) {
    if (field.is_extension || field.json_name.data() == field.name.data()) continue;
    type.by_json_key.add(field.shares_json_name ? field.json_name : field.name, &field);
  }
}

std::uint32_t cell_size(const FieldDef& field) {
  return field.cardinality != Cardinality::single || info(field.kind).is_text() ? 16 : 8;
}

/// Depends only on what the digest covers, so equal types get the same offsets.
/// Returns the end of the last cell.
std::uint32_t place_cells(MessageDef& type, std::uint32_t end) {
  for (FieldDef& field : type.fields) {
    if (field.oneof != nullptr && field.oneof->fields[0] != &field) {
      field.offset = field.oneof->fields[0]->offset;
      continue;
    }
    field.offset = end;
    std::uint32_t size = cell_size(field);
    if (field.oneof != nullptr) {
      for (const FieldDef* member : field.oneof->fields) size = std::max(size, cell_size(*member));
    }
    end += size;
  }
  return end;
}

/// What the inline accessors need to make a `Value`.
void describe_values(FieldDef& field, const SchemaData& schema) {
  const bool is_map = field.cardinality == Cardinality::map;
  const FieldDef& element = is_map ? field.map_value() : field;
  const KindInfo& kind = info(element.kind);
  const int width = std::min(8 * kind.width, 64);
  const bool is_signed =
      kind.value_kind == ValueKind::signed_integer || kind.value_kind == ValueKind::enumeration;
  field.element_kind = field.whole_kind = kind.value_kind;
  field.element_def = element.message;
  if (element.enumeration != nullptr) field.element_def = element.enumeration;
  field.whole_def = field.element_def;
  field.element_width = kind.width;
  field.element_mask = UINT64_MAX >> (64 - width);
  field.element_sign = is_signed ? std::uint64_t{1} << (width - 1) : 0;
  if (is_map) field.key_kind = info(field.map_key().kind).value_kind;

  if (field.cardinality != Cardinality::single) {
    field.whole_kind = is_map ? ValueKind::map : ValueKind::list;
    field.whole_def = &field;
  } else if (kind.is_text()) {
    field.unset.chars = field.default_text.data();
    field.unset.size = static_cast<std::uint32_t>(field.default_text.size());
  } else {
    field.unset.bits =
        kind.is_number() ? field.default_bits : std::bit_cast<std::uint64_t>(schema.zeros.data());
  }
}

WireType wire_type_of(const FieldDef& field, bool packed) {
  if (packed) return WireType::length_delimited;
  return field.delimited ? WireType::group : info(field.kind).wire_type;
}

std::uint32_t tag_of(const FieldDef& field, bool packed) {
  return (static_cast<std::uint32_t>(field.number) << 3) |
         static_cast<std::uint32_t>(wire_type_of(field, packed));
}

Shape shape_of(const FieldDef& field) {
  const KindInfo& kind = info(field.kind);
  if (field.cardinality == Cardinality::map) return Shape::map;
  if (field.cardinality == Cardinality::list) {
    if (kind.is_number()) return field.packed ? Shape::packed_numbers : Shape::numbers;
    if (kind.is_text()) return Shape::texts;
    return field.delimited ? Shape::groups : Shape::messages;
  }
  if (kind.is_text()) return Shape::text;
  if (field.parent->message_set) return Shape::set_item;
  if (!kind.is_number()) return field.delimited ? Shape::group : Shape::message;
  switch (kind.encoding) {
    case Encoding::zigzag32:
    case Encoding::zigzag64: return Shape::zigzag;
    case Encoding::fixed32:
    case Encoding::sfixed32: return Shape::fixed32;
    case Encoding::fixed64: return Shape::fixed64;
    case Encoding::float32: return Shape::float32;
    case Encoding::float64: return Shape::float64;
    default: return Shape::varint;
  }
}

FieldTable field_table(const FieldDef& field) {
  FieldTable table{.child = field.message != nullptr ? field.message->table : nullptr,
                   .offset = field.offset,
                   .number = static_cast<std::uint32_t>(field.number),
                   .shape = shape_of(field),
                   .encoding = info(field.kind).encoding,
                   .width = info(field.kind).width};
  for (std::uint64_t rest = tag_of(field, field.packed); rest != 0; rest >>= 7) {
    const std::uint64_t byte = (rest & 0x7f) | (rest > 0x7f ? 0x80 : 0);
    table.tag_bytes = (table.tag_bytes >> 8) | (byte << 56);
    ++table.tag_size;
  }
  return table;
}

ParseOp number_op(const FieldDef& field, bool packed) {
  const KindInfo& kind = info(field.kind);
  if (field.cardinality == Cardinality::list) {
    switch (kind.wire_type) {
      case WireType::fixed32: return packed ? ParseOp::packed_fixed32 : ParseOp::list_fixed32;
      case WireType::fixed64: return packed ? ParseOp::packed_fixed64 : ParseOp::list_fixed64;
      default: break;
    }
    if (!packed) return ParseOp::list_varint;
    if (kind.encoding == Encoding::varint64) return ParseOp::packed_varint64;
    const bool plain = kind.encoding <= Encoding::uint32 && !field.closed_enum;
    return plain ? ParseOp::packed_varint32 : ParseOp::packed_varint;
  }
  if (field.closed_enum) return ParseOp::closed_enum;
  // In the order of `Encoding`.
  constexpr std::array ops{ParseOp::int32,    ParseOp::uint32,   ParseOp::varint64,
                           ParseOp::zigzag32, ParseOp::zigzag64, ParseOp::boolean,
                           ParseOp::fixed32,  ParseOp::sfixed32, ParseOp::fixed64,
                           ParseOp::fixed32,  ParseOp::fixed64};
  return ops[static_cast<std::size_t>(kind.encoding)];
}

ParseOp parse_op(const FieldDef& field, bool packed) {
  const bool list = field.cardinality == Cardinality::list;
  if (info(field.kind).is_number()) return number_op(field, packed);
  if (field.cardinality == Cardinality::map) {
    if (field.map_value().message == nullptr) return ParseOp::map_scalar;
    return info(field.map_key().kind).is_text() ? ParseOp::map_text_message : ParseOp::map_message;
  }
  if (field.delimited) return list ? ParseOp::list_group : ParseOp::group;
  if (field.message != nullptr) return list ? ParseOp::list_message : ParseOp::message;
  if (field.checks_utf8) return list ? ParseOp::list_utf8 : ParseOp::utf8;
  return list ? ParseOp::list_bytes : ParseOp::bytes;
}

ParseEntry parse_entry(const FieldDef& field, bool packed) {
  ParseEntry entry{};
  entry.tag = tag_of(field, packed);
  entry.offset = field.offset;
  if (entry.tag < 0x80) entry.short_tag = static_cast<std::uint16_t>(entry.tag);
  entry.word = static_cast<std::uint16_t>(field.word);
  entry.shift = static_cast<std::uint8_t>(field.index % word_bits);
  entry.has_presence = field.has_presence;
  entry.keep = UINT64_MAX;
  entry.op = parse_op(field, packed);
  entry.encoding = info(field.kind).encoding;
  if (field.message != nullptr) {
    entry.child = field.message->table;
  } else {
    entry.closed_enum = field.closed_enum ? field.enumeration : nullptr;
  }
  if (field.oneof == nullptr) return entry;
  if (field.oneof->masks.size() == 1) {
    entry.keep = ~field.oneof->masks[0].bits;
  } else {
    entry.then = entry.op;
    entry.op = ParseOp::wide_oneof;
  }
  return entry;
}

/// The smallest power of two at which no two numbers share an entry, if that is affordable.
std::size_t direct_entry_count(const MessageDef& type) {
  std::size_t count = std::bit_ceil(type.fields.size() + 1);
  if (type.fields.empty() || static_cast<std::size_t>(type.fields.back().number) < count) {
    return count;
  }
  const std::size_t most = 8 * count;
  for (std::vector<bool> taken; count < most; count *= 2) {
    taken.assign(count, false);
    const bool apart = std::all_of(type.fields.begin(), type.fields.end(), [&](const auto& field) {
      auto place = taken[static_cast<std::size_t>(field.number) & (count - 1)];
      place.flip();
      return static_cast<bool>(place);
    });
    if (apart) break;
  }
  return count;
}

/// Where one type's rows start in the schema's arrays, which move while they grow.
struct Rows {
  std::size_t fields;
  std::size_t entries;
  std::size_t required;
};

void add_parse_entries(const MessageDef& type, MessageTable& table,
                       std::pmr::vector<ParseEntry>& entries) {
  const std::size_t first = entries.size();
  const std::size_t count = (table.entry_mask >> 3) + 1;
  entries.resize(first + count);
  for (const FieldDef& field : type.fields) {
    if (field.number > largest_tagged_number) break;  // Only a MessageSet's items reach these.
    const ParseEntry entry = parse_entry(field, field.packed);
    ParseEntry& place = entries[first + ((entry.tag & table.entry_mask) >> 3)];
    if (place.op == ParseOp::unknown) {
      place = entry;
    } else {
      entries.push_back(entry);
    }
    if (field.cardinality == Cardinality::list && info(field.kind).is_number()) {
      entries.push_back(parse_entry(field, !field.packed));
    }
  }
  const auto others = entries.begin() + static_cast<std::ptrdiff_t>(first + count);
  std::sort(others, entries.end(), [](auto& left, auto& right) { return left.tag < right.tag; });
  table.other_entry_count = static_cast<std::uint32_t>(entries.end() - others);
}

void add_tables(MessageDef& type, MessageTable& table, SchemaData& schema) {
  table.def = &type;
  table.message_set = type.message_set;
  table.field_count = static_cast<std::uint32_t>(type.fields.size());
  table.word_count = table.field_count / word_bits + 1;
  const std::uint32_t unknown_offset = place_cells(type, 8 * table.word_count);
  table.size = static_cast<std::uint32_t>(Arena::block_size(unknown_offset + 8));

  std::vector<PresenceMask> later_required;
  for (const FieldDef& field : type.fields) {
    schema.field_tables.push_back(field_table(field));
    if (!field.required) continue;
    table.has_required = true;
    if (field.word == 0) {
      table.first_required |= std::uint64_t{1} << field.index;
    } else {
      add_bit(later_required, field.index);
    }
  }
  schema.field_tables.push_back({.child = &table, .offset = unknown_offset});
  table.later_required_count = static_cast<std::uint32_t>(later_required.size());
  schema.required_masks.insert(schema.required_masks.end(), later_required.begin(),
                               later_required.end());
  add_parse_entries(type, table, schema.parse_entries);
}

}  // namespace

void derive_tables(SchemaData& schema) {
  for (EnumDef& type : schema.enums) index_enum(type);

  schema.message_tables.resize(schema.messages.size());
  MessageTable* table = schema.message_tables.data();
  std::size_t field_rows = 0;
  std::size_t most_entries = 0;
  std::size_t longest = 0;
  schema.messages_by_name.reserve(schema.messages.size());
  for (MessageDef& type : schema.messages) {
    type.schema = &schema;
    const std::size_t direct_entries = direct_entry_count(type);
    table->entry_mask = static_cast<std::uint32_t>((direct_entries - 1) << 3);
    most_entries += direct_entries + 2 * type.fields.size();
    type.table = table++;
    schema.messages_by_name.add(type.full_name, &type);
    field_rows += type.fields.size() + 1;
    longest = std::max(longest, type.fields.size());
  }
  schema.field_tables.reserve(field_rows);
  // What stays unused is never touched, and so takes no memory.
  schema.parse_entries.reserve(most_entries);
  // A presence bit and two words at most for each field, and for the unknown ones.
  schema.zeros.resize(3 * (longest + 2));

  std::vector<Rows> rows;
  rows.reserve(schema.messages.size());
  for (MessageDef& type : schema.messages) {
    rows.push_back(
        {schema.field_tables.size(), schema.parse_entries.size(), schema.required_masks.size()});
    index_message(type);
    index_json_keys(type);
    add_tables(type, schema.message_tables[rows.size() - 1], schema);
    for (FieldDef& field : type.fields) describe_values(field, schema);
  }

  for (std::size_t index = 0; index < rows.size(); ++index) {
    MessageTable& done = schema.message_tables[index];
    done.fields = schema.field_tables.data() + rows[index].fields;
    done.entries = schema.parse_entries.data() + rows[index].entries;
    done.other_entries = done.entries + (done.entry_mask >> 3) + 1;
    done.later_required = schema.required_masks.data() + rows[index].required;
  }
}

}  // namespace dynmsg::detail

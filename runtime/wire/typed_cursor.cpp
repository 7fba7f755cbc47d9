#include "runtime/wire/typed_cursor.hpp"

#include <bit>
#include <utility>

#include <fmt/format.h>

#include "runtime/base/kinds.hpp"
#include "runtime/base/utf8.hpp"
#include "runtime/message/paths.hpp"
#include "runtime/wire/message_set.hpp"
#include "runtime/wire/varint.hpp"

namespace dynmsg::detail {
namespace {

bool closed_enum_lacks(const FieldDef& field, std::uint64_t raw) {
  return field.closed_enum && !field.enumeration->declares(static_cast<std::int32_t>(raw));
}

void count_packed(TypedField& field) {
  const KindInfo& kind = info(field.def->kind);
  field.count = kind.wire_type == WireType::varint ? 0 : field.bytes.size() / kind.width;
  if (kind.wire_type != WireType::varint) return;
  for_each_packed(field.bytes, WireType::varint, [&](std::uint64_t raw) {
    const bool missed = closed_enum_lacks(*field.def, raw);
    ++(missed ? field.missed : field.count);
    if (missed) field.missed_bytes += (static_cast<std::size_t>(std::bit_width(raw | 1)) + 6) / 7;
  });
}

std::optional<Error> packed_fault(const TypedField& field, std::size_t list_size) {
  const KindInfo& kind = info(field.def->kind);
  const std::size_t filled = for_each_packed(field.bytes, kind.wire_type, [](std::uint64_t) {});
  if (filled == field.bytes.size()) return std::nullopt;
  if (kind.wire_type != WireType::varint) {
    return Error(ErrorCode::malformed,
                 fmt::format("packed list of {} bytes, but each {} takes {}", field.bytes.size(),
                             kind.name, kind.width),
                 {.offset = field.offset});
  }
  Place place{.offset = field.value_offset + filled};
  add_index_step(place.path, list_size);
  return Error(ErrorCode::malformed,
               WireReader(field.bytes.substr(filled)).varint().error().message(), place);
}

Error utf8_fault(const WireField& field) {
  std::size_t at = 0;
  while (const std::size_t size = utf8_character_size(field.bytes.substr(at))) at += size;
  return {ErrorCode::invalid_utf8,
          "string is not valid UTF-8",
          {.offset = field.value_offset + at},
          "binary data belongs in a bytes field"};
}

}  // namespace

TypedField TypedCursor::next() {
  TypedField field;
  read(field);
  if (type_ != nullptr && field.number != 0 && !field.ends_group) match(field);
  return field;
}

void TypedCursor::read(TypedField& field) {
  const WireReader start = reader_;
  WireField& wire = field;
  const Result<WireField> whole = reader_.next();
  if (whole) {
    wire = *whole;
    return;
  }
  const Error& error = whole.error();
  const bool overruns = error.code() == ErrorCode::truncated && !nesting_.may_be_cut;
  field.damage = overruns ? Error(ErrorCode::malformed, error.message(), error.place()) : error;

  reader_ = start;
  const Result<WireField> tag = reader_.tag();
  if (tag) wire = *tag;
  field.readable =
      tag && (wire.wire_type == WireType::group
                  ? !wire.ends_group
                  : wire.wire_type == WireType::length_delimited && reader_.varint(5).has_value());
  if (!field.readable) reader_ = start;
  wire.offset = start.offset();
  wire.value_offset = reader_.offset();
  wire.bytes = reader_.take_rest();
  wire.end = reader_.offset();
}

void TypedCursor::match(TypedField& field) const {
  if (type_->message_set && !field.damage) {
    const std::optional<SetItem> item = read_set_item(field, field.value_offset);
    field.def = item ? type_->find(static_cast<std::int32_t>(item->type_id)) : nullptr;
    if (field.def != nullptr) {
      field.declared = field.def;
      field.item_message = item->payload;
      return;
    }
  }
  const FieldDef* const def = field.declared = field.def = type_->find(field.number);
  if (def == nullptr) {
    field.mismatch = Mismatch::number;
  } else if (def->cardinality == Cardinality::list && info(def->kind).is_number() &&
             field.wire_type == WireType::length_delimited) {
    field.packed = true;
    if (field.readable) count_packed(field);
  } else if (field.wire_type != (def->delimited ? WireType::group : info(def->kind).wire_type)) {
    field.mismatch = Mismatch::wire_type;
  } else if (!field.damage && misses_closed_enum(field)) {
    field.mismatch = Mismatch::closed_enum;
  }
  if (field.mismatch != Mismatch::none) field.def = nullptr;
}

/// The last value of a map's entry decides for the whole entry, unless the parser refuses that.
bool TypedCursor::misses_closed_enum(const TypedField& field) const {
  if (field.def->cardinality != Cardinality::map) {
    return !type_->map_entry && closed_enum_lacks(*field.def, field.value);
  }
  const FieldDef& value = field.def->map_value();
  if (!value.closed_enum || value_fault(field)) return false;
  bool misses = false;
  for (TypedCursor entry = enter(field); !entry.done();) {
    const TypedField part = entry.next();
    if (part.damage || entry.value_fault(part)) return false;
    if (part.def == &value) misses = closed_enum_lacks(value, part.value);
  }
  return misses;
}

std::optional<Error> TypedCursor::value_fault(const TypedField& field,
                                              std::size_t list_size) const {
  const auto too_deep_at = [&](std::optional<std::uint64_t> offset) {
    return too_deep(nesting_.max_depth).with_place({.offset = offset});
  };
  const bool is_group = field.wire_type == WireType::group;
  if (is_group || (field.def != nullptr && field.def->message != nullptr)) {
    if (nesting_.depth >= nesting_.max_depth) return too_deep_at(field.offset);
    if (!is_group || (field.def != nullptr && !field.item_message)) return std::nullopt;
    const auto offset = group_deeper_than(nesting_.max_depth - nesting_.depth - 1, field.bytes);
    return offset ? std::optional(too_deep_at(field.value_offset + *offset)) : std::nullopt;
  }
  if (field.def == nullptr || field.damage) return std::nullopt;
  if (field.packed) return packed_fault(field, list_size);
  if (field.def->checks_utf8 && !is_utf8(field.bytes)) return utf8_fault(field);
  return std::nullopt;
}

PathState* PathState::add(const TypedField& field, std::string& path) {
  const FieldDef& def = *field.def;
  if (!def.parent->map_entry) add_field_step(path, def);
  if (def.cardinality == Cardinality::single && def.message == nullptr && def.oneof == nullptr) {
    return nullptr;
  }
  Slot& slot = slots_[def.oneof != nullptr ? def.oneof->fields.front() : &def];
  if (def.cardinality == Cardinality::map) add_entry_step(path, def, field);
  if (def.cardinality == Cardinality::list && !field.packed) add_index_step(path, slot.size);
  slot.size += field.count;
  if (std::exchange(slot.member, &def) != &def || !field.merges()) {
    slot.child = def.message != nullptr ? std::make_unique<PathState>() : nullptr;
  }
  return slot.child.get();
}

std::size_t PathState::list_size(const TypedField& field) const {
  return field.packed ? slots_.at(field.def).size : 0;
}

Error at_path(const Error& fault, std::string_view path) {
  const Place& place = fault.place();
  return fault.with_place({.offset = place.offset, .path = std::string(path) + place.path});
}

std::optional<WireField> last_field(std::string_view bytes, std::int32_t number,
                                    WireType wire_type) {
  std::optional<WireField> last;
  for (WireReader reader(bytes); !reader.done();) {
    const Result<WireField> field = reader.next();
    if (!field) break;
    if (field->number == number && field->wire_type == wire_type) last = *field;
  }
  return last;
}

void add_entry_step(std::string& path, const FieldDef& map, const TypedField& entry) {
  if (!entry.readable) return;
  const KindInfo& kind = info(map.map_key().kind);
  const std::optional<WireField> found = last_field(entry.bytes, 1, kind.wire_type);
  if (!found && (entry.damage || !is_wire_format(entry.bytes))) return;
  const WireField key = found.value_or(WireField{});
  add_key_step(
      path, map,
      kind.is_text() ? text_cell(key.bytes) : number_cell(decode(kind.encoding, key.value)));
}

}  // namespace dynmsg::detail

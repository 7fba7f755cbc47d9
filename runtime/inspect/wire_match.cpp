#include "runtime/inspect/wire_match.hpp"

#include "runtime/base/kinds.hpp"
#include "runtime/message/paths.hpp"
#include "runtime/wire/message_set.hpp"
#include "runtime/wire/varint.hpp"

namespace dynmsg::detail {

Salvage SalvagingReader::next() {
  WireReader again = reader_;
  const Result<WireField> whole = reader_.next();
  if (whole) return {*whole, std::nullopt};

  damaged_ = true;
  Salvage salvage{{}, whole.error(), false};
  WireField& record = salvage.record;
  record.offset = record.value_offset = again.offset();
  if (const Result<WireField> tag = again.tag()) {
    record.number = tag->number;
    record.wire_type = tag->wire_type;
    salvage.readable = tag->wire_type == WireType::group
                           ? !tag->ends_group
                           : tag->wire_type == WireType::length_delimited && again.varint();
    if (salvage.readable) record.value_offset = again.offset();
  }
  record.bytes = bytes_.substr(record.value_offset - base_);
  record.end = base_ + bytes_.size();
  return salvage;
}

std::optional<WireField> last_record(std::string_view bytes, std::int32_t number,
                                     WireType wire_type) {
  std::optional<WireField> last;
  for (WireReader reader(bytes); !reader.done();) {
    const Result<WireField> record = reader.next();
    if (!record) break;
    if (record->number == number && record->wire_type == wire_type) last = *record;
  }
  return last;
}

void add_entry_step(std::string& path, const FieldDef& map, std::string_view entry) {
  const FieldKind kind = map.map_key().kind;
  const WireField key = last_record(entry, 1, info(kind).wire_type).value_or(WireField{});
  add_key_step(
      path, map,
      info(kind).is_text() ? text_cell(key.bytes) : number_cell(decode_number(kind, key.value)));
}

bool takes_wire_type(const FieldDef& field, WireType wire_type) noexcept {
  return wire_type == (field.delimited ? WireType::group : info(field.kind).wire_type) ||
         is_packed_run(field, wire_type);
}

std::optional<KnownItem> message_set_item(const MessageDef& type, const Salvage& salvage) {
  if (!type.message_set || salvage.fault) return std::nullopt;
  const auto item = read_set_item(salvage.record, salvage.record.value_offset);
  if (!item) return std::nullopt;
  const FieldDef* extension = type.find(static_cast<std::int32_t>(item->type_id));
  if (extension == nullptr) return std::nullopt;
  return KnownItem{extension, item->payload};
}

std::uint64_t decode_number(FieldKind kind, std::uint64_t raw) noexcept {
  return decode(info(kind).encoding, raw);
}

}  // namespace dynmsg::detail

// The parser's handling of fields that are too rare to be worth a place in its loop.

#include "runtime/message/edit.hpp"
#include "runtime/message/required.hpp"
#include "runtime/wire/message_set.hpp"
#include "runtime/wire/parser.hpp"
#include "runtime/wire/reader.hpp"
#include "runtime/wire/varint.hpp"

namespace dynmsg::detail {
namespace {

std::string_view between(const char* start, const char* end) {
  return {start, static_cast<std::size_t>(end - start)};
}

void keep_unknown(Arena& arena, const MessageTable& table, Message* message,
                  const UnknownField& wire) {
  std::string bytes;
  append_field(bytes, wire);
  append_unknown(arena, table, message, bytes);
}

bool merge_into(Parser& parser, Target target, std::string_view bytes, Frame* top) {
  return top < parser.last_frame && parser.run(*target.type->table, target.data, bytes.data(),
                                               bytes.data() + bytes.size(), top + 1);
}

}  // namespace

const char* Parser::other_field(const MessageTable& table, Message* message, const char* start,
                                const char* limit, Frame* top) {
  may_have_unknown = true;
  WireReader reader(between(start, limit));
  const Result<WireField> wire = reader.next(static_cast<std::size_t>(last_frame - top));
  if (!wire) return nullptr;
  const char* end = start + wire->end;

  if (const auto item = table.message_set ? read_set_item(*wire) : std::nullopt) {
    if (const FieldDef* field = table.def->find(static_cast<std::int32_t>(item->type_id))) {
      if (!item->strays.empty()) {
        keep_unknown(arena, table, message, {1, WireType::group, 0, item->strays});
      }
      const Target child = mutable_child({table.def, message, &arena}, *field);
      return merge_into(*this, child, item->payload.bytes, top) ? end : nullptr;
    }
  }
  append_unknown(arena, table, message, between(start, end));
  return end;
}

bool Parser::odd_map_entry(const MessageTable& table, Message* message, const ParseEntry& entry,
                           const char* start, const char* end, Frame* top) {
  const char* at = start;
  if (std::uint64_t size = 0; !read_length(at, end, size)) return false;
  const auto& parts = entry.child->def->fields;
  std::array<Cell, 2> cells{};
  for (const FieldDef& part : parts) {
    Cell& cell = cells[part.index];
    if (part.message != nullptr) {
      cell = message_cell(new_message(arena, *part.message).data);
    } else {
      cell = info(part.kind).is_text() ? empty_text() : number_cell(part.default_bits);
    }
  }

  ++top;  // The entry is a level of its own.
  for (WireReader reader(between(at, end)); !reader.done();) {
    const Result<WireField> wire = reader.next(static_cast<std::size_t>(last_frame - top));
    if (!wire) return false;
    if (wire->number > 2) continue;
    const FieldDef& part = parts[wire->number - 1];
    const KindInfo& kind = info(part.kind);
    if (wire->wire_type != kind.wire_type) continue;
    Cell& cell = cells[part.index];
    const std::string_view bytes = wire->bytes;
    if (kind.is_number()) {
      cell.bits = decode(kind.encoding, wire->value);
    } else if (kind.is_text()
                   ? !take_text(cell, bytes.data(), bytes.size(), part.checks_utf8)
                   : !merge_into(*this, {part.message, cell.message, &arena}, bytes, top)) {
      return false;
    }
  }

  const FieldDef& value = parts[1];
  if (value.closed_enum && !value.enumeration->declares(static_cast<std::int32_t>(cells[1].bits))) {
    may_have_unknown = true;
    std::string tag;
    append_varint(tag, entry.tag);
    append_unknown(arena, table, message, tag);
    append_unknown(arena, table, message, between(input.original(start), input.original(end)));
    return true;
  }
  if (value.message != nullptr && lacks_required(*value.message->table, cells[1].message)) {
    may_lack_required = true;
  }
  const bool text_key = info(parts[0].kind).is_text();
  Cell& map = cell_at(message, entry.offset);
  if (!has_bit(message, entry.index())) start_map(arena, map);
  set_bit(message, entry.index());
  find_or_add_entry(arena, map, cells[0], text_key).value = cells[1];
  return true;
}

void Parser::keep_missed_enum(const MessageTable& table, Message* message, const ParseEntry& entry,
                              std::uint64_t raw) {
  may_have_unknown = true;
  keep_unknown(arena, table, message,
               {static_cast<std::int32_t>(entry.tag >> 3), WireType::varint, raw});
}

void Parser::leave_wide_oneof(const MessageTable& table, Message* message,
                              const ParseEntry& entry) noexcept {
  const FieldDef& field = table.def->fields[entry.index()];
  const FieldDef* holder = set_member(message, *field.oneof);
  if (holder != nullptr && holder != &field) clear_bit(message, holder->index);
}

}  // namespace dynmsg::detail

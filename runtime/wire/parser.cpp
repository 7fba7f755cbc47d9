// The parser's loop.

#include "runtime/wire/parser.hpp"

#include "runtime/wire/cursor.hpp"
#include "runtime/wire/reader.hpp"

namespace dynmsg::detail {

// Every handler ends in a jump of its own to the next, so the processor can learn which field
// tends to follow which. One comparison shows both that a tag has one byte and that it is known.
#define DYNMSG_NEXT()                                 \
  if (cursor.at >= cursor.limit) goto end_of_message; \
  tag = load<std::uint8_t>(cursor.at++);              \
  entry = entry_at(*cursor.table, tag);               \
  if (entry->short_tag != tag) goto other_tag;        \
  goto* handlers[static_cast<std::size_t>(entry->op)]

#define DYNMSG_STEP(handler)   \
  if (!(handler)) [[unlikely]] \
    return false;              \
  DYNMSG_NEXT()

bool Parser::run(const MessageTable& table, Message* message, const char* at, const char* limit,
                 Frame* top) {
  // In the order of `ParseOp`.
  static const std::array handlers{&&int32,
                                   &&uint32,
                                   &&varint64,
                                   &&zigzag32,
                                   &&zigzag64,
                                   &&boolean,
                                   &&closed_enum,
                                   &&fixed32,
                                   &&sfixed32,
                                   &&fixed64,
                                   &&bytes,
                                   &&utf8,
                                   &&submessage,
                                   &&group,
                                   &&list_varint,
                                   &&list_fixed32,
                                   &&list_fixed64,
                                   &&list_bytes,
                                   &&list_utf8,
                                   &&list_message,
                                   &&list_group,
                                   &&packed_varint,
                                   &&packed_varint32,
                                   &&packed_varint64,
                                   &&packed_fixed32,
                                   &&packed_fixed64,
                                   &&map_scalar,
                                   &&map_message,
                                   &&map_text_message,
                                   &&wide_oneof};
  static_assert(handlers.size() == static_cast<std::size_t>(ParseOp::unknown));

  top->end_tag = Frame::outermost;
  Cursor cursor{*this, arena, last_frame, &table, message, at, limit, top, presence(message)[0]};
  const ParseEntry* entry = nullptr;
  std::uint64_t tag = 0;
  DYNMSG_NEXT();

  // clang-format off
int32:            DYNMSG_STEP(cursor.varint(*entry, Encoding::int32));
uint32:           DYNMSG_STEP(cursor.varint(*entry, Encoding::uint32));
varint64:         DYNMSG_STEP(cursor.varint(*entry, Encoding::varint64));
zigzag32:         DYNMSG_STEP(cursor.varint(*entry, Encoding::zigzag32));
zigzag64:         DYNMSG_STEP(cursor.varint(*entry, Encoding::zigzag64));
boolean:          DYNMSG_STEP(cursor.varint(*entry, Encoding::boolean));
closed_enum:      DYNMSG_STEP(cursor.closed_enum(*entry));
fixed32:          DYNMSG_STEP(cursor.fixed<std::uint32_t>(*entry));
sfixed32:         DYNMSG_STEP(cursor.fixed<std::int32_t>(*entry));
fixed64:          DYNMSG_STEP(cursor.fixed<std::uint64_t>(*entry));
bytes:            DYNMSG_STEP(cursor.text(*entry, false));
utf8:             DYNMSG_STEP(cursor.text(*entry, true));
submessage:       DYNMSG_STEP(cursor.submessage(*entry, false));
group:            DYNMSG_STEP(cursor.group(*entry, false));
list_varint:      DYNMSG_STEP(cursor.list_varint(*entry));
list_fixed32:     DYNMSG_STEP(cursor.list_fixed<std::uint32_t>(*entry));
list_fixed64:     DYNMSG_STEP(cursor.list_fixed<std::uint64_t>(*entry));
list_bytes:       DYNMSG_STEP(cursor.list_text(*entry, false));
list_utf8:        DYNMSG_STEP(cursor.list_text(*entry, true));
list_message:     DYNMSG_STEP(cursor.submessage(*entry, true));
list_group:       DYNMSG_STEP(cursor.group(*entry, true));
packed_varint:    DYNMSG_STEP(cursor.packed_varint(*entry));
packed_varint32:  DYNMSG_STEP(cursor.packed_plain_varint<std::uint32_t>(*entry));
packed_varint64:  DYNMSG_STEP(cursor.packed_plain_varint<std::uint64_t>(*entry));
packed_fixed32:   DYNMSG_STEP(cursor.packed_fixed(*entry, 4));
packed_fixed64:   DYNMSG_STEP(cursor.packed_fixed(*entry, 8));
map_scalar:       DYNMSG_STEP(cursor.map_entry(*entry, ParseOp::map_scalar));
map_message:      DYNMSG_STEP(cursor.map_entry(*entry, ParseOp::map_message));
map_text_message: DYNMSG_STEP(cursor.map_entry(*entry, ParseOp::map_text_message));
  // clang-format on

wide_oneof:
  // A closed enum takes over the oneof only once its number has proved to be known.
  if (entry->then != ParseOp::closed_enum) leave_wide_oneof(*cursor.table, cursor.message, *entry);
  static_cast<void>(cursor.refresh());
  goto* handlers[static_cast<std::size_t>(entry->then)];

other_tag : {
  const char* const start = cursor.at - 1;
  if (const std::uint64_t second = load<std::uint8_t>(cursor.at); tag >= 0x80 && second - 1 < 0x7f)
      [[likely]] {
    tag += (second << 7) - 0x80;
    entry = entry_at(*cursor.table, tag);
    ++cursor.at;
    if (entry->tag == tag) [[likely]] {
      goto* handlers[static_cast<std::size_t>(entry->op)];
    }
  } else if (tag >= 0x80 && !read_varint<5>(--cursor.at, tag)) {
    return false;
  }
  if ((tag & 7) == end_group_type) {
    cursor.note_required();
    DYNMSG_STEP(tag == cursor.top->end_tag && cursor.leave());
  }
  entry = find_entry(*cursor.table, tag);
  if (entry != nullptr) goto* handlers[static_cast<std::size_t>(entry->op)];
  cursor.at = other_field(*cursor.table, cursor.message, start, cursor.limit, cursor.top);
  DYNMSG_STEP(cursor.at != nullptr && cursor.refresh());
}

end_of_message:
  if (cursor.at != cursor.limit) [[unlikely]] {
    return false;
  }
  cursor.note_required();
  if (cursor.top->end_tag != 0) [[unlikely]] {
    return cursor.top->end_tag == Frame::outermost;
  }
  DYNMSG_STEP(cursor.leave());
}

#undef DYNMSG_STEP
#undef DYNMSG_NEXT

}  // namespace dynmsg::detail

#pragma once

#include <array>
#include <cstring>

#include "runtime/message/required.hpp"
#include "runtime/wire/parser.hpp"
#include "runtime/wire/varint.hpp"

// The parser's handlers of common fields. Only its loop includes this.

namespace dynmsg::detail {

#define DYNMSG_HANDLER [[nodiscard, gnu::always_inline]] inline

/// Where the parser stands. Its address is never taken, so it lives in registers.
///
/// A handler starts after the tag and returns whether all is well. A number may run past `limit`
/// into the margin; that shows when the message ends.
struct Cursor {
  Parser& parser;
  Arena& arena;
  const Frame* last_frame;
  const MessageTable* table;
  Message* message;
  const char* at;
  const char* limit;
  Frame* top;
  /// A copy of the message's first presence word, so that no field waits for the store of the last.
  std::uint64_t first_word;

  /// To be called after anything else has changed the message.
  DYNMSG_HANDLER bool refresh() {
    first_word = presence(message)[0];
    return true;
  }

  /// Sets the field's bit, and returns whether it was set before.
  [[gnu::always_inline]] bool mark(const ParseEntry& entry) {
    std::uint64_t before = first_word;
    if (entry.word == 0) [[likely]] {
      presence(message)[0] = first_word = (before & entry.keep) | entry.bit();
    } else {
      before = presence(message)[entry.word];
      presence(message)[entry.word] = (before & entry.keep) | entry.bit();
    }
    return ((before >> entry.shift) & 1) != 0;
  }

  /// A field without presence is unset by a zero, which writers seldom send.
  [[gnu::always_inline]] void mark_value(const ParseEntry& entry, std::uint64_t value) {
    mark(entry);
    if ((value | static_cast<std::uint64_t>(entry.has_presence)) == 0) [[unlikely]] {
      presence(message)[entry.word] ^= entry.bit();
      first_word = presence(message)[0];
    }
  }

  DYNMSG_HANDLER bool number(const ParseEntry& entry, std::uint64_t bits) {
    cell_at(message, entry.offset).bits = bits;
    mark_value(entry, bits);
    return true;
  }

  DYNMSG_HANDLER bool varint(const ParseEntry& entry, Encoding encoding) {
    std::uint64_t raw = 0;
    return read_varint(at, raw) && number(entry, decode(encoding, raw));
  }

  DYNMSG_HANDLER bool closed_enum(const ParseEntry& entry) {
    std::uint64_t raw = 0;
    if (!read_varint(at, raw)) return false;
    if (!entry.closed_enum->declares(static_cast<std::int32_t>(raw))) [[unlikely]] {
      parser.keep_missed_enum(*table, message, entry, raw);
      return refresh();
    }
    if (entry.op == ParseOp::wide_oneof) [[unlikely]] {
      Parser::leave_wide_oneof(*table, message, entry);
      static_cast<void>(refresh());
    }
    return number(entry, decode(Encoding::int32, raw));
  }

  template <class Stored>
  DYNMSG_HANDLER bool fixed(const ParseEntry& entry) {
    at += sizeof(Stored);
    return number(entry, static_cast<std::uint64_t>(load<Stored>(at - sizeof(Stored))));
  }

  DYNMSG_HANDLER bool text(const ParseEntry& entry, bool check) {
    std::uint64_t size = 0;
    if (!read_length(at, limit, size)) return false;
    mark_value(entry, size);
    at += size;
    return parser.take_text(cell_at(message, entry.offset), at - size, size, check);
  }

  /// One more element of a list.
  template <class Element>
  DYNMSG_HANDLER Element& add(const ParseEntry& entry) {
    Cell& list = cell_at(message, entry.offset);
    if (!mark(entry)) {
      list = {{.items = arena.allocate(first_list_size)}, 1, first_list_size / sizeof(Element)};
      return *reinterpret_cast<Element*>(list.items);
    }
    if (list.size == list.capacity) [[unlikely]] {
      parser.grow(list, sizeof(Element), 1);
    }
    return reinterpret_cast<Element*>(list.items)[list.size++];
  }

  DYNMSG_HANDLER bool list_text(const ParseEntry& entry, bool check) {
    std::uint64_t size = 0;
    if (!read_length(at, limit, size)) return false;
    at += size;
    return parser.take_text(add<Cell>(entry), at - size, size, check);
  }

  template <class Stored>
  DYNMSG_HANDLER bool list_fixed(const ParseEntry& entry) {
    add<Stored>(entry) = load<Stored>(at);
    at += sizeof(Stored);
    return true;
  }

  DYNMSG_HANDLER bool list_varint(const ParseEntry& entry) {
    std::uint64_t raw = 0;
    if (!read_varint(at, raw)) return false;
    if (entry.encoding == Encoding::varint64 || entry.encoding == Encoding::zigzag64) {
      add<std::uint64_t>(entry) = decode(entry.encoding, raw);
    } else if (entry.encoding == Encoding::boolean) {
      add<std::uint8_t>(entry) = raw != 0 ? 1 : 0;
    } else if (entry.closed_enum != nullptr &&
               !entry.closed_enum->declares(static_cast<std::int32_t>(raw))) {
      parser.keep_missed_enum(*table, message, entry, raw);
      return refresh();
    } else {
      const bool is_zigzag = entry.encoding == Encoding::zigzag32;
      add<std::uint32_t>(entry) =
          static_cast<std::uint32_t>(is_zigzag ? decode(Encoding::zigzag32, raw) : raw);
    }
    return true;
  }

  DYNMSG_HANDLER bool any_varints(const ParseEntry& entry, std::uint64_t size) {
    at += size;
    return size == 0 || (parser.varints(*table, message, entry, at - size, at) && refresh());
  }

  DYNMSG_HANDLER bool packed_varint(const ParseEntry& entry) {
    std::uint64_t size = 0;
    return read_length(at, limit, size) && any_varints(entry, size);
  }

  /// Most packed lists are short, and would cost less than a call.
  template <class Stored>
  DYNMSG_HANDLER bool packed_plain_varint(const ParseEntry& entry) {
    std::uint64_t size = 0;
    if (!read_length(at, limit, size)) return false;
    if (size - 1 >= short_run_size || mark(entry)) [[unlikely]] {
      return any_varints(entry, size);
    }
    std::byte* const items = arena.allocate((size * sizeof(Stored) + 7) & ~std::size_t{7});
    const char* const end = at + size;
    std::uint32_t count = 0;
    do {
      std::uint64_t raw = 0;
      if (!read_varint(at, raw)) return false;
      reinterpret_cast<Stored*>(items)[count++] = static_cast<Stored>(raw);
    } while (at < end);
    cell_at(message, entry.offset) = {{.items = items}, count, static_cast<std::uint32_t>(size)};
    return at == end;
  }

  DYNMSG_HANDLER bool packed_fixed(const ParseEntry& entry, std::size_t width) {
    std::uint64_t size = 0;
    if (!read_length(at, limit, size) || size % width != 0) return false;
    at += size;
    if (size - 1 >= short_run_size || mark(entry)) {
      parser.fixed_numbers(message, entry, width, at - size, size);
      return refresh();
    }
    std::byte* const items = arena.allocate(16);
    // In two steps, since the block may lie just after the input.
    const auto bytes = load<std::array<std::byte, 16>>(at - size);
    std::memcpy(items, bytes.data(), 16);
    cell_at(message, entry.offset) = {{.items = items},
                                      static_cast<std::uint32_t>(size / width),
                                      static_cast<std::uint32_t>(16 / width)};
    return true;
  }

  DYNMSG_HANDLER Message* create(const MessageTable& type) const {
    return start_message(arena.allocate(type.size), type);
  }

  /// The submessage to parse into: a new element, or the field's own.
  DYNMSG_HANDLER Message* child(const ParseEntry& entry, bool in_list) {
    if (in_list) {
      Message*& element = add<Message*>(entry);
      return element = create(*entry.child);
    }
    Message*& held = cell_at(message, entry.offset).message;
    if (mark(entry)) [[unlikely]] {
      return held;
    }
    return held = create(*entry.child);
  }

  DYNMSG_HANDLER bool enter(const MessageTable* type, Message* submessage, const char* end,
                            std::uint32_t end_tag = 0, std::uint32_t levels = 1) {
    if (top + (levels - 1) >= last_frame) [[unlikely]] {
      return false;
    }
    top += levels;
    *top = {table, message, limit, end_tag, levels * static_cast<std::uint32_t>(sizeof(Frame))};
    table = type;
    message = submessage;
    limit = end;
    return refresh();
  }

  [[gnu::always_inline]] void note_required() const {
    if (lacks_required(*table, message)) [[unlikely]] {
      parser.may_lack_required = true;
    }
  }

  DYNMSG_HANDLER bool leave() {
    table = top->table;
    message = top->message;
    limit = top->limit;
    top = reinterpret_cast<Frame*>(reinterpret_cast<char*>(top) - top->size);
    return refresh();
  }

  DYNMSG_HANDLER bool submessage(const ParseEntry& entry, bool in_list) {
    std::uint64_t size = 0;
    return read_length(at, limit, size) && enter(entry.child, child(entry, in_list), at + size);
  }

  DYNMSG_HANDLER bool group(const ParseEntry& entry, bool in_list) {
    return enter(entry.child, child(entry, in_list), limit, entry.tag + 1);
  }

  DYNMSG_HANDLER static bool take_tag(const char*& next, const char* end, const ParseEntry& part) {
    if (next >= end) return false;
    return load<std::uint8_t>(next++) == part.tag;
  }

  /// Reads a map entry's key or value if it stands next. `part` is its row in the entry's table.
  DYNMSG_HANDLER bool entry_part(const char*& next, const char* end, const ParseEntry& part,
                                 Cell& cell, bool surely_text = false) const {
    if (!take_tag(next, end, part)) return false;
    std::uint64_t raw = 0;
    const auto type = static_cast<WireType>(part.tag & 7);
    if (surely_text || type == WireType::length_delimited) {
      if (!read_length(next, end, raw)) return false;
      next += raw;
      return parser.take_text(cell, next - raw, raw, part.op == ParseOp::utf8);
    }
    if (type == WireType::varint) {
      if (!read_varint(next, raw)) return false;
    } else {
      raw = type == WireType::fixed32 ? load<std::uint32_t>(next) : load<std::uint64_t>(next);
      next += type == WireType::fixed32 ? 4 : 8;
    }
    cell = number_cell(decode(part.encoding, raw));
    return part.closed_enum == nullptr ||
           part.closed_enum->declares(static_cast<std::int32_t>(raw));
  }

  DYNMSG_HANDLER bool map_entry(const ParseEntry& entry, ParseOp op) {
    const char* const start = at;
    std::uint64_t size = 0;
    if (!read_length(at, limit, size) || top == last_frame) return false;
    const char* end = at + size;
    const ParseEntry* parts = entry.child->entries;
    const bool surely_text = op == ParseOp::map_text_message;
    Cell key;
    Cell value;
    const bool plain =
        entry_part(at, end, parts[1], key, surely_text) &&
        (op == ParseOp::map_scalar
             ? entry_part(at, end, parts[2], value) && at == end
             : take_tag(at, end, parts[2]) && read_length(at, end, size) && at + size == end);
    if (!plain) [[unlikely]] {
      at = end;
      return parser.odd_map_entry(*table, message, entry, start, end, top) && refresh();
    }
    Cell& map = cell_at(message, entry.offset);
    if (!mark(entry)) start_map(arena, map);
    const bool text_key = surely_text || parts[1].op >= ParseOp::bytes;
    Cell& stored = find_or_add_entry(arena, map, key, text_key).value;
    if (op == ParseOp::map_scalar) {
      stored = value;
      return true;
    }
    Message* submessage = create(*parts[2].child);
    stored = message_cell(submessage);
    return enter(parts[2].child, submessage, end, 0, 2);
  }
};

#undef DYNMSG_HANDLER

}  // namespace dynmsg::detail

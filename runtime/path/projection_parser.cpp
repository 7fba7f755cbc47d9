// The parser of a projection. It reads the caller's bytes, which have no margin, and copies only
// what it keeps. It stores single numbers and strings itself, and leaves any other field that is
// wanted whole to the full parser. Functions that return a position return null on failure.

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <memory>
#include <optional>

#include "runtime/base/limits.hpp"
#include "runtime/message/edit.hpp"
#include "runtime/path/projection_plan.hpp"
#include "runtime/wire/parser.hpp"
#include "runtime/wire/reader.hpp"
#include "runtime/wire/varint.hpp"

namespace dynmsg::detail {
namespace {

#define DYNMSG_INLINE [[nodiscard, gnu::always_inline]] inline

/// A varint that starts so near the end of the input that it must be read byte by byte.
[[gnu::noinline]] Varint read_last_varint(const char* at, const char* end) noexcept {
  std::uint64_t value = 0;
  for (int shift = 0; at < end; shift += 7) {
    const std::uint64_t byte = load<std::uint8_t>(at++);
    value |= (byte & 0x7f) << shift;
    if (byte < 0x80) return {at, value};
  }
  return {nullptr, 0};
}

/// Sets the field's presence bit, and returns whether it was set before.
[[gnu::always_inline]] inline bool mark_present(Message* message, const ParseEntry& entry) {
  std::uint64_t& word = presence(message)[entry.word];
  const bool was_set = (word & entry.bit()) != 0;
  word = (word & entry.keep) | entry.bit();
  return was_set;
}

/// A field without presence is unset by a zero.
[[gnu::always_inline]] inline void mark_by_value(Message* message, const ParseEntry& entry,
                                                 std::uint64_t value) {
  std::uint64_t& word = presence(message)[entry.word];
  const std::uint64_t is_set = value != 0 || entry.has_presence ? 1 : 0;
  word = (word & entry.keep & ~entry.bit()) | (is_set << entry.shift);
}

[[gnu::always_inline]] inline void store_number(Message* message, const ParseEntry& entry,
                                                std::uint64_t bits) {
  cell_at(message, entry.offset).bits = bits;
  mark_by_value(message, entry, bits);
}

bool is_missed_enum(const FieldDef& field, std::uint64_t raw) {
  return field.closed_enum && !field.enumeration->declares(static_cast<std::int32_t>(raw));
}

/// Passes the numbers with short tags that are not wanted, with no jump through a table. Nine bytes
/// from `end` on must be within the input.
DYNMSG_INLINE const char* skip_numbers(const ProjectionNode& node, const char* at,
                                       const char* end) {
  const auto is_next = [&](ProjectionOp op) { return node.ops[load<std::uint8_t>(at)] == op; };
  while (at < end) {
    while (is_next(ProjectionOp::skip_fixed32)) {
      if (at += 5; at >= end) return at;
    }
    while (is_next(ProjectionOp::skip_varint)) {
      if (load<std::uint8_t>(at + 1) < 0x80) [[likely]] {
        at += 2;
      } else {
        const std::uint64_t stops = ~load<std::uint64_t>(at + 1) & continuation_bits;
        if (stops == 0) return at;
        at += 2 + std::countr_zero(stops) / 8;
      }
      if (at >= end) return at;
    }
    if (is_next(ProjectionOp::skip_fixed32)) continue;
    if (!is_next(ProjectionOp::skip_fixed64)) break;
    at += 9;
  }
  return at;
}

/// Copies 8 to 32 bytes with no branch on their number, and returns whether all are ASCII.
DYNMSG_INLINE bool copy_words(char* to, const char* from, std::size_t size) {
  const auto copy = [&](std::size_t wanted) {
    const std::size_t offset = std::min(wanted, size - 8);
    const auto word = load<std::uint64_t>(from + offset);
    std::memcpy(to + offset, &word, sizeof word);
    return word;
  };
  return ((copy(0) | copy(8) | copy(16) | copy(24)) & continuation_bits) == 0;
}

/// A message that is being read. `top` is its frame of the full parser's stack, and so its depth.
struct ProjectedMessage {
  const ProjectionNode& node;
  Message* data;
  const char* limit;
  Frame* top;
};

/// Recurses once for each level, which the stack of frames bounds.
struct ProjectionParser {
  const ProjectionPlan& plan;
  Arena& arena;
  const char* input_end;
  const Frame* last_frame;
  bool borrow;

  /// Reads up to the message's limit, or through `end_tag` if that is not 0.
  [[gnu::always_inline]] const char* read_fields(const ProjectedMessage& message, const char* at,
                                                 std::uint64_t end_tag) {
    const ProjectionNode& node = message.node;
    const char* const limit = message.limit;
    Message* const data = message.data;
    // Up to here a short tag and a number are within the input, though perhaps not the message.
    const char* const roomy_end = input_end - limit >= 9 ? limit
                                  : input_end - at >= 9  ? input_end - 9
                                                         : at;
    while (at < limit) {
      at = node.skipper.run != nullptr ? node.skipper.run(data, at, limit)
                                       : skip_numbers(node, at, roomy_end);
      if (at >= limit) break;

      const char* const start = at;
      std::uint64_t tag = load<std::uint8_t>(at++);
      ProjectionOp op = node.ops[tag];
      const ProjectedField* field = nullptr;
      if (op > ProjectionOp::long_tag) {
        field = &node.fields[node.positions[tag] - 1U];
      } else if (op == ProjectionOp::long_tag) {
        if (at < limit && load<std::uint8_t>(at) < 0x80) [[likely]] {
          tag += (std::uint64_t{load<std::uint8_t>(at++)} << 7) - 0x80;
        } else if (!varint<5>(--at, tag)) {
          return nullptr;
        }
        field = node.find(tag);
        op = field != nullptr ? field->op : op_to_skip(tag);
      }
      if (op == ProjectionOp::skip_length && at < limit) {
        if (const std::uint8_t size = load<std::uint8_t>(at); size < 0x80 && size < limit - at) {
          at += 1 + size;
          continue;
        }
      }

      std::uint64_t value = 0;
      switch (op) {
        case ProjectionOp::skip_varint:
          if (!varint(at, value)) return nullptr;
          continue;
        case ProjectionOp::skip_fixed32:
          if (limit - at < 4) return nullptr;
          at += 4;
          continue;
        case ProjectionOp::skip_fixed64:
          if (limit - at < 8) return nullptr;
          at += 8;
          continue;
        case ProjectionOp::skip_length:
          if (!length(at, limit, value)) return nullptr;
          at += value;
          continue;
        case ProjectionOp::varint:
          if (!varint(at, value)) return nullptr;
          if (field->entry.op == ParseOp::closed_enum && is_missed_enum(*field->field, value)) {
            continue;
          }
          store_number(data, field->entry, decode(field->encoding, value));
          continue;
        case ProjectionOp::fixed32:
          if (limit - at < 4) return nullptr;
          store_number(data, field->entry,
                       field->encoding == Encoding::sfixed32
                           ? static_cast<std::uint64_t>(load<std::int32_t>(at))
                           : load<std::uint32_t>(at));
          at += 4;
          continue;
        case ProjectionOp::fixed64:
          if (limit - at < 8) return nullptr;
          store_number(data, field->entry, load<std::uint64_t>(at));
          at += 8;
          continue;
        case ProjectionOp::text:
          if (!length(at, limit, value) || !store_text(data, field->entry, at, value)) {
            return nullptr;
          }
          at += value;
          continue;
        case ProjectionOp::skip_group: at = skip_value(tag, at, limit, message.top); break;
        case ProjectionOp::whole: at = whole_fields(message, tag, start, at); break;
        case ProjectionOp::submessage: at = submessage(message, *field, at); break;
        case ProjectionOp::map_entry: at = map_entries(message, *field, start, at); break;
        case ProjectionOp::other_member: at = other_member(message, *field, at); break;
        case ProjectionOp::end_group: return tag == end_tag && at <= limit ? at : nullptr;
        case ProjectionOp::invalid:
        case ProjectionOp::long_tag: return nullptr;
      }
      if (at == nullptr) return nullptr;
    }
    return at == limit && end_tag == 0 ? at : nullptr;
  }

  [[gnu::noinline]] const char* read_nested(const ProjectedMessage& message, const char* at,
                                            std::uint64_t end_tag = 0) {
    return read_fields(message, at, end_tag);
  }

  /// It stays within the input, but may pass the end of its message; that shows later.
  template <int MaxBytes = 10>
  DYNMSG_INLINE bool varint(const char*& at, std::uint64_t& value) const {
    if (input_end - at >= 10) [[likely]] {
      return read_varint<MaxBytes>(at, value);
    }
    if (at < input_end && load<std::uint8_t>(at) < 0x80) {
      value = load<std::uint8_t>(at++);
      return true;
    }
    const Varint last = read_last_varint(at, input_end);
    if (last.end == nullptr || last.end - at > MaxBytes) return false;
    at = last.end;
    value = last.value;
    return true;
  }

  DYNMSG_INLINE bool length(const char*& at, const char* limit, std::uint64_t& size) const {
    return varint<5>(at, size) && static_cast<std::ptrdiff_t>(size) <= limit - at;
  }

  const char* skip_value(std::uint64_t tag, const char* at, const char* limit, Frame* top) {
    std::uint64_t size = 0;
    switch (op_to_skip(tag)) {
      case ProjectionOp::skip_varint: return varint(at, size) && at <= limit ? at : nullptr;
      case ProjectionOp::skip_fixed32: return limit - at >= 4 ? at + 4 : nullptr;
      case ProjectionOp::skip_fixed64: return limit - at >= 8 ? at + 8 : nullptr;
      case ProjectionOp::skip_length: return length(at, limit, size) ? at + size : nullptr;
      case ProjectionOp::skip_group:
        if (top == last_frame) return nullptr;
        return read_nested({plan.skip_all, nullptr, limit, top + 1}, at, tag + 1);
      default: return nullptr;
    }
  }

  DYNMSG_INLINE bool store_text(Message* message, const ParseEntry& entry, const char* at,
                                std::size_t size) const {
    bool is_plain = false;
    if (!borrow || size < bulk_size) [[likely]] {
      auto* copy = reinterpret_cast<char*>(arena.allocate((size + 15) & ~std::size_t{15}));
      if (size - 8 <= 24) {
        is_plain = copy_words(copy, at, size);
      } else if (size - 1 < 16 && input_end - at >= 16) {
        std::memcpy(copy, at, 16);  // A fixed size costs less than a call.
      } else {
        std::memcpy(copy, at, size);
      }
      at = copy;
    }
    cell_at(message, entry.offset) = text_cell({at, size});
    mark_by_value(message, entry, size);
    return is_plain || entry.op != ParseOp::utf8 || is_ascii(at, size) || is_utf8({at, size});
  }

  /// Has the full parser merge the fields in [start, end) into the message.
  const char* parse_whole(const ProjectedMessage& message, const char* start, const char* end) {
    const MessageTable& table = *message.node.table;
    const std::string_view bytes(start, static_cast<std::size_t>(end - start));
    Parser parser{arena, Input(arena, table, bytes, borrow), last_frame};
    const bool read =
        parser.run(table, message.data, parser.input.begin(), parser.input.end(), message.top);
    // Numbers that a closed enum lacks have become unknown fields.
    clear_bit(message.data, table.field_count);
    return read ? end : nullptr;
  }

  /// Takes a list's elements together, as far as they follow each other.
  [[gnu::noinline]] const char* whole_fields(const ProjectedMessage& message, std::uint64_t tag,
                                             const char* start, const char* at) {
    const char* end = nullptr;
    std::uint64_t next_tag = 0;
    do {
      end = at = skip_value(tag, at, message.limit, message.top);
      if (end == nullptr) return nullptr;
    } while (at < message.limit && varint<5>(at, next_tag) && next_tag == tag);
    return parse_whole(message, start, end);
  }

  [[gnu::noinline]] const char* other_member(const ProjectedMessage& message,
                                             const ProjectedField& field, const char* at) {
    const char* const end = skip_value(field.entry.tag, at, message.limit, message.top);
    std::uint64_t raw = 0;
    if (field.field->closed_enum && varint(at, raw) && is_missed_enum(*field.field, raw))
      return end;
    Parser::leave_wide_oneof(*message.node.table, message.data, field.entry);
    return end;
  }

  [[nodiscard]] Message* create(const MessageTable& table) const {
    return start_message(arena.allocate(table.size), table);
  }

  /// The submessage that a field on the wire adds to: a new element, or the field's own.
  [[nodiscard]] Message* child_of(const ProjectedMessage& message,
                                  const ProjectedField& field) const {
    const MessageTable& table = *message.node.table;
    if (field.field->cardinality == Cardinality::list) {
      return append_child({table.def, message.data, &arena}, *field.field).data;
    }
    if (field.entry.op == ParseOp::wide_oneof) {
      Parser::leave_wide_oneof(table, message.data, field.entry);
    }
    Message*& held = cell_at(message.data, field.entry.offset).message;
    if (!mark_present(message.data, field.entry)) held = create(*field.child->table);
    return held;
  }

  [[gnu::noinline]] const char* submessage(const ProjectedMessage& message,
                                           const ProjectedField& field, const char* at) {
    const bool is_group = op_to_skip(field.entry.tag) == ProjectionOp::skip_group;
    std::uint64_t size = 0;
    if (message.top == last_frame || (!is_group && !length(at, message.limit, size))) {
      return nullptr;
    }
    return read_nested({*field.child, child_of(message, field),
                        is_group ? message.limit : at + size, message.top + 1},
                       at, is_group ? field.entry.tag + 1 : 0);
  }

  /// The last key among an entry's fields, wherever it stands. Nothing if the entry is damaged.
  [[gnu::noinline]] std::optional<ProjectedKey::Rank> find_key(const ProjectedField& map,
                                                               const char* at, const char* end,
                                                               Frame* top) {
    const KindInfo& kind = info(map.field->map_key().kind);
    const std::uint64_t key_tag = 8 | static_cast<std::uint64_t>(kind.wire_type);
    ProjectedKey::Rank key;
    while (at != end) {
      std::uint64_t tag = 0;
      if (!varint<5>(at, tag)) return std::nullopt;
      const char* value = at;
      at = skip_value(tag, at, end, top);
      if (at == nullptr) return std::nullopt;
      if (tag != key_tag) continue;
      std::uint64_t raw = 0;
      if (kind.wire_type == WireType::fixed32 || kind.wire_type == WireType::fixed64) {
        std::memcpy(&raw, value, static_cast<std::size_t>(at - value));
      } else if (!varint(value, raw)) {
        return std::nullopt;
      }
      key = kind.is_text() ? ProjectedKey::Rank{raw, {value, raw}}
                           : ProjectedKey::Rank{decode(kind.encoding, raw), {}};
    }
    return key;
  }

  /// The size of the key if the entry is a short string key and then a short value, or else -1.
  DYNMSG_INLINE static std::ptrdiff_t plain_key_size(const char* at, std::ptrdiff_t size) {
    if (size < 4 || size > 0x7f || at[0] != 0x0a) return -1;
    const std::ptrdiff_t key = load<std::uint8_t>(at + 1);
    const std::ptrdiff_t value = size - key - 4;
    return value >= 0 && load<std::uint16_t>(at + 2 + key) == (0x12 | (value << 8)) ? key : -1;
  }

  DYNMSG_INLINE static const ProjectedKey* find_wanted(const ProjectedField& map,
                                                       const ProjectedKey::Rank& key) {
    if (((map.key_filter >> (key.first % 64)) & 1) == 0) return nullptr;
    const auto found = std::partition_point(
        map.keys.begin(), map.keys.end() - 1,
        [&](const ProjectedKey& wanted) { return ProjectedKey::rank_of(wanted.key) < key; });
    return ProjectedKey::rank_of(found->key) == key ? &*found : nullptr;
  }

  /// Reads an entry whose value is a message that is wanted in part.
  [[gnu::noinline]] const char* partial_entry(const ProjectedMessage& message,
                                              const ProjectedField& field,
                                              const ProjectionNode& node, const char* at,
                                              const char* end) {
    Message* const entry = create(*node.table);
    if (read_nested({node, entry, end, message.top + 1}, at) == nullptr) return nullptr;
    const FieldDef& key = field.field->map_key();
    const FieldDef& value = field.field->map_value();
    const bool is_text = info(key.kind).is_text();
    Cell& map = cell_at(message.data, field.entry.offset);
    if (!mark_present(message.data, field.entry)) start_map(arena, map);
    const Cell child =
        is_set(entry, value) ? read(entry, value) : message_cell(create(*value.message->table));
    const Cell key_cell = is_text && !is_set(entry, key) ? empty_text() : read(entry, key);
    find_or_add_entry(arena, map, key_cell, is_text).value = child;
    return end;
  }

  /// Reads a map's entries, as far as they follow each other.
  [[gnu::noinline]] const char* map_entries(const ProjectedMessage& message,
                                            const ProjectedField& field, const char* start,
                                            const char* at) {
    if (message.top == last_frame) return nullptr;
    const char* const limit = message.limit;
    const bool has_text_keys = info(field.field->map_key().kind).is_text();
    for (;; start = at++) {
      std::uint64_t size = 0;
      if (!length(at, limit, size)) return nullptr;
      const char* const end = at + size;
      const ProjectionNode* node = field.child;
      bool is_wanted = node != nullptr;
      if (!is_wanted) {
        const ProjectedKey* wanted = nullptr;
        if (const auto plain = has_text_keys ? plain_key_size(at, end - at) : -1; plain >= 0) {
          const auto key_size = static_cast<std::size_t>(plain);
          wanted = find_wanted(field, {key_size, {at + 2, key_size}});
        } else if (const auto key = find_key(field, at, end, message.top + 1)) {
          wanted = find_wanted(field, *key);
        } else {
          return nullptr;
        }
        is_wanted = wanted != nullptr;
        if (is_wanted) node = wanted->entry;
      }
      if (is_wanted && (node != nullptr ? partial_entry(message, field, *node, at, end)
                                        : parse_whole(message, start, end)) == nullptr) {
        return nullptr;
      }
      at = end;
      if (at == limit || load<std::uint8_t>(at) != field.entry.short_tag) return at;
    }
  }
};

#undef DYNMSG_INLINE

[[gnu::noinline]] bool parse_projected_deep(const ProjectionPlan& plan, const Target& target,
                                            std::string_view bytes, std::size_t max_depth,
                                            bool borrow) {
  const auto stack = std::make_unique<Frame[]>(max_depth + 1);
  const char* const end = bytes.data() + bytes.size();
  ProjectionParser parser{plan, *target.arena, end, stack.get() + max_depth, borrow};
  return parser.read_nested({*plan.root, target.data, end, stack.get()}, bytes.data()) != nullptr;
}

}  // namespace

bool parse_projected(const ProjectionPlan& plan, const Target& target, std::string_view bytes,
                     std::size_t max_depth, bool borrow) {
  if (bytes.empty() || plan.root->fields.empty()) return true;
  std::array<Frame, Limits{}.max_depth + 1> stack;
  if (max_depth >= stack.size()) [[unlikely]] {
    return parse_projected_deep(plan, target, bytes, max_depth, borrow);
  }
  const char* const end = bytes.data() + bytes.size();
  ProjectionParser parser{plan, *target.arena, end, stack.data() + max_depth, borrow};
  return parser.read_fields({*plan.root, target.data, end, stack.data()}, bytes.data(), 0) !=
         nullptr;
}

}  // namespace dynmsg::detail

#pragma once

#include <cstdint>

#include <dynmsg/fwd.hpp>
#include <dynmsg/layout.hpp>
#include <dynmsg/types.hpp>

// The flat tables that parsing, serializing, equality and hashing walk.
//
// A message is one block: 64-bit presence words, then a cell for each field. Bit n belongs to the
// field of index n, and the bit after the last field to the unknown fields. A cell means nothing
// while its bit is clear. The members of a oneof share one cell.

namespace dynmsg::detail {

struct MessageTable;
struct ParseCall;
struct WriteCall;

struct PresenceMask {
  std::uint32_t word;
  std::uint64_t bits;
};

/// How a number is stored and written. Kinds that differ only in name share one.
/// The engine tests ranges, so order matters.
enum class Encoding : std::uint8_t {
  int32,
  uint32,
  varint64,
  zigzag32,
  zigzag64,
  boolean,
  fixed32,
  sfixed32,
  fixed64,
  float32,
  float64,
};

/// What the parser does on a tag.
enum class ParseOp : std::uint8_t {
  int32,
  uint32,
  varint64,
  zigzag32,
  zigzag64,
  boolean,
  closed_enum,
  fixed32,
  sfixed32,
  fixed64,
  bytes,
  utf8,
  message,
  group,
  list_varint,
  list_fixed32,
  list_fixed64,
  list_bytes,
  list_utf8,
  list_message,
  list_group,
  packed_varint,
  packed_varint32,  ///< The commonest two kinds of `packed_varint`, whose values need no work.
  packed_varint64,
  packed_fixed32,
  packed_fixed64,
  map_scalar,
  map_message,
  map_text_message,  ///< The commonest kind of `map_message`.
  /// Clears a oneof's members in other presence words, then does `ParseEntry::then`.
  wide_oneof,
  /// The entry is vacant.
  unknown,
};

/// One field as the parser needs it. Storing a value makes the field's presence word
/// `(word & keep) | bit()`, which also unsets the rest of a oneof.
struct alignas(32) ParseEntry {
  std::uint32_t tag = 0;
  std::uint32_t offset = 0;
  std::uint64_t keep = 0;
  std::uint16_t short_tag = UINT16_MAX;  ///< The tag, if it takes one byte.
  std::uint16_t word = 0;
  std::uint8_t shift = 0;
  bool has_presence = false;
  ParseOp op = ParseOp::unknown;
  union {
    ParseOp then;       ///< For `wide_oneof`.
    Encoding encoding;  ///< For lists of numbers.
  };
  union {
    const MessageTable* child = nullptr;  ///< The entry type, for a map.
    const EnumDef* closed_enum;           ///< Null for numbers that need no check.
  };

  [[nodiscard]] std::uint64_t bit() const noexcept { return std::uint64_t{1} << shift; }
  [[nodiscard]] std::uint32_t index() const noexcept { return word_bits * word + shift; }
};

/// What a field's cell holds, for the walks over set fields. They test ranges, so order matters.
enum class Shape : std::uint8_t {
  varint,
  zigzag,
  fixed32,
  fixed64,
  float32,
  float64,
  text,
  message,
  group,
  set_item,  ///< An extension of a MessageSet.
  numbers,
  packed_numbers,
  texts,
  messages,
  groups,
  map,
  unknown,
};

/// One field as serializing, equality and hashing need it.
struct alignas(32) FieldTable {
  std::uint64_t tag_bytes = 0;  ///< The encoded tag, in the last bytes, for writing backwards.
  const MessageTable* child = nullptr;  ///< The entry type, for a map.
  std::uint32_t offset = 0;
  std::uint32_t number = 0;
  Shape shape = Shape::unknown;
  Encoding encoding = Encoding::int32;
  std::uint8_t tag_size = 0;
  std::uint8_t width = 0;  ///< Bytes for each element of a list.
};

struct alignas(64) MessageTable {
  /// A tag's entry is at `(tag & entry_mask) >> 3` if its `tag` matches. If not, it is either
  /// unknown or among `other_entries`.
  const ParseEntry* entries = nullptr;
  const FieldTable* fields = nullptr;  ///< By presence bit, so the last is the unknown fields.
  std::uint32_t entry_mask = 0;
  std::uint32_t size = 0;  ///< Of a message, in bytes.
  std::uint32_t word_count = 0;
  std::uint32_t field_count = 0;
  std::uint64_t first_required = 0;  ///< The required bits of word 0.
  std::uint32_t later_required_count = 0;
  bool has_required = false;
  bool message_set = false;
  const PresenceMask* later_required = nullptr;  ///< The required bits of the other words.
  const MessageDef* def = nullptr;
  /// Ascending by tag: fields that lost their place in `entries` to another, and the packed or
  /// unpacked form that a list was not declared with.
  const ParseEntry* other_entries = nullptr;
  std::uint32_t other_entry_count = 0;

  // Null unless the schema is specialized. Both take how many levels may follow below.
  bool (*parse_code)(ParseCall*, Message*, const char* at, const char* limit,
                     std::size_t levels) = nullptr;
  char* (*write_code)(WriteCall*, const Message*, char* at, std::ptrdiff_t levels) = nullptr;
};

}  // namespace dynmsg::detail

#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

#include <dynmsg/fwd.hpp>

// As much of a message's memory as reading a field needs. A call into the library would cost more
// than the read itself, so the accessors are inline. Programs use none of this; it may change
// with the library's soname.

namespace dynmsg {

enum class ValueKind : std::uint8_t;

namespace detail {

struct Entry;

/// One value. A number or a message takes only the first 8 bytes, and in a message no more exist.
///
/// A number's `bits` are sign-extended if it is signed or an enum, and zero-extended otherwise;
/// a float's are its IEEE bits. Stored text of under 4 KiB has the arena's margin around it.
struct Cell {
  union {
    std::uint64_t bits;
    const char* chars;
    Message* message;
    std::byte* items;
    Entry* entries;
    Cell* unknown;  ///< Text: the unknown fields in wire format.
  };
  std::uint32_t size;      ///< Bytes of text, or elements in use.
  std::uint32_t capacity;  ///< In the same unit; 0 for text that has no block of its own.

  [[nodiscard]] std::string_view text() const noexcept { return {chars, size}; }
  /// A list's elements: numbers at their own width, `Cell` for text, `Message*` for messages.
  template <class T>
  [[nodiscard]] std::span<T> elements() const noexcept {
    return {reinterpret_cast<T*>(items), size};
  }
};

/// One entry of a map. A key that is a number has size 0.
struct Entry {
  Cell key;
  Cell value;

  /// Large maps leave a gap where an entry was erased. Every walk must skip those.
  static constexpr std::uint32_t gap_mark = UINT32_MAX;
  [[nodiscard]] bool is_gap() const noexcept { return key.capacity == gap_mark; }
};

/// A map with more room than this is large.
inline constexpr std::uint32_t small_map_capacity = 32;

/// A message starts with presence words of this many bits.
inline constexpr std::uint32_t word_bits = 64;

/// The first part of a `FieldDef`. Equal types agree on `index` and `offset`.
struct FieldLayout {
  const MessageDef* parent = nullptr;  ///< The extended type, for an extension.
  std::uint32_t index = 0;             ///< In `parent->fields`, and of the field's presence bit.
  std::uint32_t offset = 0;            ///< Of the field's cell in a message.
  std::uint32_t word = 0;              ///< The presence word of that bit.
  ValueKind whole_kind{};              ///< Of the field's value, which may be a list or a map.
  ValueKind element_kind{};            ///< Of a list's elements, or of a map's values.
  ValueKind key_kind{};
  std::uint8_t element_width = 0;
  Cell unset{};                     ///< What the field reads as while it is unset.
  const void* whole_def = nullptr;  ///< These two go with the kinds in a `Value`.
  const void* element_def = nullptr;
  std::uint64_t element_mask = 0;  ///< The bits of an element's first 8 bytes that are its own.
  std::uint64_t element_sign = 0;  ///< Its sign bit, or 0.

  [[nodiscard]] bool is_set_in(const Message* message) const noexcept {
    return ((reinterpret_cast<const std::uint64_t*>(message)[word] >> (index % word_bits)) & 1) !=
           0;
  }
  /// Means nothing while the field is unset.
  [[nodiscard]] const Cell& stored_in(const Message* message) const noexcept {
    return *reinterpret_cast<const Cell*>(reinterpret_cast<const std::byte*>(message) + offset);
  }
  /// Its `size` can always be read, but means nothing for a number or a message.
  [[nodiscard]] const Cell& cell_in(const Message* message) const noexcept {
    return is_set_in(message) ? stored_in(message) : unset;
  }
  /// The same holds for this one. It reads into the arena's margin rather than branch on the width.
  [[nodiscard, gnu::no_sanitize_address]] Cell element_of(const Cell& list,
                                                          std::size_t position) const noexcept {
    const std::byte* place = list.items + position * element_width;
    Cell cell{};
    __builtin_memcpy(&cell.bits, place, sizeof cell.bits);
    __builtin_memcpy(&cell.size, place + sizeof cell.bits, sizeof cell.size);
    cell.bits = ((cell.bits & element_mask) ^ element_sign) - element_sign;
    return cell;
  }
};

[[nodiscard]] inline const FieldLayout& layout_of(const FieldDef* field) noexcept {
  return *reinterpret_cast<const FieldLayout*>(field);
}

}  // namespace detail
}  // namespace dynmsg

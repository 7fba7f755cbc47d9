#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

#include "runtime/message/storage.hpp"
#include "runtime/wire/floats.hpp"
#include "runtime/wire/output.hpp"
#include "runtime/wire/packed_output.hpp"
#include "runtime/wire/varint.hpp"
#include "runtime/wire/write_call.hpp"

namespace dynmsg::detail {

/// Elements of a list are often tiny, and a call for each would cost more than its fields.
enum class Calls : std::uint8_t { made, inlined };

/// Writes messages backwards in one pass. Every function takes the position, writes before it, and
/// returns the new one.
///
/// `Policy` derives from this class and decides what differs between plain and canonical bytes:
///   - `canonical`: whether all NaNs are written alike;
///   - `message<Calls>(at, table, data)`: one message, usually by `set_fields`;
///   - `entries(at, field, map)`: a map, by `map_entry` for each;
///   - `key_order()`: a stack for sorting maps, or null if they keep their order;
///   - `too_deep(at, table, data)`: a message below the last level.
template <class Policy>
class Encoder {
  friend Policy;
  explicit Encoder(std::size_t size_limit) noexcept : output(size_limit) {}

 public:
  /// A message and `depth` levels below it, as all of the output.
  [[gnu::always_inline]] char* tree(const MessageTable& table, const Message* data,
                                    std::ptrdiff_t depth) {
    if (table.write_code != nullptr) {
      WriteCall call{&output, policy().key_order(), this, field_for_code, message_for_code};
      char* const at = table.write_code(&call, data, output.start(), depth);
      if (at == nullptr) std::rethrow_exception(call.exception);
      return at;
    }
    levels_left = depth;
    return policy().template message<Calls::made>(output.start(), table, data);
  }

  BackwardOutput output;

 protected:
  /// All set fields; the unknown ones too, as they were read, if there are any.
  template <Calls Style>
  [[gnu::always_inline]] char* set_fields(char* at, const MessageTable& table,
                                          const Message* data) {
    if (table.word_count > 1) [[unlikely]] {
      at = later_words(at, table, data);
    }
    if (Style == Calls::inlined) return each_marked(at, table.fields, data, presence(data)[0]);
    return marked_fields(at, table.fields, data, presence(data)[0]);
  }

  /// Any field. The commonest shapes have a shorter way.
  [[gnu::noinline]] char* field(char* at, const FieldTable& field, const Cell& cell) {
    at = output.room(at);
    switch (field.shape) {
      case Shape::varint: return tag(write_varint_before(at, cell.bits), field);
      case Shape::zigzag: return tag(write_varint_before(at, zigzag(cell.bits)), field);
      case Shape::fixed32: return tag(fixed<std::uint32_t>(at, cell.bits, false), field);
      case Shape::fixed64: return tag(fixed<std::uint64_t>(at, cell.bits, false), field);
      case Shape::float32: return tag(fixed<std::uint32_t>(at, cell.bits, true), field);
      case Shape::float64: return tag(fixed<std::uint64_t>(at, cell.bits, true), field);
      case Shape::text: return tag(text(at, cell), field);
      case Shape::message: return tag(submessage(at, field, cell.message), field);
      case Shape::group: return group(at, field, cell.message);
      case Shape::set_item: return set_item(at, field, cell.message);
      case Shape::numbers: return numbers(at, field, cell, true);
      case Shape::packed_numbers: return packed(at, field, cell);
      case Shape::texts: return texts(at, field, cell);
      case Shape::messages: return messages(at, field, cell);
      case Shape::groups:
        for (std::size_t index = cell.size; index-- > 0;) {
          at = group(output.room(at), field, cell.elements<Message*>()[index]);
        }
        return at;
      case Shape::map: return policy().entries(at, field, cell);
      case Shape::unknown: return output.add_lasting(at, cell.unknown->text());
    }
    __builtin_unreachable();
  }

  [[gnu::always_inline]] char* map_entry(char* at, const FieldTable& map, const Entry& entry) {
    const std::size_t end = output.written(at);
    const FieldTable* parts = map.child->fields;
    --levels_left;
    at = entry_part(at, parts[1], entry.value);
    at = entry_part(at, parts[0], entry.key);
    ++levels_left;
    return tag(length(at, end), map);
  }

  std::ptrdiff_t levels_left = 0;

 private:
  Policy& policy() noexcept { return static_cast<Policy&>(*this); }

  static char* field_for_code(void* self, char* at, const FieldTable& field, const Cell& cell,
                              std::ptrdiff_t levels) {
    auto& encoder = *static_cast<Encoder*>(self);
    encoder.levels_left = levels;
    return encoder.field(at, field, cell);
  }

  static char* message_for_code(void* self, char* at, const MessageTable& table,
                                const Message* data, std::ptrdiff_t levels) {
    auto& encoder = *static_cast<Encoder*>(self);
    encoder.levels_left = levels;
    return encoder.policy().template message<Calls::made>(at, table, data);
  }

  /// The fields of one presence word. Tests for the commonest shapes cost less than a jump table.
  [[gnu::noinline]] char* marked_fields(char* at, const FieldTable* fields, const Message* data,
                                        std::uint64_t bits) {
    return each_marked(at, fields, data, bits);
  }

  [[gnu::always_inline]] char* each_marked(char* at, const FieldTable* fields, const Message* data,
                                           std::uint64_t bits) {
    while (bits != 0) {
      const std::uint64_t index = highest_bit(bits);
      bits ^= std::uint64_t{1} << index;
      const FieldTable& next = fields[index];
      const Cell& cell = cell_at(data, next.offset);
      if (next.shape == Shape::varint) {
        at = tag(write_varint_before(output.room(at), cell.bits), next);
      } else if (next.shape == Shape::text) {
        at = tag(text(output.room(at), cell), next);
      } else if (next.shape == Shape::message) {
        at = tag(submessage(at, next, cell.message), next);
      } else if (next.shape == Shape::messages) {
        at = messages(at, next, cell);
      } else if (next.shape == Shape::texts) {
        at = texts(at, next, cell);
      } else if (next.shape == Shape::float32) {
        at = tag(fixed<std::uint32_t>(output.room(at), cell.bits, true), next);
      } else if (next.shape == Shape::float64) {
        at = tag(fixed<std::uint64_t>(output.room(at), cell.bits, true), next);
      } else if (next.shape == Shape::packed_numbers) {
        at = packed(at, next, cell);
      } else {
        at = field(at, next, cell);
      }
    }
    return at;
  }

  [[gnu::noinline]] char* later_words(char* at, const MessageTable& table, const Message* data) {
    for (std::uint32_t word = table.word_count - 1; word != 0; --word) {
      at = marked_fields(at, table.fields + word_bits * word, data, presence(data)[word]);
    }
    return at;
  }

  [[gnu::noinline]] char* messages(char* at, const FieldTable& field, const Cell& list) {
    Message* const* const first = list.elements<Message*>().data();
    Message* const* item = first + list.size;
    do {
      at = tag(submessage<Calls::inlined>(at, field, *--item), field);
    } while (item != first);
    return at;
  }

  [[gnu::noinline]] char* texts(char* at, const FieldTable& field, const Cell& list) {
    const Cell* const first = list.elements<Cell>().data();
    const Cell* item = first + list.size;
    do {
      at = tag(text(output.room(at), *--item), field);
    } while (item != first);
    return at;
  }

  [[gnu::always_inline]] static char* tag(char* at, const FieldTable& field) noexcept {
    std::memcpy(at - 8, &field.tag_bytes, 8);
    return at - field.tag_size;
  }

  /// The length of all that was written since `written` was `end`.
  [[gnu::always_inline]] char* length(char* at, std::size_t end) {
    const std::size_t size = output.written(at) - end;
    return write_varint_before(output.room(at), size);
  }

  template <class Bits>
  [[gnu::always_inline]] static char* fixed(char* at, std::uint64_t wide, bool is_float) noexcept {
    auto bits = static_cast<Bits>(wide);
    if (Policy::canonical && is_float) bits = canonical_float(bits);
    std::memcpy(at - sizeof bits, &bits, sizeof bits);
    return at - sizeof bits;
  }

  /// Bytes of the arena and their length.
  [[gnu::always_inline]] char* counted(char* at, const char* bytes, std::size_t size) {
    if (size <= 32) [[likely]] {
      copy_with_margin<32>(at - 32, bytes + size - 32);
      at -= size + 1;
      *at = static_cast<char>(size);
      return at;
    }
    return long_counted(at, bytes, size);
  }

  [[gnu::noinline]] char* long_counted(char* at, const char* bytes, std::size_t size) {
    constexpr std::size_t worth_a_call = 256;
    if (size > worth_a_call)
      return write_varint_before(output.add_lasting(at, {bytes, size}), size);
    at = output.room(at, size) - size;
    for (auto left = static_cast<std::ptrdiff_t>(size); left > 0; left -= 32) {
      copy_with_margin<32>(at + left - 32, bytes + left - 32);
    }
    return write_varint_before(at, size);
  }

  [[gnu::always_inline]] char* text(char* at, const Cell& cell) {
    return counted(at, cell.chars, cell.size);
  }

  template <Calls Style = Calls::made>
  [[gnu::always_inline]] char* body(char* at, const FieldTable& field, const Message* data) {
    if (levels_left <= 0) [[unlikely]] {
      return policy().too_deep(at, *field.child, data);
    }
    --levels_left;
    at = policy().template message<Style>(at, *field.child, data);
    ++levels_left;
    return at;
  }

  template <Calls Style = Calls::made>
  [[gnu::always_inline]] char* submessage(char* at, const FieldTable& field, const Message* data) {
    const std::size_t end = output.written(at);
    return length(body<Style>(at, field, data), end);
  }

  char* group(char* at, const FieldTable& field, const Message* data) {
    at = tag(at, field);
    ++*at;  // The end tag's wire type is one more than the start tag's.
    return tag(output.room(body(at, field, data)), field);
  }

  [[gnu::noinline]] char* set_item(char* at, const FieldTable& field, const Message* data) {
    *--at = 0x0c;  // Group 1 ends.
    at = submessage(at, field, data);
    *--at = 0x1a;  // Field 3: the message.
    at = write_varint_before(at, field.number);
    *--at = 0x10;  // Field 2: the type id.
    *--at = 0x0b;  // Group 1 starts.
    return at;
  }

  [[gnu::always_inline]] char* entry_part(char* at, const FieldTable& part, const Cell& cell) {
    if (part.shape == Shape::text) return tag(text(output.room(at), cell), part);
    if (part.shape == Shape::message) return tag(submessage(at, part, cell.message), part);
    return field(at, part, cell);
  }

  template <class Stored, class Write>
  [[gnu::always_inline]] char* each(char* at, const FieldTable& field, const Cell& list,
                                    bool tagged, Write write) {
    const std::span<Stored> items = list.elements<Stored>();
    for (auto item = items.rbegin(); item != items.rend(); ++item) {
      at = write(output.room(at), static_cast<std::uint64_t>(*item));
      if (tagged) at = tag(at, field);
    }
    return at;
  }

  [[gnu::noinline]] char* numbers(char* at, const FieldTable& field, const Cell& list,
                                  bool tagged) {
    const auto plain = [](char* to, std::uint64_t bits) { return write_varint_before(to, bits); };
    const auto folded = [](char* to, std::uint64_t bits) {
      return write_varint_before(to, zigzag(bits));
    };
    const auto fixed_width = [&](char* to, std::uint64_t bits) {
      return field.width == 4 ? fixed<std::uint32_t>(to, bits, holds_floats(field))
                              : fixed<std::uint64_t>(to, bits, holds_floats(field));
    };
    switch (field.encoding) {
      case Encoding::int32: return each<std::int32_t>(at, field, list, tagged, plain);
      case Encoding::uint32: return each<std::uint32_t>(at, field, list, tagged, plain);
      case Encoding::varint64: return each<std::uint64_t>(at, field, list, tagged, plain);
      case Encoding::boolean: return each<std::uint8_t>(at, field, list, tagged, plain);
      case Encoding::zigzag32: return each<std::int32_t>(at, field, list, tagged, folded);
      case Encoding::zigzag64: return each<std::int64_t>(at, field, list, tagged, folded);
      default:
        return field.width == 4 ? each<std::uint32_t>(at, field, list, tagged, fixed_width)
                                : each<std::uint64_t>(at, field, list, tagged, fixed_width);
    }
  }

  [[gnu::noinline]] char* packed(char* at, const FieldTable& field, const Cell& list) {
    // From `boolean` on, a list is stored as the wire has it.
    if (field.encoding >= Encoding::boolean && !(Policy::canonical && has_nan(field, list))) {
      return tag(counted(output.room(at), list.chars, std::size_t{list.size} * field.width), field);
    }
    const std::size_t end = output.written(at);
    at = field.encoding < Encoding::boolean ? write_varints(output, at, field, list)
                                            : numbers(at, field, list, false);
    return tag(length(at, end), field);
  }
};

}  // namespace dynmsg::detail

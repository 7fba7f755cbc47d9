// What inline code compiles into programs, on 64-bit Linux. abi_test.py compiles this file. Whoever
// changes a number here must raise `soversion` in meson.build, once between two releases.

#include <cstddef>

#include <dynmsg/message.hpp>
#include <dynmsg/schema.hpp>

#define PIN_SIZE(type, size) static_assert(sizeof(type) == (size))
#define PIN(type, member, offset, size) \
  static_assert(offsetof(type, member) == (offset) && sizeof(decltype(type::member)) == (size))

namespace dynmsg::detail {

PIN_SIZE(Cell, 16);
PIN(Cell, bits, 0, 8);
PIN(Cell, size, 8, 4);
PIN(Cell, capacity, 12, 4);

PIN_SIZE(Entry, 32);
PIN(Entry, key, 0, 16);
PIN(Entry, value, 16, 16);
static_assert(Entry::gap_mark == 0xffff'ffff && small_map_capacity == 32 && word_bits == 64);

PIN(FieldLayout, parent, 0, 8);
PIN(FieldLayout, index, 8, 4);
PIN(FieldLayout, offset, 12, 4);
PIN(FieldLayout, word, 16, 4);
PIN(FieldLayout, whole_kind, 20, 1);
PIN(FieldLayout, element_kind, 21, 1);
PIN(FieldLayout, key_kind, 22, 1);
PIN(FieldLayout, element_width, 23, 1);
PIN(FieldLayout, unset, 24, 16);
PIN(FieldLayout, whole_def, 40, 8);
PIN(FieldLayout, element_def, 48, 8);
PIN(FieldLayout, element_mask, 56, 8);
PIN(FieldLayout, element_sign, 64, 8);

constexpr bool are_numbered_in_order(auto... values) {
  int next = 0;
  return ((static_cast<int>(values) == next++) && ...);
}
static_assert(are_numbered_in_order(ValueKind::boolean, ValueKind::signed_integer,
                                    ValueKind::unsigned_integer, ValueKind::float32,
                                    ValueKind::float64, ValueKind::string, ValueKind::bytes,
                                    ValueKind::enumeration, ValueKind::message, ValueKind::list,
                                    ValueKind::map));

// The classes have this name for a friend.
struct Access {
  PIN_SIZE(Value, 32);
  PIN(Value, bits_, 0, 8);
  PIN(Value, size_, 8, 8);
  PIN(Value, def_, 16, 8);
  PIN(Value, kind_, 24, 1);

  PIN_SIZE(Schema, 8);
  PIN_SIZE(MessageType, 8);
  PIN_SIZE(Field, 8);
  PIN_SIZE(FieldArg, 24);
  PIN(FieldArg, field_, 0, 8);
  PIN(FieldArg, name_, 8, 16);

  PIN(Source, type, 0, 8);
  PIN(Source, data, 8, 8);
  PIN_SIZE(MessageView, 16);
  PIN_SIZE(MessageRef, 24);
  PIN(MessageRef, source_, 0, 16);
  PIN_SIZE(DynamicMessage, 32);
  PIN(DynamicMessage, source_, 0, 16);
  PIN_SIZE(SetFields, 16);

  PIN_SIZE(ListView, 16);
  PIN(ListView, field_, 0, 8);
  PIN(ListView, data_, 8, 8);
  PIN_SIZE(ListRef, 40);
  PIN_SIZE(MapView, 16);
  PIN(MapView, field_, 0, 8);
  PIN(MapView, data_, 8, 8);
  PIN_SIZE(MapRef, 40);
};

PIN_SIZE(Error, 16);
PIN_SIZE(Exception, 40);
PIN_SIZE(Result<void>, 24);
PIN_SIZE(Result<DynamicMessage>, 64);

}  // namespace dynmsg::detail

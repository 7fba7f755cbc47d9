#include "runtime/message/edit.hpp"

#include <algorithm>
#include <vector>

#include "runtime/message/map_storage.hpp"
#include "runtime/message/release.hpp"
#include "runtime/message/tree.hpp"

// Each edit copies its value before it releases anything, since the value may be what it replaces.

namespace dynmsg::detail {
namespace {

/// Leaves room in a cell's 32 bits for rounding up.
constexpr std::size_t max_elements = std::size_t{1} << 31;

/// A copy of one value that the arena owns.
Cell own(Arena& arena, const FieldDef& field, const Cell& value) {
  if (field.message != nullptr)
    return message_cell(clone(arena, *field.message, value.message).data);
  if (!info(field.kind).is_text()) return number_cell(value.bits);
  if (value.size == 0) return empty_text();
  const std::size_t capacity = Arena::block_size(value.size);
  std::byte* block = arena.acquire(capacity);
  std::memcpy(block, value.chars, value.size);
  return {{.items = block}, value.size, static_cast<std::uint32_t>(capacity)};
}

/// Adds `count` elements of `width` bytes, which may come from the array itself.
void extend(Arena& arena, Cell& array, std::size_t width, const void* elements, std::size_t count) {
  const std::size_t size = array.size + count;
  if (size <= array.capacity) {
    std::memcpy(array.items + array.size * width, elements, count * width);
    array.size = static_cast<std::uint32_t>(size);
    return;
  }
  if (size > max_elements) throw std::bad_alloc();
  const std::size_t wanted =
      std::clamp<std::size_t>(std::size_t{2} * array.size, size, max_elements);
  const std::size_t bytes = Arena::block_size(std::max<std::size_t>(wanted * width, 32));
  std::byte* block = arena.acquire(bytes);
  std::copy_n(array.items, array.size * width, block);
  std::memcpy(block + array.size * width, elements, count * width);
  arena.release(array.items, array.capacity * width);
  array = {{.items = block},
           static_cast<std::uint32_t>(size),
           static_cast<std::uint32_t>(bytes / width)};
}

/// Makes `owned` the field's value, in place of what it or its oneof held.
void attach(Target target, const FieldDef& field, const Cell& owned) {
  const FieldDef* holder = field.oneof != nullptr ? set_member(target.data, *field.oneof) : &field;
  if (holder != nullptr && is_set(target.data, *holder)) clear_field(target, *holder);
  Cell& cell = cell_at(target.data, field.offset);
  if (info(field.kind).is_text()) {
    cell = owned;
  } else {
    cell.bits = owned.bits;
  }
  set_bit(target.data, field.index);
}

bool has_text_keys(const FieldDef& field) { return info(field.map_key().kind).is_text(); }

void add_new_key(Target target, const FieldDef& field, const Cell& key, const Cell& owned_value) {
  const Cell owned_key = own(*target.arena, field.map_key(), key);
  Cell& map = cell_at(target.data, field.offset);
  if (!is_set(target.data, field)) start_map(*target.arena, map);
  add_entry(*target.arena, map, owned_key, has_text_keys(field)).value = owned_value;
  set_bit(target.data, field.index);
}

}  // namespace

void store(Target target, const FieldDef& field, const Cell& value) {
  const bool is_text = info(field.kind).is_text();
  if (!field.has_presence && field.message == nullptr && (is_text ? value.size : value.bits) == 0) {
    return clear_field(target, field);
  }
  attach(target, field, own(*target.arena, field, value));
}

Target mutable_child(Target target, const FieldDef& field) {
  if (!is_set(target.data, field)) {
    attach(target, field, message_cell(new_message(*target.arena, *field.message).data));
  }
  return {field.message, cell_at(target.data, field.offset).message, target.arena};
}

void append_numbers(Target target, const FieldDef& field, const void* numbers, std::size_t count) {
  if (count == 0) return;
  Cell& list = cell_at(target.data, field.offset);
  if (!is_set(target.data, field)) list = {};
  extend(*target.arena, list, info(field.kind).width, numbers, count);
  set_bit(target.data, field.index);
}

void append(Target target, const FieldDef& field, const Cell& value) {
  // Whatever the kind, an element is the first bytes of its cell.
  const Cell owned = own(*target.arena, field, value);
  append_numbers(target, field, &owned, 1);
}

Target append_child(Target target, const FieldDef& field) {
  const Target child = new_message(*target.arena, *field.message);
  append_numbers(target, field, &child.data, 1);
  return child;
}

void replace_element(Target target, const FieldDef& field, std::size_t index, const Cell& value) {
  const Cell owned = own(*target.arena, field, value);
  const Cell& list = cell_at(target.data, field.offset);
  const Cell old = element(list, field.kind, index);
  const std::size_t width = info(field.kind).width;
  std::memcpy(list.items + index * width, &owned, width);
  release_value(*target.arena, field, old);
}

void erase_elements(Target target, const FieldDef& field, std::size_t index, std::size_t count) {
  if (count == 0) return;
  Cell& list = cell_at(target.data, field.offset);
  if (count == list.size) return clear_field(target, field);
  const std::size_t width = info(field.kind).width;
  std::vector<Cell> erased(info(field.kind).is_number() ? 0 : count);
  for (std::size_t at = 0; at < erased.size(); ++at)
    erased[at] = element(list, field.kind, index + at);
  list.size -= static_cast<std::uint32_t>(count);
  std::byte* place = list.items + index * width;
  std::memmove(place, place + count * width, (list.size - index) * width);
  for (const Cell& value : erased) release_value(*target.arena, field, value);
}

Entry* find_key(const Message* message, const FieldDef& field, const Cell& key) noexcept {
  const bool is_text = has_text_keys(field);
  return find_entry(read(message, field), PaddedKey(key, is_text).cell(), is_text);
}

bool put(Target target, const FieldDef& field, const Cell& key, const Cell& value) {
  Cell owned = own(*target.arena, field.map_value(), value);
  Entry* entry = find_key(target.data, field, key);
  if (entry == nullptr) {
    add_new_key(target, field, key, owned);
    return true;
  }
  std::swap(entry->value, owned);
  release_value(*target.arena, field.map_value(), owned);
  return false;
}

Target put_child(Target target, const FieldDef& field, const Cell& key) {
  const MessageDef& type = *field.map_value().message;
  if (const Entry* entry = find_key(target.data, field, key)) {
    return {&type, entry->value.message, target.arena};
  }
  const Target child = new_message(*target.arena, type);
  add_new_key(target, field, key, message_cell(child.data));
  return child;
}

bool erase_key(Target target, const FieldDef& field, const Cell& key) {
  Entry* entry = find_key(target.data, field, key);
  if (entry == nullptr) return false;
  Cell& map = cell_at(target.data, field.offset);
  if (entry_count(map) == 1) {
    clear_field(target, field);
    return true;
  }
  const Entry old = *entry;
  remove_entry(*target.arena, map, *entry, has_text_keys(field));
  release_value(*target.arena, field.map_key(), old.key);
  release_value(*target.arena, field.map_value(), old.value);
  return true;
}

void append_unknown(Arena& arena, const MessageTable& table, Message* message,
                    std::string_view fields) {
  if (fields.empty()) return;
  Cell*& unknown = cell_at(message, table.fields[table.field_count].offset).unknown;
  if (!has_bit(message, table.field_count)) unknown = new (arena.acquire(sizeof(Cell))) Cell{};
  extend(arena, *unknown, 1, fields.data(), fields.size());
  set_bit(message, table.field_count);
}

}  // namespace dynmsg::detail

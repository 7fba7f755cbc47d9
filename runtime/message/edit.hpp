#pragma once

#include <cstddef>
#include <string_view>

#include "runtime/message/storage.hpp"

// Changing a message's memory. The field must be one of the target's own type, and the value one
// that it can hold: callers check range, UTF-8 and closed enums. Values are copied, and may point
// into the target. After `std::bad_alloc` the tree is still valid.

namespace dynmsg::detail {

/// An empty message that is not yet part of any tree.
[[nodiscard]] inline Target new_message(Arena& arena, const MessageDef& type) {
  return {&type, start_message(arena.acquire(type.table->size), *type.table), &arena};
}

/// Sets a single field and unsets the rest of its oneof.
void store(Target target, const FieldDef& field, const Cell& value);
/// The submessage, made present if it is not.
Target mutable_child(Target target, const FieldDef& field);

void append(Target target, const FieldDef& field, const Cell& value);
/// Adds an empty message to a list.
Target append_child(Target target, const FieldDef& field);
/// Adds `count` numbers that are laid out as the list's own.
void append_numbers(Target target, const FieldDef& field, const void* numbers, std::size_t count);
void replace_element(Target target, const FieldDef& field, std::size_t index, const Cell& value);
void erase_elements(Target target, const FieldDef& field, std::size_t index, std::size_t count);

/// The map's entry for any key, or null.
[[nodiscard]] Entry* find_key(const Message* message, const FieldDef& field,
                              const Cell& key) noexcept;
/// Adds a map entry or replaces its value. Returns whether the key is new.
bool put(Target target, const FieldDef& field, const Cell& key, const Cell& value);
/// The message under a key, added empty if the key is new.
Target put_child(Target target, const FieldDef& field, const Cell& key);
/// Returns whether the key was there.
bool erase_key(Target target, const FieldDef& field, const Cell& key);

/// Adds whole wire-format fields that the parser would also keep as unknown.
void append_unknown(Arena& arena, const MessageTable& table, Message* message,
                    std::string_view fields);

void clear_field(Target target, const FieldDef& field);

}  // namespace dynmsg::detail

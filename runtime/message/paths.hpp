#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "runtime/message/storage.hpp"

// Spelling field paths, as in `node[2].attr["shape"].(pkg.ext)`. Each adds one step to `path`.

namespace dynmsg::detail {

void add_field_step(std::string& path, const FieldDef& field);
void add_index_step(std::string& path, std::size_t index);
void add_key_step(std::string& path, const FieldDef& map_field, const Cell& key);

/// The error, placed at a field of the message in hand.
[[nodiscard]] Error at_field(const Error& error, const FieldDef& field);

/// The error for a name that the type lacks, with the nearest one as its hint.
[[nodiscard]] Error no_such_field(const MessageDef& type, std::string_view name);
[[nodiscard]] Error no_such_value(const EnumDef& type, std::string_view name);
[[nodiscard]] Error not_in_closed_enum(const EnumDef& type, std::int32_t number);

}  // namespace dynmsg::detail

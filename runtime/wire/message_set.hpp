#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "runtime/wire/reader.hpp"

namespace dynmsg::detail {

/// An item of a MessageSet: group 1, with a type id as field 2 and a message as field 3.
/// As in C++, the first of each counts.
struct SetItem {
  std::uint32_t type_id = 0;
  WireField payload;
  std::string strays;  ///< Any other fields of the group.
};

/// Nothing if the field is not a whole item. Offsets count on from `value_offset`, which is that
/// of the field's bytes; those must be well-formed.
[[nodiscard]] inline std::optional<SetItem> read_set_item(const UnknownField& field,
                                                          std::size_t value_offset = 0) {
  if (field.number != 1 || field.wire_type != WireType::group) return std::nullopt;
  SetItem item;
  bool has_id = false;
  for (WireReader reader(field.bytes, value_offset); !reader.done();) {
    const WireField part = reader.next().value();
    if (part.number == 2 && part.wire_type == WireType::varint) {
      if (!has_id) item.type_id = static_cast<std::uint32_t>(part.value);
      has_id = true;
    } else if (part.number == 3 && part.wire_type == WireType::length_delimited) {
      if (item.payload.number == 0) item.payload = part;
    } else {
      append_field(item.strays, part);
    }
  }
  if (item.type_id == 0 || item.payload.number == 0) return std::nullopt;
  return item;
}

}  // namespace dynmsg::detail

#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "runtime/base/definitions.hpp"

// Options in wire format, laid out as protoc writes them.

namespace dynmsg::detail {

/// One value of a field.
struct OptionValue {
  const FieldDef* field;
  const char* at;  ///< In the text.
  std::uint64_t bits = 0;
  std::string text{};  ///< For a message, fields that are serialized already.
  std::vector<OptionValue> members{};
};

/// Whether the value is a zero of a field without presence, and so the same as none.
[[nodiscard]] bool is_implicit_zero(const OptionValue& value);
/// Keeps the order of one field's values.
void sort_by_number(std::vector<OptionValue>& members);

/// Appends the fields as protobuf serializes a message: merged, by number, packed where declared,
/// and without zeros that have no presence.
void serialize_members(std::vector<OptionValue>& members, std::string& out);
/// Appends one field as it stands, and so too the `levels` of single members below it.
void serialize_as_written(OptionValue& value, std::size_t levels, std::string& out);

}  // namespace dynmsg::detail

#pragma once

#include <cstdint>
#include <vector>

#include "runtime/arrow/array_reader.hpp"
#include "runtime/base/definitions.hpp"

// Which field each Arrow array fills, and how: the reverse of columns.hpp.

namespace dynmsg::detail::arrow {

enum class Conversion : std::uint8_t {
  boolean,
  same_bits,  ///< A number of the field's own width and sort.
  integer,    ///< One that fits if it is in the plan's range.
  number,     ///< Any other.
  text,
  enum_name,
  time,
  serialized,
  fields,      ///< A child plan for each child of the struct.
  list,        ///< A child plan for the elements.
  entries,     ///< A map from a list of pairs, with child plans for key and value.
  named_keys,  ///< A map from a struct, whose names are the keys. A plan for each child.
};

struct FieldPlan {
  const ArrayReader* array;
  const FieldDef* field;     ///< Null for the row itself.
  const MessageDef* type{};  ///< Of the message that a value becomes.
  Conversion conversion = Conversion::fields;
  /// For `integer`: the bits fit if they are at most `span` above `lowest`.
  std::uint64_t lowest = 0;
  std::uint64_t span = 0;
  std::vector<FieldPlan> children{};
};

/// The plan for rows of `type`, which points into both arguments. Throws `Exception` on a column
/// that the type lacks, or whose values no field of that kind takes.
[[nodiscard]] FieldPlan plan_rows(const ArrayReader& rows, const MessageDef& type);

}  // namespace dynmsg::detail::arrow

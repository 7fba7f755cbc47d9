#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "runtime/arrow/array_reader.hpp"
#include "runtime/base/definitions.hpp"

// Arrow's values as those of fields. Each function throws `Exception`, without a place, on a value
// that does not fit.

namespace dynmsg::detail::arrow {

/// The bits of a cell for the number at a position, by the rules of `set`.
[[nodiscard]] std::uint64_t number_bits(const FieldDef& field, const ArrayReader& array,
                                        std::size_t at);

/// The same for an enum value's name, or the digits of its number.
[[nodiscard]] std::uint64_t enum_bits(const FieldDef& field, std::string_view text);

struct TimeParts {
  std::int64_t seconds;
  std::int64_t nanos;
};

/// The fields of a `Timestamp` or `Duration`, whichever the array holds.
[[nodiscard]] TimeParts time_parts(const ArrayReader& array, std::size_t at);

}  // namespace dynmsg::detail::arrow

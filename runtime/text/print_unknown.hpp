#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "runtime/text/layout.hpp"

namespace dynmsg::detail {

enum class FieldsForm : std::uint8_t {
  unusable,  ///< Not whole fields, or their groups nest too deep.
  padded,    ///< Some varint is longer than it need be, which text cannot say.
  shortest,
};

[[nodiscard]] FieldsForm form_of_fields(std::string_view bytes, std::size_t max_depth);

/// Writes valid wire format as numbered fields that read back as the same bytes. A length-delimited
/// value becomes a block only where that stays within `max_level`; a group past it shows as `...`.
void print_wire_fields(const TextLayout& layout, std::string_view fields, std::size_t level,
                       std::size_t max_level);

}  // namespace dynmsg::detail

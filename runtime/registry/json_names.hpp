#pragma once

#include <optional>
#include <string_view>

#include "runtime/base/definitions.hpp"

namespace dynmsg::detail {

/// The full name of a field or enum value that JSON spells differently in two equal types, or in
/// the types that they reach.
[[nodiscard]] std::optional<std::string_view> first_json_difference(const MessageDef& left,
                                                                    const MessageDef& right);

}  // namespace dynmsg::detail

#pragma once

#include <vector>

#include "runtime/compat/compat_rules.hpp"

namespace dynmsg::detail {

/// The fields that now exclude others which they could be set with, and those that no longer do.
[[nodiscard]] std::vector<FieldChange> oneof_changes(const MessageDef& before,
                                                     const MessageDef& after);

}  // namespace dynmsg::detail

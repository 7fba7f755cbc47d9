#pragma once

#include <string_view>
#include <vector>

#include <dynmsg/confluent.hpp>

#include "runtime/base/definitions.hpp"

namespace dynmsg::detail {

/// As `parse_confluent_header`, but it reuses the memory of `header`.
[[nodiscard]] Result<void> read_confluent_header(std::string_view record, ConfluentHeader& header);

/// In the order declared, which is how message indexes count them.
[[nodiscard]] std::vector<const MessageDef*> top_level_messages(const FileDef& file);

}  // namespace dynmsg::detail

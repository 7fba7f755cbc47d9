#pragma once

#include <string_view>

#include <dynmsg/message.hpp>

namespace dynmsg::detail {

/// As `DynamicMessage::parse`, for bytes outside the message.
/// It sets `is_all_known` only if the tree has no unknown field.
[[nodiscard]] Result<void> parse_noting_unknown(DynamicMessage& message, std::string_view bytes,
                                                const ParseOptions& options, bool& is_all_known);

}  // namespace dynmsg::detail

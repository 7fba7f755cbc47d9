#pragma once

#include <string_view>

#include <dynmsg/text.hpp>

#include "runtime/base/definitions.hpp"

namespace dynmsg::detail {

/// Makes a message of a well-known type from a scalar: a string's content, or else its spelling.
using ReadShorthand = Result<DynamicMessage> (*)(const MessageDef& type, std::string_view scalar,
                                                 bool is_string);

/// `from_text`. With `read_shorthand`, a scalar may stand for the block of a well-known type.
[[nodiscard]] Result<DynamicMessage> parse_text_format(const MessageDef& type,
                                                       std::string_view text,
                                                       const TextParseOptions& options,
                                                       ReadShorthand read_shorthand);

}  // namespace dynmsg::detail

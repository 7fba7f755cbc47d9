#pragma once

#include <optional>

#include <dynmsg/result.hpp>
#include <dynmsg/types.hpp>

#include "command.hpp"

namespace dynmsg::cli {

/// The type that the headers of the command's text files give, with `-s` or `-t` in place of their
/// own lines, or why they give none. Nothing if there is no header, or the command needs none.
[[nodiscard]] std::optional<Result<MessageType>> type_from_headers(const Command& command,
                                                                   const Context& context);

}  // namespace dynmsg::cli

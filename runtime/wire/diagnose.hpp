#pragma once

#include <cstddef>
#include <string_view>

#include <dynmsg/error.hpp>

#include "runtime/base/definitions.hpp"

namespace dynmsg::detail {

/// Reads bytes that the parser refused once more, slowly, to find the cause, its byte offset and
/// its field path.
[[nodiscard]] Error diagnose(const MessageDef& type, std::string_view bytes, std::size_t max_depth);

}  // namespace dynmsg::detail

#pragma once

#include <string>

#include <dynmsg/message.hpp>

namespace dynmsg::detail {

/// Appends what `canonical_bytes` gives.
void append_canonical_bytes(std::string& out, const MessageReads& message,
                            const CompareOptions& options);

}  // namespace dynmsg::detail

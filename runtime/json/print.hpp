#pragma once

#include <string>

#include <dynmsg/json.hpp>

namespace dynmsg::detail {

/// Appends what `to_json` gives. After a failure, the end of `out` means nothing.
[[nodiscard]] Result<void> append_json(std::string& out, Source source,
                                       const JsonPrintOptions& options);

}  // namespace dynmsg::detail

#pragma once

#include <string>

#include <dynmsg/text.hpp>

namespace dynmsg::detail {

/// Appends what `to_text` gives. After a failure, the end of `out` means nothing.
[[nodiscard]] Result<void> append_text_format(std::string& out, Source source,
                                              const TextPrintOptions& options);

}  // namespace dynmsg::detail

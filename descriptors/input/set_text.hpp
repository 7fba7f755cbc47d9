#pragma once

#include <string>
#include <string_view>

namespace dynmsg::detail {

/// Text format without its `[extension]` fields. All else stays on its line, faults too.
[[nodiscard]] std::string without_extensions(std::string_view text);

}  // namespace dynmsg::detail

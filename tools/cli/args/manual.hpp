#pragma once

#include <string>
#include <vector>

#include "command.hpp"

namespace dynmsg::cli {

/// The roff source of dynmsg(1).
[[nodiscard]] std::string manual_page(const std::vector<Command>& commands);

}  // namespace dynmsg::cli

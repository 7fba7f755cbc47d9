#pragma once

#include <string>

#include "context.hpp"

namespace dynmsg::cli {

/// Lists the topics of an MCAP log with their types. A fault of the log is thrown after the list.
void describe_log(Context& context, const std::string& path);

}  // namespace dynmsg::cli

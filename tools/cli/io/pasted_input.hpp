#pragma once

#include <string>

#include <dynmsg/result.hpp>

#include "args/arguments.hpp"
#include "command.hpp"

// Input that is written in hex or base64.

namespace dynmsg::cli {

class Context;

/// `--hex` and `--base64`, which `Inputs` obeys.
[[nodiscard]] Options pasted_flags();
[[nodiscard]] bool is_pasted(const Arguments& arguments);

/// The bytes that a file, or `-`, spells. An operand that names no file is taken as the text
/// itself. Text that the framing decodes is returned as it is.
[[nodiscard]] Result<std::string> read_pasted(Context& context, const std::string& operand);

}  // namespace dynmsg::cli

#pragma once

#include <span>
#include <string>
#include <vector>

#include "command.hpp"

namespace dynmsg::cli {

/// Answers the scripts in shells/. `words` are those after the program's name, up to the one being
/// typed. The first line is `files`, `folders` or `words`. After `words`, each line has a
/// candidate, a tab and a description. For `--option=VALUE`, candidates are for the value alone.
[[nodiscard]] std::string completions(const std::vector<Command>& commands,
                                      std::span<const std::string> words);

}  // namespace dynmsg::cli

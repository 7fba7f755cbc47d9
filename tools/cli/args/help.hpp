#pragma once

#include <string>
#include <vector>

#include "command.hpp"

namespace dynmsg::cli {

inline constexpr std::string_view program_summary =
    "read, compare and edit Protocol Buffers whose types are known only at run time";
inline constexpr std::string_view program_usage =
    "COMMAND [-s SCHEMA]... [-t TYPE] [OPTIONS] [FILE...]";

/// The option that every command has without declaring it.
[[nodiscard]] Option help_option();
/// What the option does, with its choices.
[[nodiscard]] std::string option_help(const Option& option);

[[nodiscard]] std::string program_help(const std::vector<Command>& commands);
[[nodiscard]] std::string command_help(const Command& command);

}  // namespace dynmsg::cli

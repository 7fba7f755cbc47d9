#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <dynmsg/file_format.hpp>
#include <dynmsg/types.hpp>

#include "args/arguments.hpp"

namespace dynmsg::cli {

/// If the output is one of the inputs, by whatever name or redirection, how that file is stored.
/// Throws if the run would read its own output, or replace the file without reading all of it.
[[nodiscard]] std::optional<DetectedFormat> check_in_place(const Arguments& arguments,
                                                           std::span<const std::string> inputs,
                                                           const std::optional<MessageType>& type);
/// Throws the error for a run in place that would lose records through `cause`, such as a flag.
[[noreturn]] void refuse_loss(const Arguments& arguments, std::string_view cause);
/// Whether there is anything for it to check. It needs no schema.
[[nodiscard]] bool writes_an_input(const Arguments& arguments, std::span<const std::string> inputs);

}  // namespace dynmsg::cli

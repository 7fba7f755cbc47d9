#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "runtime/base/tables.hpp"

namespace dynmsg::detail {

// Each writes code for the types into `memory`, points their tables at it, and returns its size.
// Each throws if it does not fit.

std::size_t compile_parsers(std::span<MessageTable* const> types, std::span<std::uint8_t> memory);
std::size_t compile_encoders(std::span<MessageTable* const> types, std::span<std::uint8_t> memory);

}  // namespace dynmsg::detail

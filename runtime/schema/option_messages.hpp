#pragma once

#include <dynmsg/schema.hpp>

#include "descriptors/compile.hpp"

namespace dynmsg::detail {

[[nodiscard]] OptionReader option_reader() noexcept;

/// A complete `descriptor.proto` alone, made on first use.
[[nodiscard]] const Schema& descriptor_schema();

}  // namespace dynmsg::detail

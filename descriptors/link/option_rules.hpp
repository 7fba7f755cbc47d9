#pragma once

#include "descriptors/link/linker.hpp"
#include "descriptors/link/options.hpp"

// What follows from options once all are interpreted.

namespace dynmsg::detail {

/// Checks that each option of the file is set where and when its definition allows.
void check_option_uses(InputFile& file, const OptionTypes& types);

/// Gives the values of the file's enums the JSON names that their options state.
void add_enum_json_names(InputFile& file, const Symbols& symbols);

}  // namespace dynmsg::detail

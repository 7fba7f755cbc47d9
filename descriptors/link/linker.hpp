#pragma once

#include <vector>

#include "descriptors/compile.hpp"
#include "descriptors/input/input_file.hpp"

namespace dynmsg::detail {

/// Links and validates files of distinct names, in any order, and makes their type names absolute.
[[nodiscard]] SchemaHold link_schema(std::vector<InputFile>& files);

}  // namespace dynmsg::detail

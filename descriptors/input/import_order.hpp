#pragma once

#include <vector>

#include "descriptors/input/input_file.hpp"

namespace dynmsg::detail {

/// Fills in each file's `imports`, and lists the files each after those. Fails on a missing import
/// or a cycle.
[[nodiscard]] std::vector<InputFile*> order_by_imports(std::vector<InputFile>& files);

}  // namespace dynmsg::detail

#pragma once

#include <vector>

#include "descriptors/input/input_file.hpp"

namespace dynmsg::detail {

/// Appends the files that Confluent's registry lets a schema import without a reference, where
/// they are imported and missing.
void add_confluent_files(std::vector<InputFile>& files);

}  // namespace dynmsg::detail

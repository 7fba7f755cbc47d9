#pragma once

#include <vector>

#include "descriptors/input/input_file.hpp"

// Which files make up a schema, when several offer themselves or none does.

namespace dynmsg::detail {

/// Leaves one file of each name, and returns the copies that are not plainly the same as it.
/// Linking may yet show that they are.
[[nodiscard]] std::vector<InputFile> remove_duplicates(std::vector<InputFile>& files);

/// Fails, naming the first element that differs, unless two linked copies of a file agree.
/// Their options must be in canonical form.
void check_agreement(InputFile& kept, InputFile& copy);

/// Appends the fallback files whose name and definitions are free, as are those of their imports.
void add_fallback_files(std::vector<InputFile>& files, std::vector<InputFile> fallback);

}  // namespace dynmsg::detail

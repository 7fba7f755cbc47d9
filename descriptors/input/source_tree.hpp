#pragma once

#include <filesystem>
#include <vector>

#include "descriptors/input/input_file.hpp"

namespace dynmsg::detail {

/// `.proto` files on disk: one alone, or those under a folder.
struct SourcePaths {
  std::filesystem::path folder;  ///< Empty for a file alone.
  std::vector<std::filesystem::path> files;
};

/// Appends the `.proto` files at `paths`, and all that they and `files` import from disk.
/// Each file on disk is read once and gets one name, whatever routes lead to it. An import that is
/// nowhere to be found is left for the linker to report.
void add_source_tree(std::vector<InputFile>& files, const std::vector<SourcePaths>& paths,
                     const std::vector<std::filesystem::path>& import_paths);

}  // namespace dynmsg::detail

#pragma once

#include <cstddef>
#include <vector>

#include "descriptors/input/input_file.hpp"

namespace dynmsg::detail {

/// Mends the imports of the first `count` files, which were taken from a program or a server.
///
/// - Go can lack an import that only defines options, or have a file under another name than it is
///   imported by. Such an import is dropped, or replaced by the file that has the types.
/// - protobuf.js lists no imports, and merges the well-known types into one file of its own. The
///   imports are derived from the types that a file uses, and the built-in files are taken.
void repair_imports(std::vector<InputFile>& files, std::size_t count);

}  // namespace dynmsg::detail

#pragma once

#include <cstddef>
#include <vector>

#include "descriptors/input/input_file.hpp"

namespace dynmsg::detail {

struct ImportOrder {
  /// Indexes of the files, each after those that it imports.
  std::vector<std::size_t> order;
  /// For each file, the indexes of its imports as listed, then of the option imports that exist.
  std::vector<std::vector<std::size_t>> imports;
};

/// Fails on a missing import or a cycle.
[[nodiscard]] ImportOrder order_by_imports(const std::vector<InputFile>& files);

}  // namespace dynmsg::detail

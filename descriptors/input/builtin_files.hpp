#pragma once

#include <string_view>
#include <vector>

#include "descriptors/input/input_file.hpp"

// The files that come from the linked protobuf.

namespace dynmsg::detail {

[[nodiscard]] inline bool is_well_known_file(std::string_view name) {
  return name.starts_with("google/protobuf/");
}

/// Appends the `google/protobuf/` files that are imported and missing.
void add_well_known_files(std::vector<InputFile>& files);

/// Makes sure of a `descriptor.proto` that has the fields of edition 2024 and of buf images,
/// however old the supplied or linked one is.
void add_complete_descriptor_proto(std::vector<InputFile>& files);

/// The well-known types, and a complete `descriptor.proto`.
[[nodiscard]] std::vector<InputFile> standard_files();

}  // namespace dynmsg::detail

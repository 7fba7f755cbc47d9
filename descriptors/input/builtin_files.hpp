#pragma once

#include <string_view>
#include <vector>

#include "descriptors/input/input_file.hpp"

// The `google/protobuf/` files that are compiled into the library.

namespace dynmsg::detail {

inline constexpr std::string_view descriptor_file_name = "google/protobuf/descriptor.proto";

[[nodiscard]] inline bool is_well_known_file(std::string_view name) {
  return name.starts_with("google/protobuf/");
}

/// Appends the built-in files that are imported and missing.
void add_well_known_files(std::vector<InputFile>& files);

/// Makes sure of a `descriptor.proto` that can read every descriptor set and buf image, however old
/// the supplied one is.
void add_complete_descriptor_proto(std::vector<InputFile>& files);

/// The well-known types, and a complete `descriptor.proto`.
[[nodiscard]] std::vector<InputFile> standard_files();

}  // namespace dynmsg::detail

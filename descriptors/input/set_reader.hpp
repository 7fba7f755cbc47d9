#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "descriptors/input/input_file.hpp"

// Reading serialized descriptors. Errors have their byte offset.

namespace dynmsg::detail {

/// Appends the files of a `FileDescriptorSet`, or the one of a bare `FileDescriptorProto`. The
/// set's other fields are appended to `unknown_fields`.
void read_set(std::string_view bytes, const std::string& origin, std::vector<InputFile>& files,
              std::string& unknown_fields);

/// Reads a `FileDescriptorProto` as far as it takes to place it among other files. A large set
/// then needs memory for the definitions of only one file at a time.
[[nodiscard]] InputFile read_head(std::string_view bytes, const std::string& origin,
                                  std::size_t offset = 0);
/// Reads the rest.
void read_body(InputFile& file);

}  // namespace dynmsg::detail

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "descriptors/input/input_file.hpp"

namespace dynmsg::detail {

/// The serialized `FileDescriptorProto`, once its options are interpreted.
[[nodiscard]] std::string write_descriptor(InputFile& file);

/// The same without what compilers are free to write differently, for comparing two files or two
/// of their elements. Options that are not interpreted yet count as they are spelled.
template <class Proto>
[[nodiscard]] std::string essential_bytes(Proto& proto);

}  // namespace dynmsg::detail

#pragma once

#include <string>
#include <string_view>

#include <dynmsg/result.hpp>

// The descriptors that generated code leaves in a compiled file. C++ and Go store each
// `FileDescriptorProto` as it is, and older Go stores it in gzip. They are found by their form, so
// a program may be stripped, and made for any system.

namespace dynmsg::detail {

/// Whether the bytes start as ELF, Mach-O, PE or a static library does, which no descriptor set
/// can.
[[nodiscard]] bool is_program(std::string_view bytes) noexcept;

/// A `FileDescriptorSet` of all that are found, and an error if there is none.
[[nodiscard]] Result<std::string> find_program_descriptors(std::string_view program);

}  // namespace dynmsg::detail

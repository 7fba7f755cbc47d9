#pragma once

#include <filesystem>
#include <string>

#include <dynmsg/result.hpp>

namespace dynmsg::detail {

/// All of a file or pipe, up to the 2 GiB that a descriptor set can have.
[[nodiscard]] Result<std::string> read_schema_file(const std::filesystem::path& path);

}  // namespace dynmsg::detail

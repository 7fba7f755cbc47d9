#pragma once

#include <filesystem>

#include <dynmsg/result.hpp>

namespace dynmsg::detail {

/// The folder of the `.proto` files that come with this copy of the library.
[[nodiscard]] Result<std::filesystem::path> find_bundled_folder();

}  // namespace dynmsg::detail

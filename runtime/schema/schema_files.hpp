#pragma once

#include <filesystem>
#include <initializer_list>
#include <string_view>
#include <vector>

#include <dynmsg/result.hpp>

namespace dynmsg::detail {

/// The extensions are given in lower case, and match in either.
[[nodiscard]] bool has_extension(const std::filesystem::path& path,
                                 std::initializer_list<std::string_view> extensions);

/// In order of name, without hidden files and folders. Links are followed, each folder once.
[[nodiscard]] Result<std::vector<std::filesystem::path>> list_files(
    const std::filesystem::path& folder, std::initializer_list<std::string_view> extensions);

}  // namespace dynmsg::detail

#pragma once

#include <sys/stat.h>

#include <filesystem>

#include <dynmsg/result.hpp>

namespace dynmsg::detail {

/// Gives the open file `to` the owner, group, permissions, ACL and extended attributes of the file
/// at `from`, whose status is `status`. What only a privileged process may set is left out without
/// an error. If that is the group, the new group gets no more rights than others have.
[[nodiscard]] Result<void> copy_metadata(const std::filesystem::path& from,
                                         const struct stat& status, int to);

}  // namespace dynmsg::detail

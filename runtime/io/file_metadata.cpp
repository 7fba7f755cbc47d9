#include "runtime/io/file_metadata.hpp"

#include <unistd.h>
#ifdef __linux__
#include <linux/limits.h>
#include <sys/xattr.h>
#endif

#include <string>
#include <string_view>

#include "runtime/io/file_descriptor.hpp"

namespace dynmsg::detail {
namespace {

#ifdef __linux__
Result<void> copy_attributes(const std::filesystem::path& from, int to) {
  constexpr const char* acl = "system.posix_acl_access";
  ::fremovexattr(to, acl);  // The new file may have inherited one from its folder.
  std::string names(XATTR_LIST_MAX, '\0');
  const ssize_t names_size = ::listxattr(from.c_str(), names.data(), names.size());
  if (names_size <= 0) return {};
  std::string value(XATTR_SIZE_MAX, '\0');
  const auto copy = [&](const char* name) {
    const ssize_t size = ::getxattr(from.c_str(), name, value.data(), value.size());
    return size < 0 || ::fsetxattr(to, name, value.data(), static_cast<std::size_t>(size), 0) == 0;
  };
  for (const char* at = names.data(); at < names.data() + names_size;) {
    const std::string name = at;
    at += name.size() + 1;
    // These vouch for the old content.
    if (name == "security.capability" || name == "security.ima" || name == "security.evm") continue;
    if (name != acl && !copy(name.c_str()) && name.starts_with("user.")) {
      return cannot("keep the attribute " + name);
    }
  }
  // Last, as it may take away the right to set the others.
  if (!copy(acl)) return cannot("keep the access control list");
  return {};
}
#else
Result<void> copy_attributes(const std::filesystem::path& /*from*/, int /*to*/) { return {}; }
#endif

}  // namespace

Result<void> copy_metadata(const std::filesystem::path& from, const struct stat& status, int to) {
  const bool group_kept = ::fchown(to, status.st_uid, status.st_gid) == 0 ||
                          ::fchown(to, static_cast<uid_t>(-1), status.st_gid) == 0;
  ::fchmod(to, S_IRUSR | S_IWUSR);  // Whatever the umask is: attributes need the right to write.
  if (auto copied = copy_attributes(from, to); !copied) return copied;
  mode_t mode = status.st_mode & (S_IRWXU | S_IRWXG | S_IRWXO);
  if (!group_kept) mode &= S_IRWXU | S_IRWXO | (mode & S_IRWXO) << 3;
  ::fchmod(to, mode);  // Not every disk has modes.
  return {};
}

}  // namespace dynmsg::detail

#include "runtime/schema/bundled.hpp"

#include <dlfcn.h>

#include <system_error>
#include <vector>

#include "runtime/schema/folders.hpp"

namespace dynmsg::detail {
namespace {

namespace fs = std::filesystem;

/// The folders of the file that holds this code, and of the program.
std::vector<fs::path> homes() {
  std::vector<fs::path> folders;
  const auto add = [&](const char* file) {
    std::error_code absent;
    const fs::path path = fs::canonical(file, absent);
    if (!absent) folders.push_back(path.parent_path());
  };
  if (Dl_info module{}; dladdr(reinterpret_cast<void*>(&homes), &module) != 0) {
    add(module.dli_fname);
  }
  add("/proc/self/exe");
  return folders;
}

}  // namespace

Result<fs::path> find_bundled_folder() {
  const fs::path installed = DYNMSG_INSTALLED_SCHEMAS;
  std::error_code absent;
  const fs::path build_folder = fs::weakly_canonical(DYNMSG_BUILD_FOLDER, absent);
  std::vector<fs::path> candidates;
  for (const fs::path& home : homes()) {
    for (const char* folder : {DYNMSG_LIBRARY_FOLDER, DYNMSG_PROGRAM_FOLDER}) {
      candidates.push_back((home / installed.lexically_relative(folder)).lexically_normal());
    }
    const fs::path from_build = home.lexically_relative(build_folder);
    if (!from_build.empty() && *from_build.begin() != "..") {
      candidates.emplace_back(DYNMSG_SOURCE_SCHEMAS);
    }
  }
  candidates.push_back(installed);
  for (const fs::path& candidate : candidates) {
    if (fs::is_directory(candidate, absent)) return candidate;
  }
  return Error(ErrorCode::not_found, "the bundled schemas are not installed",
               {.file = installed.string()},
               "name a schema of your own, or list its path in DYNMSG_SCHEMA_PATH");
}

}  // namespace dynmsg::detail

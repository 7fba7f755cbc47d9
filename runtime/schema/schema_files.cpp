#include "runtime/schema/schema_files.hpp"

#include <algorithm>
#include <set>
#include <string>
#include <system_error>

namespace dynmsg::detail {

namespace fs = std::filesystem;

bool has_extension(const fs::path& path, std::initializer_list<std::string_view> extensions) {
  std::string extension = path.extension().string();
  for (char& letter : extension) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return std::find(extensions.begin(), extensions.end(), extension) != extensions.end();
}

Result<std::vector<fs::path>> list_files(const fs::path& folder,
                                         std::initializer_list<std::string_view> extensions) {
  std::vector<fs::path> files;
  std::error_code fault;
  fs::path last = folder;
  std::set<fs::path> entered{fs::canonical(folder, fault)};
  for (fs::recursive_directory_iterator
           entry(folder, fs::directory_options::follow_directory_symlink, fault),
       end;
       !fault && entry != end; entry.increment(fault)) {
    last = entry->path();
    std::error_code reported_later;
    if (last.filename().native().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (entry->is_directory(reported_later)) {
      const bool is_new = entered.insert(fs::canonical(last, reported_later)).second;
      if (!is_new) entry.disable_recursion_pending();
    } else if (has_extension(last, extensions)) {
      files.push_back(last);
    }
  }
  if (fault) {
    return Error(ErrorCode::io, "cannot read the folder: " + fault.message(),
                 {.file = last.string()});
  }
  std::sort(files.begin(), files.end());
  return files;
}

}  // namespace dynmsg::detail

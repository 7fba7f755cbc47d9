#include <algorithm>
#include <filesystem>
#include <iterator>

#include <dynmsg/diagnostics.hpp>
#include <dynmsg/types.hpp>

#include "runtime/base/access.hpp"

namespace dynmsg {
namespace {

using detail::FileDef;

/// It goes by name, so that it holds however the file was loaded.
bool is_bundled_extra(const FileDef& file) {
  return file.package == "tensorflow" &&
         std::filesystem::path(file.name).parent_path().filename() == "extras";
}

/// Whether it is an extra, or the `any.proto` that is there only because extras import it.
bool yields_short_names(const FileDef& file) {
  if (file.name != "google/protobuf/any.proto") return is_bundled_extra(file);
  bool is_imported = false;
  for (const FileDef& other : file.schema->files) {
    if (std::count(other.imports.begin(), other.imports.end(), &file) == 0) continue;
    if (!is_bundled_extra(other)) return false;
    is_imported = true;
  }
  return is_imported;
}

}  // namespace

std::vector<std::size_t> find_by_suffix(std::string_view name,
                                        const std::vector<std::string_view>& full_names,
                                        const std::vector<SchemaFile>& files) {
  const std::vector<std::size_t> matches = find_by_suffix(name, full_names);
  std::vector<std::size_t> preferred;
  std::copy_if(matches.begin(), matches.end(), std::back_inserter(preferred), [&](std::size_t at) {
    return !yields_short_names(detail::Access::def(files.at(at)));
  });
  return preferred.size() == 1 ? preferred : matches;
}

}  // namespace dynmsg

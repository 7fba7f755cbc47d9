#include "runtime/registry/folder_files.hpp"

#include <set>
#include <system_error>
#include <utility>

#include "descriptors/input/read_file.hpp"
#include "runtime/schema/schema_files.hpp"

namespace dynmsg::detail {
namespace {

namespace fs = std::filesystem;

/// The entries that are not hidden, in order of name.
Result<std::set<fs::directory_entry>> visible_entries(const fs::path& folder) {
  std::set<fs::directory_entry> entries;
  std::error_code fault;
  for (fs::directory_iterator entry(folder, fault), end; !fault && entry != end;
       entry.increment(fault)) {
    if (!entry->path().filename().native().starts_with('.')) entries.insert(*entry);
  }
  if (!fault) return entries;
  return Error(ErrorCode::io, "cannot read the folder: " + fault.message(),
               {.file = folder.string()});
}

/// Opening a pipe would block. A file whose kind is kept from us has not gone, so it counts.
bool may_be_regular_file(const fs::directory_entry& entry) {
  std::error_code fault;
  return entry.is_regular_file(fault) || fault == std::errc::permission_denied;
}

std::shared_ptr<const std::string> read_text(const fs::path& path, const std::string& name,
                                             const FileTexts& earlier) {
  Result<std::string> bytes = read_schema_file(path);
  if (!bytes) return nullptr;
  const auto old = earlier.find(name);
  if (old != earlier.end() && old->second && *old->second == *bytes) return old->second;
  return std::make_shared<const std::string>(std::move(*bytes));
}

}  // namespace

PluginInputs FolderFiles::inputs_of(const std::string& plugin) const {
  const auto found = plugins.find(plugin);
  return found != plugins.end() ? found->second : PluginInputs{};
}

Result<FolderFiles> read_folder(const fs::path& folder, const FolderFiles& earlier) {
  FolderFiles files;
  FileTexts sources;
  std::error_code shows_in_listing;
  std::set<fs::path> entered{fs::canonical(folder, shows_in_listing)};  // Links may form a cycle.
  std::vector<fs::path> pending{fs::path()};
  while (!pending.empty()) {
    const fs::path below = std::move(pending.back());
    pending.pop_back();
    const auto entries = visible_entries(below.empty() ? folder : folder / below);
    if (!entries) {
      if (below.empty()) return entries.error();
      files.unreadable_subfolders.push_back(entries.error());
      continue;
    }
    for (const fs::directory_entry& entry : *entries) {
      const fs::path path = below / entry.path().filename();
      if (entry.is_directory(shows_in_listing)) {
        if (entered.insert(fs::canonical(entry, shows_in_listing)).second) pending.push_back(path);
        continue;
      }
      const bool is_source = has_extension(path, {".proto"});
      const bool is_set =
          below.empty() && has_extension(path, {".binpb", ".pb", ".desc", ".protoset"});
      if (!(is_source || is_set) || !may_be_regular_file(entry)) continue;
      const std::string name = path.generic_string();
      const auto text = read_text(entry, name, is_source ? *earlier.sources : earlier.sets);
      (is_source ? sources : files.sets)[name] = text;
      if (below.empty()) files.plugins[path.stem().string()].own[name] = text;
    }
  }
  files.sources = earlier.sources;
  if (sources != *earlier.sources) files.sources = std::make_shared<FileTexts>(std::move(sources));
  for (auto& [name, inputs] : files.plugins) {
    if (files.sources->contains(inputs.own.begin()->first)) inputs.sources = files.sources;
  }
  return files;
}

}  // namespace dynmsg::detail

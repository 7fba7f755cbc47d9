#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <dynmsg/error.hpp>
#include <dynmsg/result.hpp>

// What a followed folder holds. Files are compared by content, because one can change twice within
// a tick of its time stamp.

namespace dynmsg::detail {

/// Files' bytes by their paths below the folder. Null for one that cannot be read.
using FileTexts = std::map<std::string, std::shared_ptr<const std::string>>;

/// What a plugin's schema can depend on. Texts that are alike share a pointer, as `read_folder`
/// sees to, so a comparison does not grow with the folder.
struct PluginInputs {
  FileTexts own;  ///< More than one if files differ only in their extensions.
  /// All of the folder's, since any may be imported. Null for a descriptor set.
  std::shared_ptr<const FileTexts> sources;

  bool operator==(const PluginInputs&) const = default;
};

struct FolderFiles {
  std::map<std::string, PluginInputs> plugins;
  FileTexts sets;
  std::shared_ptr<const FileTexts> sources =
      std::make_shared<const FileTexts>();  ///< At any depth.
  std::vector<Error> unreadable_subfolders;

  /// Empty if the folder has no such plugin.
  [[nodiscard]] PluginInputs inputs_of(const std::string& plugin) const;
};

/// What has not changed since `earlier` keeps its pointer. Fails only if the folder itself cannot
/// be listed.
[[nodiscard]] Result<FolderFiles> read_folder(const std::filesystem::path& folder,
                                              const FolderFiles& earlier);

}  // namespace dynmsg::detail

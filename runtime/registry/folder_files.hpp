#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <dynmsg/result.hpp>
#include <dynmsg/schema.hpp>

// What a followed folder holds, and whether a file in it looks half-written.

namespace dynmsg::detail {

/// Files' bytes by their paths below the folder. Null for one that cannot be read.
using FileTexts = std::map<std::string, std::shared_ptr<const std::string>>;

/// Goes by content, because a file can change twice within one tick of its time stamp.
[[nodiscard]] bool same_texts(const FileTexts& left, const FileTexts& right);

struct FolderFiles {
  /// By plugin; more than one if files differ only in their extensions.
  std::map<std::string, std::vector<std::string>> plugins;
  FileTexts sets;
  FileTexts sources;  ///< At any depth.

  /// What the plugin's schema can depend on. Empty if the folder has no such plugin.
  [[nodiscard]] FileTexts inputs_of(const std::string& plugin) const;
};

[[nodiscard]] Result<FolderFiles> read_folder(const std::filesystem::path& folder);

/// A plugin's schema with the files that it was built from.
struct BuiltPlugin {
  Schema schema;
  FileTexts texts;
};

/// Why a version that loads is taken for the first part of a longer one, if it is.
[[nodiscard]] std::optional<std::string> sign_of_cut(const BuiltPlugin& next,
                                                     const std::optional<BuiltPlugin>& last_good,
                                                     const std::optional<Schema>& host);

}  // namespace dynmsg::detail

#include "runtime/registry/folder_files.hpp"

#include <algorithm>
#include <set>
#include <string_view>
#include <system_error>

#include <fmt/format.h>

#include "descriptors/input/read_file.hpp"
#include "runtime/base/access.hpp"
#include "runtime/registry/registry_state.hpp"
#include "runtime/schema/schema_files.hpp"

namespace dynmsg::detail {
namespace {

namespace fs = std::filesystem;

/// The names of the files that define something, and come from neither the host nor protobuf.
std::set<std::string_view> own_files(const Schema& schema, const std::optional<Schema>& host) {
  const SchemaData& data = Access::data(schema);
  std::set<std::string_view> names;
  for (const MessageDef& type : data.messages) {
    names.insert(type.file->name);
    for (const FieldDef& field : type.fields) names.insert(field.file->name);
  }
  for (const EnumDef& type : data.enums) names.insert(type.file->name);
  for (const ServiceDef& service : data.services) names.insert(service.file->name);
  std::erase_if(names, [](std::string_view name) { return name.starts_with("google/protobuf/"); });
  if (host) {
    for (const FileDef& file : Access::data(*host).files) names.erase(file.name);
  }
  return names;
}

std::size_t definitions_in(const Schema& schema) {
  const SchemaData& data = Access::data(schema);
  std::size_t count = data.messages.size() + data.enums.size() + data.services.size();
  for (const MessageDef& type : data.messages) count += type.fields.size();
  return count;
}

}  // namespace

bool same_texts(const FileTexts& left, const FileTexts& right) {
  return std::equal(left.begin(), left.end(), right.begin(), right.end(),
                    [](const auto& one, const auto& other) {
                      return one.first == other.first &&
                             (one.second == other.second ||
                              (one.second && other.second && *one.second == *other.second));
                    });
}

FileTexts FolderFiles::inputs_of(const std::string& plugin) const {
  FileTexts inputs;
  const auto found = plugins.find(plugin);
  if (found == plugins.end()) return inputs;
  for (const std::string& name : found->second) {
    if (const auto set = sets.find(name); set != sets.end()) {
      inputs.insert(*set);
    } else {
      inputs.insert(sources.begin(), sources.end());
    }
  }
  return inputs;
}

Result<FolderFiles> read_folder(const fs::path& folder) {
  const Result<std::vector<fs::path>> paths =
      list_files(folder, {".proto", ".binpb", ".pb", ".desc", ".protoset"});
  if (!paths) return paths.error();
  FolderFiles files;
  for (const fs::path& path : *paths) {
    const fs::path name = path.lexically_relative(folder);
    const bool is_source = has_extension(path, {".proto"});
    // Opening a pipe would block.
    std::error_code absent;
    if ((!is_source && name.has_parent_path()) || !fs::is_regular_file(path, absent)) continue;
    Result<std::string> bytes = read_schema_file(path);
    (is_source ? files.sources : files.sets)[name.generic_string()] =
        bytes ? std::make_shared<const std::string>(std::move(*bytes)) : nullptr;
    if (!name.has_parent_path()) files.plugins[name.stem().string()].push_back(name.string());
  }
  return files;
}

std::optional<std::string> sign_of_cut(const BuiltPlugin& next,
                                       const std::optional<BuiltPlugin>& last_good,
                                       const std::optional<Schema>& host) {
  const std::set<std::string_view> files = own_files(next.schema, host);
  if (files.empty()) return "it defines nothing of its own";
  if (!last_good) return std::nullopt;

  // A set has each file after its imports, so a cut takes a root and brings no new file.
  const std::set<std::string_view> earlier = own_files(last_good->schema, host);
  if (std::includes(earlier.begin(), earlier.end(), files.begin(), files.end())) {
    const Member member(last_good->schema, false);
    for (const FileDef& file : Access::data(member.schema).files) {
      if (member.claims.at(&file) == Claim::root && earlier.contains(file.name) &&
          !files.contains(file.name)) {
        return fmt::format("it ends before {}, which the last good version has", file.name);
      }
    }
  }
  if (definitions_in(next.schema) >= definitions_in(last_good->schema)) return std::nullopt;
  for (const auto& [name, text] : next.texts) {
    const auto old = last_good->texts.find(name);
    if (old == last_good->texts.end() || !old->second || !text) continue;
    if (text->size() < old->second->size() && old->second->starts_with(*text)) {
      return fmt::format("{} holds only the first {} of the {} bytes that it had", name,
                         text->size(), old->second->size());
    }
  }
  return std::nullopt;
}

}  // namespace dynmsg::detail

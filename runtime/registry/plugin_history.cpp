#include "runtime/registry/plugin_history.hpp"

#include <algorithm>
#include <cstddef>
#include <set>
#include <string_view>

#include <fmt/format.h>

#include "runtime/base/access.hpp"
#include "runtime/base/hashing.hpp"
#include "runtime/base/name_index.hpp"
#include "runtime/registry/registry_state.hpp"

namespace dynmsg::detail {
namespace {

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

/// The source that an import names: from the top of the followed folder, from the folder of an
/// importer, or from a folder above the followed one.
FileTexts::const_iterator find_imported(const FileTexts& sources,
                                        const std::set<std::string>& folders,
                                        std::string_view name) {
  for (const std::string& folder : folders) {
    const auto found = sources.find(fmt::format("{}{}", folder, name));
    if (found != sources.end()) return found;
  }
  for (std::size_t at = 0; (at = name.find('/', at)) != std::string_view::npos;) {
    const auto found = sources.find(std::string(name.substr(++at)));
    if (found != sources.end()) return found;
  }
  return sources.end();
}

/// The plugin's own file, and the sources that its schema imports.
FileTexts texts_behind(const Schema& schema, const PluginInputs& inputs) {
  FileTexts texts = inputs.own;
  if (inputs.sources == nullptr) return texts;
  std::set<std::string> folders{""};
  const auto& files = Access::data(schema).files;
  for (auto file = files.rbegin(); file != files.rend(); ++file) {  // Importers first.
    const auto source = find_imported(*inputs.sources, folders, file->name);
    if (source == inputs.sources->end()) continue;
    texts.insert(*source);
    const std::string& path = source->first;
    for (std::size_t at = 0; (at = path.find('/', at)) != std::string::npos;) {
      folders.insert(path.substr(0, ++at));
    }
  }
  return texts;
}

std::uint64_t hash_of_file(const FileTexts::value_type& file) {
  return file.second ? hash_bytes(*file.second, hash_name(file.first)) : 0;
}

}  // namespace

void PluginHistory::accept(const Schema& schema, const PluginInputs& inputs) {
  last_good_ = schema;
  last_texts_ = texts_behind(schema, inputs);
  for (const auto& file : last_texts_) good_texts_.insert(hash_of_file(file));
}

bool PluginHistory::was_good(const FileTexts::value_type& file) const {
  return good_texts_.contains(hash_of_file(file));
}

std::optional<std::string> PluginHistory::sign_of_cut(const Schema& next,
                                                      const PluginInputs& inputs,
                                                      const std::optional<Schema>& host) const {
  const std::set<std::string_view> files = own_files(next, host);
  if (files.empty()) return "it defines nothing of its own";
  if (!last_good_) return std::nullopt;

  // A set has each file after its imports, so a cut takes a root and brings no new file.
  const std::set<std::string_view> earlier = own_files(*last_good_, host);
  if (!was_good(*inputs.own.begin()) &&
      std::includes(earlier.begin(), earlier.end(), files.begin(), files.end())) {
    const Member member(*last_good_, false);
    for (const FileDef& file : Access::data(member.schema).files) {
      if (member.claims.at(&file) == Claim::root && earlier.contains(file.name) &&
          !files.contains(file.name)) {
        return fmt::format("it ends before {}, which the last good version has", file.name);
      }
    }
  }
  if (definitions_in(next) >= definitions_in(*last_good_)) return std::nullopt;
  for (const auto& file : texts_behind(next, inputs)) {
    const auto& [name, text] = file;
    const auto old = last_texts_.find(name);
    if (old == last_texts_.end() || !old->second || !text || was_good(file)) continue;
    if (old->second->starts_with(*text)) {
      return fmt::format("{} holds only the first {} of the {} bytes that it had", name,
                         text->size(), old->second->size());
    }
  }
  return std::nullopt;
}

}  // namespace dynmsg::detail

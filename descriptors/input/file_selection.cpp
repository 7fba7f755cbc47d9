#include "descriptors/input/file_selection.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <type_traits>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include <fmt/format.h>
#include <google/protobuf/io/strtod.h>
#include <google/protobuf/unknown_field_set.h>

#include "descriptors/input/builtin_files.hpp"
#include "descriptors/input/walk.hpp"

namespace dynmsg::detail {
namespace {

using FieldProto = pb::FieldDescriptorProto;

/// Where a buf image notes how it came by a file.
constexpr int buf_extension_number = 8042;
/// Of one file. Each further version has the whole schema linked again.
constexpr std::size_t max_versions = 8;

void drop_spelling(FieldProto& field) {
  if (field.json_name() == default_json_name(field.name())) field.clear_json_name();
  field.set_label(field.label());
  const bool is_float = field.type() == FieldProto::TYPE_FLOAT;
  if (field.has_default_value() && field.has_type() &&
      (is_float || field.type() == FieldProto::TYPE_DOUBLE)) {
    char* end = nullptr;
    const std::string text(field.default_value());
    const double number = pb::io::NoLocaleStrtod(text.c_str(), &end);
    field.set_default_value(fmt::to_string(is_float ? static_cast<float>(number) : number));
  } else if (field.default_value() == "-0" && field.type() != FieldProto::TYPE_STRING &&
             field.type() != FieldProto::TYPE_BYTES) {
    field.set_default_value("0");
  }
}

/// A copy without what compilers are free to write differently.
InputFile essence_of(const InputFile& original) {
  InputFile file{original.descriptor, {}, {}};
  file.proto().clear_source_code_info();
  file.proto().mutable_unknown_fields()->DeleteByNumber(buf_extension_number);
  if (file.proto().syntax() == "proto2") file.proto().clear_syntax();
  if (file.proto().package().empty()) file.proto().clear_package();
  walk(file, []<class Proto>(Proto& proto, const Site&) {
    if (proto.options().ByteSizeLong() == 0) proto.clear_options();
    if constexpr (std::is_same_v<Proto, FieldProto>) drop_spelling(proto);
    if constexpr (std::is_same_v<Proto, pb::MethodDescriptorProto>) {
      if (!proto.client_streaming()) proto.clear_client_streaming();
      if (!proto.server_streaming()) proto.clear_server_streaming();
    }
  });
  return file;
}

std::string essential_bytes(const InputFile& file) {
  return essence_of(file).proto().SerializePartialAsString();
}

using Fullness = std::pair<std::size_t, bool>;

Fullness fullness(InputFile& file) {
  std::size_t elements = 0;
  walk(file, [&](const auto&, const Site&) { ++elements; });
  return {elements, file.proto().has_source_code_info()};
}

/// What is known of the files with one name, so that a small copy costs little however large the
/// kept one is.
struct Copies {
  std::size_t position;                        ///< Of the one that is kept.
  std::optional<Fullness> fullness{};          ///< Of the same.
  std::unordered_set<std::string> versions{};  ///< The essential bytes of all.
};

/// Each element with its bytes, after the elements inside it.
std::vector<std::pair<Site, std::string>> elements_of(InputFile& file) {
  std::vector<std::pair<Site, std::string>> elements;
  walk(file, [&](const auto& proto, const Site& site) {
    if constexpr (requires { proto.name(); }) {
      if (!site.path.empty()) elements.emplace_back(site, proto.SerializePartialAsString());
    }
  });
  std::reverse(elements.begin(), elements.end());
  return elements;
}

std::vector<std::string> package_names(const pb::FileDescriptorProto& file) {
  std::vector<std::string> names;
  // A longer package is refused later.
  std::string_view package = std::string_view(file.package()).substr(0, 1024);
  for (; !package.empty(); package = enclosing_scope(package)) names.emplace_back(package);
  return names;
}

}  // namespace

std::vector<InputFile> remove_duplicates(std::vector<InputFile>& files) {
  std::vector<InputFile> kept;
  std::vector<InputFile> doubtful;
  std::unordered_map<std::string, Copies> by_name;
  for (InputFile& file : files) {
    const auto [entry, is_first] = by_name.emplace(file.proto().name(), Copies{kept.size()});
    if (is_first) {
      kept.push_back(std::move(file));
      continue;
    }
    Copies& copies = entry->second;
    InputFile& earlier = kept[copies.position];
    if (is_well_known_file(entry->first)) {
      if (!copies.fullness) copies.fullness = fullness(earlier);
      if (const Fullness its = fullness(file); its > *copies.fullness) {
        copies.fullness = its;
        earlier = std::move(file);
      }
      continue;
    }
    if (copies.versions.empty()) copies.versions.insert(essential_bytes(earlier));
    const bool is_new = copies.versions.insert(essential_bytes(file)).second;
    if (file.proto().has_source_code_info() && !earlier.proto().has_source_code_info()) {
      std::swap(file, earlier);
      // What was kept until now has yet to be compared, unless it is the only version.
      if (copies.versions.size() > 1) doubtful.push_back(std::move(file));
    } else if (is_new) {
      doubtful.push_back(std::move(file));
    }
    if (copies.versions.size() > max_versions) {
      Site{&earlier, {}, {}}.fail(
          fmt::format("the file comes in more than {} versions", max_versions),
          "load only one version of the file", ErrorCode::limit_exceeded);
    }
  }
  files = std::move(kept);
  return doubtful;
}

void check_agreement(const InputFile& kept, const InputFile& copy) {
  InputFile left = essence_of(kept);
  InputFile right = essence_of(copy);
  if (left.proto().SerializePartialAsString() == right.proto().SerializePartialAsString()) return;
  const auto fail = [&](const Site& site) {
    const std::string other = kept.origin.empty() ? "" : " from " + kept.origin;
    Site{&copy, site.file == &right ? site.path : std::vector<int>(), site.name}.fail(
        fmt::format("this differs from another copy of {}{}", kept.proto().name(), other),
        "load only one version of the file");
  };
  std::map<std::string, std::string> unmatched;
  for (auto& [site, bytes] : elements_of(left)) unmatched.emplace(site.name, std::move(bytes));
  for (const auto& [site, bytes] : elements_of(right)) {
    const auto match = unmatched.find(site.name);
    if (match == unmatched.end()) fail(site);
    if (match->second != bytes) {
      // A member that only the other copy has says more than its parent does.
      const auto member = unmatched.lower_bound(site.name + '.');
      const bool lacks = member != unmatched.end() && member->first.starts_with(site.name + '.');
      fail({site.file, site.path, lacks ? member->first : site.name});
    }
    unmatched.erase(match);
  }
  fail({&left, {}, unmatched.empty() ? std::string() : unmatched.begin()->first});
}

void add_fallback_files(std::vector<InputFile>& files, std::vector<InputFile> fallback) {
  if (fallback.empty()) return;
  std::unordered_map<std::string, const InputFile*> by_name;
  std::unordered_set<std::string> defined;
  std::unordered_set<std::string> packages;
  for (const InputFile& file : files) {
    by_name.emplace(file.proto().name(), &file);
    for (std::string& name : top_level_names(file.proto())) defined.insert(std::move(name));
    for (std::string& name : package_names(file.proto())) packages.insert(std::move(name));
  }
  const auto any_in = [](const auto& names, const std::unordered_set<std::string>& taken) {
    return std::any_of(names.begin(), names.end(),
                       [&](const std::string& name) { return taken.contains(name); });
  };
  std::unordered_set<std::string> displaced;
  std::unordered_set<std::string> present;
  for (const InputFile& file : fallback) {
    const std::vector<std::string> names = top_level_names(file.proto());
    if (const auto own = by_name.find(std::string(file.proto().name())); own != by_name.end()) {
      // Files that import it can stay if it is the same file.
      (own->second->source == file.source ? present : displaced).insert(own->first);
    } else if (any_in(names, defined) || any_in(names, packages) ||
               any_in(package_names(file.proto()), defined)) {
      displaced.emplace(file.proto().name());
    }
  }
  for (std::size_t known = 0; known != displaced.size();) {
    known = displaced.size();
    for (const InputFile& file : fallback) {
      if (any_in(file.proto().dependency(), displaced)) displaced.emplace(file.proto().name());
    }
  }
  for (InputFile& file : fallback) {
    const std::string name(file.proto().name());
    if (!displaced.contains(name) && !present.contains(name)) files.push_back(std::move(file));
  }
}

}  // namespace dynmsg::detail

#include "descriptors/input/file_selection.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include <fmt/format.h>

#include "descriptors/input/builtin_files.hpp"
#include "descriptors/input/descriptor_writer.hpp"
#include "descriptors/input/walk.hpp"

namespace dynmsg::detail {
namespace {

/// Of one file. Each further version has the whole schema linked again.
constexpr std::size_t max_versions = 8;

bool has_source_info(InputFile& file) {
  return !file.locations.empty() || is_present(file.body().source_info);
}

/// Most copies are the same byte for byte, which spares reading them.
bool are_identical(const InputFile& left, const InputFile& right) {
  return !left.is_source() && !left.is_changed && !right.is_changed && left.bytes == right.bytes;
}

using Fullness = std::pair<std::size_t, bool>;

Fullness fullness(InputFile& file) {
  std::size_t elements = 0;
  walk(file, [&](const auto&, const Site&) { ++elements; });
  return {elements, has_source_info(file)};
}

/// What is known of the files with one name, so that a small copy costs little however large the
/// kept one is.
struct Copies {
  std::size_t position;                        ///< Of the one that is kept.
  std::optional<Fullness> fullness{};          ///< Of the same.
  std::unordered_set<std::string> versions{};  ///< The essential bytes of all.
};

/// The full name and bytes of each element, after the elements inside it.
std::vector<std::pair<std::string, std::string>> elements_of(InputFile& file) {
  std::vector<std::pair<std::string, std::string>> elements;
  walk(file, [&](auto& proto, const Site& site) {
    if (is_present(site.name)) elements.emplace_back(site.full_name(), essential_bytes(proto));
  });
  std::reverse(elements.begin(), elements.end());
  return elements;
}

std::vector<std::string> package_names(const FileProto& file) {
  std::vector<std::string> names;
  // A longer package is refused later.
  std::string_view package = file.package.substr(0, 1024);
  for (; !package.empty(); package = enclosing_scope(package)) names.emplace_back(package);
  return names;
}

}  // namespace

std::vector<InputFile> remove_duplicates(std::vector<InputFile>& files) {
  std::vector<InputFile> kept;
  std::vector<InputFile> doubtful;
  std::unordered_map<std::string, Copies> by_name;
  for (InputFile& file : files) {
    const auto [entry, is_first] = by_name.emplace(file.proto.name, Copies{kept.size()});
    if (is_first) {
      kept.push_back(std::move(file));
      continue;
    }
    Copies& copies = entry->second;
    InputFile& earlier = kept[copies.position];
    if (are_identical(earlier, file)) continue;
    if (is_well_known_file(entry->first)) {
      if (!copies.fullness) copies.fullness = fullness(earlier);
      if (const Fullness its = fullness(file); its > *copies.fullness) {
        copies.fullness = its;
        earlier = std::move(file);
      }
      continue;
    }
    if (copies.versions.empty()) copies.versions.insert(essential_bytes(earlier.body()));
    const bool is_new = copies.versions.insert(essential_bytes(file.body())).second;
    if (has_source_info(file) && !has_source_info(earlier)) {
      std::swap(file, earlier);
      // What was kept until now has yet to be compared, unless it is the only version.
      if (copies.versions.size() > 1) doubtful.push_back(std::move(file));
    } else if (is_new) {
      doubtful.push_back(std::move(file));
    }
    if (copies.versions.size() > max_versions) {
      Site{&earlier}.fail(fmt::format("the file comes in more than {} versions", max_versions),
                          "load only one version of the file", ErrorCode::limit_exceeded);
    }
  }
  files = std::move(kept);
  return doubtful;
}

void check_agreement(InputFile& kept, InputFile& copy) {
  if (essential_bytes(kept.body()) == essential_bytes(copy.body())) return;
  // The error names one element, and stands at another if the copy lacks that.
  const auto fail = [&](const std::string& element, const std::string& standing_at) {
    const std::string message =
        fmt::format("this differs from another copy of {}{}", kept.proto.name,
                    kept.origin.empty() ? "" : " from " + kept.origin);
    SchemaError fault = Site{&copy}.error(message);
    walk(copy, [&](const auto&, const Site& site) {
      if (is_present(site.name) && site.full_name() == standing_at) fault = site.error(message);
    });
    Place place = fault.error.place();
    place.path = element;
    fault.error = fault.error.with_place(place).with_hint("load only one version of the file");
    throw SchemaFailure{{fault}};
  };
  std::map<std::string, std::string> unmatched;
  for (auto& element : elements_of(kept)) unmatched.insert(std::move(element));
  for (const auto& [name, bytes] : elements_of(copy)) {
    const auto match = unmatched.find(name);
    if (match == unmatched.end()) fail(name, name);
    if (match->second != bytes) {
      // A member that only the other copy has says more than its parent does.
      const auto member = unmatched.lower_bound(name + '.');
      const bool lacks = member != unmatched.end() && member->first.starts_with(name + '.');
      fail(lacks ? member->first : name, name);
    }
    unmatched.erase(match);
  }
  fail(unmatched.empty() ? std::string() : unmatched.begin()->first, {});
}

void add_fallback_files(std::vector<InputFile>& files, std::vector<InputFile> fallback) {
  if (fallback.empty()) return;
  std::unordered_map<std::string, const InputFile*> by_name;
  std::unordered_set<std::string> defined;
  std::unordered_set<std::string> packages;
  for (InputFile& file : files) {
    by_name.emplace(file.proto.name, &file);
    for (std::string& name : top_level_names(file)) defined.insert(std::move(name));
    for (std::string& name : package_names(file.proto)) packages.insert(std::move(name));
  }
  const auto any_in = [](const auto& names, const std::unordered_set<std::string>& taken) {
    return std::any_of(names.begin(), names.end(),
                       [&](std::string_view name) { return taken.contains(std::string(name)); });
  };
  std::unordered_set<std::string> displaced;
  std::unordered_set<std::string> present;
  for (InputFile& file : fallback) {
    const std::vector<std::string> names = top_level_names(file);
    if (const auto own = by_name.find(std::string(file.proto.name)); own != by_name.end()) {
      // Files that import it can stay if it is the same file.
      const bool is_same = file.is_builtin ? !own->second->is_source() || own->second->is_builtin
                                           : own->second->source == file.source;
      (is_same ? present : displaced).insert(own->first);
    } else if (any_in(names, defined) || any_in(names, packages) ||
               any_in(package_names(file.proto), defined)) {
      displaced.emplace(file.proto.name);
    }
  }
  for (std::size_t known = 0; known != displaced.size();) {
    known = displaced.size();
    for (const InputFile& file : fallback) {
      if (any_in(file.proto.imports, displaced)) displaced.emplace(file.proto.name);
    }
  }
  for (InputFile& file : fallback) {
    const std::string name(file.proto.name);
    if (!displaced.contains(name) && !present.contains(name)) files.push_back(std::move(file));
  }
}

}  // namespace dynmsg::detail

#include "descriptors/input/repair_imports.hpp"

#include <algorithm>
#include <set>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "descriptors/input/builtin_files.hpp"
#include "descriptors/input/walk.hpp"

namespace dynmsg::detail {
namespace {

/// From the full name of each type to the name of its file.
using DefiningFiles = std::unordered_map<std::string, std::string>;

void index_types(InputFile& file, DefiningFiles& index) {
  walk(file, [&]<class Proto>(const Proto&, const Site& site) {
    if constexpr (std::is_same_v<Proto, MessageProto> || std::is_same_v<Proto, EnumProto>) {
      std::string name = site.full_name();
      if (name.size() > max_full_name_size) {
        site.fail("the full name is too long", {}, ErrorCode::limit_exceeded);
      }
      index.emplace(std::move(name), file.proto.name);
    }
  });
}

const std::string* defining_file(std::string_view name, const Site& site,
                                 const DefiningFiles& index) {
  if (name.size() > max_full_name_size) return nullptr;
  const bool is_full = name.starts_with('.');
  const std::string innermost = is_full ? "" : site.full_name().substr(0, max_full_name_size);
  for (std::string_view scope = innermost;; scope = enclosing_scope(scope)) {
    const auto found = index.find(join_names(scope, name.substr(is_full ? 1 : 0)));
    if (found != index.end()) return &found->second;
    if (scope.empty()) return nullptr;
  }
}

struct UsedFiles {
  std::set<std::string_view> names;
  bool is_complete = true;  ///< Whether they define all the types that are used.
};

UsedFiles files_used_by(InputFile& file, const DefiningFiles& index) {
  UsedFiles used;
  const auto note = [&](std::string_view type, const Site& site) {
    if (type.empty()) return;
    if (const std::string* name = defining_file(type, site, index)) {
      if (*name != file.proto.name) used.names.insert(*name);
    } else if (!type.starts_with(".google.protobuf.")) {
      used.is_complete = false;
    }
  };
  walk(file, [&]<class Proto>(const Proto& proto, const Site& site) {
    if constexpr (std::is_same_v<Proto, FieldProto>) {
      note(proto.type_name, site);
      note(proto.extendee, site);
    } else if constexpr (std::is_same_v<Proto, MethodProto>) {
      note(proto.input, site);
      note(proto.output, site);
    }
  });
  return used;
}

template <class Predicate>
void drop_imports(FileProto& proto, const Predicate& is_absent) {
  std::vector<std::int32_t> new_positions;
  std::int32_t kept = 0;
  new_positions.reserve(proto.imports.size());
  for (const std::string_view name : proto.imports) {
    new_positions.push_back(is_absent(name) ? -1 : kept++);
  }
  std::erase_if(proto.imports, is_absent);
  for (std::vector<std::int32_t>* positions : {&proto.public_imports, &proto.weak_imports}) {
    for (std::int32_t& position : *positions) {
      const auto index = static_cast<std::size_t>(position);
      position = index < new_positions.size() ? new_positions[index] : -1;
    }
    std::erase(*positions, -1);
  }
}

/// Returns how many of the first `count` files are left.
std::size_t replace_merged_well_known_types(std::vector<InputFile>& files, std::size_t count,
                                            DefiningFiles& index) {
  const auto end = files.begin() + static_cast<std::ptrdiff_t>(count);
  const auto is_merged = [](const InputFile& file) {
    return file.proto.name == "google_protobuf.proto" && file.proto.package == "google.protobuf";
  };
  const auto kept_end = std::remove_if(files.begin(), end, is_merged);
  if (kept_end == end) return count;
  count = static_cast<std::size_t>(kept_end - files.begin());
  files.erase(kept_end, end);
  for (InputFile& file : standard_files()) index_types(file, index);
  return count;
}

}  // namespace

void repair_imports(std::vector<InputFile>& files, std::size_t count) {
  if (count == 0) return;
  DefiningFiles index;
  count = replace_merged_well_known_types(files, count, index);
  std::unordered_set<std::string_view> present;
  for (InputFile& file : files) {
    present.insert(file.proto.name);
    index_types(file, index);
  }
  const auto is_absent = [&](std::string_view name) {
    return !present.contains(name) && !is_well_known_file(name);
  };
  for (std::size_t position = 0; position < count; ++position) {
    InputFile& file = files[position];
    std::vector<std::string_view>& imports = file.proto.imports;
    if (!imports.empty() && std::none_of(imports.begin(), imports.end(), is_absent)) continue;
    const UsedFiles used = files_used_by(file, index);
    // The missing import says more than the missing type would.
    if (!used.is_complete && !imports.empty()) continue;
    if (!imports.empty()) {
      drop_imports(file.proto, is_absent);
      file.is_changed = true;
    }
    const std::unordered_set<std::string_view> listed(imports.begin(), imports.end());
    for (const std::string_view name : used.names) {
      if (listed.contains(name)) continue;
      imports.push_back(file.memory->keep(name));
      file.is_changed = true;
    }
  }
}

}  // namespace dynmsg::detail

#include "descriptors/input/source_tree.hpp"

#include <algorithm>
#include <deque>
#include <optional>
#include <string>
#include <system_error>
#include <unordered_map>
#include <utility>

#include "descriptors/input/builtin_files.hpp"
#include "descriptors/input/parallel.hpp"
#include "descriptors/input/read_file.hpp"

namespace dynmsg::detail {
namespace {

namespace fs = std::filesystem;

fs::path full_path(const fs::path& path) {
  std::error_code no_working_folder;
  const fs::path full = fs::absolute(path.empty() ? "." : path, no_working_folder);
  return (no_working_folder ? path : full).lexically_normal();
}

std::optional<std::string> name_under(const fs::path& folder, const fs::path& file) {
  const fs::path name = file.lexically_relative(folder);
  if (name.empty() || *name.begin() == "..") return std::nullopt;
  return name.generic_string();
}

/// Whether the name stays inside any folder that it is looked for in.
bool is_plain_name(const std::string& name) {
  const fs::path path(name);
  return !name.empty() && name.find('\0') == std::string::npos && path.is_relative() &&
         std::none_of(path.begin(), path.end(),
                      [](const fs::path& part) { return part == ".." || part == "."; });
}

/// The names that a file could go by, shortest first.
std::vector<std::string> tails_of(const fs::path& path) {
  const std::string text = path.generic_string();
  std::vector<std::string> tails;
  for (std::size_t at = text.size(); at-- > 0;) {
    if (text[at] == '/') tails.push_back(text.substr(at + 1));
  }
  return tails;
}

/// Whether both define something of one name, so that they cannot be different files of a schema.
bool are_versions(InputFile& left, InputFile& right) {
  std::vector<std::string> taken = top_level_names(left);
  std::sort(taken.begin(), taken.end());
  const std::vector<std::string> names = top_level_names(right);
  return std::any_of(names.begin(), names.end(), [&](const std::string& name) {
    return std::binary_search(taken.begin(), taken.end(), name);
  });
}

class SourceTree {
 public:
  SourceTree(std::vector<InputFile>& supplied, const std::vector<fs::path>& import_paths)
      : supplied_(supplied), import_paths_(import_paths) {
    for (InputFile& file : supplied) {
      supplied_by_name_.emplace(file.proto.name, &file);
    }
  }

  void add(const SourcePaths& paths);
  void finish();

 private:
  struct Node {
    InputFile file;
    fs::path path;    ///< Absolute.
    fs::path folder;  ///< That it was found under; empty for a file given alone.
    std::string name;
    bool named_by_import = false;
    bool named_by_folder = false;
  };
  /// One import statement that led to a file on disk.
  struct Import {
    InputFile* importer;
    std::size_t position;
    const Node* target;
  };

  /// The file is parsed with the others of its round.
  Node& node_of(const fs::path& path, const fs::path& folder, const std::string& name);
  Node* look_in(const fs::path& folder, const std::string& name);
  Node* find(const std::string& name, Node* importer);
  void parse_from(std::size_t first);
  void follow_imports(InputFile& file, Node* node);
  void settle_names();

  std::vector<InputFile>& supplied_;
  const std::vector<fs::path>& import_paths_;
  std::unordered_map<std::string, InputFile*> supplied_by_name_;
  std::vector<fs::path> folders_;
  std::deque<Node> nodes_;
  std::unordered_map<std::string, Node*> by_real_path_;
  std::unordered_map<std::string, Node*> given_by_tail_;
  std::unordered_map<std::string, Node*> by_lookup_;  ///< Null where there is no file.
  std::vector<Import> imports_;
};

SourceTree::Node& SourceTree::node_of(const fs::path& path, const fs::path& folder,
                                      const std::string& name) {
  std::error_code unresolved;
  const fs::path real = fs::canonical(path, unresolved);
  Node*& node = by_real_path_[(unresolved ? path : real).string()];
  if (node == nullptr) {
    node = &nodes_.emplace_back();
    node->file.origin = path.string();
    node->path = full_path(path);
    node->name = name;
  }
  if (node->folder.empty()) node->folder = folder;
  return *node;
}

void SourceTree::add(const SourcePaths& paths) {
  if (!paths.folder.empty()) folders_.push_back(paths.folder);
  for (const fs::path& path : paths.files) {
    const fs::path full = full_path(path);
    std::optional<std::string> name;
    for (const fs::path& folder : import_paths_) {
      if (!name) name = name_under(full_path(folder), full);
    }
    if (!name && !paths.folder.empty()) name = name_under(full_path(paths.folder), full);
    Node& node = node_of(path, paths.folder, path.filename().string());
    if (name && !std::exchange(node.named_by_folder, true)) node.name = *name;
    for (std::string& tail : tails_of(full)) given_by_tail_.emplace(std::move(tail), &node);
  }
}

SourceTree::Node* SourceTree::look_in(const fs::path& folder, const std::string& name) {
  const auto [known, is_new] = by_lookup_.emplace(folder.native() + '\0' + name, nullptr);
  if (!is_new) return known->second;
  std::error_code absent;
  const fs::path path = folder / name;
  if (fs::is_regular_file(path, absent)) known->second = &node_of(path, folder, name);
  return known->second;
}

SourceTree::Node* SourceTree::find(const std::string& name, Node* importer) {
  if (supplied_by_name_.contains(name) || !is_plain_name(name)) return nullptr;
  for (const fs::path& folder : import_paths_) {
    if (Node* node = look_in(folder, name)) return node;
  }
  if (importer != nullptr && !importer->folder.empty()) {
    if (Node* node = look_in(importer->folder, name)) return node;
  }
  for (const fs::path& folder : folders_) {
    if (Node* node = look_in(folder, name)) return node;
  }
  for (fs::path folder = importer != nullptr ? importer->path : fs::path();
       folder.has_relative_path();) {
    folder = folder.parent_path();
    // What lies above a file by chance must not replace the well-known types.
    if (is_well_known_file(name) && folder != importer->path.parent_path() &&
        !name_under(folder / "google", importer->path)) {
      continue;
    }
    Node* node = look_in(folder, name);
    if (node == nullptr) continue;
    // The import shows where the tree starts, and so what the importer is called.
    if (!importer->named_by_import && !std::exchange(importer->named_by_folder, true)) {
      importer->name = importer->path.lexically_relative(folder).generic_string();
    }
    return node;
  }
  const auto given = given_by_tail_.find(name);
  return given != given_by_tail_.end() ? given->second : nullptr;
}

void SourceTree::parse_from(std::size_t first) {
  for_each_file(nodes_.size() - first, [&](std::size_t index) {
    Node& node = nodes_[first + index];
    Result<std::string> text = read_schema_file(node.file.origin);
    if (!text) fail_load(text.error());
    node.file = source_file(node.name, node.file.origin, std::move(*text));
  });
}

void SourceTree::follow_imports(InputFile& file, Node* node) {
  for (std::size_t position = 0; const std::string_view name : all_imports(file.proto)) {
    if (Node* target = find(std::string(name), node)) {
      if (!std::exchange(target->named_by_import, true)) target->name = name;
      imports_.push_back({&file, position, target});
    }
    ++position;
  }
}

/// Gives a file that a set also has the set's name for it, and tells different files of one name
/// apart by their folders.
void SourceTree::settle_names() {
  std::unordered_map<std::string, Node*> owners;
  for (const bool imported : {true, false}) {
    for (Node& node : nodes_) {
      if (node.named_by_import != imported) continue;
      const std::vector<std::string> tails = tails_of(node.path);
      for (const std::string& tail : tails) {
        const auto twin = supplied_by_name_.find(tail);
        if ((twin != supplied_by_name_.end() && are_versions(*twin->second, node.file)) ||
            (is_well_known_file(tail) && node.file.proto.package == "google.protobuf")) {
          node.name = tail;
        }
      }
      const auto claim = [&] {
        Node* owner = owners.emplace(node.name, &node).first->second;
        return owner == &node || are_versions(owner->file, node.file);
      };
      for (auto tail = tails.begin(); !claim() && tail != tails.end(); ++tail) {
        if (tail->size() > node.name.size()) node.name = *tail;
      }
    }
  }
}

void SourceTree::finish() {
  for (InputFile& file : supplied_) follow_imports(file, nullptr);
  // Following imports appends the nodes of the next round.
  for (std::size_t next = 0; next != nodes_.size();) {
    parse_from(next);
    for (const std::size_t end = nodes_.size(); next != end; ++next) {
      follow_imports(nodes_[next].file, &nodes_[next]);
    }
  }
  settle_names();
  for (const auto& [importer, position, target] : imports_) {
    FileProto& proto = importer->proto;
    std::string_view& name = position < proto.imports.size()
                                 ? proto.imports[position]
                                 : proto.option_imports[position - proto.imports.size()];
    if (name == target->name) continue;
    name = importer->memory->keep(target->name);
    importer->is_changed = true;
  }
  for (Node& node : nodes_) {
    node.file.rename(node.name);
    supplied_.push_back(std::move(node.file));
  }
}

}  // namespace

void add_source_tree(std::vector<InputFile>& files, const std::vector<SourcePaths>& paths,
                     const std::vector<fs::path>& import_paths) {
  if (paths.empty() && import_paths.empty()) return;
  SourceTree tree(files, import_paths);
  for (const SourcePaths& group : paths) tree.add(group);
  tree.finish();
}

}  // namespace dynmsg::detail

#include "descriptors/input/source_tree.hpp"

#include <algorithm>
#include <deque>
#include <optional>
#include <string>
#include <system_error>
#include <unordered_map>
#include <utility>

#include "descriptors/input/builtin_files.hpp"
#include "descriptors/input/read_file.hpp"
#include "descriptors/source/source_parser.hpp"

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
bool are_versions(const InputFile& left, const InputFile& right) {
  std::vector<std::string> taken = top_level_names(left.proto());
  std::sort(taken.begin(), taken.end());
  const std::vector<std::string> names = top_level_names(right.proto());
  return std::any_of(names.begin(), names.end(), [&](const std::string& name) {
    return std::binary_search(taken.begin(), taken.end(), name);
  });
}

class SourceTree {
 public:
  SourceTree(std::vector<InputFile>& supplied, const std::vector<fs::path>& import_paths)
      : supplied_(supplied), import_paths_(import_paths) {
    for (const InputFile& file : supplied) {
      supplied_by_name_.emplace(file.proto().name(), &file);
    }
  }

  void add(const SourcePaths& paths);
  void finish();

 private:
  struct Node {
    InputFile file;
    fs::path path;    ///< Absolute.
    fs::path folder;  ///< That it was found under; empty for a file given alone.
    bool named_by_import = false;
    bool named_by_folder = false;
  };
  /// One import statement that led to a file on disk.
  struct Import {
    InputFile* importer;
    int position;
    const Node* target;
  };

  Node& read(const fs::path& path, const fs::path& folder, const std::string& name);
  Node* look_in(const fs::path& folder, const std::string& name);
  Node* find(const std::string& name, Node* importer);
  void follow_imports(InputFile& file, Node* node);
  void settle_names();

  std::vector<InputFile>& supplied_;
  const std::vector<fs::path>& import_paths_;
  std::unordered_map<std::string, const InputFile*> supplied_by_name_;
  std::vector<fs::path> folders_;
  std::deque<Node> nodes_;
  std::unordered_map<std::string, Node*> by_real_path_;
  std::unordered_map<std::string, Node*> given_by_tail_;
  std::vector<Import> imports_;
};

SourceTree::Node& SourceTree::read(const fs::path& path, const fs::path& folder,
                                   const std::string& name) {
  std::error_code unresolved;
  const fs::path real = fs::canonical(path, unresolved);
  Node*& node = by_real_path_[(unresolved ? path : real).string()];
  if (node == nullptr) {
    nodes_.push_back(
        {parse_source(name, path.string(), read_schema_file(path).value()), full_path(path), {}});
    node = &nodes_.back();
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
    Node& node = read(path, paths.folder, path.filename().string());
    if (name && !std::exchange(node.named_by_folder, true)) node.file.proto().set_name(*name);
    for (std::string& tail : tails_of(full)) given_by_tail_.emplace(std::move(tail), &node);
  }
}

SourceTree::Node* SourceTree::look_in(const fs::path& folder, const std::string& name) {
  std::error_code absent;
  const fs::path path = folder / name;
  return fs::is_regular_file(path, absent) ? &read(path, folder, name) : nullptr;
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
      importer->file.proto().set_name(importer->path.lexically_relative(folder).generic_string());
    }
    return node;
  }
  const auto given = given_by_tail_.find(name);
  return given != given_by_tail_.end() ? given->second : nullptr;
}

void SourceTree::follow_imports(InputFile& file, Node* node) {
  for (int position = 0; const std::string& name : all_imports(file.proto())) {
    if (Node* target = find(name, node)) {
      if (!std::exchange(target->named_by_import, true)) target->file.proto().set_name(name);
      if (position < file.proto().dependency_size()) imports_.push_back({&file, position, target});
    }
    ++position;
  }
}

/// Gives a file that a set also has the set's name for it, and tells different files of one name
/// apart by their folders.
void SourceTree::settle_names() {
  std::unordered_map<std::string, const Node*> owners;
  for (const bool imported : {true, false}) {
    for (Node& node : nodes_) {
      if (node.named_by_import != imported) continue;
      pb::FileDescriptorProto& proto = node.file.proto();
      const std::vector<std::string> tails = tails_of(node.path);
      for (const std::string& tail : tails) {
        const auto twin = supplied_by_name_.find(tail);
        if ((twin != supplied_by_name_.end() && are_versions(*twin->second, node.file)) ||
            (is_well_known_file(tail) && proto.package() == "google.protobuf")) {
          proto.set_name(tail);
        }
      }
      const auto claim = [&] {
        const Node* owner = owners.emplace(proto.name(), &node).first->second;
        return owner == &node || are_versions(owner->file, node.file);
      };
      for (auto tail = tails.begin(); !claim() && tail != tails.end(); ++tail) {
        if (tail->size() > proto.name().size()) proto.set_name(*tail);
      }
    }
  }
}

void SourceTree::finish() {
  for (InputFile& file : supplied_) follow_imports(file, nullptr);
  // Following imports appends nodes.
  for (std::size_t next = 0; next != nodes_.size();) {
    Node& node = nodes_[next++];
    follow_imports(node.file, &node);
  }
  settle_names();
  for (const Import& import : imports_) {
    import.importer->proto().set_dependency(import.position, import.target->file.proto().name());
  }
  for (Node& node : nodes_) supplied_.push_back(std::move(node.file));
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

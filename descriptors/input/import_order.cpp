#include "descriptors/input/import_order.hpp"

#include <algorithm>
#include <string_view>
#include <unordered_map>

#include <fmt/format.h>

#include "runtime/base/wording.hpp"

namespace dynmsg::detail {
namespace {

using FileIndex = std::unordered_map<std::string_view, std::size_t>;

Site import_site(const InputFile& file, std::size_t position) {
  return {&file, {pb::FileDescriptorProto::kDependencyFieldNumber, static_cast<int>(position)}, {}};
}

std::vector<std::size_t> find_imports(const InputFile& file, const FileIndex& by_name) {
  std::vector<std::size_t> imports;
  for (const std::string& name : all_imports(file.proto())) {
    const auto found = by_name.find(name);
    if (found == by_name.end()) {
      if (std::ssize(imports) >= file.proto().dependency_size()) continue;
      std::string_view hint = "add the folder that this path starts from as an import path (-I)";
      if (file.source.empty()) {
        hint = "load that file too, or make the set with protoc --include_imports";
      } else if (name.starts_with('/') || name.find("./") != std::string::npos ||
                 name.find('\\') != std::string::npos) {
        hint = R"(an import's path is relative, uses "/", and has no "." or ".." in it)";
      }
      import_site(file, imports.size())
          .fail(fmt::format("the import {} was not found", quote(name)), std::string(hint));
    }
    imports.push_back(found->second);
  }
  for (const int index : file.proto().public_dependency()) {
    if (index < 0 || index >= file.proto().dependency_size()) {
      Site{&file, {}, {}}.fail(fmt::format("public import {} is not among the imports", index));
    }
  }
  return imports;
}

struct Visit {
  std::size_t file;
  std::size_t next_import;
};

[[noreturn]] void fail_as_cycle(const std::vector<InputFile>& files, const std::vector<Visit>& path,
                                std::size_t start) {
  constexpr std::ptrdiff_t most_shown = 8;
  const auto first = std::find_if(path.begin(), path.end(),
                                  [&](const Visit& visit) { return visit.file == start; });
  std::string cycle;
  for (auto visit = first; visit != path.end() && visit - first <= most_shown; ++visit) {
    cycle += visit - first == most_shown ? "..." : std::string(files[visit->file].proto().name());
    cycle += " -> ";
  }
  import_site(files[start], first->next_import - 1)
      .fail(fmt::format("the imports form a cycle: {}{}", cycle, files[start].proto().name()));
}

}  // namespace

ImportOrder order_by_imports(const std::vector<InputFile>& files) {
  FileIndex by_name;
  for (const InputFile& file : files) by_name.emplace(file.proto().name(), by_name.size());
  ImportOrder result;
  for (const InputFile& file : files) result.imports.push_back(find_imports(file, by_name));

  enum class State : std::uint8_t { unseen, open, done };
  std::vector<State> states(files.size(), State::unseen);
  std::vector<Visit> path;
  const auto enter = [&](std::size_t file) {
    if (states[file] == State::open) fail_as_cycle(files, path, file);
    if (states[file] == State::done) return;
    states[file] = State::open;
    path.push_back({file, 0});
  };
  for (std::size_t root = 0; root < files.size(); ++root) {
    enter(root);
    while (!path.empty()) {
      Visit& visit = path.back();
      if (visit.next_import < result.imports[visit.file].size()) {
        enter(result.imports[visit.file][visit.next_import++]);
      } else {
        states[visit.file] = State::done;
        result.order.push_back(visit.file);
        path.pop_back();
      }
    }
  }
  return result;
}

}  // namespace dynmsg::detail

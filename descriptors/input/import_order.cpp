#include "descriptors/input/import_order.hpp"

#include <algorithm>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include <fmt/format.h>

#include "descriptors/input/site.hpp"
#include "runtime/base/wording.hpp"

namespace dynmsg::detail {
namespace {

using FileIndex = std::unordered_map<std::string_view, std::size_t>;

[[noreturn]] void fail_at_import(const InputFile& file, std::size_t position, std::string message,
                                 std::string_view hint = {}) {
  const std::size_t plain = file.proto.imports.size();
  Site{&file}
      .part(position < plain ? FileProto::imports_field : FileProto::option_imports_field,
            static_cast<int>(position < plain ? position : position - plain))
      .fail(std::move(message), std::string(hint));
}

std::vector<std::size_t> find_imports(InputFile& file, const FileIndex& by_name) {
  std::vector<std::size_t> imports;
  for (const std::string_view name : all_imports(file.proto)) {
    const auto found = by_name.find(name);
    if (found == by_name.end()) {
      if (imports.size() >= file.proto.imports.size() && !file.is_source()) continue;
      std::string_view hint = "add the folder that this path starts from as an import path (-I)";
      if (!file.is_source()) {
        file.body();  // For its source info.
        hint = "load that file too, or make the set with protoc --include_imports";
      } else if (name.starts_with('/') || name.find("./") != std::string::npos ||
                 name.find('\\') != std::string::npos) {
        hint = R"(an import's path is relative, uses "/", and has no "." or ".." in it)";
      }
      fail_at_import(file, imports.size(), fmt::format("the import {} was not found", quote(name)),
                     hint);
    }
    imports.push_back(found->second);
  }
  for (const int index : file.proto.public_imports) {
    if (index < 0 || index >= std::ssize(file.proto.imports)) {
      Site{&file}.fail(fmt::format("public import {} is not among the imports", index));
    }
  }
  if (!file.is_strict()) return imports;
  std::unordered_set<std::size_t> seen;
  for (const std::size_t index : imports) {
    if (!seen.insert(index).second) fail_at_import(file, seen.size(), "the file is imported twice");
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
    cycle += visit - first == most_shown ? "..." : std::string(files[visit->file].proto.name);
    cycle += " -> ";
  }
  fail_at_import(files[start], first->next_import - 1,
                 fmt::format("the imports form a cycle: {}{}", cycle, files[start].proto.name));
}

}  // namespace

std::vector<InputFile*> order_by_imports(std::vector<InputFile>& files) {
  FileIndex by_name;
  for (const InputFile& file : files) by_name.emplace(file.proto.name, by_name.size());
  std::vector<std::vector<std::size_t>> imports(files.size());
  ErrorList errors;
  for (std::size_t index = 0; index < files.size(); ++index) {
    errors.attempt([&] { imports[index] = find_imports(files[index], by_name); });
    files[index].imports.clear();
    for (const std::size_t other : imports[index]) files[index].imports.push_back(&files[other]);
  }
  errors.throw_any();
  std::vector<InputFile*> order;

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
      if (visit.next_import < imports[visit.file].size()) {
        enter(imports[visit.file][visit.next_import++]);
      } else {
        states[visit.file] = State::done;
        order.push_back(&files[visit.file]);
        path.pop_back();
      }
    }
  }
  return order;
}

}  // namespace dynmsg::detail

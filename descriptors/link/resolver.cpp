#include "descriptors/link/resolver.hpp"

#include <algorithm>
#include <type_traits>

#include <fmt/format.h>

#include "descriptors/input/walk.hpp"
#include "runtime/base/wording.hpp"

namespace dynmsg::detail {
namespace {

// Each file follows its public imports anew, so the work can grow with the square of their number.
constexpr std::size_t max_public_steps = 10'000'000;

/// Whether `name` can mean `full_name` when it is written in `scope`.
bool can_mean(std::string_view name, std::string_view scope, std::string_view full_name) {
  if (name.starts_with('.')) return name.substr(1) == full_name;
  if (!full_name.ends_with(name)) return false;
  const std::string_view prefix = full_name.substr(0, full_name.size() - name.size());
  return prefix.empty() || (prefix.ends_with('.') && fmt::format("{}.", scope).starts_with(prefix));
}

}  // namespace

void fail_as_not_imported(std::string_view full_name, const InputFile& defining_file,
                          const Site& site) {
  const std::string_view name = defining_file.proto.name;
  site.fail(fmt::format("{} is defined in {}, which this file does not import", full_name, name),
            fmt::format("add: import {};", quote(name)));
}

std::string_view Resolver::joined(std::string_view scope, std::string_view name) {
  if (scope.empty()) return name;
  buffer_.assign(scope);
  buffer_ += '.';
  return buffer_.append(name);
}

void Resolver::reveal(const InputFile* file) {
  if (!visible_files_.insert(file).second) return;
  visible_.push_back(file);
  std::string_view package = file->proto.package;
  while (!package.empty() && visible_packages_.insert(package).second) {
    package = enclosing_scope(package);
  }
}

bool Resolver::sees(const Symbol& symbol) {
  if (symbol.file == &file_) return true;
  if (visible_.empty()) {
    reveal(&file_);
    const std::size_t count =
        wanted_ == Wanted::options ? file_.imports.size() : file_.proto.imports.size();
    for (std::size_t index = 0; index < count; ++index) reveal(file_.imports[index]);
  }
  while (symbol.kind == SymbolKind::package ? !visible_packages_.contains(symbol.full_name)
                                            : !visible_files_.contains(symbol.file)) {
    if (followed_ == visible_.size()) return false;
    const InputFile* file = visible_[followed_++];
    for (const int index : file->proto.public_imports) {
      if (++public_steps_ > max_public_steps) {
        Site{&file_}.fail(
            fmt::format("finding types follows more than {} public imports", max_public_steps),
            "import the files that define them directly", ErrorCode::limit_exceeded);
      }
      reveal(file->imports[static_cast<std::size_t>(index)]);
    }
  }
  return true;
}

const Symbol* Resolver::find_visible(std::string_view full_name) {
  const Symbol* found = symbols_.find(full_name);
  if (found == nullptr || sees(*found)) return found;
  if (found->kind != SymbolKind::package) hidden_ = found;
  return nullptr;
}

const Symbol* Resolver::find(std::string_view name, std::string_view scope) {
  hidden_ = nullptr;
  if (name.starts_with('.')) return find_visible(name.substr(1));
  // The innermost scope that has the first part decides, even if it lacks the rest.
  const std::string_view first = name.substr(0, name.find('.'));
  for (; !scope.empty(); scope = enclosing_scope(scope)) {
    const Symbol* start = find_visible(joined(scope, first));
    if (start == nullptr) continue;
    if (first.size() == name.size()) {
      if (start->is_type() || wanted_ == Wanted::options) return start;
    } else if (start->is_scope() && start->kind != SymbolKind::service) {
      return find_visible(joined(scope, name));
    }
  }
  return find_visible(name);
}

const Symbol& Resolver::find_type(std::string_view name, std::string_view scope, const Site& site,
                                  std::span<InputFile* const> later_files) {
  const Symbol* found = find(name, scope);
  if (found == nullptr) fail_to_find(name, scope, site, later_files);
  if (!found->is_type()) site.fail(fmt::format("{} is not a type", quote_excerpt(name)));
  if (found->is_local && found->file != &file_) {
    site.fail(fmt::format("{} is local to {}", found->full_name, found->file->proto.name),
              "mark it with export");
  }
  return *found;
}

void Resolver::fail_to_find(std::string_view name, std::string_view scope, const Site& site,
                            std::span<InputFile* const> later_files) const {
  std::vector<std::string_view> types;
  for (const Symbol& symbol : symbols_.all()) {
    if (!symbol.is_type()) continue;
    const bool is_import = symbol.file == &file_ || visible_files_.contains(symbol.file);
    if (!is_import && can_mean(name, scope, symbol.full_name)) {
      fail_as_not_imported(symbol.full_name, *symbol.file, site);
    }
    types.push_back(symbol.full_name);
  }
  const std::string_view last_part = name.substr(name.rfind('.') + 1);
  for (InputFile* file : later_files) {
    walk(*file, [&]<class Proto>(const Proto& proto, const Site& at) {
      const bool is_type = std::is_same_v<Proto, MessageProto> || std::is_same_v<Proto, EnumProto>;
      if (is_type && proto.name == last_part && can_mean(name, scope, at.full_name())) {
        fail_as_not_imported(at.full_name(), *file, site);
      }
    });
  }
  const std::string_view bare = name.substr(name.starts_with('.') ? 1 : 0);
  const Symbol* holder = symbols_.find(enclosing_scope(bare));
  if (holder != nullptr && holder->message() != nullptr) {
    for (const FieldDef& field : holder->message()->fields) {
      if (field.full_name == bare) site.fail(fmt::format("{} is not a type", quote_excerpt(name)));
    }
  }
  const std::string message = fmt::format("no type named {}", quote_excerpt(bare));
  if (symbols_.find(bare) != nullptr) {
    site.fail(message, fmt::format("an inner scope hides it; write .{}", bare));
  }
  std::sort(types.begin(), types.end());
  site.fail(message, suggest(bare, types));
}

}  // namespace dynmsg::detail

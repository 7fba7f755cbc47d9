#include "descriptors/link/symbols.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "runtime/base/wording.hpp"

namespace dynmsg::detail {
namespace {

// A few bytes can define or use a long full name, which is then held several times over.
constexpr std::size_t usual_name_size = 256;
constexpr std::size_t max_excess_of_names = std::size_t{32} << 20;
// Each file follows its public imports anew, so the work can grow with the square of their number.
constexpr std::size_t max_public_steps = 10'000'000;

bool is_identifier(std::string_view name) {
  const auto is_digit = [](char letter) { return letter >= '0' && letter <= '9'; };
  const auto is_allowed = [&](char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || letter == '_' ||
           is_digit(letter);
  };
  return !name.empty() && !is_digit(name[0]) && std::all_of(name.begin(), name.end(), is_allowed);
}

bool is_type(const Symbol& symbol) {
  return symbol.message != nullptr || symbol.enumeration != nullptr;
}

[[noreturn]] void fail_as_taken(const Site& site, const Symbol& earlier) {
  site.fail(fmt::format("{} is already defined{} in {}", earlier.full_name,
                        earlier.is_package ? " as a package" : "",
                        earlier.file == site.file ? "this file" : earlier.file->label()));
}

}  // namespace

std::size_t Symbols::slot_of(std::string_view full_name, std::uint32_t hash) const {
  for (std::size_t next = hash;; ++next) {
    const std::size_t at = next & (slots_.size() - 1);
    const Slot slot = slots_[at];
    if (slot.number == 0) return at;
    if (slot.hash == hash && symbols_[slot.number - 1].full_name == full_name) return at;
  }
}

const Symbol* Symbols::find(std::string_view full_name) const {
  const Slot slot = slots_[slot_of(full_name, static_cast<std::uint32_t>(hash_name(full_name)))];
  return slot.number != 0 ? &symbols_[slot.number - 1] : nullptr;
}

const Symbol* Symbols::insert(std::string_view full_name, Symbol symbol) {
  if (2 * symbols_.size() == slots_.size()) {
    for (const Slot slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
      if (slot.number != 0) slots_[slot_of({}, slot.hash)] = slot;
    }
  }
  const auto hash = static_cast<std::uint32_t>(hash_name(full_name));
  Slot& slot = slots_[slot_of(full_name, hash)];
  if (slot.number != 0) return &symbols_[slot.number - 1];
  auto* name = static_cast<char*>(names_->allocate(full_name.size(), 1));
  symbol.full_name = {name, full_name.copy(name, full_name.size())};
  symbols_.push_back(symbol);
  slot = {hash, static_cast<std::uint32_t>(symbols_.size())};
  return nullptr;
}

void Symbols::add_file(const InputFile& file, std::vector<const InputFile*> imports) {
  imports_[&file] = std::move(imports);
  const Site site{&file, {pb::FileDescriptorProto::kPackageFieldNumber}, {}};
  const std::string_view package = file.proto().package();
  for (std::size_t start = 0; !package.empty() && start <= package.size();) {
    const std::size_t end = std::min(package.find('.', start), package.size());
    if (!is_identifier(package.substr(start, end - start))) {
      site.fail(fmt::format("{} is not a valid package name", quote_excerpt(package)));
    }
    const Symbol* earlier = insert(package.substr(0, end), {.file = &file, .is_package = true});
    if (earlier != nullptr && !earlier->is_package) fail_as_taken(site, *earlier);
    start = end + 1;
  }
}

void Symbols::count_name(std::string_view full_name, const Site& site) {
  excess_of_names_ += full_name.size() - std::min(full_name.size(), usual_name_size);
  if (excess_of_names_ <= max_excess_of_names) return;
  Site{site.file, site.path, {}}.fail(
      fmt::format("too many full names are longer than {} bytes", usual_name_size), {},
      ErrorCode::limit_exceeded);
}

void Symbols::add(const Site& site, std::string_view name, Symbol symbol) {
  count_name(site.name, site);
  if (!is_identifier(name)) site.fail(fmt::format("{} is not a valid name", quote_excerpt(name)));
  symbol.file = site.file;
  if (const Symbol* earlier = insert(site.name, symbol)) fail_as_taken(site, *earlier);
}

bool Symbols::sees(const InputFile& from, const Symbol& symbol, std::string_view full_name) {
  const auto reveal = [&](const InputFile* file) {
    if (!visible_files_.insert(file).second) return;
    visible_.push_back(file);
    std::string_view package = file->proto().package();
    while (!package.empty() && visible_packages_.insert(package).second) {
      package = enclosing_scope(package);
    }
  };
  if (symbol.file == &from) return true;
  if (viewer_ != &from) {
    viewer_ = &from;
    visible_.clear();
    visible_files_ = decltype(visible_files_)();
    visible_packages_ = decltype(visible_packages_)();
    followed_ = 0;
    reveal(&from);
    for (const InputFile* file : imports_[&from]) reveal(file);
  }
  while (symbol.is_package ? !visible_packages_.contains(full_name)
                           : !visible_files_.contains(symbol.file)) {
    if (followed_ == visible_.size()) return false;
    const InputFile* file = visible_[followed_++];
    for (const int index : file->proto().public_dependency()) {
      if (++public_steps_ > max_public_steps) {
        Site{&from, {}, {}}.fail(
            fmt::format("finding types follows more than {} public imports", max_public_steps),
            "import the files that define them directly", ErrorCode::limit_exceeded);
      }
      reveal(imports_[file][static_cast<std::size_t>(index)]);
    }
  }
  return true;
}

const Symbol* Symbols::find_visible(std::string_view full_name, const InputFile& from) {
  const Symbol* found = find(full_name);
  if (found == nullptr || sees(from, *found, full_name)) return found;
  if (is_type(*found)) hidden_ = found;
  return nullptr;
}

const Symbol& Symbols::find_type(std::string_view name, const Site& site) {
  hidden_ = nullptr;
  const Symbol* found = nullptr;
  if (name.starts_with('.')) {
    found = find_visible(name.substr(1), *site.file);
  } else {
    // The innermost scope that has the first part decides, even if it lacks the rest.
    const std::string_view first = name.substr(0, name.find('.'));
    for (std::string_view scope = site.scope();; scope = enclosing_scope(scope)) {
      const Symbol* start = find_visible(join_names(scope, first), *site.file);
      const bool decides =
          start != nullptr && (is_type(*start) || (start->is_package && first != name));
      if (decides || scope.empty()) {
        found = find_visible(join_names(scope, name), *site.file);
        break;
      }
    }
  }
  if (found == nullptr) fail_to_find(name, site);
  if (!is_type(*found)) site.fail(fmt::format("{} is not a type", quote_excerpt(name)));
  count_name(found->message != nullptr ? found->message->full_name : found->enumeration->full_name,
             site);
  return *found;
}

MessageDef& Symbols::find_message(std::string_view name, const Site& site) {
  const Symbol& symbol = find_type(name, site);
  if (symbol.message == nullptr) {
    site.fail(fmt::format("{} is not a message type", quote_excerpt(name)));
  }
  return *symbol.message;
}

const EnumValueDef* Symbols::find_value(const EnumDef& type, std::string_view name) const {
  const Symbol* found = find(join_names(enclosing_scope(type.full_name), name));
  const EnumValueDef* value = found != nullptr ? found->value : nullptr;
  return value != nullptr && value->parent == &type && value->name == name ? value : nullptr;
}

void Symbols::fail_to_find(std::string_view name, const Site& site) const {
  if (hidden_ != nullptr) {
    site.fail(
        fmt::format("{} is defined in a file that this one does not import", hidden_->full_name),
        fmt::format("add: import {};", quote(hidden_->file->proto().name())));
  }
  if (name.starts_with('.')) name.remove_prefix(1);
  const std::string message = fmt::format("no type named {}", quote_excerpt(name));
  if (find(name) != nullptr) {
    site.fail(message, fmt::format("an inner scope hides it; write .{}", name));
  }
  std::vector<std::string_view> types;
  for (const Symbol& symbol : symbols_) {
    if (is_type(symbol)) types.push_back(symbol.full_name);
  }
  std::sort(types.begin(), types.end());
  site.fail(message, suggest(name, types));
}

}  // namespace dynmsg::detail

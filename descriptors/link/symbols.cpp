#include "descriptors/link/symbols.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

#include "runtime/base/characters.hpp"
#include "runtime/base/wording.hpp"

namespace dynmsg::detail {
namespace {

[[noreturn]] void fail_as_taken(const Site& site, const Symbol& earlier) {
  site.fail(fmt::format("{} is already defined{} in {}", earlier.full_name,
                        earlier.kind == SymbolKind::package ? " as a package" : "",
                        earlier.file == site.file ? "this file" : earlier.file->label()));
}

}  // namespace

bool is_identifier(std::string_view name) {
  static constexpr auto is_refused = [] {
    std::array<bool, 256> table{};
    for (std::size_t byte = 0; byte < table.size(); ++byte) {
      table[byte] = !is_word_character(static_cast<char>(byte));
    }
    return table;
  }();
  bool any_refused = name.empty() || is_digit(name[0]);
  for (const char letter : name) any_refused |= is_refused[static_cast<unsigned char>(letter)];
  return !any_refused;
}

void fail_as_defined_twice(std::string_view full_name, const Site& site) {
  fail_as_taken(site, {SymbolKind::value, full_name, nullptr, site.file});
}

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

const Symbol* Symbols::insert(const Symbol& symbol) {
  if (2 * symbols_.size() == slots_.size()) {
    for (const Slot slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
      if (slot.number != 0) slots_[slot_of({}, slot.hash)] = slot;
    }
  }
  const auto hash = static_cast<std::uint32_t>(hash_name(symbol.full_name));
  Slot& slot = slots_[slot_of(symbol.full_name, hash)];
  if (slot.number != 0) return &symbols_[slot.number - 1];
  symbols_.push_back(symbol);
  slot = {hash, static_cast<std::uint32_t>(symbols_.size())};
  return nullptr;
}

void Symbols::add_package(const InputFile& file, std::string_view package) {
  const Site whole{&file};
  const Site site = whole.part(FileProto::package_field);
  if (package.size() > max_package_size) {
    site.fail(fmt::format("the package's name is longer than {} bytes", max_package_size), {},
              ErrorCode::limit_exceeded);
  }
  for (std::size_t start = 0; !package.empty() && start <= package.size();) {
    const std::size_t end = std::min(package.find('.', start), package.size());
    if (!is_identifier(package.substr(start, end - start))) {
      site.fail(fmt::format("{} is not a valid package name", quote_excerpt(package)));
    }
    const Symbol* earlier = insert({SymbolKind::package, package.substr(0, end), nullptr, &file});
    if (earlier != nullptr && earlier->kind != SymbolKind::package) fail_as_taken(site, *earlier);
    start = end + 1;
  }
}

void Symbols::add(const Symbol& symbol, const Site& site) {
  if (const Symbol* earlier = insert(symbol)) fail_as_taken(site, *earlier);
}

void Symbols::check_free(std::string_view full_name, const Site& site) const {
  if (const Symbol* earlier = find(full_name)) fail_as_taken(site, *earlier);
}

const EnumValueDef* Symbols::find_value(const EnumDef& type, std::string_view name) const {
  const Symbol* found = find(join_names(enclosing_scope(type.full_name), name));
  const EnumValueDef* value = found != nullptr ? found->value() : nullptr;
  return value != nullptr && value->parent == &type && value->name == name ? value : nullptr;
}

}  // namespace dynmsg::detail

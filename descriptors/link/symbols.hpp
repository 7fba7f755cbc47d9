#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory_resource>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "descriptors/input/input_file.hpp"
#include "runtime/base/definitions.hpp"

namespace dynmsg::detail {

struct Symbol {
  const InputFile* file = nullptr;
  MessageDef* message = nullptr;
  const EnumDef* enumeration = nullptr;
  const EnumValueDef* value = nullptr;
  bool is_package = false;
  std::string_view full_name{};
};

/// Every name that a schema declares, and which of them each file can see.
class Symbols {
 public:
  /// `memory` must outlive this.
  explicit Symbols(std::pmr::memory_resource* memory) : names_(memory), symbols_(memory) {}

  /// Declares the file's package. Its imports are in the order of its `dependency` list.
  void add_file(const InputFile& file, std::vector<const InputFile*> imports);
  /// Declares `site.name`, whose last part is `name`.
  void add(const Site& site, std::string_view name, Symbol symbol = {});

  /// The message or enum that `name` means at the site, by protobuf's scoping rules.
  [[nodiscard]] const Symbol& find_type(std::string_view name, const Site& site);
  [[nodiscard]] MessageDef& find_message(std::string_view name, const Site& site);
  /// Null if the enum has no such value.
  [[nodiscard]] const EnumValueDef* find_value(const EnumDef& type, std::string_view name) const;

 private:
  /// Small, so that the index of a large schema stays in the cache.
  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t number = 0;  ///< The symbol's position plus one; 0 while the slot is free.
  };

  [[nodiscard]] std::size_t slot_of(std::string_view full_name, std::uint32_t hash) const;
  [[nodiscard]] const Symbol* find(std::string_view full_name) const;
  /// Adds the symbol, or else returns the earlier one of that name.
  const Symbol* insert(std::string_view full_name, Symbol symbol);
  void count_name(std::string_view full_name, const Site& site);
  const Symbol* find_visible(std::string_view full_name, const InputFile& from);
  bool sees(const InputFile& from, const Symbol& symbol, std::string_view full_name);
  [[noreturn]] void fail_to_find(std::string_view name, const Site& site) const;

  std::pmr::memory_resource* names_;
  std::pmr::deque<Symbol> symbols_;
  std::vector<Slot> slots_ = std::vector<Slot>(256);  // A hash index, at most half full.
  std::unordered_map<const InputFile*, std::vector<const InputFile*>> imports_;
  std::size_t excess_of_names_ = 0;
  std::size_t public_steps_ = 0;

  // What `viewer_` is known to see. Public imports are followed only as far as a lookup needs.
  const InputFile* viewer_ = nullptr;
  std::vector<const InputFile*> visible_;
  std::unordered_set<const InputFile*> visible_files_;
  std::unordered_set<std::string_view> visible_packages_;
  std::size_t followed_ = 0;

  /// A name that the last lookup passed over, because its file is not imported.
  const Symbol* hidden_ = nullptr;
};

}  // namespace dynmsg::detail

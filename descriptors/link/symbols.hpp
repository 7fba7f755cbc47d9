#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string_view>
#include <vector>

#include "descriptors/input/site.hpp"
#include "runtime/base/definitions.hpp"

namespace dynmsg::detail {

enum class SymbolKind : std::uint8_t { package, message, enumeration, value, extension, service };

struct Symbol {
  SymbolKind kind;
  std::string_view full_name;
  ElementDef* def;  ///< Null for a package.
  const InputFile* file;
  bool is_local = false;  ///< Whether other files may not use it.

  [[nodiscard]] bool is_type() const {
    return kind == SymbolKind::message || kind == SymbolKind::enumeration;
  }
  /// Whether a dotted name can go through it.
  [[nodiscard]] bool is_scope() const {
    return kind != SymbolKind::value && kind != SymbolKind::extension;
  }
  // Each is null for another kind.
  [[nodiscard]] MessageDef* message() const { return as<MessageDef>(SymbolKind::message); }
  [[nodiscard]] EnumDef* enumeration() const { return as<EnumDef>(SymbolKind::enumeration); }
  [[nodiscard]] EnumValueDef* value() const { return as<EnumValueDef>(SymbolKind::value); }
  [[nodiscard]] FieldDef* extension() const { return as<FieldDef>(SymbolKind::extension); }

 private:
  template <class Def>
  [[nodiscard]] Def* as(SymbolKind wanted) const {
    return kind == wanted ? static_cast<Def*>(def) : nullptr;
  }
};

/// The names that a schema declares. Fields, oneofs and methods are left out: they are most of a
/// schema, and nothing refers to them.
class Symbols {
 public:
  /// Declares the file's package and those around it.
  void add_package(const InputFile& file, std::string_view package);
  /// Fails if the name is taken. The name must outlive this.
  void add(const Symbol& symbol, const Site& site);
  /// The same for a name that is not added.
  void check_free(std::string_view full_name, const Site& site) const;

  [[nodiscard]] const Symbol* find(std::string_view full_name) const;
  /// Null if the enum has no such value.
  [[nodiscard]] const EnumValueDef* find_value(const EnumDef& type, std::string_view name) const;
  [[nodiscard]] const std::deque<Symbol>& all() const { return symbols_; }

 private:
  /// Small, so that the index of a large schema stays in the cache.
  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t number = 0;  ///< The symbol's position plus one; 0 while the slot is free.
  };

  [[nodiscard]] std::size_t slot_of(std::string_view full_name, std::uint32_t hash) const;
  /// Adds the symbol, or else returns the earlier one of that name.
  const Symbol* insert(const Symbol& symbol);

  std::deque<Symbol> symbols_;
  std::vector<Slot> slots_ = std::vector<Slot>(256);  // A hash index, at most half full.
};

[[nodiscard]] bool is_identifier(std::string_view name);
[[noreturn]] void fail_as_defined_twice(std::string_view full_name, const Site& site);

}  // namespace dynmsg::detail

#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "descriptors/link/symbols.hpp"

namespace dynmsg::detail {

/// What a name means in one file, by protobuf's rules for scopes and imports.
class Resolver {
 public:
  enum class Wanted : std::uint8_t { types, options };

  /// `public_steps` counts the work of all files against a limit. The arguments must outlive this.
  Resolver(const Symbols& symbols, const InputFile& file, Wanted wanted,
           std::atomic<std::size_t>& public_steps)
      : symbols_(symbols), file_(file), wanted_(wanted), public_steps_(public_steps) {}

  /// Looks in `scope` and then around it. Null if the file can see nothing of that name.
  [[nodiscard]] const Symbol* find(std::string_view name, std::string_view scope);
  /// The same for a message or enum that must exist. `later_files` are those without symbols so
  /// far, which the error may point to.
  [[nodiscard]] const Symbol& find_type(std::string_view name, std::string_view scope,
                                        const Site& site, std::span<InputFile* const> later_files);

  /// What the last look-up passed over because its file is not imported, or null.
  [[nodiscard]] const Symbol* hidden() const { return hidden_; }
  [[nodiscard]] const Symbols& symbols() const { return symbols_; }

 private:
  std::string_view joined(std::string_view scope, std::string_view name);
  const Symbol* find_visible(std::string_view full_name);
  bool sees(const Symbol& symbol);
  void reveal(const InputFile* file);
  [[noreturn]] void fail_to_find(std::string_view name, std::string_view scope, const Site& site,
                                 std::span<InputFile* const> later_files) const;

  const Symbols& symbols_;
  const InputFile& file_;
  Wanted wanted_;
  std::atomic<std::size_t>& public_steps_;
  std::string buffer_;
  const Symbol* hidden_ = nullptr;

  // What the file is known to see. Public imports are followed only as far as a look-up needs.
  std::vector<const InputFile*> visible_;
  std::unordered_set<const InputFile*> visible_files_;
  std::unordered_set<std::string_view> visible_packages_;
  std::size_t followed_ = 0;
};

/// The error for a name whose file is not imported.
[[noreturn]] void fail_as_not_imported(std::string_view full_name, const InputFile& defining_file,
                                       const Site& site);

}  // namespace dynmsg::detail

#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "descriptors/input/errors.hpp"
#include "descriptors/source/descriptor.hpp"
#include "descriptors/source/source_info.hpp"

namespace dynmsg::detail {

// Every element holds its full name, so without bounds a small file could fill memory.
inline constexpr std::size_t max_package_size = 511;
inline constexpr std::size_t max_full_name_size = 4096;

/// A file on its way into a schema.
struct InputFile {
  /// Of a file from a set, this lacks the definitions and source info until `body` is called.
  FileProto proto;
  std::shared_ptr<SchemaMemory> memory = std::make_shared<SchemaMemory>();
  std::string origin;  ///< The path of the source file or set; empty if it came from memory.

  // If it was parsed from source.
  std::string_view source;
  std::unique_ptr<const std::string> source_owner;
  SourceLocations locations;
  bool is_builtin = false;

  // If it came from a set.
  std::string_view bytes;  ///< In `memory`.
  std::size_t offset = 0;  ///< Of those in the set.
  bool has_body = true;
  bool is_changed = false;  ///< Whether `proto` now differs from the bytes.

  /// In the order of `proto.imports`, then those of `import option` that exist.
  std::vector<const InputFile*> imports;

  [[nodiscard]] bool is_source() const noexcept { return is_present(source); }
  /// Whether all of protoc's rules bind it, and not only those that bear on a message's meaning.
  [[nodiscard]] bool is_strict() const noexcept { return is_source() && proto.edition; }
  /// `proto`, with all its parts.
  FileProto& body();
  /// Frees the definitions and the source. Only an unchanged file from a set can read them again.
  void drop_body();
  void rename(std::string_view name) { proto.name = memory->keep(name); }
  /// What an error calls the file.
  [[nodiscard]] std::string label() const;
  /// An error at that byte of the source.
  [[nodiscard]] SchemaError error_at(std::size_t position, const Error& error) const;
};

/// Parses source, which the file keeps.
[[nodiscard]] InputFile source_file(std::string_view name, std::string origin, std::string text);

[[nodiscard]] std::string join_names(std::string_view scope, std::string_view name);
[[nodiscard]] std::string_view enclosing_scope(std::string_view name);

/// The file's imports as listed, then those of `import option`, which a set need not hold.
[[nodiscard]] std::vector<std::string_view> all_imports(const FileProto& file);

/// The full names of what the file declares directly in its package.
[[nodiscard]] std::vector<std::string> top_level_names(InputFile& file);

}  // namespace dynmsg::detail

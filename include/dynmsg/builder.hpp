#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <dynmsg/export.hpp>
#include <dynmsg/result.hpp>
#include <dynmsg/schema.hpp>

namespace dynmsg {

/// One fault of a schema. A plain value.
struct SchemaError {
  Error error;
  /// For source, the faulty line and under it a caret, ready for a terminal. Otherwise empty.
  std::string excerpt{};
};

/// Joins descriptor sets, `.proto` files, folders and other schemas into one `Schema`.
///
/// Inputs may come in any order and import each other. Adding copies its arguments and cannot
/// fail: only `build` reads files and the environment. A builder is a plain value, so threads may
/// share one as long as none adds to it.
class DYNMSG_API SchemaBuilder {
 public:
  /// Adds a `.proto` file with what it imports; or a folder's `.proto` files at any depth, or its
  /// binary sets if it has none; or a descriptor set or buf image, which is JSON if it is named
  /// `.json`, text if `.txtpb`, `.textproto`, `.textpb`, `.pbtxt` or `.prototxt`, and else binary.
  /// A set may be compressed with gzip or zstd, and its name may then end in `.gz` or `.zst`.
  /// From an executable or library, it takes the descriptors of generated C++ and Go code.
  SchemaBuilder& add_path(const std::filesystem::path& path);
  /// Adds a serialized `FileDescriptorSet` or `FileDescriptorProto`, which may be compressed.
  SchemaBuilder& add_bytes(std::string_view descriptor_set);
  /// Adds a `FileDescriptorSet` that was taken from a running program, whose imports may be wrong.
  /// Missing files that define no type in use are dropped from them, and files that list none get
  /// those that they need. Errors call the set `origin`.
  SchemaBuilder& add_extracted(std::string_view origin, std::string_view descriptor_set);
  /// Adds `.proto` source, which other files can import as `name`.
  SchemaBuilder& add_source(std::string_view name, std::string_view text);
  /// Adds every file of a schema. The new schema does not hold on to it.
  SchemaBuilder& add_schema(const Schema& schema);
  /// Adds a folder to look for imports in. Only files that are imported are loaded from it.
  SchemaBuilder& add_import_path(const std::filesystem::path& folder);
  /// Adds the `.proto` files that are installed with the library. One whose name or definitions
  /// another input also has is left out, along with those that import it.
  SchemaBuilder& add_bundled();
  /// Adds each colon-separated path in `DYNMSG_SCHEMA_PATH`, then the bundled files, then
  /// `descriptor.proto` and the well-known types. All but the first give way to other inputs.
  SchemaBuilder& add_search_path();
  /// Lets files import `confluent/meta.proto`, `confluent/type/decimal.proto` and those of
  /// `google/type`, as Confluent's registry does. They give way to other inputs.
  SchemaBuilder& add_confluent_imports();

  /// Reads, links and validates all inputs. The error names the file and the element at fault,
  /// and has a line and column for source. A builder without inputs is an error too.
  [[nodiscard]] Result<Schema> build() const;
  /// The same, and replaces `errors` with all that were found, up to 20. The first is the result's.
  [[nodiscard]] Result<Schema> build(std::vector<SchemaError>& errors) const;

 private:
  enum class Kind : std::uint8_t {
    path,
    set,
    extracted,
    source,
    import_path,
    bundled,
    search_path,
    confluent
  };
  struct Input {
    Kind kind;
    std::string name;
    std::string content;
  };

  SchemaBuilder& add(Kind kind, std::string_view name = {}, std::string_view content = {});

  std::vector<Input> inputs_;
};

}  // namespace dynmsg

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <dynmsg/export.hpp>
#include <dynmsg/result.hpp>

// Where Confluent's envelope gets its schemas. `dynmsg-remote` has a store that asks a registry.

namespace dynmsg {

/// A file that a stored schema imports.
struct SchemaReference {
  std::string name;  ///< As the import statement spells it.
  std::string subject;
  std::int32_t version = 0;
};

/// One file, as a schema registry holds it.
struct StoredSchema {
  /// `.proto` source, or a `FileDescriptorProto` in base64.
  std::string content;
  std::vector<SchemaReference> references{};
  /// The registry's `schemaType`, which is `AVRO` where a reply leaves it out.
  std::string schema_type = "PROTOBUF";
};

/// Gives single files: the caller follows references and caches. One thread at a time calls it.
/// What it does not have is an error with the code `not_found`.
class DYNMSG_API SchemaStore {
 public:
  SchemaStore() = default;
  SchemaStore(const SchemaStore&) = delete;
  SchemaStore& operator=(const SchemaStore&) = delete;
  virtual ~SchemaStore() = default;

  [[nodiscard]] virtual Result<StoredSchema> by_id(std::uint32_t id) = 0;
  /// `guid` is in lower case, with hyphens: `8-4-4-4-12`.
  [[nodiscard]] virtual Result<StoredSchema> by_guid(std::string_view guid) = 0;
  /// `subject` comes from a reference, so it may hold any characters. Version -1 is the latest.
  [[nodiscard]] virtual Result<StoredSchema> by_version(std::string_view subject,
                                                        std::int32_t version) = 0;
};

}  // namespace dynmsg

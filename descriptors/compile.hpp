#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <dynmsg/builder.hpp>
#include <dynmsg/result.hpp>

#include "descriptors/input/source_tree.hpp"
#include "descriptors/link/options.hpp"
#include "runtime/base/definitions.hpp"

// The way into descriptors/.

namespace dynmsg::detail {

struct SchemaRelease {
  void operator()(const SchemaData* schema) const noexcept { schema->release(); }
};
/// Counts as one reference to the schema.
using SchemaHold = std::unique_ptr<const SchemaData, SchemaRelease>;

struct NamedBytes {
  std::string name;
  std::string_view bytes;
};

struct SchemaInputs {
  std::vector<NamedBytes> sets;     ///< Each named by its path, if it has one.
  std::vector<NamedBytes> sources;  ///< Each named as others import it.
  std::deque<std::string> storage;  ///< For those bytes, unless the caller keeps them.
  std::vector<SourcePaths> paths;
  std::vector<NamedBytes> extracted_sets;  ///< Their imports are repaired.
  std::vector<std::filesystem::path> import_paths;
  SourcePaths fallback;  ///< Files that give way to all others.
  /// Whether `descriptor.proto` and the well-known types are there even if nothing imports them.
  bool with_standard_files = false;
  bool with_confluent_files = false;
};

enum class Purpose : std::uint8_t {
  use,
  /// The schema gets a `descriptor.proto` that can read any descriptor set. Copies of a file may
  /// differ, because some may lack their custom options so far.
  reading_sets,
};

/// The result has the first error, and `errors` gets all, if it is not null.
[[nodiscard]] Result<SchemaHold> compile_schema(const SchemaInputs& inputs,
                                                const OptionReader& reader,
                                                Purpose purpose = Purpose::use,
                                                std::vector<SchemaError>* errors = nullptr);

}  // namespace dynmsg::detail

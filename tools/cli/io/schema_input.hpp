#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include <dynmsg/builder.hpp>

namespace dynmsg::cli {

/// Thrown with all the faults of a schema. Its `error()` is the first.
class SchemaException : public Exception {
 public:
  explicit SchemaException(std::vector<SchemaError> errors)
      : Exception(errors.front().error), errors_(std::move(errors)) {}

  /// Prints each on standard error, with its line of source.
  void print() const;

 private:
  std::vector<SchemaError> errors_;
};

/// `-` is a descriptor set on standard input, and no paths stand for the search path. A schema
/// that `is_registered` has the built-in imports of Confluent's registry.
[[nodiscard]] Schema load_schema(std::span<const std::string> paths,
                                 std::span<const std::string> import_paths,
                                 bool is_registered = false);

}  // namespace dynmsg::cli

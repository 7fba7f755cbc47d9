#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include <dynmsg/builder.hpp>

#include "args/arguments.hpp"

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

/// `-` is a descriptor set on standard input, and no paths stand for the search path. The
/// arguments give the import paths, the imports of an envelope, and how to reach a server.
[[nodiscard]] Schema load_schema(std::span<const std::string> paths, const Arguments& arguments);

}  // namespace dynmsg::cli

#pragma once

#include <optional>
#include <string>

#include <dynmsg/record_reader.hpp>

namespace dynmsg::cli {

/// A record, with all that it takes to decode it and to name it in an error. It refers to the
/// `Inputs` that it came from, and any thread may use it.
struct InputRecord : Record {
  const std::string* file = nullptr;        ///< As it was given.
  const std::string* error_name = nullptr;  ///< What errors call the file.
  const DecodeOptions* options = nullptr;
  Format format = Format::binpb;
  bool tests_type = false;  ///< One record of each file tells whether the type is the wrong one.

  /// The file, and for a stream a colon and the record's number. Not yet `terminal_safe`.
  [[nodiscard]] std::string name() const;
  /// An error about the record, with its place in the file.
  [[nodiscard]] Error place(const Error& error) const;

  [[nodiscard]] Result<void> try_decode(DynamicMessage& message) const;
  /// The same, but it throws. Returns a warning if the type seems to be the wrong one.
  [[nodiscard]] std::optional<Error> decode(DynamicMessage& message) const;
};

}  // namespace dynmsg::cli

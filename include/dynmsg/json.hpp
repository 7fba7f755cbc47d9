#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <dynmsg/export.hpp>
#include <dynmsg/message.hpp>
#include <dynmsg/options.hpp>
#include <dynmsg/result.hpp>

namespace dynmsg {

/// Unknown fields of one message, which JSON could not carry.
struct OmittedFields {
  std::string path;  ///< Of that message; empty for the top one.
  std::size_t count = 0;
};

/// How to write ProtoJSON.
struct JsonPrintOptions {
  /// Keys as the schema spells them, not in lowerCamelCase.
  bool proto_names = false;
  bool enums_as_numbers = false;
  /// Also print unset fields that have no presence: zeros, and empty strings, lists and maps.
  bool print_defaults = false;
  /// Spaces for each level. 0 puts everything on one line.
  std::size_t indent = 0;
  /// If given, gets an entry appended for each message whose unknown fields were left out.
  std::vector<OmittedFields>* omitted = nullptr;
  Limits limits{};
};

/// How to read ProtoJSON.
struct JsonParseOptions {
  /// Skip keys and enum names that the schema lacks, where otherwise they are errors.
  bool ignore_unknown_keys = false;
  /// Accept a message that lacks required fields.
  bool allow_partial = false;
  Limits limits{};
};

/// The message as ProtoJSON, the same for equal messages of one schema. Fails, with the field's
/// path, past a limit or on a value that JSON has no form for, such as an `Any` of an unknown type.
[[nodiscard]] DYNMSG_API Result<std::string> to_json(MessageArg message,
                                                     const JsonPrintOptions& options = {});

/// Reads ProtoJSON, and keeps no pointer into `text`. An error has its line, column and field path.
[[nodiscard]] DYNMSG_API Result<DynamicMessage> from_json(const MessageType& type,
                                                          std::string_view text,
                                                          const JsonParseOptions& options = {});

}  // namespace dynmsg

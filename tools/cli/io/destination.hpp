#pragma once

#include <optional>
#include <string_view>

#include <dynmsg/file_format.hpp>

#include "args/arguments.hpp"
#include "command.hpp"

// How the output is stored. Flags decide first, then the file that is edited in place, then the
// name given to `-o`, and last the input. What would not read back under its name throws.

namespace dynmsg::cli {

/// Adds the options that the name of `-o` implies, such as `--to json` for a report in `x.json`.
void add_options_implied_by_output(const Command& command, Arguments& arguments);

/// The first input of a command that writes records.
struct RecordOrigin {
  Format format = Format::binpb;
  Framing framing = Framing::single;
  bool several = false;  ///< Whether there can be more than one record to write.
};

/// For records; the format and framing are always set. `in_place` is the file to be replaced, if
/// that is an input.
[[nodiscard]] FileFormat record_format(const Arguments& arguments, const RecordOrigin& origin,
                                       const std::optional<DetectedFormat>& in_place);

/// For text that is not records. Only the compression is set.
[[nodiscard]] FileFormat listing_format(std::string_view command, const Arguments& arguments,
                                        const std::optional<DetectedFormat>& in_place);
/// Whether that text stands under the name of one message, and so must be exactly one.
[[nodiscard]] bool listing_is_one_message(std::string_view command, const Arguments& arguments);

/// Whether the framing makes binary data even of text.
[[nodiscard]] bool is_binary(Framing framing);
/// Whether records so stored are not text.
[[nodiscard]] bool is_binary(Format format, Framing framing);

}  // namespace dynmsg::cli

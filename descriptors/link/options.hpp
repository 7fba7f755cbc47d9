#pragma once

#include "descriptors/compile.hpp"
#include "descriptors/input/input_file.hpp"

// The parser leaves options as names and tokens. Standard ones shape the types, so they are
// interpreted before linking; custom ones need the linked types.

namespace dynmsg::detail {

/// Interprets the options that the linked protobuf knows, and says whether others are left.
[[nodiscard]] bool interpret_standard_options(InputFile& file);

/// Interprets all other options, with the types of a schema that the file was linked into.
void interpret_custom_options(InputFile& file, const SchemaData& schema,
                              const OptionReader& reader);

/// Fails unless all options can be read as the types that they will be read with later.
/// Leaves them in canonical form.
void normalize_options(InputFile& file, const SchemaData& schema, const OptionReader& reader);

}  // namespace dynmsg::detail

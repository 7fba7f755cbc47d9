#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "descriptors/source/descriptor.hpp"
#include "descriptors/source/source_info.hpp"
#include "descriptors/source/tokenizer.hpp"
#include "runtime/base/schema_memory.hpp"

namespace dynmsg::detail {

/// A run reports no more errors than this.
inline constexpr std::size_t max_schema_errors = 20;
/// The parser recurses for each brace, and a descriptor nested 100 deep could not be read back.
inline constexpr int max_source_nesting = 64;

struct ParsedSource {
  FileProto proto;
  SourceLocations locations;
  std::vector<SyntaxError> errors;  ///< If there are any, the rest is of no use.
};

/// Parses `.proto` source. Type names and options stay as written. The result points into `text`
/// and `memory`. Without `with_source_info` it has no comments and no locations.
[[nodiscard]] ParsedSource parse_source(std::string_view text, SchemaMemory& memory,
                                        bool with_source_info);

}  // namespace dynmsg::detail

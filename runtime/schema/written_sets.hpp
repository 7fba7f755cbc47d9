#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <dynmsg/result.hpp>

#include "descriptors/compile.hpp"

namespace dynmsg::detail {

/// A descriptor set in JSON or text.
struct WrittenSet {
  enum class Format : std::uint8_t { json, text };

  Format format;
  std::string path;
  std::string text;
};

/// Adds the sets to `inputs` in binary. Their custom options may be defined in any input.
[[nodiscard]] Result<void> add_written_sets(SchemaInputs& inputs,
                                            const std::vector<WrittenSet>& sets);

}  // namespace dynmsg::detail

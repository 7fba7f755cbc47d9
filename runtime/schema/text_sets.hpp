#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <dynmsg/result.hpp>

#include "descriptors/compile.hpp"

namespace dynmsg::detail {

/// A descriptor set in JSON or text.
struct TextSet {
  enum class Format : std::uint8_t { json, text };

  Format format;
  std::string path;
  std::string_view text;
};

/// Adds the sets to `inputs` in binary. Their custom options may be defined in any input.
[[nodiscard]] Result<void> add_text_sets(SchemaInputs& inputs, const std::vector<TextSet>& sets);

}  // namespace dynmsg::detail

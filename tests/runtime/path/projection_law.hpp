#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include <dynmsg/dynmsg.hpp>

// What the random test and the fuzzer both demand of a projection.

namespace dynmsg::test {

/// The rule that the projection breaks on these bytes, or nothing.
inline std::string broken_projection_rule(const Projection& projection, std::string_view bytes,
                                          DynamicMessage& projected, ParseOptions options) {
  options.allow_partial = true;
  const Result<DynamicMessage> full = projection.type().parse(bytes, options);
  if (const Result<void> read = projection.parse(bytes, projected, options); !read) {
    if (full) return "a projection reads what a full parse reads";
    if (read.error().to_string() != full.error().to_string())
      return "it fails as a full parse does";
    return projected == DynamicMessage(projection.type()) ? "" : "a failure leaves nothing";
  }
  if (!projected.serialize({.allow_partial = true})) return "the result can be written";
  if (!full) return "";
  for (const std::string& text : projection.paths()) {
    const Path path = Path::compile(projection.type(), text).value();
    const std::vector<PathMatch> expected = path.select_with_paths(*full);
    const std::vector<PathMatch> found = path.select_with_paths(projected);
    bool same = expected.size() == found.size();
    for (std::size_t at = 0; same && at < found.size(); ++at) {
      same = expected[at].path == found[at].path && expected[at].value == found[at].value;
    }
    if (!same) return fmt::format("{} selects what it does after a full parse", text);
  }
  return "";
}

}  // namespace dynmsg::test

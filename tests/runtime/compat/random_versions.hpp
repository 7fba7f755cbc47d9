#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace dynmsg::test {

/// Two versions of a small schema that are one to three edits apart, so that one finding seldom
/// hides the lack of another. Either may be invalid, and a message may lack required fields.
struct RandomVersions {
  std::string before;  ///< `.proto` source. Both have a type `M0`.
  std::string after;
  std::vector<std::string> messages;  ///< Of the old `M0`, in the text format.
  bool only_oneofs_differ = true;
};

[[nodiscard]] RandomVersions random_versions(std::uint64_t seed);

}  // namespace dynmsg::test

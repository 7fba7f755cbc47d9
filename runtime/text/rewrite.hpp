#pragma once

#include <string>
#include <string_view>
#include <unordered_set>

#include <dynmsg/options.hpp>
#include <dynmsg/result.hpp>

#include "runtime/message/storage.hpp"

namespace dynmsg::detail {

/// What two messages cannot tell about the edit between them: which of two equal elements went,
/// and whether a field without presence was cleared or set to zero.
struct EditedPlaces {
  std::unordered_set<std::string> paths;  ///< Concrete paths in the message before the edit.
  bool cleared = false;
};

/// Changes `text`, which reads as `before` and has no byte-order mark, where `after` differs.
/// Both must be of the same `MessageDef`. Fails past a limit.
[[nodiscard]] Result<std::string> rewrite_text(std::string_view text, Source before, Source after,
                                               const EditedPlaces& edited, const Limits& limits);

}  // namespace dynmsg::detail

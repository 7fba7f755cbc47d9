#pragma once

#include <memory>
#include <span>

#include "runtime/base/tables.hpp"

namespace dynmsg::detail {

/// A field that a projection passes over, or a single number that it keeps.
struct SimpleField {
  const ParseEntry* entry;
  Encoding encoding;
  bool is_kept;
  bool repeats;
};

/// Machine code for a projection. It runs over simple fields as long as they come in order, and
/// returns where it stopped: at another field, or at or past `limit`. It reads nothing past that.
struct Skipper {
  const char* (*run)(Message*, const char* at, const char* limit) = nullptr;
  std::shared_ptr<void> pages{};
};

/// The fields must be in ascending number, with tags of at most two bytes, and no groups.
/// `run` is null if there can be no code.
[[nodiscard]] Skipper compile_skipper(std::span<const SimpleField> fields);

}  // namespace dynmsg::detail

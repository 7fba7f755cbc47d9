#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include "runtime/path/path_plan.hpp"

namespace dynmsg::detail {

/// A place at which a walk ends: a field, or one element or entry of it.
struct PathSpot {
  Source holder;
  const FieldDef* field;  ///< Of the holder's own type.
  std::size_t depth;      ///< How many messages are above the holder.
  bool is_element = false;
  std::size_t index = 0;  ///< In a list.
  Cell key{};             ///< In a map.
};

struct PathWalk {
  /// Gets each match. Its value points into the message.
  std::function<void(const PathSpot&, Value)> found;
  /// If given, gets each message that lacks what the step with that number names.
  std::function<void(const PathSpot&, std::size_t step, const Choice&)> missing{};
  /// If given, holds the concrete path of the match during `found`, and of the holder during
  /// `missing`.
  std::string* path = nullptr;
  bool defaults = false;
};

/// Throws unless the types are equal. `noun` is what the error calls that which was compiled.
void require_type(const MessageType& planned, const MessageDef& type,
                  std::string_view noun = "path");

/// Visits in document order and without recursion. The plan must have a step, and the message
/// must not change meanwhile.
void walk_path(const PathPlan& plan, Source root, const PathWalk& walk);

}  // namespace dynmsg::detail

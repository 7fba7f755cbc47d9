#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/path/path_plan.hpp"

namespace dynmsg::detail {

/// A place at which a walk ends: a field, or one element or entry of it.
struct PathSpot {
  Source holder;
  const FieldDef* field;  ///< Of the holder's own type. Null for a payload, which is `holder`.
  std::size_t depth;      ///< How many messages are above the holder.
  std::size_t tree = 0;   ///< 0 for the message itself, or else 1 + the position of a payload.
  bool is_element = false;
  std::size_t index = 0;  ///< In a list.
  Cell key{};             ///< In a map.
};

/// The content of an `Any` that a walk went into.
struct OpenPayload {
  DynamicMessage message;
  Source any;
  std::size_t parent_tree;
  std::size_t level;             ///< How many payloads are around it.
  std::optional<PathSpot> spot;  ///< Of the `Any`, unless that is the top message.
};

/// The payloads of one walk. Each comes after the one that holds it.
struct OpenPayloads {
  std::vector<OpenPayload> all;
  std::optional<Error> failure;  ///< Why the walk ended early.
  std::size_t outer_bytes = 0;   ///< Of those `Any`s that are in no payload.
  std::size_t memory = 0;

  /// Adds the payload, or else sets `failure` and returns null.
  const OpenPayload* open(Source any, const MessageDef& type, std::size_t parent_tree,
                          const std::optional<PathSpot>& spot, const Limits& limits);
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
  /// If given, and the plan has `unpack_any`, the walk goes into payloads and keeps them here.
  OpenPayloads* payloads = nullptr;
  /// If given, gets each `Any` that could hide a match, while `path` holds its path.
  std::function<void(Source any)> skipped{};
};

/// Throws unless the types are equal. `noun` is what the error calls that which was compiled.
void require_type(const MessageType& planned, const MessageDef& type,
                  std::string_view noun = "path");

/// Visits in document order and without recursion. The plan must have a step, and the message
/// must not change meanwhile.
void walk_path(const PathPlan& plan, Source root, const PathWalk& walk);

}  // namespace dynmsg::detail

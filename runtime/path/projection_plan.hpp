#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/path/path_plan.hpp"
#include "runtime/specialize/skipper.hpp"

// A projection is a trie of its paths, with a node for each message that is read in part.

namespace dynmsg::detail {

struct ProjectionNode;

/// What the projecting parser does on a tag. The first six are the wire types.
enum class ProjectionOp : std::uint8_t {
  skip_varint,
  skip_fixed64,
  skip_length,
  skip_group,
  end_group,
  skip_fixed32,
  invalid,
  long_tag,  ///< The tag has more bytes.
  varint,
  fixed32,
  fixed64,
  text,
  whole,  ///< The full parser reads the field.
  submessage,
  map_entry,
  other_member,  ///< Not wanted, but it unsets a wanted member of its oneof.
};

[[nodiscard]] constexpr ProjectionOp op_to_skip(std::uint64_t tag) noexcept {
  if (tag < 8 || tag > UINT32_MAX) return ProjectionOp::invalid;
  return std::min(static_cast<ProjectionOp>(tag & 7), ProjectionOp::invalid);
}

/// One wanted key of a map.
struct ProjectedKey {
  OwnedKey key;
  const ProjectionNode* entry = nullptr;  ///< Null if the value is read whole.

  /// The order of keys: a number's bits or a string's size, and then the string.
  using Rank = std::pair<std::uint64_t, std::string_view>;
  [[nodiscard]] static Rank rank_of(const OwnedKey& key) noexcept {
    return {key.bits + key.text.size(), key.text};
  }
};

/// One tag that is not simply skipped.
struct ProjectedField {
  ParseEntry entry;
  ProjectionOp op = ProjectionOp::whole;
  Encoding encoding = Encoding::int32;
  const FieldDef* field = nullptr;
  /// Of the submessage, or of every entry of a map that has no `keys`.
  const ProjectionNode* child = nullptr;
  std::vector<ProjectedKey> keys{};  ///< By rank.
  std::uint64_t key_filter = 0;      ///< Bit n: whether a key's rank starts with n, modulo 64.
};

struct ProjectionNode {
  /// A node that skips everything.
  ProjectionNode() noexcept;

  const MessageTable* table = nullptr;
  std::vector<ProjectedField> fields;   ///< By tag.
  std::array<ProjectionOp, 256> ops{};  ///< By a tag's first byte.
  /// For the tags of the fields up to 63: the position in `fields` plus one, or 0.
  std::array<std::uint8_t, 512> positions{};
  Skipper skipper;  ///< Has code only if the type has.

  /// Null if the tag is skipped.
  [[nodiscard]] const ProjectedField* find(std::uint64_t tag) const noexcept {
    if (tag < positions.size()) return positions[tag] != 0 ? &fields[positions[tag] - 1] : nullptr;
    if (fields.empty() || tag > fields.back().entry.tag) return nullptr;
    const auto found =
        std::partition_point(fields.begin(), fields.end(),
                             [&](const ProjectedField& field) { return field.entry.tag < tag; });
    return found->entry.tag == tag ? &*found : nullptr;
  }
};

struct ProjectionPlan {
  /// The paths must be of the type.
  ProjectionPlan(const MessageType& message_type, const std::vector<PathPlan>& path_plans);
  ProjectionPlan(const ProjectionPlan&) = delete;
  ProjectionPlan& operator=(const ProjectionPlan&) = delete;

  MessageType type;
  std::vector<std::string> paths;
  std::deque<ProjectionNode> nodes;
  const ProjectionNode* root = nullptr;  ///< Null for the whole message.
  bool allocates = true;                 ///< False if it reads only numbers of the root.
  ProjectionNode skip_all;               ///< For groups that are not wanted.
};

/// Reads the plan's fields into an empty message, and returns false if the bytes are damaged or
/// nest deeper than `max_depth`. The plan must have a root, and `bytes` must lie outside the
/// message.
[[nodiscard]] bool parse_projected(const ProjectionPlan& plan, const Target& target,
                                   std::string_view bytes, std::size_t max_depth, bool borrow);

}  // namespace dynmsg::detail

#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <dynmsg/path.hpp>
#include <dynmsg/result.hpp>
#include <dynmsg/types.hpp>

#include "runtime/message/storage.hpp"

// A compiled path is an automaton. Its state at a message is the set of steps that may be taken
// next, so one pass over a tree finds each match once, however many `..` the path has.

namespace dynmsg::detail {

/// A map key that owns its text.
struct OwnedKey {
  std::uint64_t bits = 0;
  std::string text;

  [[nodiscard]] static OwnedKey of(const FieldDef& map, const Cell& key);
  [[nodiscard]] Cell cell(const FieldDef& map) const noexcept;
  [[nodiscard]] Value value(const FieldDef& map) const noexcept;
  [[nodiscard]] bool equals(const FieldDef& map, const Cell& key) const noexcept;
};

/// What a step takes of a field.
enum class Pick : std::uint8_t {
  none,   ///< Nothing: a `..` step only passes through.
  whole,  ///< The field's value, be it single, a list or a map.
  each,
  index,
  key,
  append,
};

/// What a step does with one field.
struct Choice {
  const FieldDef* field = nullptr;
  Pick pick = Pick::none;
  bool search_inside = false;  ///< A `..` step may match inside the field's messages.
  std::int64_t index = 0;      ///< Negative from the end.
  OwnedKey key{};
};

struct PathStep {
  bool anywhere = false;
  const MessageDef* payload_type = nullptr;  ///< What `..<Type>` matches inside an `Any`.
  /// In ascending field number. Without `anywhere`, a type has at most one.
  std::unordered_map<const MessageDef*, std::vector<Choice>> choices;

  [[nodiscard]] std::span<const Choice> choices_in(const MessageDef& type) const;
};

struct PathPlan {
  MessageType type;
  std::string text;
  std::vector<PathStep> steps;
  std::vector<const FieldDef*> last_fields;
  PathOptions options{};
  bool may_skip_any = false;

  [[nodiscard]] static const PathPlan& of(const Path& path) noexcept { return *path.plan_; }
};

inline constexpr std::string_view unpack_any_hint =
    "a path goes into an Any only with --unpack-any, or a program's option unpack_any";

/// The field that describes one value of `field`: a map's value, or else itself.
[[nodiscard]] inline const FieldDef& element_field(const FieldDef& field) noexcept {
  return field.cardinality == Cardinality::map ? field.map_value() : field;
}
void element_field(const FieldDef&&) = delete;

[[nodiscard]] Result<PathPlan> compile_path(const MessageType& type, std::string_view text,
                                            const PathOptions& options = {});

}  // namespace dynmsg::detail

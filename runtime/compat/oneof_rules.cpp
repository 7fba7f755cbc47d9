#include "runtime/compat/oneof_rules.hpp"

#include <set>

#include <fmt/format.h>

namespace dynmsg::detail {
namespace {

/// The members of a oneof, as the other version has them.
struct Counterparts {
  /// A field that has another number there is reported for that, but JSON still finds it by name.
  Counterparts(const OneofDef& oneof, const MessageDef& other) {
    for (const FieldDef* member : oneof.fields) {
      const FieldDef* found = namesake_of(other, *member);
      if (found == nullptr) found = other.find(member->number);
      if (found == nullptr) continue;
      pairs.push_back({member, found});
      oneofs.insert(found->oneof);
    }
  }

  /// Whether two of them can be set together there.
  [[nodiscard]] bool are_apart() const {
    return pairs.size() > 1 && (oneofs.size() > 1 || oneofs.contains(nullptr));
  }

  struct Pair {
    const FieldDef* member;
    const FieldDef* other;
  };
  std::vector<Pair> pairs;
  std::set<const OneofDef*> oneofs;  ///< With null for fields that are in none.
};

bool is_in_namesake_of(const FieldDef& field, const OneofDef& oneof) {
  return field.oneof != nullptr && field.oneof->name == oneof.name;
}

}  // namespace

std::vector<FieldChange> oneof_changes(const MessageDef& before, const MessageDef& after) {
  std::vector<FieldChange> changes;
  for (const OneofDef& oneof : after.oneofs) {
    const Counterparts old_fields(oneof, before);
    if (!old_fields.are_apart()) continue;
    const bool existed = old_fields.oneofs.size() > 1;
    for (const auto& [member, field] : old_fields.pairs) {
      if (is_in_namesake_of(*field, oneof)) continue;
      changes.push_back(
          {field,
           {.wire = existed, .json = true, .values = true},
           fmt::format("it moved into the oneof {}, which keeps only one of its fields",
                       oneof.name)});
    }
  }
  // The old version drops one of two members that the new one sets. And where two old messages are
  // merged by joining their bytes, the new version revives the member that was replaced.
  for (const OneofDef& oneof : before.oneofs) {
    const Counterparts new_fields(oneof, after);
    if (!new_fields.are_apart()) continue;
    for (const auto& [member, field] : new_fields.pairs) {
      if (is_in_namesake_of(*field, oneof)) continue;
      changes.push_back(
          {member,
           {.wire = true, .values = true},
           fmt::format("it left the oneof {}, so it no longer replaces the other fields there",
                       oneof.name)});
    }
  }
  return changes;
}

}  // namespace dynmsg::detail

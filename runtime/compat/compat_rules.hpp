#pragma once

#include <string>
#include <vector>

#include <dynmsg/compat.hpp>

#include "runtime/base/definitions.hpp"

// What can be told from two versions of one field alone.

namespace dynmsg::detail {

inline constexpr Harm every_harm{.wire = true, .json = true, .values = true};

/// Such types differ from one protobuf release to the next, and count only where a field uses them.
[[nodiscard]] bool is_protobufs_own(const ElementDef& element);

/// The field's type as source spells it, such as `repeated int32` or `map<string, pkg.Thing>`.
[[nodiscard]] std::string type_text(const FieldDef& field);

/// The key that JSON is written with by default.
[[nodiscard]] std::string json_key_of(const FieldDef& field);
/// The field of `type` that reads the JSON key which `written` has, or null.
[[nodiscard]] const FieldDef* json_reader_of(const MessageDef& type, const FieldDef& written);
/// The field of `type` with the same name, or null.
[[nodiscard]] const FieldDef* namesake_of(const MessageDef& type, const FieldDef& field);

/// Whether two fields of one number are different fields, rather than one that was renamed.
[[nodiscard]] bool is_reuse(const FieldDef& before, const FieldDef& after);

struct FieldChange {
  const FieldDef* field;  ///< Of the old version.
  Harm harm;
  std::string message;
};

/// The harm when `after` reads what `before` wrote, leaving aside their names and numbers, and the
/// changes inside the messages and enums that they hold.
[[nodiscard]] std::vector<FieldChange> field_changes(const FieldDef& before, const FieldDef& after);

/// Whether two values that are not messages mean the same in that format, whatever their kinds.
[[nodiscard]] bool same_meaning(const Value& before, const Value& after, Format format);
/// Whether both hold one value that is no message, and read differently while unset.
[[nodiscard]] bool default_changed(const FieldDef& before, const FieldDef& after, Format format);

}  // namespace dynmsg::detail

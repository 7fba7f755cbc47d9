#pragma once

#include <string>

#include <dynmsg/compat.hpp>

#include "runtime/base/definitions.hpp"

// What can be told from two versions of one field alone.

namespace dynmsg::detail {

inline constexpr Harm every_harm{.wire = true, .json = true, .values = true};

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

/// What the change of kind, cardinality and encoding does, without looking into messages or enums.
[[nodiscard]] Harm harm_of_type_change(const FieldDef& before, const FieldDef& after);

/// Whether two values that are not messages mean the same, whatever their kinds.
[[nodiscard]] bool same_scalar(const Value& before, const Value& after);
/// Whether both hold one value that is no message, and read differently while unset.
[[nodiscard]] bool default_changed(const FieldDef& before, const FieldDef& after);

}  // namespace dynmsg::detail

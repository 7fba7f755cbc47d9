// The rules are those of "Updating A Message Type" in the protobuf language guide, and of
// "ProtoJSON Wire Safety".

#include "runtime/compat/compat_rules.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <dynmsg/format.hpp>

#include "runtime/base/access.hpp"
#include "runtime/base/kinds.hpp"
#include "runtime/json/well_known.hpp"

namespace dynmsg::detail {
namespace {

bool is_integer(const KindInfo& kind) {
  return kind.value_kind == ValueKind::signed_integer ||
         kind.value_kind == ValueKind::unsigned_integer;
}

bool is_float(const KindInfo& kind) {
  return kind.value_kind == ValueKind::float32 || kind.value_kind == ValueKind::float64;
}

bool is_zigzag(const KindInfo& kind) {
  return kind.encoding == Encoding::zigzag32 || kind.encoding == Encoding::zigzag64;
}

/// Of integers, enums and bools.
bool holds_all_of(const KindInfo& wide, const KindInfo& narrow) {
  const auto is_signed = [](const KindInfo& kind) {
    return kind.value_kind == ValueKind::signed_integer ||
           kind.value_kind == ValueKind::enumeration;
  };
  if (is_signed(wide) == is_signed(narrow)) return wide.width >= narrow.width;
  return is_signed(wide) && wide.width > narrow.width;
}

bool json_carries(const KindInfo& before, const KindInfo& after) {
  if (is_integer(before) && is_integer(after)) return holds_all_of(after, before);
  return before.value_kind == after.value_kind ||
         (after.value_kind == ValueKind::float64 && (is_integer(before) || is_float(before)) &&
          before.width < after.width);
}

Harm harm_to_one_value(const FieldDef& before, const FieldDef& after) {
  const KindInfo& from = info(before.kind);
  const KindInfo& to = info(after.kind);
  const bool json = !json_carries(from, to);
  const Harm unreadable{.wire = true, .json = json, .values = true};
  if (from.wire_type != to.wire_type || before.delimited != after.delimited) return unreadable;
  if (from.is_number()) {
    if (is_float(from) != is_float(to) || is_zigzag(from) != is_zigzag(to)) return unreadable;
    const bool closes = after.closed_enum && before.enumeration == nullptr;
    return {.json = json, .values = !holds_all_of(to, from) || closes};
  }
  if (before.kind == after.kind || after.kind == FieldKind::bytes) return {.json = json};
  // Bytes need not be UTF-8 or a message, and a string is never one.
  return before.kind == FieldKind::bytes ? Harm{.json = true, .values = true} : every_harm;
}

std::string element_text(const FieldDef& field) {
  if (field.message != nullptr) {
    return fmt::format("{}{}", field.delimited ? "group " : "", field.message->full_name);
  }
  return std::string(field.enumeration != nullptr ? field.enumeration->full_name
                                                  : info(field.kind).name);
}

bool has_other_json_form(const FieldDef& before, const FieldDef& after) {
  if (before.message != nullptr && after.message != nullptr) {
    return before.message->well_known != after.message->well_known;
  }
  return json::holds_null(before) != json::holds_null(after);
}

Harm harm_of_type_change(const FieldDef& before, const FieldDef& after) {
  Harm harm = harm_to_one_value(before, after);
  if (has_other_json_form(before, after)) harm.json = true;
  if (before.cardinality == after.cardinality) return harm;
  harm.json = true;
  // A single field cannot read a packed run, and keeps only one of several values. A map keeps one
  // for each key, and forgets whether the key and value were set.
  if (before.packed || after.packed) harm.wire = true;
  if (after.cardinality != Cardinality::list) harm.values = true;
  return harm;
}

bool equal_as_numbers_or_text(const Value& before, const Value& after) {
  const auto plain = [](const Value& value) {
    return value.kind() == ValueKind::boolean ? Value(value.as<bool>() ? 1 : 0) : value;
  };
  return plain(before) == plain(after);
}

bool lacks_a_number_of(const EnumDef& type, const EnumDef& other) {
  return std::any_of(other.values.begin(), other.values.end(),
                     [&](const EnumValueDef& value) { return !type.declares(value.number); });
}

/// Whether the field can be given a number by the other that its closed enum does not take.
bool refuses_numbers_of(const FieldDef& field, const FieldDef& other) {
  return field.closed_enum &&
         (!other.closed_enum || lacks_a_number_of(*field.enumeration, *other.enumeration));
}

Value default_of(const FieldDef& field) { return Access::make<Field>(&field).default_value(); }

/// With an enum's number, which can change under the same name.
std::string default_text(const FieldDef& field, bool with_number) {
  const Value value = default_of(field);
  return with_number ? fmt::format("{} ({})", value, value.as<std::int32_t>()) : to_string(value);
}

}  // namespace

bool is_protobufs_own(const ElementDef& element) {
  return element.file->name.starts_with("google/protobuf/");
}

std::string type_text(const FieldDef& field) {
  if (field.cardinality == Cardinality::map) {
    return fmt::format("map<{}, {}>", element_text(field.map_key()),
                       element_text(field.map_value()));
  }
  return (field.cardinality == Cardinality::list ? "repeated " : "") + element_text(field);
}

std::string json_key_of(const FieldDef& field) {
  if (field.is_extension) return fmt::format("[{}]", field.full_name);
  return std::string(field.shares_json_name ? field.name : field.json_name);
}

const FieldDef* json_reader_of(const MessageDef& type, const FieldDef& written) {
  if (written.is_extension) return namesake_of(type, written);
  constexpr std::size_t readable_margin = 8;
  const std::string padded = json_key_of(written) + std::string(readable_margin, '\0');
  return type.by_json_key.find({padded.data(), padded.size() - readable_margin});
}

const FieldDef* namesake_of(const MessageDef& type, const FieldDef& field) {
  return field.is_extension ? type.extensions_by_name.find(field.full_name)
                            : type.by_name.find(field.name);
}

bool is_reuse(const FieldDef& before, const FieldDef& after) {
  if (namesake_of(*after.parent, before) == &after) return false;
  if (namesake_of(*after.parent, before) != nullptr) return true;
  if (namesake_of(*before.parent, after) != nullptr) return true;
  return before.name != after.name && json_key_of(before) != json_key_of(after) &&
         (before.kind != after.kind || before.cardinality != after.cardinality);
}

std::vector<FieldChange> field_changes(const FieldDef& before, const FieldDef& after) {
  std::vector<FieldChange> changes;
  const auto add = [&](Harm harm, std::string message) {
    changes.push_back({&before, harm, std::move(message)});
  };
  const bool are_enums = before.enumeration != nullptr && after.enumeration != nullptr;
  if (are_enums && before.required && after.required &&
      (refuses_numbers_of(before, after) || refuses_numbers_of(after, before))) {
    add({.wire = true}, "it is required, and one version's closed enum lacks numbers of the other");
  }
  const Harm of_type = harm_of_type_change(before, after);
  if (of_type != Harm{}) {
    add(of_type, fmt::format("{} became {}", type_text(before), type_text(after)));
  }
  if (before.required != after.required) {
    add({.wire = true, .json = true, .values = after.required},
        after.required ? "it became required" : "it is no longer required");
  }
  if (before.kind == FieldKind::string && !before.checks_utf8 && after.checks_utf8) {
    add({.values = true}, "it now refuses text that is not UTF-8");
  }
  if (before.has_presence && !after.has_presence && after.cardinality == Cardinality::single &&
      !before.parent->map_entry && !after.parent->map_entry) {
    add({.json = true, .values = true},
        "it lost its presence, so a zero that was set reads as unset");
  }
  const Harm of_default{.json = default_changed(before, after, Format::json),
                        .values = default_changed(before, after, Format::binpb)};
  if (of_default != Harm{}) {
    const bool same_name = are_enums && default_text(before, false) == default_text(after, false);
    add(of_default, fmt::format("its default changed from {} to {}",
                                default_text(before, same_name), default_text(after, same_name)));
  }
  return changes;
}

bool same_meaning(const Value& before, const Value& after, Format format) {
  const EnumDef* old_enum = Access::enum_of(before);
  const EnumDef* new_enum = Access::enum_of(after);
  if (old_enum != nullptr && new_enum != nullptr) {
    // The number has another meaning if its name went to another.
    const EnumValueDef* value = old_enum->find(before.as<std::int32_t>());
    const EnumValueDef* namesake = value != nullptr ? new_enum->by_name.find(value->name) : nullptr;
    if (namesake != nullptr && namesake->number != value->number) {
      return format != Format::binpb && namesake->number == after.as<std::int32_t>();
    }
  }
  if (equal_as_numbers_or_text(before, after)) return true;
  if (format == Format::binpb) return false;
  // A float is written with just the digits that tell it from its neighbours.
  return to_string(before) == to_string(after) ||
         (before.kind() == ValueKind::float32 && after.kind() == ValueKind::float64 &&
          static_cast<float>(after.as<double>()) == before.as<float>());
}

bool default_changed(const FieldDef& before, const FieldDef& after, Format format) {
  const auto has_one = [](const FieldDef& field) {
    return field.cardinality == Cardinality::single && field.message == nullptr && !field.required;
  };
  if (!has_one(before) || !has_one(after)) return false;
  // Where the new type cannot read the old one's values, their defaults do not compare.
  const Harm of_type = harm_to_one_value(before, after);
  if (of_type.wire && (format == Format::binpb || of_type.json)) return false;
  if (format == Format::binpb)
    return !equal_as_numbers_or_text(default_of(before), default_of(after));
  return !same_meaning(default_of(before), default_of(after), format);
}

}  // namespace dynmsg::detail

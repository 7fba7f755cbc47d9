// The rules are those of "Updating A Message Type" in the protobuf language guide, and of
// "ProtoJSON Wire Safety".

#include "runtime/compat/compat_rules.hpp"

#include <fmt/format.h>

#include "runtime/base/access.hpp"
#include "runtime/base/kinds.hpp"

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

}  // namespace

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

Harm harm_of_type_change(const FieldDef& before, const FieldDef& after) {
  Harm harm = harm_to_one_value(before, after);
  if (before.cardinality == after.cardinality) return harm;
  harm.json = true;
  // A single field cannot read a packed run, and keeps only one of several values. A map keeps one
  // for each key.
  if (before.packed || after.packed) harm.wire = true;
  if (before.cardinality != Cardinality::single && after.cardinality != Cardinality::list) {
    harm.values = true;
  }
  return harm;
}

bool same_scalar(const Value& before, const Value& after) {
  const auto plain = [](const Value& value) {
    return value.kind() == ValueKind::boolean ? Value(value.as<bool>() ? 1 : 0) : value;
  };
  return plain(before) == plain(after);
}

bool default_changed(const FieldDef& before, const FieldDef& after) {
  const auto has_one = [](const FieldDef& field) {
    return field.cardinality == Cardinality::single && field.message == nullptr && !field.required;
  };
  if (!has_one(before) || !has_one(after) || harm_to_one_value(before, after).wire) return false;
  return !same_scalar(Access::make<Field>(&before).default_value(),
                      Access::make<Field>(&after).default_value());
}

}  // namespace dynmsg::detail

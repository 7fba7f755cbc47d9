#include "descriptors/link/link_field.hpp"

#include <algorithm>
#include <optional>
#include <string>

#include <fmt/format.h>

#include "descriptors/source/constants.hpp"
#include "runtime/base/characters.hpp"
#include "runtime/base/kinds.hpp"
#include "runtime/base/utf8.hpp"
#include "runtime/base/wording.hpp"

namespace dynmsg::detail {
namespace {

void link_kind(FieldDef& field, const FieldProto& proto, const Site& site) {
  if (field.message == nullptr && field.enumeration == nullptr) {
    if (proto.type == FieldType::unset) site.fail("the field has no type");
    field.kind = kind_of(proto.type);
    if (field.kind == FieldKind::message || field.kind == FieldKind::enumeration) {
      site.fail("the field does not name its type");
    }
    return;
  }
  const bool is_message = field.message != nullptr;
  field.kind = is_message ? FieldKind::message : FieldKind::enumeration;
  if (proto.type != FieldType::unset && kind_of(proto.type) != field.kind) {
    site.fail(fmt::format("the field is of kind {}, but names the {} {}",
                          info(kind_of(proto.type)).name, info(field.kind).name,
                          is_message ? field.message->full_name : field.enumeration->full_name));
  }
}

void link_cardinality(FieldDef& field, const FieldInput& input) {
  const auto& [proto, stated, features, site] = input;
  const bool repeated = proto.label == FieldLabel::repeated;
  field.cardinality = repeated ? Cardinality::list : Cardinality::single;
  if (field.message != nullptr && field.message->map_entry) {
    if (!repeated || field.is_extension || proto.type == FieldType::group ||
        enclosing_scope(field.message->full_name) != field.parent->full_name) {
      site.fail(fmt::format("{} is a map entry type, which only its own map field can use",
                            field.message->full_name));
    }
    field.cardinality = Cardinality::map;
  }

  field.required = proto.label == FieldLabel::required || features.required();
  if (field.required) {
    if (features.edition() == Edition::proto3) site.fail("proto3 has no required fields");
    if (field.is_extension) site.fail("an extension cannot be required");
    if (repeated) site.fail("a repeated field cannot be required");
  }
  const bool explicitly_optional = proto.oneof_index || proto.proto3_optional == true;
  if (explicitly_optional && (repeated || field.required)) {
    site.fail("a member of a oneof cannot be repeated or required");
  }
  field.has_presence =
      !repeated && (!features.implicit_presence() || explicitly_optional || field.required ||
                    field.is_extension || field.kind == FieldKind::message);
}

void link_encoding(FieldDef& field, const FieldInput& input) {
  const auto& [proto, stated, features, site] = input;
  const bool packable = field.cardinality == Cardinality::list && info(field.kind).is_number();
  if (stated.packed == true && !packable) {
    site.fail("only a repeated field of numbers, bools or enums can be packed");
  }
  field.packed = packable && stated.packed.value_or(features.packed());

  const bool is_group = proto.type == FieldType::group;
  if (is_group && features.edition() == Edition::proto3) site.fail("proto3 has no groups");
  if (is_group && field.parent->map_entry) site.fail("a map's value cannot be a group");
  const bool in_map = field.cardinality == Cardinality::map || field.parent->map_entry;
  field.delimited =
      field.kind == FieldKind::message && !in_map && (is_group || features.delimited());
  if (field.parent->message_set) {
    if (field.kind != FieldKind::message || field.cardinality != Cardinality::single || is_group) {
      site.fail("an extension of a MessageSet must be an optional message");
    }
    field.delimited = false;
  }

  field.checks_utf8 = field.kind == FieldKind::string && features.checks_utf8();
  field.closed_enum = field.enumeration != nullptr && field.enumeration->closed;
  const bool implicit = field.cardinality == Cardinality::single && !field.has_presence;
  if (field.closed_enum &&
      (implicit || (features.edition() == Edition::proto3 && !field.is_extension))) {
    site.fail(fmt::format(
        "{} cannot use the closed enum {}",
        features.edition() == Edition::proto3 ? "a proto3 message" : "a field without presence",
        field.enumeration->full_name));
  }
}

std::optional<std::uint64_t> integer_bits(std::string_view text, const KindInfo& kind) {
  const bool negative = text.starts_with('-');
  const std::optional<std::uint64_t> magnitude = parse_integer(text.substr(negative ? 1 : 0));
  return magnitude ? fit_integer(*magnitude, negative, kind) : std::nullopt;
}

std::optional<std::uint64_t> default_bits(const FieldDef& field, std::string_view text,
                                          const Symbols& symbols) {
  switch (const KindInfo& kind = info(field.kind); kind.value_kind) {
    case ValueKind::boolean:
      if (text != "true" && text != "false") return std::nullopt;
      return text == "true" ? 1 : 0;
    case ValueKind::enumeration:
      if (const EnumValueDef* value = symbols.find_value(*field.enumeration, text)) {
        return static_cast<std::uint64_t>(value->number);
      }
      return std::nullopt;
    case ValueKind::float32:
    case ValueKind::float64: {
      const std::optional<double> number = parse_real(text);
      return number ? std::optional(real_bits(*number, field.kind)) : std::nullopt;
    }
    default: return integer_bits(text, kind);
  }
}

void link_default(FieldDef& field, const FieldInput& input, const Symbols& symbols,
                  SchemaMemory& memory) {
  const auto& [proto, stated, features, field_site] = input;
  if (field.enumeration != nullptr) {
    field.default_bits = static_cast<std::uint64_t>(field.enumeration->values.front().number);
  }
  field.has_default = is_present(proto.default_value);
  if (!field.has_default) return;
  const Site site = field_site.part(FieldProto::default_field);
  if (features.edition() == Edition::proto3) site.fail("proto3 has no explicit defaults");
  if (!field.has_presence || field.kind == FieldKind::message || field.parent->map_entry) {
    site.fail("only a single, scalar field with presence can have a default");
  }
  const std::string_view text = proto.default_value;
  if (field.kind == FieldKind::string) {
    if (field.checks_utf8 && !is_utf8(text)) site.fail("the default is not valid UTF-8");
    field.default_text = memory.keep(text);
  } else if (field.kind == FieldKind::bytes) {
    if (text.find('\0') != std::string::npos) site.fail("the default has an unescaped zero byte");
    std::string unescaped;
    append_unescaped(unescaped, text);
    field.default_text = memory.keep(unescaped);
  } else if (const auto bits = default_bits(field, text, symbols)) {
    field.default_bits = *bits;
  } else {
    site.fail(fmt::format(
        "the default {} is not a value of {}", quote_excerpt(text),
        field.enumeration != nullptr ? field.enumeration->full_name : info(field.kind).name));
  }
}

/// Whether the field looks as a proto2 group would.
bool is_group_like(const FieldDef& field) {
  const auto is_lowered = [](char lower, char letter) { return lower == to_lower(letter); };
  return field.delimited && field.message->file == field.file &&
         enclosing_scope(field.message->full_name) == enclosing_scope(field.full_name) &&
         std::equal(field.name.begin(), field.name.end(), field.message->name.begin(),
                    field.message->name.end(), is_lowered);
}

std::string_view text_name(const FieldDef& field) {
  if (!field.is_extension) return is_group_like(field) ? field.message->name : field.name;
  const bool named_by_type =
      field.parent->message_set && enclosing_scope(field.full_name) == field.message->full_name;
  return named_by_type ? field.message->full_name : field.full_name;
}

std::string_view json_name(const FieldDef& field, std::string_view stated, SchemaMemory& memory) {
  if (is_present(stated)) return stated == field.name ? field.name : memory.keep(stated);
  if (field.name.find('_') == std::string_view::npos) return field.name;
  return memory.keep(default_json_name(field.name));
}

}  // namespace

void link_field(FieldDef& field, const FieldInput& input, const Symbols& symbols,
                SchemaMemory& memory) {
  link_kind(field, input.proto, input.site);
  link_cardinality(field, input);
  link_encoding(field, input);
  link_default(field, input, symbols, memory);
  field.text_name = text_name(field);
  field.json_name = json_name(field, input.proto.json_name, memory);
  if (!is_utf8(input.proto.json_name)) input.site.fail("the JSON name is not valid UTF-8");
}

}  // namespace dynmsg::detail

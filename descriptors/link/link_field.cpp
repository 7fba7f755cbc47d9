#include "descriptors/link/link_field.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <optional>

#include <fmt/format.h>
#include <google/protobuf/io/strtod.h>
#include <google/protobuf/io/tokenizer.h>

#include "runtime/base/kinds.hpp"
#include "runtime/base/utf8.hpp"
#include "runtime/base/wording.hpp"

namespace dynmsg::detail {
namespace {

using Proto = pb::FieldDescriptorProto;

/// `FieldKind` follows the order of the descriptor's types, less groups.
FieldKind kind_of(Proto::Type type) {
  return static_cast<FieldKind>(type - (type > Proto::TYPE_GROUP ? 2 : 1));
}

void link_type(FieldDef& field, Proto& proto, Symbols& symbols, const Site& site) {
  if (proto.type_name().empty()) {
    if (!proto.has_type()) site.fail("the field has no type");
    field.kind = kind_of(proto.type());
    if (field.kind == FieldKind::message || field.kind == FieldKind::enumeration) {
      site.fail("the field does not name its type");
    }
    return;
  }
  const Symbol& symbol =
      symbols.find_type(proto.type_name(), site.part(Proto::kTypeNameFieldNumber));
  field.message = symbol.message;
  field.enumeration = symbol.enumeration;
  const bool is_message = field.message != nullptr;
  field.kind = is_message ? FieldKind::message : FieldKind::enumeration;
  const std::string_view type_name =
      is_message ? field.message->full_name : field.enumeration->full_name;
  if (!proto.has_type()) proto.set_type(is_message ? Proto::TYPE_MESSAGE : Proto::TYPE_ENUM);
  if (kind_of(proto.type()) != field.kind) {
    site.fail(fmt::format("the field is of kind {}, but names the {} {}",
                          info(kind_of(proto.type())).name, info(field.kind).name, type_name));
  }
  if (!std::string_view(proto.type_name()).starts_with('.')) {
    proto.set_type_name(fmt::format(".{}", type_name));
  }
}

void link_cardinality(FieldDef& field, const Proto& proto, const Features& features,
                      const Site& site) {
  const bool repeated = proto.label() == Proto::LABEL_REPEATED;
  field.cardinality = repeated ? Cardinality::list : Cardinality::single;
  if (field.message != nullptr && field.message->map_entry) {
    if (!repeated || field.is_extension || proto.type() == Proto::TYPE_GROUP ||
        enclosing_scope(field.message->full_name) != field.parent->full_name) {
      site.fail(fmt::format("{} is a map entry type, which only its own map field can use",
                            field.message->full_name));
    }
    field.cardinality = Cardinality::map;
  }

  field.required = proto.label() == Proto::LABEL_REQUIRED || features.required;
  if (field.required) {
    if (features.edition == Edition::proto3) site.fail("proto3 has no required fields");
    if (field.is_extension) site.fail("an extension cannot be required");
    if (repeated) site.fail("a repeated field cannot be required");
  }
  const bool explicitly_optional = proto.has_oneof_index() || proto.proto3_optional();
  if (explicitly_optional && (repeated || field.required)) {
    site.fail("a member of a oneof cannot be repeated or required");
  }
  field.has_presence =
      !repeated && (!features.implicit_presence || explicitly_optional || field.required ||
                    field.is_extension || field.kind == FieldKind::message);
}

void link_encoding(FieldDef& field, const Proto& proto, const Features& features,
                   const Site& site) {
  const bool packable = field.cardinality == Cardinality::list && info(field.kind).is_number();
  if (proto.options().packed() && !packable) {
    site.fail("only a repeated field of numbers, bools or enums can be packed");
  }
  field.packed =
      packable && (proto.options().has_packed() ? proto.options().packed() : features.packed);

  const bool is_group = proto.type() == Proto::TYPE_GROUP;
  if (is_group && features.edition == Edition::proto3) site.fail("proto3 has no groups");
  if (is_group && field.parent->map_entry) site.fail("a map's value cannot be a group");
  const bool in_map = field.cardinality == Cardinality::map || field.parent->map_entry;
  field.delimited = field.kind == FieldKind::message && !in_map && (is_group || features.delimited);
  if (field.parent->message_set) {
    if (field.kind != FieldKind::message || field.cardinality != Cardinality::single || is_group) {
      site.fail("an extension of a MessageSet must be an optional message");
    }
    field.delimited = false;
  }

  field.checks_utf8 = field.kind == FieldKind::string && features.checks_utf8;
  field.closed_enum = field.enumeration != nullptr && field.enumeration->closed;
  const bool implicit = field.cardinality == Cardinality::single && !field.has_presence;
  if (field.closed_enum &&
      (implicit || (features.edition == Edition::proto3 && !field.is_extension))) {
    site.fail(fmt::format(
        "{} cannot use the closed enum {}",
        features.edition == Edition::proto3 ? "a proto3 message" : "a field without presence",
        field.enumeration->full_name));
  }
}

std::optional<std::uint64_t> integer_bits(std::string_view text, const KindInfo& kind) {
  const bool is_signed = kind.value_kind == ValueKind::signed_integer;
  const bool negative = is_signed && text.starts_with('-');
  if (negative) text.remove_prefix(1);
  int base = text.starts_with('0') ? 8 : 10;
  if (text.starts_with("0x") || text.starts_with("0X")) {
    base = 16;
    text.remove_prefix(2);
  }
  std::uint64_t size = 0;
  const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), size, base);
  const std::uint64_t most =
      (UINT64_MAX >> (64 - 8 * kind.width + (is_signed ? 1 : 0))) + (negative ? 1 : 0);
  if (fault != std::errc{} || end != text.data() + text.size() || size > most) return std::nullopt;
  return negative ? 0 - size : size;
}

std::optional<std::uint64_t> default_bits(const FieldDef& field, const std::string& text,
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
      char* end = nullptr;
      const double number = pb::io::NoLocaleStrtod(text.c_str(), &end);
      if (text.empty() || end != text.c_str() + text.size()) return std::nullopt;
      if (kind.width == 8) return std::bit_cast<std::uint64_t>(number);
      return std::bit_cast<std::uint32_t>(static_cast<float>(number));
    }
    default: return integer_bits(text, kind);
  }
}

void link_default(FieldDef& field, const Proto& proto, const Features& features,
                  const Symbols& symbols, SchemaMemory& memory, const Site& field_site) {
  if (field.enumeration != nullptr) {
    field.default_bits = static_cast<std::uint64_t>(field.enumeration->values.front().number);
  }
  field.has_default = proto.has_default_value();
  if (!field.has_default) return;
  const Site site = field_site.part(Proto::kDefaultValueFieldNumber);
  if (features.edition == Edition::proto3) site.fail("proto3 has no explicit defaults");
  if (!field.has_presence || field.kind == FieldKind::message || field.parent->map_entry) {
    site.fail("only a single, scalar field with presence can have a default");
  }
  const std::string_view text = proto.default_value();
  if (field.kind == FieldKind::string) {
    if (field.checks_utf8 && !is_utf8(text)) site.fail("the default is not valid UTF-8");
    field.default_text = memory.keep(text);
  } else if (field.kind == FieldKind::bytes) {
    if (text.find('\0') != std::string::npos) site.fail("the default has an unescaped zero byte");
    std::string unescaped;
    pb::io::Tokenizer::ParseStringAppend(fmt::format("\"{}\"", text), &unescaped);
    field.default_text = memory.keep(unescaped);
  } else if (const auto bits = default_bits(field, std::string(text), symbols)) {
    field.default_bits = *bits;
  } else {
    site.fail(fmt::format(
        "the default {} is not a value of {}", quote_excerpt(text),
        field.enumeration != nullptr ? field.enumeration->full_name : info(field.kind).name));
  }
}

/// Whether the field looks as a proto2 group would.
bool is_group_like(const FieldDef& field) {
  const auto is_lowered = [](char lower, char letter) {
    return lower == (letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
  };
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

}  // namespace

void link_field(FieldDef& field, Proto& proto, const Features& inherited, Symbols& symbols,
                SchemaMemory& memory, const Site& site) {
  const Features features = inherited.with(field.options, FeaturesField::field, site);
  link_type(field, proto, symbols, site);
  link_cardinality(field, proto, features, site);
  link_encoding(field, proto, features, site);
  link_default(field, proto, features, symbols, memory, site);
  field.text_name = text_name(field);
  field.json_name = proto.has_json_name() ? memory.keep(proto.json_name())
                                          : memory.keep(default_json_name(field.name));
  if (!is_utf8(field.json_name)) site.fail("the JSON name is not valid UTF-8");
}

}  // namespace dynmsg::detail

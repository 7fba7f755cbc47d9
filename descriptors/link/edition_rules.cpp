#include "descriptors/link/edition_rules.hpp"

#include <algorithm>
#include <string>
#include <string_view>
#include <type_traits>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include <fmt/format.h>

#include "descriptors/source/constants.hpp"
#include "runtime/base/characters.hpp"
#include "runtime/base/kinds.hpp"
#include "runtime/base/wording.hpp"

namespace dynmsg::detail {
namespace {

constexpr std::string_view legacy_style_hint =
    "or opt out with: option features.enforce_naming_style = STYLE_LEGACY;";

bool is_upper_case(char letter) { return letter >= 'A' && letter <= 'Z'; }
bool is_lower_case(char letter) { return letter >= 'a' && letter <= 'z'; }

bool is_snake_case(std::string_view name, bool (*is_cased)(char)) {
  for (std::size_t at = 0; at < name.size(); ++at) {
    const bool starts_word = at == 0 || name[at - 1] == '_';
    if (is_cased(name[at])) continue;
    if (starts_word || (!is_digit(name[at]) && name[at] != '_' && name[at] != '.')) return false;
  }
  return !name.ends_with('_');
}

void check_count(std::size_t count, std::size_t most, std::string_view things, const Site& site) {
  if (count <= most) return;
  site.fail(fmt::format("edition 2026 allows no more than {} {}", most, things),
            "opt out with: option features.enforce_proto_limits = LEGACY_NO_EXPLICIT_LIMITS;");
}

/// Generated code has these names for other things.
void check_accessor_clash(const std::unordered_set<std::string_view>& siblings, const Site& site) {
  const std::string_view name = site.name;
  bool clashes = name == "descriptor" ||
                 (name.ends_with("_value") && siblings.contains(name.substr(0, name.size() - 6)));
  for (const std::string_view prefix : {"has_", "get_", "set_", "clear_"}) {
    clashes |= name.starts_with(prefix) && siblings.contains(name.substr(prefix.size()));
  }
  if (!clashes) return;
  site.fail(fmt::format("the name {} would clash with one in generated code", quote(name)),
            fmt::format("rename it, {}", legacy_style_hint));
}

/// The value's name as generated code may spell it: in PascalCase, without its enum's name.
std::string generated_name(std::string_view name, std::string_view type_name) {
  std::string_view rest = name;
  for (const char letter : type_name) {
    if (letter == '_') continue;
    rest.remove_prefix(std::min(rest.find_first_not_of('_'), rest.size()));
    rest = rest.empty() || to_lower(rest[0]) != to_lower(letter) ? "" : rest.substr(1);
  }
  std::string lowered(rest.find_first_not_of('_') == std::string_view::npos ? name : rest);
  for (char& letter : lowered) letter = to_lower(letter);
  return default_json_name('_' + lowered);
}

}  // namespace

void check_style(ElementKind kind, const Features& features, const Site& site) {
  if (features.naming_style() == NamingStyle::legacy) return;
  const std::string_view name = kind == ElementKind::file ? site.file->proto.package : site.name;
  std::string_view style = "TitleCase";
  bool follows = !name.empty() && is_upper_case(name[0]) && name.find('_') == std::string::npos;
  if (kind == ElementKind::enum_value) {
    style = "UPPER_SNAKE_CASE";
    follows = is_snake_case(name, is_upper_case);
  } else if (kind == ElementKind::file || kind == ElementKind::field ||
             kind == ElementKind::oneof) {
    style = "lower_snake_case";
    follows = is_snake_case(name, is_lower_case);
  }
  if (follows) return;
  site.part(kind == ElementKind::file ? FileProto::package_field : name_field)
      .fail(fmt::format("the name {} is not in {}", quote_excerpt(name), style),
            fmt::format("rename it, {}", legacy_style_hint));
}

template <class Proto>
bool is_local(const Proto& proto, const MessageProto* holder, const Features& features,
              const Site& site) {
  const DefaultVisibility usual = features.default_visibility();
  if (proto.visibility == Visibility::exported && holder != nullptr &&
      usual == DefaultVisibility::strict) {
    // A message that reserves all numbers is only a namespace for its enums.
    const auto reserves_all = [](const RangeProto& range) {
      return range.start == 1 && range.end == 1 << 29;
    };
    const bool is_namespace =
        std::is_same_v<Proto, EnumProto> && site.parent->parent->parent == nullptr &&
        holder->visibility != Visibility::exported &&
        std::any_of(holder->reserved_ranges.begin(), holder->reserved_ranges.end(), reserves_all);
    if (!is_namespace) {
      site.fail("a nested type cannot be exported while default_symbol_visibility is STRICT",
                "move it to the top level");
    }
  }
  if (proto.visibility) return proto.visibility == Visibility::local;
  return usual >=
         (holder != nullptr ? DefaultVisibility::export_top_level : DefaultVisibility::local_all);
}

template bool is_local(const MessageProto&, const MessageProto*, const Features&, const Site&);
template bool is_local(const EnumProto&, const MessageProto*, const Features&, const Site&);

void check_edition_field(const FieldDef& field, const FieldInput& input) {
  const Site& site = input.site;
  const Features& features = input.features;
  // An entry's fields have copies of their map's features.
  if (field.parent->map_entry) return;
  check_style(ElementKind::field, features, site);
  if (field.is_extension && features.naming_style() == NamingStyle::of_2026) {
    check_accessor_clash({}, site);
  }
  if (input.stated.packed) {
    site.fail("editions have no option packed", "set features.repeated_field_encoding");
  }
  if (field.is_extension && field.json_name != default_json_name(field.name)) {
    site.fail("an extension cannot have a json_name");
  }
  if (field.json_name.starts_with('[') && field.json_name.ends_with(']')) {
    site.fail("a JSON name cannot be in brackets, as an extension's is");
  }
  if (field.json_name.find('\0') != std::string::npos) site.fail("the JSON name has a zero byte");
  const auto require = [&](Feature feature, bool holds, std::string_view message) {
    if (input.stated.features.get(feature) != 0 && !holds) site.fail(std::string(message));
  };
  const bool is_single = field.cardinality == Cardinality::single;
  const bool is_map = field.cardinality == Cardinality::map;
  require(Feature::presence, is_single && field.oneof == nullptr && !field.is_extension,
          "a repeated field, an extension or a member of a oneof cannot set field_presence");
  require(Feature::presence, field.message == nullptr || !features.implicit_presence(),
          "a message field cannot have implicit presence");
  require(Feature::repeated_encoding, !is_single,
          "only a repeated field can set repeated_field_encoding");
  require(Feature::repeated_encoding, !features.packed() || info(field.kind).is_number(),
          "only a repeated field of numbers, bools or enums can be packed");
  require(Feature::utf8_validation, field.kind == FieldKind::string || is_map,
          "only a string field can set utf8_validation");
  require(Feature::message_encoding, field.message != nullptr && !is_map,
          "only a message field can set message_encoding");
  if (field.closed_enum && features.implicit_presence() && !is_single) {
    site.fail(fmt::format("a field without presence cannot use the closed enum {}",
                          field.enumeration->full_name));
  }
}

void check_edition_message(const MessageProto& proto, const StatedOptions& stated,
                           const Features& features, const Site& site) {
  if (stated.map_entry == true) return;
  check_style(ElementKind::message, features, site);
  if (features.limits_counts()) {
    check_count(proto.fields.size(), 1500, "fields in a message", site);
    check_count(proto.oneofs.size(), 1000, "oneofs in a message", site);
  }
  std::unordered_set<std::string_view> names;
  std::vector<std::size_t> members(proto.oneofs.size());
  for (const OneofProto& oneof : proto.oneofs) names.insert(oneof.name);
  for (const FieldProto& field : proto.fields) {
    names.insert(field.name);
    if (field.oneof_index) ++members[static_cast<std::size_t>(*field.oneof_index)];
  }
  std::vector<Features> oneofs;
  for (const OneofProto& oneof : proto.oneofs) {
    const Site at = site.child(MessageProto::oneofs_field, oneofs.size(), oneof);
    const Features own = features.with({oneof, ElementKind::oneof, at}, ElementKind::oneof, at);
    check_style(ElementKind::oneof, own, at);
    if (own.naming_style() == NamingStyle::of_2026) check_accessor_clash(names, at);
    if (own.limits_counts()) check_count(members[oneofs.size()], 1200, "fields in a oneof", at);
    oneofs.push_back(own);
  }
  const bool checks_json = features.unique_json_names() && stated.legacy_json_conflicts != true;
  std::unordered_map<std::string, std::string_view> json_names;
  for (std::size_t index = 0; index < proto.fields.size(); ++index) {
    const FieldProto& field = proto.fields[index];
    const Site at = site.child(MessageProto::fields_field, index, field);
    const Features own =
        (field.oneof_index ? oneofs[static_cast<std::size_t>(*field.oneof_index)] : features)
            .with({field, ElementKind::field, at}, ElementKind::field, at);
    if (own.naming_style() == NamingStyle::of_2026) check_accessor_clash(names, at);
    const auto [earlier, is_new] = json_names.emplace(default_json_name(field.name), field.name);
    if (checks_json && !is_new) {
      at.fail(fmt::format("the default JSON name {} is also that of the field {}",
                          quote_excerpt(earlier->first), earlier->second));
    }
  }
}

void check_edition_enum(const EnumProto& proto, const StatedOptions& stated,
                        const Features& features, const Site& site) {
  check_style(ElementKind::enumeration, features, site);
  if (features.limits_counts()) check_count(proto.values.size(), 1700, "values in an enum", site);
  const bool checks_json = features.unique_json_names() && stated.legacy_json_conflicts != true;
  std::unordered_map<std::string, const EnumValueProto*> names;
  for (std::size_t index = 0; index < proto.values.size(); ++index) {
    const EnumValueProto& value = proto.values[index];
    const Site at = site.child(EnumProto::values_field, index, value);
    constexpr ElementKind kind = ElementKind::enum_value;
    check_style(kind, features.with({value, kind, at}, kind, at), at);
    const EnumValueProto* first =
        names.emplace(generated_name(value.name, proto.name), &value).first->second;
    if (checks_json && first->number != value.number) {
      at.fail(fmt::format("the name is that of {}, apart from case and the enum's name before it",
                          first->name));
    }
  }
}

}  // namespace dynmsg::detail

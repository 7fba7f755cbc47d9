#include "descriptors/link/features.hpp"

#include <algorithm>
#include <string_view>

#include <fmt/format.h>

#include "descriptors/source/constants.hpp"
#include "descriptors/source/wire_fields.hpp"
#include "runtime/base/wording.hpp"

namespace dynmsg::detail {
namespace {

struct FeatureInfo {
  std::string_view name;
  std::array<std::string_view, 4> values;  ///< From number 1.
};
/// In the order of `Feature`.
constexpr std::array<FeatureInfo, FeatureValues::count> feature_table{{
    {"field_presence", {"EXPLICIT", "IMPLICIT", "LEGACY_REQUIRED"}},
    {"enum_type", {"OPEN", "CLOSED"}},
    {"repeated_field_encoding", {"PACKED", "EXPANDED"}},
    {"utf8_validation", {"", "VERIFY", "NONE"}},
    {"message_encoding", {"LENGTH_PREFIXED", "DELIMITED"}},
    {"json_format", {"ALLOW", "LEGACY_BEST_EFFORT"}},
    {"enforce_naming_style", {"STYLE2024", "STYLE_LEGACY", "STYLE2026"}},
    {"default_symbol_visibility", {"EXPORT_ALL", "EXPORT_TOP_LEVEL", "LOCAL_ALL", "STRICT"}},
    {"enforce_proto_limits", {"LEGACY_NO_EXPLICIT_LIMITS", "PROTO_LIMITS2026"}},
}};

constexpr FeatureValues defaults_of(Edition edition) {
  switch (edition) {
    case Edition::proto2: return FeatureValues({1, 2, 2, 3, 1, 2, 2, 1, 1});
    case Edition::proto3: return FeatureValues({2, 1, 1, 2, 1, 1, 2, 1, 1});
    case Edition::of_2023: return FeatureValues({1, 1, 1, 2, 1, 1, 2, 1, 1});
    case Edition::of_2024: return FeatureValues({1, 1, 1, 2, 1, 1, 1, 2, 1});
    case Edition::of_2026: return FeatureValues({1, 1, 1, 2, 1, 1, 3, 4, 2});
  }
  return {};
}

struct FlagInfo {
  ElementKind kind;
  int number;
  std::string_view name;
  std::optional<bool> StatedOptions::*member;
};
constexpr std::string_view legacy_json_option = "deprecated_legacy_json_field_conflicts";
constexpr std::array<FlagInfo, 6> flag_table{{
    {ElementKind::field, 2, "packed", &StatedOptions::packed},
    {ElementKind::enumeration, 2, "allow_alias", &StatedOptions::allow_alias},
    {ElementKind::enumeration, 6, legacy_json_option, &StatedOptions::legacy_json_conflicts},
    {ElementKind::message, 1, "message_set_wire_format", &StatedOptions::message_set},
    {ElementKind::message, 7, "map_entry", &StatedOptions::map_entry},
    {ElementKind::message, 11, legacy_json_option, &StatedOptions::legacy_json_conflicts},
}};

void set_feature(FeatureValues& stated, Feature feature, std::uint64_t value, const Site& site) {
  const FeatureInfo& known = feature_table[static_cast<std::size_t>(feature) - 1];
  if (value >= 1 && value <= known.values.size() && !known.values[value - 1].empty()) {
    stated.set(feature, value);
  } else if (feature <= Feature::json_format || site.file->is_source()) {
    // The later features concern only compilers, so a set may have values that are new to us.
    site.fail(fmt::format("the feature {} has an unknown value", known.name));
  }
}

void read_serialized_features(FeatureValues& stated, const FieldScanner& option, const Site& site) {
  if (!option.is_delimited()) site.fail("the features are damaged");
  for (FieldScanner field(option.bytes()); field.next();) {
    if (static_cast<std::size_t>(field.number()) > FeatureValues::count) continue;
    set_feature(stated, static_cast<Feature>(field.number()),
                field.is_varint() ? field.varint() : 0, site);
  }
}

/// Leaves a misspelling to be reported when options are interpreted.
void read_written_feature(FeatureValues& stated, std::string_view name, std::string_view value,
                          const Site& site) {
  for (std::size_t index = 0; index < feature_table.size(); ++index) {
    const auto& [own_name, values] = feature_table[index];
    if (own_name != name) continue;
    std::optional<std::uint64_t> number = value.ends_with("_UNKNOWN") ? 0 : parse_integer(value);
    if (const auto* found = std::find(values.begin(), values.end(), value); found != values.end()) {
      number = found - values.begin() + 1;
    }
    if (number) set_feature(stated, static_cast<Feature>(index + 1), *number, site);
  }
}

/// Whether the option is `features` or a part of it.
bool read_written_features(FeatureValues& stated, const WrittenOption& option, const Site& site) {
  Tokenizer name(option.name);
  name.next();
  if (!name.accept("features")) return false;
  if (name.accept('.')) {
    read_written_feature(stated, name.current().text, option.value, site);
    return true;
  }
  Tokenizer value(option.value);
  value.next();
  for (int depth = 0; !value.at(TokenKind::end);) {
    if (value.at('{') || value.at('<')) ++depth;
    if (value.at('}') || value.at('>')) --depth;
    const std::string_view word = value.current().text;
    value.next();
    if (depth == 1 && value.accept(':')) {
      read_written_feature(stated, word, value.current().text, site);
    }
  }
  return true;
}

}  // namespace

Edition edition_of(const InputFile& file) {
  const std::string_view syntax = file.proto.syntax;
  if (syntax.empty() || syntax == "proto2") return Edition::proto2;
  if (syntax == "proto3") return Edition::proto3;
  const Site whole{&file};
  const Site site = whole.part(FileProto::syntax_field);
  if (syntax != "editions") site.fail(fmt::format("unknown syntax {}", quote_excerpt(syntax)));
  const std::int32_t number = file.proto.edition.value_or(0);
  for (const Edition edition : {Edition::of_2023, Edition::of_2024, Edition::of_2026}) {
    if (number == static_cast<std::int32_t>(edition)) return edition;
  }
  // The edition in development, which Google's conformance suite always includes.
  constexpr std::int32_t unstable = 9999;
  if (number == unstable) return Edition::of_2024;
  if (number == 0) site.fail("the file uses editions, but does not say which");
  site.fail(fmt::format("the file's edition (number {}) is not supported", number),
            "proto2, proto3 and editions 2023, 2024 and 2026 are", ErrorCode::unsupported);
}

void StatedOptions::read(const ElementProto& element, ElementKind kind, const Site& site) {
  try {
    for (FieldScanner option(element.options()); option.next();) {
      if (option.number() == info(kind).features_number) {
        has_features = true;
        read_serialized_features(features, option, site);
      }
      if (!option.is_varint()) continue;
      for (const FlagInfo& flag : flag_table) {
        if (flag.kind == kind && flag.number == option.number()) {
          this->*flag.member = option.varint() != 0;
        }
      }
    }
  } catch (const DamagedBytes&) {
    site.fail("the features are damaged");
  }
  for (const WrittenOption& option : element.extras->written_options) {
    if (option.name.starts_with('(')) continue;
    if (read_written_features(features, option, site)) has_features = true;
    for (const FlagInfo& flag : flag_table) {
      if (flag.kind == kind && flag.name == option.name) {
        this->*flag.member = parse_bool(option.value);
      }
    }
  }
}

Features::Features(Edition edition) : edition_(edition), values_(defaults_of(edition)) {}

Features Features::overridden(const FeatureValues& stated, ElementKind kind,
                              const Site& site) const {
  if (edition_ < Edition::of_2023) site.fail("only files that use editions can set features");
  Features features = *this;
  for (std::size_t number = 1; number <= FeatureValues::count; ++number) {
    const auto feature = static_cast<Feature>(number);
    if (const int value = stated.get(feature)) features.values_.set(feature, value);
  }
  if (features.required() && !required() && kind != ElementKind::field) {
    site.fail("only a field can set field_presence to LEGACY_REQUIRED");
  }
  return features;
}

}  // namespace dynmsg::detail

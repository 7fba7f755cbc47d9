#include "runtime/schema/source_spelling.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <dynmsg/format.hpp>

#include "runtime/base/access.hpp"
#include "runtime/base/kinds.hpp"

namespace dynmsg::detail {
namespace {

// An older descriptor.proto knows no features, so they arrive as unknown fields of the options.
constexpr std::array<std::pair<std::string_view, std::int32_t>, 9> features_numbers{{
    {"FileOptions", 50},
    {"MessageOptions", 12},
    {"FieldOptions", 21},
    {"OneofOptions", 1},
    {"EnumOptions", 7},
    {"EnumValueOptions", 2},
    {"ServiceOptions", 34},
    {"MethodOptions", 35},
    {"ExtensionRangeOptions", 50},
}};

struct Feature {
  std::string_view name;
  std::array<std::string_view, 4> values;  ///< From number 1 on.
};

// From number 1 on.
constexpr std::array<Feature, 8> features{{
    {"field_presence", {"EXPLICIT", "IMPLICIT", "LEGACY_REQUIRED"}},
    {"enum_type", {"OPEN", "CLOSED"}},
    {"repeated_field_encoding", {"PACKED", "EXPANDED"}},
    {"utf8_validation", {"", "VERIFY", "NONE"}},
    {"message_encoding", {"LENGTH_PREFIXED", "DELIMITED"}},
    {"json_format", {"ALLOW", "LEGACY_BEST_EFFORT"}},
    {"enforce_naming_style", {"STYLE2024", "STYLE_LEGACY"}},
    {"default_symbol_visibility", {"EXPORT_ALL", "EXPORT_TOP_LEVEL", "LOCAL_ALL", "STRICT"}},
}};

bool holds_features(const MessageType& options, const UnknownField& field) {
  return field.wire_type == WireType::length_delimited &&
         std::count(features_numbers.begin(), features_numbers.end(),
                    std::pair(options.name(), field.number)) > 0;
}

/// Whether all of them have names.
bool assign_features(SpelledOptions& out, std::string_view bytes) {
  const auto settings = split_fields(bytes);
  if (!settings) return false;
  bool complete = true;
  for (const UnknownField& setting : *settings) {
    const auto index = static_cast<std::size_t>(setting.number - 1);
    const std::uint64_t value = setting.value - 1;
    if (index < features.size() && value < features[index].values.size() &&
        !features[index].values[value].empty()) {
      out.assignments.push_back(
          fmt::format("features.{} = {}", features[index].name, features[index].values[value]));
    } else {
      complete = false;
    }
  }
  return complete;
}

/// Whether a parser would take the word for something other than the start of a type's name.
bool is_keyword(std::string_view word) {
  constexpr std::array<std::string_view, 15> keywords{
      "export",   "extend",   "extensions", "group",    "local",   "map", "oneof", "option",
      "optional", "repeated", "required",   "reserved", "returns", "rpc", "stream"};
  return std::count(keywords.begin(), keywords.end(), word) > 0 ||
         std::any_of(kind_table.begin(), kind_table.end(),
                     [&](const KindInfo& kind) { return kind.name == word; });
}

std::string_view outer_scope(std::string_view scope) {
  const std::size_t dot = scope.rfind('.');
  return scope.substr(0, dot == std::string_view::npos ? 0 : dot);
}

}  // namespace

std::string name_in(std::string_view scope, std::string_view name) {
  return scope.empty() ? std::string(name) : fmt::format("{}.{}", scope, name);
}

SourceSpelling::SourceSpelling(const SchemaData& schema) : schema_(schema) {
  const auto add_names = [&](const auto& elements) {
    for (const ElementDef& element : elements) names_.insert(element.full_name);
  };
  for (const FileDef& file : schema.files) {
    for (std::string_view part = file.package; !part.empty(); part = outer_scope(part)) {
      names_.insert(part);
    }
  }
  add_names(schema.messages);
  add_names(schema.enums);
  add_names(schema.services);
  for (const MessageDef& message : schema.messages) {
    types_.add(message.full_name, &message);
    add_names(message.fields);
    add_names(message.oneofs);
  }
  for (const EnumDef& type : schema.enums) {
    types_.add(type.full_name, &type);
    add_names(type.values);
  }
  for (const ServiceDef& service : schema.services) add_names(service.methods);
}

// A compiler looks for a name's first part in each scope, from the innermost outwards.
std::string SourceSpelling::shortest_name(std::string_view full_name, std::string_view scope,
                                          bool may_shorten) const {
  for (std::string_view home = may_shorten ? outer_scope(full_name) : "";;
       home = outer_scope(home)) {
    const std::string_view name = full_name.substr(home.empty() ? 0 : home.size() + 1);
    const std::string_view first = name.substr(0, name.find('.'));
    std::string_view found = scope;
    while (!found.empty() && !names_.contains(name_in(found, first))) found = outer_scope(found);
    if (found == home && !is_keyword(first)) return std::string(name);
    if (home.empty()) return fmt::format(".{}", full_name);
  }
}

std::string SourceSpelling::type_name(std::string_view target, std::string_view scope) {
  target.remove_prefix(1);
  references_.push_back(types_.find(target));
  return shortest_name(target, scope, true);
}

void SourceSpelling::assign(SpelledOptions& out, const std::string& prefix, MessageView options,
                            std::string_view scope) {
  for (const auto [field, value] : options.fields()) {
    std::string name = prefix + std::string(field.name());
    if (field.is_extension()) {
      references_.push_back(&Access::def(field));
      name = fmt::format("{}({})", prefix, shortest_name(field.full_name(), scope, false));
    }
    if (field.is_list()) {
      for (const Value element : value.as<ListView>()) {
        out.assignments.push_back(fmt::format("{} = {}", name, element));
      }
    } else if (name == "features" && value.kind() == ValueKind::message) {
      assign(out, "features.", value.as<MessageView>(), scope);
    } else {
      out.assignments.push_back(fmt::format("{} = {}", name, value));
    }
  }
  for (const UnknownField& field : options.unknown_fields()) {
    if (!holds_features(options.type(), field) || !assign_features(out, field.bytes)) {
      out.unknown.push_back(field.number);
    }
  }
}

SpelledOptions SourceSpelling::options(MessageView element, std::string_view scope) {
  SpelledOptions out;
  if (!element.has("options")) return out;
  const auto plain = element.get<MessageView>("options");
  // Only the schema's own version of the options type has its custom options.
  if (const MessageDef* own = schema_.messages_by_name.find(plain.type().full_name())) {
    const auto custom = plain.convert_to(Access::make<MessageType>(own), {.allow_partial = true});
    if (custom) {
      assign(out, "", custom->view(), scope);
      return out;
    }
  }
  assign(out, "", plain, scope);
  return out;
}

std::vector<const ElementDef*> SourceSpelling::take_references() {
  return std::exchange(references_, {});
}

}  // namespace dynmsg::detail

#include "runtime/schema/source_spelling.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <dynmsg/format.hpp>

#include "descriptors/input/input_file.hpp"
#include "runtime/base/access.hpp"
#include "runtime/base/kinds.hpp"

namespace dynmsg::detail {
namespace {

/// Whether a parser would take the word for something other than the start of a type's name.
bool is_keyword(std::string_view word) {
  constexpr std::array<std::string_view, 15> keywords{
      "export",   "extend",   "extensions", "group",    "local",   "map", "oneof", "option",
      "optional", "repeated", "required",   "reserved", "returns", "rpc", "stream"};
  return std::count(keywords.begin(), keywords.end(), word) > 0 ||
         std::any_of(kind_table.begin(), kind_table.end(),
                     [&](const KindInfo& kind) { return kind.name == word; });
}

}  // namespace

SourceSpelling::SourceSpelling(const SchemaData& schema) : schema_(schema) {
  const auto add_names = [&](const auto& elements) {
    for (const ElementDef& element : elements) names_.insert(element.full_name);
  };
  for (const FileDef& file : schema.files) {
    for (std::string_view part = file.package; !part.empty(); part = enclosing_scope(part)) {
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
  for (std::string_view home = may_shorten ? enclosing_scope(full_name) : "";;
       home = enclosing_scope(home)) {
    const std::string_view name = full_name.substr(home.empty() ? 0 : home.size() + 1);
    const std::string_view first = name.substr(0, name.find('.'));
    std::string_view found = scope;
    while (!found.empty() && !names_.contains(join_names(found, first)))
      found = enclosing_scope(found);
    if (found == home && !is_keyword(first)) return std::string(name);
    if (home.empty()) return fmt::format(".{}", full_name);
  }
}

std::string SourceSpelling::type_name(std::string_view target, std::string_view scope) {
  target.remove_prefix(1);
  references_.push_back(types_.find(target));
  return shortest_name(target, scope, true);
}

void SourceSpelling::assign(SpelledOptions& out, const std::string& prefix, Field field,
                            Value value, std::string_view scope) {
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

void SourceSpelling::assign(SpelledOptions& out, const std::string& prefix, MessageView options,
                            std::string_view scope) {
  for (const auto [field, value] : options.fields()) assign(out, prefix, field, value, scope);
  for (const UnknownField& field : options.unknown_fields()) out.unknown.push_back(field.number);
}

SpelledOptions SourceSpelling::options(MessageView element, std::string_view scope) {
  SpelledOptions out;
  if (!element.has("options")) return out;
  const auto plain = element.get<MessageView>("options");
  // Only the schema's own version of the options type has its custom options.
  const MessageDef* own = schema_.messages_by_name.find(plain.type().full_name());
  const Result<DynamicMessage> custom = plain.convert_to(
      own != nullptr ? Access::make<MessageType>(own) : plain.type(), {.allow_partial = true});
  assign(out, "", custom ? custom->view() : plain, scope);
  // That version may be older than a standard option.
  for (const auto [field, value] : plain.fields()) {
    if (std::erase(out.unknown, field.number()) > 0) assign(out, "", field, value, scope);
  }
  return out;
}

std::vector<const ElementDef*> SourceSpelling::take_references() {
  return std::exchange(references_, {});
}

}  // namespace dynmsg::detail

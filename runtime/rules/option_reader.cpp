#include "runtime/rules/option_reader.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

#include <fmt/format.h>

#include "runtime/query/value/value.hpp"

namespace dynmsg::detail::rules {
namespace {

// The registered numbers of the options of protovalidate and of protoc-gen-validate.
constexpr std::int64_t rules_number = 1159;
constexpr std::int64_t older_rules_number = 1071;

constexpr std::pair<std::string_view, std::string_view> rules_of_messages[] = {
    {"google.protobuf.Any", "any"},
    {"google.protobuf.Duration", "duration"},
    {"google.protobuf.FieldMask", "field_mask"},
    {"google.protobuf.Timestamp", "timestamp"},
};

}  // namespace

FoundRules find_rules(MessageView options) {
  FoundRules found;
  for (const auto& [option, value] : options.fields()) {
    const std::string_view name = option.full_name();
    if (name == "buf.validate.field" || name == "buf.validate.message" ||
        name == "buf.validate.oneof") {
      found.rules = value.as<MessageView>();
      expect_declared(*found.rules);
    }
    found.has_older_rules |= name == "validate.rules" || name == "validate.required";
  }
  for (const UnknownField& unknown : options.unknown_fields()) {
    found.has_older_rules |= unknown.number == older_rules_number;
    if (unknown.number == rules_number) {
      raise({ErrorCode::invalid_schema,
             "it has buf.validate rules, but the schema does not declare them",
             {},
             "add buf/validate/validate.proto to the schema"});
    }
  }
  return found;
}

std::vector<Value> declared_rules(MessageView options) {
  for (const auto& [option, value] : options.fields()) {
    if (option.full_name() == "buf.validate.predefined") {
      return custom_rules(value.as<MessageView>());
    }
  }
  return {};
}

std::vector<Value> custom_rules(MessageView rules) {
  std::vector<Value> all;
  for (const auto& [field, value] : rules.fields()) {
    if (field.name() != "cel" && field.name() != "cel_expression") continue;
    for (const Value rule : value.as<ListView>()) all.push_back(rule);
  }
  return all;
}

void expect_declared(MessageView rules) {
  const std::vector<UnknownField> unknown = rules.unknown_fields();
  if (unknown.empty()) return;
  raise({ErrorCode::invalid_schema,
         fmt::format("the schema does not declare what is set as number {} of {}",
                     unknown[0].number, rules.type().full_name()),
         {},
         "add the file of the predefined rule, or a newer validate.proto"});
}

void refuse_unknown_rule(Field rule) {
  raise({ErrorCode::unsupported,
         fmt::format("the rule {} is unknown, and declares no CEL", rule.full_name())});
}

std::string_view rules_name_for(Field field) {
  if (field.kind() != FieldKind::message) return to_string(field.kind());
  const MessageType type = field.message_type();
  if (cel::form_of(type.full_name()) == cel::Form::wrapper) {
    return to_string(type.field("value").kind());
  }
  for (const auto& [full_name, rules] : rules_of_messages) {
    if (type.full_name() == full_name) return rules;
  }
  return {};
}

bool is_rules_name(std::string_view name) {
  for (int kind = 0; kind <= static_cast<int>(FieldKind::sint64); ++kind) {
    if (name == to_string(static_cast<FieldKind>(kind))) return true;
  }
  return name == "repeated" || name == "map" ||
         std::ranges::any_of(rules_of_messages, [&](auto entry) { return entry.second == name; });
}

}  // namespace dynmsg::detail::rules

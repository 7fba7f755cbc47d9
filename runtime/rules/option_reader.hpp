#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include <dynmsg/message.hpp>

// Reading the options that hold rules, so that none is passed over. Faults throw `Exception`.

namespace dynmsg::detail::rules {

/// What the options of one element say.
struct FoundRules {
  std::optional<MessageView> rules;  ///< A `FieldRules`, `MessageRules` or `OneofRules`.
  bool has_older_rules = false;
};

[[nodiscard]] FoundRules find_rules(MessageView options);

/// The `Rule`s that the options of a standard or predefined rule declare for it.
[[nodiscard]] std::vector<Value> declared_rules(MessageView options);

/// The `Rule`s and bare expressions of a `FieldRules` or `MessageRules`.
[[nodiscard]] std::vector<Value> custom_rules(MessageView rules);

/// Throws on unknown fields: rules that the schema does not declare.
void expect_declared(MessageView rules);
[[noreturn]] void refuse_unknown_rule(Field rule);

/// The member of `FieldRules` that is for single values of this field, such as `sint32`. Empty for
/// a message that has none.
[[nodiscard]] std::string_view rules_name_for(Field field);
/// Whether protovalidate 1.x has this member of `FieldRules` for some kind of value.
[[nodiscard]] bool is_rules_name(std::string_view name);

}  // namespace dynmsg::detail::rules

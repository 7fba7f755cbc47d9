#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <dynmsg/rules.hpp>

#include "runtime/rules/expressions.hpp"
#include "runtime/rules/native_check.hpp"

// What compiling makes of a schema's rules, and validation walks.

namespace dynmsg::detail::rules {

struct MessageRules;

/// For a single value, an element, a key, or a list or map as a whole.
struct ValueRules {
  CheckPointer native;
  bool is_all_native = false;    ///< If `native` passes, nothing else is left to do.
  std::optional<Field> wrapped;  ///< The field of a wrapper that `native` is for.
  std::vector<CelRule> expressions;
  std::optional<EnumType> defined_in;
  std::vector<std::string_view> allowed_urls;  ///< Of an `Any`.
  std::vector<std::string_view> refused_urls;
  const MessageRules* message = nullptr;
  std::optional<Value> ignored;  ///< An element or key that no rule applies to.

  [[nodiscard]] bool has_own_rules() const {
    return !expressions.empty() || defined_in || !allowed_urls.empty() || !refused_urls.empty();
  }
  [[nodiscard]] bool has_rules() const { return has_own_rules() || message != nullptr; }
};

struct FieldRules {
  Field field;
  bool is_required = false;
  bool only_if_set = false;
  ValueRules whole{};
  std::unique_ptr<ValueRules> keys{};      ///< Null unless there are some.
  std::unique_ptr<ValueRules> elements{};  ///< Of a list, or the values of a map. As `keys`.
};

/// Fields of which at most one, or exactly one, may be set.
struct OneofRule {
  std::vector<Field> fields;
  bool is_required = false;
  std::string_view name{};  ///< Empty unless it is a real oneof.
};

struct MessageRules {
  std::vector<FieldRules> fields;  ///< Only those with rules, or with some below them.
  std::vector<CelRule> expressions;
  std::vector<OneofRule> oneofs;
  cel::Form form = cel::Form::plain;

  [[nodiscard]] bool has_rules() const {
    return !fields.empty() || !expressions.empty() || !oneofs.empty();
  }
};

/// All that a `Validator` holds.
struct TypeRules {
  MessageType type;
  const void* identity;
  cel::Settings settings;
  std::deque<DynamicMessage> options{};  ///< Rules point into these.
  std::deque<MessageRules> messages{};   ///< The first is for `type`.
  std::vector<std::string> older_rules{};
};

/// Throws `Exception`, placed at the element whose rule is wrong.
[[nodiscard]] std::shared_ptr<const TypeRules> compile_rules(const MessageType& type,
                                                             const ValidatorOptions& options);

}  // namespace dynmsg::detail::rules

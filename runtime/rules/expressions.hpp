#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <dynmsg/query.hpp>

#include "runtime/query/plan/plan.hpp"
#include "runtime/query/value/type.hpp"
#include "runtime/rules/native_check.hpp"

// Rules that are written in CEL.

namespace dynmsg::detail::rules {

/// What a standard or predefined rule sees as `rules` and `rule`.
struct RuleSetting {
  MessageView rules;
  Field rule;
};

/// One expression, ready to run. It refers to its `RuleSetting`'s message.
struct CelRule {
  std::string id;
  std::string message;
  std::shared_ptr<const cel::Plan> plan{};
  QueryValue rules{};
  QueryValue rule{};
  bool reads_now = false;
  bool is_native = false;  ///< The value's native check stands for it.

  /// The violation's message, if `value` breaks the rule. Throws `Exception` if evaluation fails.
  [[nodiscard]] std::optional<std::string> apply(const QueryValue& value, Context& context) const;
};

/// Compiles the expressions of one validator. Rules with the same text and types share a plan.
class ExpressionCompiler {
 public:
  explicit ExpressionCompiler(const cel::Settings& settings);

  /// `declared` is a `buf.validate.Rule`, or a bare expression. Throws `Exception` if it is wrong.
  [[nodiscard]] CelRule compile(const Value& declared, const cel::Type& this_type,
                                const std::optional<RuleSetting>& setting = std::nullopt);

 private:
  const cel::Settings& settings_;
  QueryOptions options_;
  std::map<std::array<std::string, 4>, std::shared_ptr<const cel::Plan>> plans_;
};

}  // namespace dynmsg::detail::rules

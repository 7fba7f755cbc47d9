#include "runtime/rules/expressions.hpp"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "runtime/query/plan/planner.hpp"
#include "runtime/query/value/print.hpp"
#include "runtime/query/value/time.hpp"
#include "runtime/rules/functions.hpp"

namespace dynmsg::detail::rules {
namespace {

[[noreturn]] void fail_rule(const CelRule& rule, const Error& cause) {
  raise({cause.code(), fmt::format("rule \"{}\": {}", rule.id, cause.message()), {}, cause.hint()});
}

Error not_a_verdict(std::string_view type) {
  return {ErrorCode::type_mismatch,
          fmt::format("the expression gives a value of type {}, not a bool or a string", type)};
}

/// With a leading dot, a message named `T` or `list` is still a message.
std::string declaration_of(const cel::Type& type) {
  if (type.message) return "." + type.name;
  const auto parts = type.parameters();
  if (type.is(QueryKind::list)) return fmt::format("list({})", declaration_of(parts[0]));
  if (!type.is(QueryKind::map)) return to_string(type);
  return fmt::format("map({}, {})", declaration_of(parts[0]), declaration_of(parts[1]));
}

/// Makes a literal of the pattern in `matches(rule)` and `matches(rules.pattern)`, so that it is
/// checked and compiled once.
void fill_in_patterns(cel::Expression& tree, const RuleSetting& setting) {
  using Sort = cel::Expression::Sort;
  const bool is_call = tree.sort == Sort::call || tree.sort == Sort::member_call;
  if (is_call && tree.name == "matches" && tree.operands.size() == 2) {
    cel::Expression& pattern = tree.operands[1];
    const auto name = cel::dotted_name(pattern);
    const Value value = setting.rules.get(setting.rule);
    if ((name == "rule" || name == fmt::format("rules.{}", setting.rule.name())) &&
        value.kind() == ValueKind::string) {
      pattern = {Sort::literal, pattern.offset, 1, value.as<std::string>(), "", {}};
    }
  } else if (tree.sort == Sort::member_call && tree.operands.size() > 2) {
    // A macro may give one of the two names another meaning.
    for (std::size_t index = 1; index + 1 < tree.operands.size(); ++index) {
      const auto name = cel::dotted_name(tree.operands[index]);
      if (name == "rule" || name == "rules") return;
    }
  }
  for (cel::Expression& operand : tree.operands) fill_in_patterns(operand, setting);
}

}  // namespace

const QueryValue& Context::now() {
  if (known_now.kind() == QueryKind::null) {
    const std::chrono::nanoseconds time = std::chrono::system_clock::now().time_since_epoch();
    known_now = *cel::time_from(QueryKind::timestamp, time.count());
  }
  return known_now;
}

std::optional<std::string> CelRule::apply(const QueryValue& value, Context& context) const try {
  cel::Frame& frame = context.frame;
  // CEL charges only for loops and text, but the data decides how often a rule runs.
  frame.charge(1 + plan->text.size() / 8);
  const std::array<QueryValue, 4> variables{value, reads_now ? context.now() : QueryValue(), rules,
                                            rule};
  frame.variables = variables.data();
  const auto mark = cel::Storage::mark(frame.arena);
  const QueryValue verdict = plan->root->evaluate(frame);
  frame.variables = nullptr;
  std::optional<std::string> broken;
  if (cel::failed(verdict)) raise(*frame.error);
  if (verdict.kind() == QueryKind::string) {
    const auto text = verdict.as<std::string_view>();
    if (!text.empty()) broken = message.empty() ? text : message;
  } else if (verdict.kind() != QueryKind::boolean) {
    raise(not_a_verdict(cel::type_name(verdict)));
  } else if (!verdict.as<bool>()) {
    broken = message.empty() ? fmt::format("\"{}\" returned false", plan->text) : message;
  }
  if (broken) frame.charge_bytes(broken->size());
  cel::Storage::rewind(frame.arena, mark);
  return broken;
} catch (const Exception& exception) {
  fail_rule(*this, exception.error());
}

ExpressionCompiler::ExpressionCompiler(const cel::Settings& settings)
    : settings_(settings), options_{.functions = rule_functions(), .limits = settings.limits} {}

CelRule ExpressionCompiler::compile(const Value& declared, const cel::Type& this_type,
                                    const std::optional<RuleSetting>& setting) {
  const bool is_bare = declared.kind() == ValueKind::string;
  const auto part = [&](std::string_view name) {
    return (is_bare ? declared : declared.as<MessageView>().get(name)).as<std::string>();
  };
  const std::string text = part("expression");
  CelRule rule{part("id"), is_bare ? "" : part("message")};
  rule.reads_now = text.find("now") != std::string::npos;

  std::array<std::string, 4> key{text, declaration_of(this_type)};
  options_.variables = {{"this", key[1]}, {"now", "google.protobuf.Timestamp"}};
  if (setting) {
    rule.rules = QueryValue(Value(setting->rules));
    rule.rule = QueryValue(setting->rules.get(setting->rule));
    key[2] = setting->rules.type().full_name();
    key[3] = declaration_of(cel::type_of(setting->rule));
    options_.variables.insert(options_.variables.end(), {{"rules", key[2]}, {"rule", key[3]}});
  }
  const bool has_pattern = setting && text.find("matches") != std::string::npos;
  if (has_pattern) key[3] += setting->rules.canonical_bytes().append(setting->rule.full_name());

  std::shared_ptr<const cel::Plan>& shared = plans_[key];
  try {
    if (shared == nullptr) {
      if (text.size() > settings_.limits.max_length) {
        raise({ErrorCode::limit_exceeded,
               fmt::format("the expression is longer than the limit of {} bytes",
                           settings_.limits.max_length)});
      }
      auto plan = std::make_shared<cel::Plan>(cel::Plan{settings_, std::nullopt, text});
      cel::Expression tree = cel::parse_expression(text, settings_.limits);
      if (has_pattern) fill_in_patterns(tree, *setting);
      cel::Planner(*plan, options_).run(tree);
      constexpr std::array verdicts{"bool", "string", "dyn", "wrapper(bool)", "wrapper(string)"};
      if (std::count(verdicts.begin(), verdicts.end(), plan->result_type) == 0) {
        raise(not_a_verdict(plan->result_type));
      }
      shared = std::move(plan);
    }
  } catch (const Exception& exception) {
    fail_rule(rule, exception.error());
  }
  rule.plan = shared;
  return rule;
}

}  // namespace dynmsg::detail::rules

#include "runtime/query/plan/planner.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "runtime/query/value/messages.hpp"

namespace dynmsg::detail::cel {
namespace {

/// Names, fields and literal keys, and nothing else.
bool is_plain_path(const Expression& expression) {
  using enum Expression::Sort;
  if (expression.sort == index && expression.operands[1].sort != literal) return false;
  if (expression.sort == index || expression.sort == select) {
    return is_plain_path(expression.operands[0]);
  }
  return expression.sort == identifier;
}

Signature host_signature(Names& names, const QueryFunction& function) {
  if (!function.call || function.parameters.size() > max_arguments) {
    raise({ErrorCode::invalid_argument,
           fmt::format("the function \"{}\" needs something to call, and at most {} parameters",
                       function.name, max_arguments)});
  }
  Signature signature;
  for (const std::string& type : function.parameters) {
    signature.parameters.push_back(names.read_type(type));
  }
  signature.result = names.read_type(function.result);
  signature.is_member = function.is_member;
  signature.is_pure = false;
  signature.call = [call = function.call](Frame& frame, Arguments arguments) {
    std::uint64_t cost = 8;
    for (const QueryValue& argument : arguments) {
      const QueryKind kind = argument.kind();
      if (kind == QueryKind::list || kind == QueryKind::map) cost += argument.size();
      if (kind == QueryKind::string || kind == QueryKind::bytes)
        cost += text_of(argument).size() / 4;
    }
    frame.charge(cost);
    const Result<QueryValue> result = call(arguments, frame.arena);
    frame.expect_room(0);
    return result ? settle(frame, *result) : frame.fail(result.error());
  };
  return signature;
}

std::string container_of(const Plan& plan, const QueryOptions& options) {
  return options.container.value_or(plan.record ? std::string(plan.record->full_name()) : "");
}

}  // namespace

void make_plan(Plan& plan, const QueryOptions& options) {
  Planner(plan, options).run(parse_expression(plan.text, plan.settings.limits));
}

Planner::Planner(Plan& plan, const QueryOptions& options)
    : plan_(plan),
      options_(options),
      names_(plan.settings.schema, container_of(plan, options), options.strong_enums),
      folding_(plan.settings, plan.constants) {
  for (const QueryVariable& variable : options.variables) {
    variable_types_.push_back(names_.read_type(variable.type));
  }
  for (const QueryFunction& function : options.functions) {
    host_signatures_.push_back(host_signature(names_, function));
  }
}

void Planner::run(const Expression& tree) {
  const bool gives_null = options_.null_if_absent && is_plain_path(tree);
  Planned whole = plan_part(tree, gives_null ? Reading::value_or_null : Reading::value);
  note_read(whole);
  const Type required = names_.read_type(options_.result_type);
  if (!Bindings().accepts(required, whole.type)) {
    mistyped(tree.offset, fmt::format("the expression is of type {}, not {}", to_string(whole.type),
                                      to_string(required)));
  }
  if (required.sort == Type::Sort::known && !required.is_wrapper && !gives_null) {
    plan_.required_kind = required.kind;
  }
  plan_.result_type = to_string(whole.type);
  plan_.variable_count = options_.variables.size();
  plan_.root = std::move(whole.node);
  std::ranges::sort(plan_.paths);
  plan_.paths.erase(std::unique(plan_.paths.begin(), plan_.paths.end()), plan_.paths.end());
}

Planned Planner::plan_part(const Expression& expression, Reading reading) {
  using enum Expression::Sort;
  ++node_count_;
  switch (expression.sort) {
    case literal: {
      const QueryKind kind = expression.value.kind();
      if (is_self_contained(kind)) return constant(expression.value, kind);
      return constant(Values::text(kind, text_of(plan_.constants.string(expression.name))), kind);
    }
    case identifier:
    case select: return plan_reference(expression, reading);
    case index: return plan_index(expression, reading);
    case conditional: return plan_conditional(expression);
    case list:
    case map: return plan_collection(expression);
    case message: return plan_message(expression);
    default: return plan_call(expression);
  }
}

void Planner::note_read(Planned& part) {
  if (part.path) plan_.paths.push_back(part.path->empty() ? "." : *part.path);
  part.path.reset();
}

Planned Planner::plan_value(const Expression& expression) {
  Planned part = plan_part(expression);
  note_read(part);
  return part;
}

Planner::Operands Planner::plan_values(std::span<const Expression> expressions) {
  Operands operands;
  for (const Expression& expression : expressions) operands.push_back(plan_value(expression));
  return operands;
}

Planned Planner::plan_condition(const Expression& expression) {
  Planned condition = plan_value(expression);
  if (!condition.type.may_be(QueryKind::boolean)) {
    mistyped(expression.offset,
             fmt::format("expected a value of type bool, found {}", to_string(condition.type)));
  }
  return condition;
}

Planned Planner::plan_conditional(const Expression& expression) {
  Operands operands;
  operands.push_back(plan_condition(expression.operands[0]));
  operands.push_back(plan_value(expression.operands[1]));
  operands.push_back(plan_value(expression.operands[2]));
  const std::optional<Type> type = join(operands[1].type, operands[2].type);
  if (!type) {
    mistyped(expression.offset,
             fmt::format("the branches are of different types, {} and {}",
                         to_string(operands[1].type), to_string(operands[2].type)));
  }
  return {make_conditional(expression.offset, nodes_of(operands)), type.value_or(Type())};
}

Planned Planner::plan_collection(const Expression& expression) {
  const bool is_map = expression.sort == Expression::Sort::map;
  Operands operands = plan_values(expression.operands);
  std::vector<Type> parameters(is_map ? 2 : 1, Type::Sort::nothing);
  for (std::size_t index = 0; index < operands.size(); ++index) {
    Type& parameter = parameters[index % parameters.size()];
    parameter = join(parameter, operands[index].type).value_or(Type());
  }
  return folded((is_map ? make_map : make_list)(expression.offset, nodes_of(operands)),
                Type(is_map ? QueryKind::map : QueryKind::list).of(std::move(parameters)),
                are_constant(operands));
}

Planned Planner::plan_message(const Expression& expression) {
  const std::optional<MessageType> type = names_.find_message(expression.name);
  if (!type) {
    return unknown(expression.offset, fmt::format("no message type named \"{}\"", expression.name),
                   options_.check ? names_.hint_for(expression.name) : "");
  }
  std::vector<Field> fields;
  Operands values;
  for (const Expression& entry : expression.operands) {
    const std::optional<Field> field = type->find_field(entry.name);
    if (!field) return unknown_field(*type, entry);
    if (std::ranges::count(fields, *field) != 0) {
      refuse(entry.offset, ErrorCode::malformed, fmt::format("\"{}\" is given twice", entry.name));
    }
    fields.push_back(*field);
    const Type& given = values.emplace_back(plan_value(entry.operands[0])).type;
    const Type declared = type_of(*field, options_.strong_enums);
    if (!Bindings().accepts(declared, given)) {
      mistyped(entry.offset, fmt::format("\"{}\" is of type {}, not {}", entry.name,
                                         to_string(declared), to_string(given)));
    }
  }
  return folded(make_message(expression.offset, *type, std::move(fields), nodes_of(values)),
                type_of(*type), are_constant(values));
}

Planned Planner::constant(const QueryValue& value, Type type) {
  return {make_node(0, [value](Frame&) { return value; }), std::move(type), value};
}

bool Planner::are_constant(const Operands& operands) {
  return std::ranges::all_of(operands,
                             [](const Planned& part) { return part.constant.has_value(); });
}

Nodes Planner::nodes_of(Operands& operands) {
  Nodes nodes;
  for (Planned& operand : operands) nodes.push_back(std::move(operand.node));
  return nodes;
}

Planned Planner::folded(NodePointer node, Type type, bool is_constant) {
  if (is_constant && can_fold_) {
    try {
      const QueryValue value = node->evaluate(folding_);
      if (!failed(value)) return constant(value, std::move(type));
    } catch (const Exception&) {
      can_fold_ = false;
    }
  }
  return {std::move(node), std::move(type)};
}

void Planner::mistyped(std::uint32_t offset, std::string message, std::string hint) const {
  if (options_.check) refuse(offset, ErrorCode::type_mismatch, std::move(message), std::move(hint));
}

Planned Planner::unknown(std::uint32_t offset, std::string message, std::string hint) const {
  if (options_.check) refuse(offset, ErrorCode::not_found, std::move(message), std::move(hint));
  return {make_node(offset, [message = std::move(message)](Frame& frame) {
    return frame.fail(ErrorCode::not_found, message);
  })};
}

}  // namespace dynmsg::detail::cel

#include <array>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "runtime/query/plan/planner.hpp"

namespace dynmsg::detail::cel {
namespace {

struct LoopMacro {
  std::string_view name;
  std::size_t argument_count;
  Loop::Sort sort;
  bool has_two_variables;
  bool has_transform;
};

constexpr std::array<LoopMacro, 15> loop_macros{{
    {"all", 2, Loop::Sort::all, false, false},
    {"all", 3, Loop::Sort::all, true, false},
    {"exists", 2, Loop::Sort::exists, false, false},
    {"exists", 3, Loop::Sort::exists, true, false},
    {"exists_one", 2, Loop::Sort::exists_one, false, false},
    {"exists_one", 3, Loop::Sort::exists_one, true, false},
    {"existsOne", 2, Loop::Sort::exists_one, false, false},
    {"existsOne", 3, Loop::Sort::exists_one, true, false},
    {"filter", 2, Loop::Sort::to_list, false, false},
    {"map", 2, Loop::Sort::to_list, false, true},
    {"map", 3, Loop::Sort::to_list, false, true},
    {"transformList", 3, Loop::Sort::to_list, true, true},
    {"transformList", 4, Loop::Sort::to_list, true, true},
    {"transformMap", 3, Loop::Sort::to_map, true, true},
    {"transformMap", 4, Loop::Sort::to_map, true, true},
}};

}  // namespace

std::vector<std::string_view> macro_names() {
  std::vector<std::string_view> names{"has"};
  for (const LoopMacro& macro : loop_macros) names.push_back(macro.name);
  return names;
}

std::optional<Planned> Planner::plan_macro(const Expression& call) {
  if (call.sort == Expression::Sort::call) {
    if (call.name != "has" || call.operands.size() != 1) return std::nullopt;
    return plan_has(call.operands[0]);
  }
  const std::size_t count = call.operands.size() - 1;
  for (const LoopMacro& macro : loop_macros) {
    if (macro.name != call.name || macro.argument_count != count) continue;
    Loop loop;
    loop.sort = macro.sort;
    loop.has_two_variables = macro.has_two_variables;
    return plan_loop(call, std::move(loop), macro.has_transform);
  }
  if (call.operands[0].sort != Expression::Sort::identifier) return std::nullopt;
  const std::string name = fmt::format("{}.{}", call.operands[0].name, call.name);
  if (name == "cel.bind" && count == 3) return plan_bind(call);
  if (name == "proto.getExt" && count == 2) return plan_extension(call, Reading::value);
  if (name == "proto.hasExt" && count == 2) return plan_extension(call, Reading::presence);
  return std::nullopt;
}

Planned Planner::plan_has(const Expression& argument) {
  const bool may_be_field = argument.sort == Expression::Sort::identifier && plan_.record &&
                            argument.name != "this" && !find_local(argument.name, 0) &&
                            !find_variable(argument.name, 0);
  if (argument.sort != Expression::Sort::select && !may_be_field) {
    refuse(argument.offset, ErrorCode::malformed, "has() takes a field, as in has(a.b)",
           argument.sort == Expression::Sort::index ? "test for a key with KEY in MAP" : "");
  }
  Planned field = plan_reference(argument, Reading::presence);
  note_read(field);
  return {std::move(field.node), QueryKind::boolean};
}

Planned Planner::plan_extension(const Expression& call, Reading reading) {
  Expression select;
  select.offset = call.operands[2].offset;
  select.name = dotted_name(call.operands[2]).value_or("");
  if (select.name.empty())
    refuse(select.offset, ErrorCode::malformed, "expected an extension's name");
  Planned field = select_from(plan_part(call.operands[1]), select, reading);
  if (reading != Reading::presence) return field;
  note_read(field);
  return {std::move(field.node), QueryKind::boolean};
}

void Planner::declare(const Expression& name, Type type) {
  if (name.sort != Expression::Sort::identifier || name.name.starts_with('.')) {
    refuse(name.offset, ErrorCode::malformed, "expected a name for the variable",
           "macros are written like list.exists(x, x > 0)");
  }
  if (locals_.size() == max_locals) {
    refuse(name.offset, ErrorCode::limit_exceeded,
           fmt::format("more variables are in scope than the limit of {}", max_locals));
  }
  locals_.push_back({name.name, std::move(type)});
}

Planned Planner::plan_bind(const Expression& call) {
  Planned bound = plan_value(call.operands[2]);
  const std::size_t slot = locals_.size();
  declare(call.operands[1], bound.type);
  Planned body = plan_value(call.operands[3]);
  locals_.pop_back();
  // An error matters only where the variable is used.
  const auto evaluate = [](Frame& frame, std::size_t place, const Node& first, const Node& rest) {
    const QueryValue value = first.evaluate(frame);
    const std::optional<Error> error = failed(value) ? frame.error : std::nullopt;
    frame.locals[place] = &value;
    const QueryValue result = rest.evaluate(frame);
    if (failed(result) && error) frame.error = error;
    return result;
  };
  return {make_node(call.offset,
                    [evaluate, slot, first = std::move(bound.node), rest = std::move(body.node)](
                        Frame& frame) { return evaluate(frame, slot, *first, *rest); }),
          body.type};
}

Planned Planner::plan_loop(const Expression& call, Loop loop, bool has_transform) {
  Planned range = plan_part(call.operands[0]);
  const bool is_list = range.type.is(QueryKind::list);
  const bool is_known = is_list || range.type.is(QueryKind::map);
  if (!is_known && !range.type.is_open()) {
    mistyped(call.offset,
             fmt::format("cannot loop over a value of type {}", to_string(range.type)));
  }
  Type first = is_known ? range.type.parameters().front() : Type();
  if (is_list && loop.has_two_variables) first = QueryKind::signed_integer;

  loop.slot = locals_.size();
  declare(call.operands[1], first);
  if (loop.has_two_variables) {
    const Expression& second = call.operands[2];
    if (second.name == call.operands[1].name) {
      refuse(second.offset, ErrorCode::malformed, "the two variables have the same name");
    }
    declare(second, is_known ? range.type.parameters().back() : Type());
  }
  // Of a list's elements, only what the body reads is needed, unless they are the result.
  const bool is_filter = loop.sort == Loop::Sort::to_list && !has_transform;
  if (is_list && !is_filter) locals_.back().path = element_path(range, std::nullopt);
  note_read(range);
  loop.range = std::move(range.node);

  const std::uint64_t nodes_before = node_count_;
  const auto body = std::span(call.operands).subspan(loop.has_two_variables ? 3 : 2);
  if (!has_transform || body.size() == 2) loop.condition = plan_condition(body[0]).node;
  Type collected = first;
  if (has_transform) {
    Planned transform = plan_value(body.back());
    loop.transform = std::move(transform.node);
    collected = transform.type;
  }
  loop.step_cost = 1 + node_count_ - nodes_before;
  if (const Local& element = locals_.back(); element.path && !element.is_used) {
    plan_.paths.push_back(*element.path);
  }
  locals_.resize(loop.slot);

  const Type type = loop.sort == Loop::Sort::to_list  ? Type(QueryKind::list).of({collected})
                    : loop.sort == Loop::Sort::to_map ? Type(QueryKind::map).of({first, collected})
                                                      : Type(QueryKind::boolean);
  return {make_loop(call.offset, std::move(loop)), type};
}

}  // namespace dynmsg::detail::cel

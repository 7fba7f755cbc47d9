#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <dynmsg/diagnostics.hpp>

#include "runtime/query/plan/planner.hpp"
#include "runtime/query/value/print.hpp"

// Calls of functions and operators.

namespace dynmsg::detail::cel {
namespace {

auto overload_tables() {
  return std::array{arithmetic_overloads(), conversion_overloads(), string_overloads(),
                    format_overloads(),     regex_overloads(),      calendar_overloads()};
}

std::uint16_t kinds_of(const Type& type) {
  if (type.sort != Type::Sort::known) return UINT16_MAX;
  static_assert(static_cast<int>(QueryKind::null) == 0);
  return static_cast<std::uint16_t>(1U << static_cast<int>(type.kind) | unsigned{type.is_wrapper});
}

bool has_order(const Type& type) {
  return type.is_open() || (type.sort == Type::Sort::known && type.kind >= QueryKind::boolean &&
                            type.kind <= QueryKind::duration);
}

/// Such as `string.indexOf(string, int)`.
std::string call_text(std::string_view name, bool is_member, std::span<const Type> types) {
  std::vector<std::string> names;
  for (const Type& type : types) names.push_back(to_string(type));
  if (names.size() == 2 && name.find_first_of("+-*/%") == 0) {
    return fmt::format("{} {} {}", names[0], name, names[1]);
  }
  const bool has_receiver = is_member && !names.empty();
  return fmt::format("{}{}({})", has_receiver ? names[0] + "." : "", name,
                     fmt::join(std::span(names).subspan(has_receiver ? 1 : 0), ", "));
}

std::string overload_hint(std::string_view name, const std::vector<Signature>& signatures,
                          std::span<const Type> given) {
  if (name.find_first_of("+-*/%") == 0 && given.size() == 2) {
    if (!given[0].is_numeric() || !given[1].is_numeric() || given[0].kind == given[1].kind)
      return "";
    return "both numbers must be of one type: write 2.0 or 2u for 2, or convert with double() or "
           "int()";
  }
  std::vector<std::string> forms;
  forms.reserve(signatures.size());
  for (const Signature& signature : signatures) {
    forms.push_back(call_text(name, signature.is_member, signature.parameters));
  }
  return fmt::format("there {} {}", forms.size() == 1 ? "is" : "are", fmt::join(forms, ", "));
}

}  // namespace

Planned Planner::plan_call(const Expression& call) {
  const std::string& name = call.name;
  const std::span<const Expression> operands = call.operands;
  if (std::optional<Planned> macro = plan_macro(call)) return std::move(*macro);
  if (call.sort == Expression::Sort::member_call) {
    // What looks like a receiver may be a namespace, as in `strings.quote(text)`.
    if (const std::optional<std::string> scope = dotted_name(operands[0])) {
      auto signatures = find_global_signatures(fmt::format("{}.{}", *scope, name));
      if (!signatures.empty()) {
        return apply(call, std::move(signatures), false, plan_values(operands.subspan(1)));
      }
    }
    return apply(call, find_signatures(name), true, plan_values(operands));
  }
  if (name == "&&" || name == "||") {
    Nodes conditions;
    for (const Expression& operand : operands) conditions.push_back(plan_condition(operand).node);
    return {make_logic(call.offset, name == "||", std::move(conditions)), QueryKind::boolean};
  }
  if (name == "in") return plan_membership(call);
  if (name.find_first_of("<>=") != std::string::npos) return plan_comparison(call);
  return apply(call, find_global_signatures(name), false, plan_values(operands));
}

Planned Planner::plan_comparison(const Expression& call) {
  Planned left = plan_value(call.operands[0]);
  Planned right = plan_value(call.operands[1]);
  const bool is_equality = call.name == "==" || call.name == "!=";
  if (!comparable(left.type, right.type) ||
      !(is_equality || (has_order(left.type) && has_order(right.type)))) {
    mistyped(call.offset,
             fmt::format("cannot compare {} {} {}", to_string(left.type), call.name,
                         to_string(right.type)),
             options_.check ? comparison_hint(left, right) : "");
  }
  NodePointer node;
  if (left.is_record_field && right.constant) {
    node = make_field_comparison(call.name, *left.field, *right.constant);
  }
  if (!node)
    node = make_comparison(call.offset, call.name, std::move(left.node), std::move(right.node));
  return {std::move(node), QueryKind::boolean};
}

std::string Planner::comparison_hint(const Planned& left, const Planned& right) {
  if (right.type.is(QueryKind::null)) return "test whether a field is set with has()";
  if (!right.type.is(QueryKind::string)) return "";
  if (left.type.is(QueryKind::timestamp)) return "convert the string with timestamp()";
  if (left.type.is(QueryKind::duration)) return "convert the string with duration()";
  if (left.type.is(QueryKind::bytes)) return "bytes are written b'...'";
  const std::optional<EnumType> type = left.type.enumeration;
  if (!type) return "";
  const bool is_text = right.constant && right.constant->kind() == QueryKind::string;
  const auto named = is_text ? type->find_value(text_of(*right.constant)) : std::nullopt;
  return fmt::format("an enum's value is written like {}.{}", names_.short_name(*type),
                     named.value_or(type->values().front()).name());
}

Planned Planner::plan_membership(const Expression& call) {
  Planned element = plan_value(call.operands[0]);
  Planned container = plan_part(call.operands[1]);
  const Type& type = container.type;
  if (type.is(QueryKind::map)) container.path = element_path(container, element.constant);
  note_read(container);
  const bool is_container = type.is(QueryKind::list) || type.is(QueryKind::map);
  if (is_container ? !comparable(type.parameters()[0], element.type) : !type.is_open()) {
    mistyped(call.offset,
             fmt::format("cannot look for {} in {}", to_string(element.type), to_string(type)),
             type.is(QueryKind::string) ? "search a string with TEXT.contains(PART)" : "");
  }
  return {make_membership(call.offset, std::move(element.node), std::move(container.node)),
          QueryKind::boolean};
}

std::vector<Signature> Planner::find_signatures(std::string_view name) {
  std::vector<Signature> found;
  for (std::size_t index = 0; index < host_signatures_.size(); ++index) {
    if (options_.functions[index].name == name) found.push_back(host_signatures_[index]);
  }
  for (const std::span<const Overload> table : overload_tables()) {
    for (const Overload& overload : table) {
      if (overload.name != name) continue;
      Signature signature{names_.read_types(overload.parameters), names_.read_type(overload.result),
                          overload.style != CallStyle::global, overload.call, overload.prepare};
      if (overload.style == CallStyle::either) found.emplace_back(signature).is_member = false;
      found.push_back(std::move(signature));
    }
  }
  return found;
}

std::vector<Signature> Planner::find_global_signatures(std::string_view name) {
  std::vector<Signature> found;
  for (const std::string& full_name : names_.candidates(name)) {
    found = find_signatures(full_name);
    if (!found.empty()) return found;
  }
  if (const auto type = options_.strong_enums ? names_.find_enum(name) : std::nullopt) {
    const auto convert = [type = *type](Frame& frame, Arguments arguments) {
      return to_enum(frame, type, arguments[0]);
    };
    for (const QueryKind kind : {QueryKind::signed_integer, QueryKind::string}) {
      found.push_back({{Type(kind)}, type_of(*type, true), false, convert});
    }
  }
  return found;
}

Planned Planner::unknown_function(const Expression& call) {
  std::vector<std::string_view> known = macro_names();
  for (const QueryFunction& function : options_.functions) known.emplace_back(function.name);
  for (const std::span<const Overload> table : overload_tables()) {
    for (const Overload& overload : table) known.push_back(overload.name);
  }
  if (std::ranges::count(known, call.name) != 0) {
    return unknown(call.offset, fmt::format("wrong arguments for \"{}\"", call.name),
                   "macros are written like has(a.b) and list.exists(x, x > 0)");
  }
  return unknown(call.offset, fmt::format("no function named {}", excerpt(call.name)),
                 options_.check ? spelling_hint(call.name, known) : "");
}

Planned Planner::apply(const Expression& call, std::vector<Signature> signatures, bool is_member,
                       Operands arguments) {
  if (signatures.empty()) return unknown_function(call);
  std::vector<Type> given;
  for (const Planned& argument : arguments)
    given.push_back(options_.check ? argument.type : Type());
  std::vector<Candidate> candidates;
  Type result = Type::Sort::nothing;
  bool is_constant = are_constant(arguments);
  for (Signature& signature : signatures) {
    Bindings bindings;
    const auto accepts = [&](const Type& declared, const Type& argument) {
      return bindings.accepts(declared, argument);
    };
    if (signature.is_member != is_member ||
        !std::ranges::equal(signature.parameters, given, accepts)) {
      continue;
    }
    result = join(result, bindings.substitute(signature.result)).value_or(Type());
    is_constant = is_constant && signature.is_pure;
    Candidate& candidate = candidates.emplace_back();
    std::ranges::transform(signature.parameters, candidate.kinds.begin(), kinds_of);
    candidate.call = prepared(signature, call, arguments);
  }
  if (candidates.empty()) {
    const std::string message =
        fmt::format("there is no {}", call_text(call.name, is_member, given));
    mistyped(call.offset, message, overload_hint(call.name, signatures, given));
    return unknown(call.offset, message, "");
  }
  return folded(make_call(call.offset, call.name, nodes_of(arguments), std::move(candidates)),
                std::move(result), is_constant);
}

Implementation Planner::prepared(Signature& signature, const Expression& call,
                                 const Operands& arguments) {
  const auto last =
      signature.prepare != nullptr && can_fold_ ? arguments.back().constant : std::nullopt;
  if (!last || last->kind() != signature.parameters.back().kind) return std::move(signature.call);
  try {
    folding_.offset = call.operands.back().offset;
    if (Implementation ready = signature.prepare(folding_, *last)) return ready;
  } catch (const Exception&) {
    can_fold_ = false;
  }
  if (can_fold_ && options_.check) raise(*folding_.error);
  return std::move(signature.call);
}

}  // namespace dynmsg::detail::cel

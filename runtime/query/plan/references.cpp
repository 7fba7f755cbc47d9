#include <algorithm>
#include <iterator>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <dynmsg/diagnostics.hpp>

#include "runtime/query/plan/planner.hpp"
#include "runtime/query/value/maps.hpp"
#include "runtime/query/value/messages.hpp"
#include "runtime/query/value/print.hpp"

// Names, fields and indexes, and the paths of the record that they read.

namespace dynmsg::detail::cel {
namespace {

std::string_view name_in_query(Field field) {
  return field.is_extension() ? field.full_name() : field.name();
}

std::string path_to(std::string path, Field field) {
  if (!path.empty()) path += '.';
  return field.is_extension() ? fmt::format("{}({})", path, field.full_name())
                              : path.append(field.name());
}

/// As a path writes it.
std::string key_text(const Value& key) {
  std::string text;
  if (key.kind() != ValueKind::string) {
    append_plain(text, QueryValue(key));
    return text;
  }
  for (const char letter : key.as<std::string_view>()) {
    const auto byte = static_cast<std::uint8_t>(letter);
    const bool is_plain = byte >= ' ' && letter != '"' && letter != '\\';
    text += is_plain ? std::string(1, letter) : fmt::format("\\{:03o}", byte);
  }
  return fmt::format("\"{}\"", text);
}

Type element_type(const Type& container) {
  return container.is(QueryKind::list) || container.is(QueryKind::map)
             ? container.parameters().back()
             : Type();
}

}  // namespace

Planned Planner::plan_reference(const Expression& expression, Reading reading) {
  std::vector<const Expression*> chain{&expression};
  while (chain.back()->sort == Expression::Sort::select) {
    chain.push_back(chain.back()->operands.data());
  }
  std::ranges::reverse(chain);
  node_count_ += chain.size();
  const Expression& root = *chain[0];
  const auto reading_at = [&](std::size_t position) {
    return position + 1 == chain.size() || reading != Reading::presence ? reading : Reading::value;
  };

  std::optional<Planned> found = root.sort == Expression::Sort::identifier
                                     ? find_local(root.name, root.offset)
                                     : plan_part(root, reading_at(0));
  std::size_t used = 1;
  if (!found) {
    // The longest name that means something wins. `has` always selects the last part.
    const std::string whole = *dotted_name(expression);
    const auto find_longest = [&](auto find) {
      std::string_view name = whole;
      for (used = chain.size(); used > 0; --used) {
        if (reading_at(used - 1) != Reading::presence) found = find(name);
        if (found) return;
        if (used > 1) name.remove_suffix(chain[used - 1]->name.size() + 1);
      }
      used = 1;
    };
    if (!options_.variables.empty()) {
      find_longest([&](std::string_view name) { return find_variable(name, root.offset); });
    }
    if (!found) found = find_in_record(root, reading_at(0));
    if (!found) find_longest([&](std::string_view name) { return find_type_or_enum_value(name); });
    if (!found) return unknown_name(root, whole);
  }
  for (; used < chain.size(); ++used) {
    found = select_from(std::move(*found), *chain[used], reading_at(used));
  }
  return std::move(*found);
}

std::optional<Planned> Planner::find_local(std::string_view name, std::uint32_t offset) {
  for (std::size_t slot = locals_.size(); slot-- > 0;) {
    Local& local = locals_[slot];
    if (local.name != name) continue;
    local.is_used = true;
    const auto read = [slot](Frame& frame) { return settle(frame, *frame.locals[slot]); };
    return Planned{.node = make_node(offset, read), .type = local.type, .path = local.path};
  }
  return std::nullopt;
}

std::optional<Planned> Planner::find_variable(std::string_view name, std::uint32_t offset) {
  for (const std::string& full_name : names_.candidates(name)) {
    for (std::size_t index = 0; index < options_.variables.size(); ++index) {
      if (options_.variables[index].name != full_name) continue;
      const auto read = [index](Frame& frame) { return settle(frame, frame.variables[index]); };
      return Planned{make_node(offset, read), variable_types_[index]};
    }
  }
  return std::nullopt;
}

std::optional<Planned> Planner::find_in_record(const Expression& name, Reading reading) {
  if (!plan_.record) return std::nullopt;
  if (name.name == "this" && reading != Reading::presence) {
    const auto read = [form = form_of(plan_.record->full_name())](Frame& frame) {
      return settle(frame, from_message(*frame.record, form));
    };
    return Planned{
        .node = make_node(name.offset, read), .type = type_of(*plan_.record), .path = ""};
  }
  const std::optional<Field> field = plan_.record->find_field(name.name);
  if (!field || name.name.starts_with('.')) return std::nullopt;
  return record_field(*field, name.offset, reading);
}

std::optional<Planned> Planner::find_type_or_enum_value(std::string_view name) {
  const auto type_named = [](std::string_view full_name) {
    return constant(Values::text(QueryKind::type, full_name), QueryKind::type);
  };
  if (const auto kind = kind_named(name.substr(name.starts_with('.') ? 1 : 0))) {
    return type_named(name_of(*kind));
  }
  if (const auto message = names_.find_message(name)) return type_named(message->full_name());
  if (const auto type = options_.strong_enums ? names_.find_enum(name) : std::nullopt) {
    return type_named(type->full_name());
  }
  const std::size_t dot = name.rfind('.');
  if (dot == std::string_view::npos) return std::nullopt;
  const std::optional<EnumType> type = names_.find_enum(name.substr(0, dot));
  const auto value = type ? type->find_value(name.substr(dot + 1)) : std::nullopt;
  if (!value) return std::nullopt;
  return constant(Values::enumerator(value->number(), *type),
                  type_of(*type, options_.strong_enums));
}

Planned Planner::unknown_name(const Expression& root, const std::string& whole_name) {
  std::string message = fmt::format("no field or variable named {}", excerpt(root.name));
  if (!options_.check) return unknown(root.offset, std::move(message), "");
  std::vector<std::string_view> known;
  const std::size_t dot = whole_name.rfind('.');
  if (const auto type =
          dot == std::string::npos ? std::nullopt : names_.find_enum(whole_name.substr(0, dot))) {
    const std::string_view name = std::string_view(whole_name).substr(dot + 1);
    for (const EnumValue value : type->values()) known.push_back(value.name());
    return unknown(root.offset, fmt::format("{} has no value {}", type->full_name(), excerpt(name)),
                   spelling_hint(name, known));
  }
  for (const Local& local : locals_) known.push_back(local.name);
  for (const QueryVariable& variable : options_.variables) known.emplace_back(variable.name);
  if (plan_.record) {
    known.emplace_back("this");
    for (const Field field : plan_.record->fields()) known.push_back(name_in_query(field));
  }
  known.insert(known.end(), {"true", "false", "null"});
  // Enum values often differ from a field's name only in case, so an exact one comes first.
  std::string hint = names_.hint_for(whole_name);
  const bool is_exact = hint.ends_with(fmt::format(".{}?", whole_name));
  if (std::string near = spelling_hint(root.name, known); !is_exact && !near.empty()) {
    hint = std::move(near);
  }
  return unknown(root.offset, std::move(message), std::move(hint));
}

Planned Planner::unknown_field(const MessageType& type, const Expression& select) const {
  std::vector<std::string_view> known;
  if (options_.check)
    std::ranges::transform(type.fields(), std::back_inserter(known), name_in_query);
  return unknown(select.offset,
                 fmt::format("{} has no field {}", type.full_name(), excerpt(select.name)),
                 spelling_hint(select.name, known));
}

Planned Planner::record_field(Field field, std::uint32_t offset, Reading reading) const {
  return {.node = make_record_field(offset, field, reading),
          .type = type_of(field, options_.strong_enums),
          .path = path_to("", field),
          .field = field,
          .is_record_field = reading == Reading::value};
}

Planned Planner::select_from(Planned operand, const Expression& select, Reading reading) {
  Planned result;
  std::optional<Field> field;
  if (operand.type.message) {
    field = operand.type.message->find_field(select.name);
    if (!field) return unknown_field(*operand.type.message, select);
    if (operand.path == "") return record_field(*field, select.offset, reading);
    result.type = type_of(*field, options_.strong_enums);
    if (operand.path) result.path = path_to(*operand.path, *field);
    result.field = field;
  } else {
    const Type& type = operand.type;
    if (!type.is_open() &&
        !(type.is(QueryKind::map) && type.parameters()[0].may_be(QueryKind::string))) {
      mistyped(
          select.offset,
          fmt::format("a value of type {} has no field {}", to_string(type), excerpt(select.name)),
          type.is(QueryKind::list) ? "take one element with [0], or all with map or exists" : "");
    }
    result.type = element_type(type);
    result.path = element_path(operand, select.name);
  }
  result.node = make_select(select.offset, std::move(operand.node), select.name, field, reading);
  return result;
}

Planned Planner::plan_index(const Expression& expression, Reading reading) {
  Planned container = plan_part(expression.operands[0], reading);
  Planned key = plan_value(expression.operands[1]);
  const Type& type = container.type;
  const bool fits = type.is(QueryKind::map)    ? comparable(type.parameters()[0], key.type)
                    : type.is(QueryKind::list) ? key.type.is_open() || key.type.is_numeric()
                                               : type.is_open();
  if (!fits) {
    mistyped(expression.offset, fmt::format("a value of type {} cannot be indexed by {}",
                                            to_string(type), to_string(key.type)));
  }
  std::optional<std::string> path = element_path(container, key.constant);
  return {.node = make_index(expression.offset, std::move(container.node), std::move(key.node),
                             reading),
          .type = element_type(type),
          .path = std::move(path)};
}

std::optional<std::string> Planner::element_path(Planned& container,
                                                 const std::optional<QueryValue>& key) {
  const std::optional<Field> field = container.field;
  if (!container.path || !field || !(field->is_list() || field->is_map())) {
    note_read(container);
    return std::nullopt;
  }
  const auto stored = key && field->is_map() ? as_key(*key, field->map_key().kind()) : std::nullopt;
  return fmt::format("{}[{}]", *std::exchange(container.path, std::nullopt),
                     stored ? key_text(*stored) : "*");
}

}  // namespace dynmsg::detail::cel

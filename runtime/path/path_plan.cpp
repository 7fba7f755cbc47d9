#include "runtime/path/path_plan.hpp"

#include <algorithm>
#include <charconv>
#include <optional>
#include <unordered_set>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <dynmsg/schema.hpp>

#include <dynmsg/diagnostics.hpp>

#include "runtime/base/access.hpp"
#include "runtime/base/wording.hpp"
#include "runtime/message/paths.hpp"
#include "runtime/message/values.hpp"
#include "runtime/path/path_syntax.hpp"
#include "runtime/path/staged_value.hpp"

namespace dynmsg::detail {
namespace {

/// Types without repeats, in the order added, so that errors do not depend on addresses.
struct TypeSet {
  std::vector<const MessageDef*> in_order;
  std::unordered_set<const MessageDef*> members;

  void add(const MessageDef* type) {
    if (type != nullptr && members.insert(type).second) in_order.push_back(type);
  }
  [[nodiscard]] const MessageDef* find_any() const {
    const auto found = std::find_if(in_order.begin(), in_order.end(), [](const MessageDef* type) {
      return type->well_known == WellKnown::any;
    });
    return found == in_order.end() ? nullptr : *found;
  }
};

const MessageDef* held_type(const FieldDef& field) { return element_field(field).message; }

/// Adds all types that the set's own can hold, at any depth.
void add_held_types(TypeSet& types) {
  for (std::size_t next = 0; next < types.in_order.size(); ++next) {
    for (const FieldDef& field : types.in_order[next]->fields) types.add(held_type(field));
  }
}

/// What one step names.
struct StepMatches {
  std::vector<Choice> choices;
  const MessageDef* payload_type = nullptr;
};

Result<StepMatches> fields_named(const TypeSet& types, const ParsedStep& step) {
  std::vector<Choice> found;
  for (const MessageDef* type : types.in_order) {
    // `find` also takes an extension's bare name, which in a path would be ambiguous.
    const FieldDef* field = type->find(step.name);
    if (field != nullptr && field->is_extension == step.name.starts_with('(')) {
      found.push_back({field, Pick::whole});
    }
  }
  if (!found.empty()) return StepMatches{std::move(found)};

  std::vector<std::string> names;
  for (const MessageDef* type : types.in_order) {
    for (const FieldDef& field : type->fields) add_field_step(names.emplace_back(), field);
  }
  const std::string_view first = types.in_order.front()->full_name;
  const std::string name = quote_excerpt(step.name);
  const std::string hint = suggest(step.name, {names.begin(), names.end()});
  if (step.anywhere) {
    return Error(ErrorCode::not_found,
                 fmt::format("{} has no field named {} at any depth", first, name), {}, hint);
  }
  const Error error = no_such_field(*types.in_order.front(), step.name);
  return hint.empty() ? error : error.with_hint(hint);
}

/// A short name need only be unambiguous among the types that can occur.
Result<StepMatches> fields_of_type(const TypeSet& types, std::string_view name, bool in_payloads) {
  if (name.starts_with('.')) name.remove_prefix(1);
  TypeSet held = in_payloads ? types : TypeSet{};
  for (const MessageDef* type : types.in_order) {
    for (const FieldDef& field : type->fields) held.add(held_type(field));
  }
  std::vector<std::string_view> names;
  names.reserve(held.in_order.size());
  for (const MessageDef* type : held.in_order) names.emplace_back(type->full_name);
  std::vector<std::string_view> matching;
  for (const std::size_t at : find_by_suffix(name, names)) matching.push_back(names[at]);
  if (matching.empty()) {
    return Error(ErrorCode::not_found,
                 fmt::format("{} holds no message of a type named {}",
                             types.in_order.front()->full_name, quote_excerpt(name)),
                 {}, suggest(name, names));
  }
  if (matching.size() > 1) {
    return Error(ErrorCode::ambiguous, fmt::format("several types are named {}", quote(name)), {},
                 fmt::format("write one of {}", fmt::join(matching, ", ")));
  }

  std::vector<Choice> found;
  for (const MessageDef* type : types.in_order) {
    for (const FieldDef& field : type->fields) {
      if (held_type(field) == nullptr || held_type(field)->full_name != matching.front()) continue;
      found.push_back(
          {&field, field.cardinality == Cardinality::single ? Pick::whole : Pick::each});
    }
  }
  const MessageDef* wanted =
      types.in_order.front()->schema->messages_by_name.find(matching.front());
  // An `Any` inside an `Any` has no path of its own.
  const bool can_be_payload = in_payloads && wanted != types.find_any();
  return StepMatches{std::move(found), can_be_payload ? wanted : nullptr};
}

/// With `in_payloads`, adds every type that an `Any` can hold to `types`.
Result<StepMatches> find_matches(TypeSet& types, const ParsedStep& step, bool in_payloads) {
  if (in_payloads) {
    for (const MessageDef& type : types.in_order.front()->schema->messages) {
      if (!type.map_entry) types.add(&type);
    }
  }
  return step.names_type ? fields_of_type(types, step.name, in_payloads)
                         : fields_named(types, step);
}

Result<void> read_key(Choice& choice, std::string_view text) {
  const FieldDef& key = choice.field->map_key();
  const bool quoted = text.starts_with('"') || text.starts_with('\'');
  if (info(key.kind).is_text() && !quoted) {
    return Error(ErrorCode::type_mismatch,
                 fmt::format("the keys of {} are strings", choice.field->name), {},
                 fmt::format("write [{}], and put the path in single quotes for a shell",
                             quote_excerpt(text)));
  }
  const auto staged = StagedValue::from_literal(key, false, text);
  if (!staged) return staged.error();
  choice.pick = Pick::key;
  choice.key = OwnedKey::of(*choice.field, to_cell(key, staged->value()).value());
  return {};
}

Result<void> read_subscript(Choice& choice, std::string_view text) {
  const FieldDef& field = *choice.field;
  if (field.cardinality == Cardinality::single) {
    return Error(ErrorCode::type_mismatch,
                 fmt::format("{} is neither a list nor a map", field.name));
  }
  if (text == "*") {
    choice.pick = Pick::each;
    return {};
  }
  if (field.cardinality == Cardinality::map) return read_key(choice, text);
  if (text == "+") {
    choice.pick = Pick::append;
    return {};
  }
  choice.pick = Pick::index;
  const char* const end = text.data() + text.size();
  const auto [stop, problem] = std::from_chars(text.data(), end, choice.index);
  if (problem == std::errc::result_out_of_range) {
    return Error(ErrorCode::out_of_range, "the index is too large");
  }
  if (problem != std::errc{} || stop != end) {
    return Error(ErrorCode::type_mismatch,
                 fmt::format("{} is a list, and {} is no index", field.name, quote_excerpt(text)));
  }
  return {};
}

/// Keeps the choices that the subscript suits. If it suits none, the first says why.
Result<void> apply_subscript(std::vector<Choice>& choices, std::string_view text) {
  std::optional<Error> first_error;
  std::vector<Choice> suited;
  for (Choice& choice : choices) {
    if (const auto read = read_subscript(choice, text)) {
      suited.push_back(std::move(choice));
    } else if (!first_error) {
      first_error = read.error();
    }
  }
  choices = std::move(suited);
  if (choices.empty() && first_error) return *first_error;
  return {};
}

/// The types at which a further step can start.
Result<TypeSet> types_after(const StepMatches& matches, bool next_is_anywhere) {
  const std::vector<Choice>& choices = matches.choices;
  TypeSet types;
  types.add(matches.payload_type);
  for (const Choice& choice : choices) {
    const bool one_value =
        choice.pick != Pick::whole || choice.field->cardinality == Cardinality::single;
    if (one_value || next_is_anywhere) types.add(held_type(*choice.field));
  }
  if (!types.in_order.empty()) return types;

  const FieldDef& field = *choices.front().field;
  if (held_type(field) == nullptr) {
    return Error(ErrorCode::type_mismatch,
                 fmt::format("{} is of type {}, which has no fields", field.name,
                             info(element_field(field).kind).name));
  }
  const bool is_map = field.cardinality == Cardinality::map;
  return Error(ErrorCode::type_mismatch,
               fmt::format("{} is a {}", field.name, is_map ? "map" : "list"), {},
               fmt::format("write {0}[*] for all that it holds, or {0}[{1}] for one", field.name,
                           is_map ? "KEY" : "0"));
}

/// Lets a `..` step into exactly those fields that can hold one of its matches, or an `Any`.
void add_searches(PathStep& step, const TypeSet& types) {
  std::unordered_map<const MessageDef*, std::vector<const FieldDef*>> fields_by_type;
  TypeSet reaching;
  reaching.add(types.find_any());
  for (const MessageDef* type : types.in_order) {
    if (step.choices.contains(type)) reaching.add(type);
    for (const FieldDef& field : type->fields) fields_by_type[held_type(field)].push_back(&field);
  }
  std::unordered_set<const FieldDef*> searched;
  for (std::size_t next = 0; next < reaching.in_order.size(); ++next) {
    for (const FieldDef* field : fields_by_type[reaching.in_order[next]]) {
      searched.insert(field);
      reaching.add(field->parent);
    }
  }

  for (const MessageDef* type : reaching.in_order) {
    std::vector<Choice> matches = std::exchange(step.choices[type], {});
    auto match = matches.begin();
    for (const FieldDef& field : type->fields) {
      const bool matched = match != matches.end() && match->field == &field;
      Choice choice = matched ? std::move(*match++) : Choice{&field};
      choice.search_inside = searched.contains(&field);
      if (matched || choice.search_inside) step.choices[type].push_back(std::move(choice));
    }
  }
}

/// Makes `list..name` mean `list[*]..name`.
void open_containers(PathStep& step) {
  for (auto& [type, choices] : step.choices) {
    for (Choice& choice : choices) {
      if (choice.pick == Pick::whole && choice.field->cardinality != Cardinality::single) {
        choice.pick = Pick::each;
      }
    }
  }
}

}  // namespace

OwnedKey OwnedKey::of(const FieldDef& map, const Cell& key) {
  if (info(map.map_key().kind).is_text()) return {0, std::string(key.text())};
  return {key.bits, {}};
}

Cell OwnedKey::cell(const FieldDef& map) const noexcept {
  return info(map.map_key().kind).is_text() ? text_cell(text) : number_cell(bits);
}

Value OwnedKey::value(const FieldDef& map) const noexcept {
  return to_value(map.map_key(), cell(map));
}

bool OwnedKey::equals(const FieldDef& map, const Cell& key) const noexcept {
  return info(map.map_key().kind).is_text() ? text == key.text() : bits == key.bits;
}

std::span<const Choice> PathStep::choices_in(const MessageDef& type) const {
  const auto found = choices.find(&type);
  return found == choices.end() ? std::span<const Choice>{} : found->second;
}

Result<PathPlan> compile_path(const MessageType& type, std::string_view text,
                              const PathOptions& options) {
  PathPlan plan{type, std::string(text), {}, {}, options};
  PathScanner scanner(text);
  TypeSet types;
  types.add(&Access::def(type));
  StepMatches matches;

  while (!scanner.at_end()) {
    const auto parsed = scanner.next();
    if (!parsed) return parsed.error();
    if (!plan.steps.empty()) {
      auto next_types = types_after(matches, parsed->anywhere);
      if (!next_types) return scanner.locate(next_types.error(), parsed->name);
      types = std::move(*next_types);
      if (parsed->anywhere) open_containers(plan.steps.back());
    }
    if (parsed->anywhere) add_held_types(types);

    const bool meets_any = types.find_any() != nullptr;
    if (meets_any && (parsed->anywhere || options.unpack_any)) plan.may_skip_any = true;
    auto found = find_matches(types, *parsed, meets_any && options.unpack_any);
    if (!found && meets_any && !options.unpack_any && find_matches(types, *parsed, true)) {
      found = found.error().with_hint(std::string(unpack_any_hint));
    }
    if (!found) return scanner.locate(found.error(), parsed->name);
    matches = std::move(*found);
    if (const auto subscript = parsed->subscript) {
      const auto applied = apply_subscript(matches.choices, *subscript);
      if (!applied) return scanner.locate(applied.error(), *subscript);
    }

    PathStep& step = plan.steps.emplace_back();
    step.anywhere = parsed->anywhere;
    step.payload_type = matches.payload_type;
    for (const Choice& choice : matches.choices)
      step.choices[choice.field->parent].push_back(choice);
    if (step.anywhere) add_searches(step, types);
  }
  for (const Choice& choice : matches.choices) plan.last_fields.push_back(choice.field);
  return plan;
}

}  // namespace dynmsg::detail

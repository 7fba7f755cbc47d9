#include <dynmsg/path.hpp>

#include <algorithm>
#include <cstdint>
#include <utility>

#include <fmt/format.h>

#include <dynmsg/schema.hpp>

#include "runtime/base/access.hpp"
#include "runtime/message/any_type.hpp"
#include "runtime/message/paths.hpp"
#include "runtime/path/path_plan.hpp"
#include "runtime/path/path_syntax.hpp"
#include "runtime/path/path_walk.hpp"

namespace dynmsg {
namespace detail {
namespace {

/// Whether the choice takes the element with this subscript, spelled as we print it.
bool picks_element(const Choice& choice, std::string_view subscript) {
  std::string spelled;
  if (choice.pick == Pick::index && choice.index >= 0) {
    add_index_step(spelled, static_cast<std::size_t>(choice.index));
  } else if (choice.pick == Pick::key) {
    add_key_step(spelled, *choice.field, choice.key.cell(*choice.field));
  } else {
    return choice.pick == Pick::each;
  }
  return std::string_view(spelled).substr(1, spelled.size() - 2) == subscript;
}

/// Runs the plan's automaton along a concrete path.
bool follow(const PathPlan& plan, std::string_view concrete_path, bool or_inside) {
  PathScanner scanner(concrete_path);
  if (plan.steps.empty()) return or_inside || scanner.at_end();

  const MessageDef* type = &Access::def(plan.type);
  std::vector<std::size_t> steps = {0};
  while (type != nullptr && !steps.empty() && !scanner.at_end()) {
    const auto parsed = scanner.next();
    const FieldDef* field = parsed && !parsed->anywhere ? type->find(parsed->name) : nullptr;
    if (field == nullptr) return false;
    const auto subscript = parsed->subscript;

    std::vector<std::size_t> next_steps;
    for (const std::size_t step : steps) {
      for (const Choice& choice : plan.steps[step].choices_in(*type)) {
        if (choice.field != field) continue;
        if (choice.search_inside) next_steps.push_back(step);
        const bool exact =
            subscript ? picks_element(choice, *subscript) : choice.pick == Pick::whole;
        if (step + 1 < plan.steps.size()) {
          if (exact) next_steps.push_back(step + 1);
        } else if (or_inside ? exact || choice.pick == Pick::whole : exact && scanner.at_end()) {
          return true;
        }
      }
    }
    next_steps.erase(std::unique(next_steps.begin(), next_steps.end()), next_steps.end());
    steps = std::move(next_steps);
    type = element_field(*field).message;
  }
  return false;
}

/// For the calls that have nowhere to keep payloads.
void refuse_unpacking(const PathPlan& plan) {
  if (!plan.options.unpack_any) return;
  raise({ErrorCode::invalid_argument, "a path with unpack_any selects only with try_select"});
}

Error any_warning(const PathPlan& plan, Source any, const std::string& path) {
  const std::string_view url = read(any.data, any.type->fields[0]).text();
  const Place place{.path = path};
  if (!plan.options.unpack_any) {
    return {ErrorCode::unsupported, fmt::format("{} does not look inside this Any", plan.text),
            place, std::string(unpack_any_hint)};
  }
  const Error cause = unresolved_type_url(*Access::def(plan.type).schema, url);
  return {cause.code(), fmt::format("{}, so {} does not look inside", cause.message(), plan.text),
          place, cause.hint()};
}

}  // namespace
}  // namespace detail

using detail::Access;

Result<Path> Path::compile(const MessageType& type, std::string_view text) {
  return compile(type, text, {});
}

Result<Path> Path::compile(const MessageType& type, std::string_view text,
                           const PathOptions& options) {
  auto plan = detail::compile_path(type, text, options);
  if (!plan) return plan.error();
  return Path(std::make_shared<const detail::PathPlan>(std::move(*plan)));
}

Result<Path> Path::of_type(const MessageType& type, const MessageType& wanted) {
  const auto own = type.schema().message(wanted.full_name());
  if (own && *own == wanted) {
    auto path = compile(type, fmt::format("..<{}>", wanted.full_name()));
    // The name may have matched as the end of a longer one.
    if (path &&
        detail::element_field(*path->plan_->last_fields.front()).message == &Access::def(*own)) {
      return path;
    }
  }
  return Error(ErrorCode::not_found, fmt::format("{} holds no message of a type equal to {}",
                                                 type.full_name(), wanted.full_name()));
}

Path::Path(std::shared_ptr<const detail::PathPlan> plan) noexcept : plan_(std::move(plan)) {}
Path::Path(const Path& other) noexcept = default;
Path& Path::operator=(const Path& other) noexcept = default;
Path::~Path() = default;

MessageType Path::type() const noexcept { return plan_->type; }

const std::string& Path::text() const noexcept { return plan_->text; }

PathOptions Path::options() const noexcept { return plan_->options; }

std::vector<Field> Path::fields() const {
  std::vector<Field> fields;
  for (const detail::FieldDef* field : plan_->last_fields) {
    fields.push_back(Access::make<Field>(field));
  }
  return fields;
}

bool Path::is_singular() const noexcept {
  for (const detail::PathStep& step : plan_->steps) {
    if (step.anywhere) return false;
    for (const auto& [type, choices] : step.choices) {
      const detail::Choice& choice = choices.front();
      const bool is_container = choice.field->cardinality != detail::Cardinality::single;
      if (is_container && choice.pick == detail::Pick::whole) return false;
      if (choice.pick == detail::Pick::each) return false;
    }
  }
  return true;
}

std::vector<Value> Path::select(MessageView message, const SelectOptions& options) const {
  const detail::Source root = Access::source(message);
  detail::require_type(plan_->type, *root.type);
  detail::refuse_unpacking(*plan_);
  if (plan_->steps.empty()) return {message};

  std::vector<Value> values;
  const auto found = [&](const detail::PathSpot&, Value value) { values.push_back(value); };
  detail::walk_path(*plan_, root, {.found = found, .defaults = options.defaults});
  return values;
}

std::vector<PathMatch> Path::select_with_paths(MessageView message,
                                               const SelectOptions& options) const {
  detail::refuse_unpacking(*plan_);
  return try_select(message, {.defaults = options.defaults, .with_paths = true}).value().matches;
}

Result<Selection> Path::try_select(MessageView message, const SelectionOptions& options) const {
  const detail::Source root = Access::source(message);
  detail::require_type(plan_->type, *root.type);
  if (plan_->steps.empty()) return Selection{{{"", message}}, {}};

  Selection selection;
  detail::OpenPayloads payloads;
  std::string path;
  const auto found = [&](const detail::PathSpot&, Value value) {
    selection.matches.push_back({options.with_paths ? path : std::string(), value});
  };
  // An error needs the path too.
  const bool spells = options.with_paths || plan_->options.unpack_any;
  detail::walk_path(*plan_, root,
                    {.found = found,
                     .path = spells ? &path : nullptr,
                     .defaults = options.defaults,
                     .payloads = &payloads});
  if (payloads.failure) return *payloads.failure;
  for (detail::OpenPayload& payload : payloads.all) {
    selection.payloads.push_back(std::move(payload.message));
  }
  return selection;
}

std::optional<Error> Path::skipped_any(MessageView message) const {
  const detail::Source root = Access::source(message);
  detail::require_type(plan_->type, *root.type);
  if (!plan_->may_skip_any) return std::nullopt;

  std::optional<Error> warning;
  detail::OpenPayloads payloads;
  std::string path;
  const auto skipped = [&](detail::Source any) {
    if (!warning) warning = detail::any_warning(*plan_, any, path);
  };
  detail::walk_path(*plan_, root,
                    {.found = [](const detail::PathSpot&, Value) {},
                     .path = &path,
                     .payloads = &payloads,
                     .skipped = skipped});
  return warning;
}

bool Path::matches(std::string_view concrete_path) const {
  return detail::follow(*plan_, concrete_path, false);
}

bool Path::covers(std::string_view concrete_path) const {
  return detail::follow(*plan_, concrete_path, true);
}

}  // namespace dynmsg

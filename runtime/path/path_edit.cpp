#include <algorithm>
#include <functional>
#include <optional>
#include <unordered_map>
#include <utility>

#include <fmt/format.h>

#include <dynmsg/path.hpp>
#include <dynmsg/text.hpp>

#include "runtime/base/access.hpp"
#include "runtime/message/paths.hpp"
#include "runtime/path/path_plan.hpp"
#include "runtime/path/path_walk.hpp"
#include "runtime/path/staged_value.hpp"

// An edit first finds and checks all of its places without writing, so that a failure changes
// nothing.

namespace dynmsg {
namespace detail {
namespace {

/// The way from a message that exists to one place. All but the last step are yet to be made.
struct PathEdit {
  Source holder;
  std::size_t depth;
  std::vector<Choice> route;
  const StagedValue* value = nullptr;
};

using Stage = std::function<Result<StagedValue>(const FieldDef& field, bool as_element)>;

PathEdit edit_at(const PathSpot& spot) {
  Choice choice{spot.field, Pick::whole};
  if (spot.is_element && spot.field->cardinality == Cardinality::list) {
    choice.pick = Pick::index;
    choice.index = static_cast<std::int64_t>(spot.index);
  } else if (spot.is_element) {
    choice.pick = Pick::key;
    choice.key = OwnedKey::of(*spot.field, spot.key);
  }
  return {spot.holder, spot.depth, {std::move(choice)}};
}

/// The rest of the path, from a step that found nothing. None if a wildcard leaves it no place.
std::vector<Choice> route_from(const PathPlan& plan, std::size_t step, const Choice& first) {
  std::vector<Choice> route = {first};
  while (++step < plan.steps.size()) {
    const MessageDef* type = element_field(*route.back().field).message;
    if (type == nullptr || plan.steps[step].anywhere) return {};
    const std::span<const Choice> choices = plan.steps[step].choices_in(*type);
    if (choices.empty() || choices.front().pick == Pick::each) return {};
    route.push_back(choices.front());
  }
  return route;
}

std::string spelled(std::string path, std::span<const Choice> route) {
  for (const Choice& choice : route) {
    add_field_step(path, *choice.field);
    if (choice.pick == Pick::index) path += fmt::format("[{}]", choice.index);
    if (choice.pick == Pick::key) add_key_step(path, *choice.field, choice.key.cell(*choice.field));
    if (choice.pick == Pick::append) path += "[+]";
  }
  return path;
}

/// An index never adds an element, so one on the way to a missing place is past the end.
Result<void> check_indexes(const PathEdit& edit, const std::string& holder_path) {
  for (std::size_t at = 0; at < edit.route.size(); ++at) {
    const Choice& choice = edit.route[at];
    if (choice.pick != Pick::index) continue;
    const std::size_t size = at == 0 ? read(edit.holder.data, *choice.field).size : 0;
    return Error(ErrorCode::out_of_range,
                 fmt::format("no element {} in a list of {}", choice.index, size),
                 {.path = spelled(holder_path, std::span(edit.route).first(at + 1))},
                 fmt::format("{}[+] adds an element", choice.field->name));
  }
  return {};
}

/// Deepest first, and from the end of each list, so that no edit disturbs a place still to come.
void order_edits(std::vector<PathEdit>& edits) {
  std::reverse(edits.begin(), edits.end());
  std::stable_sort(edits.begin(), edits.end(), [](const PathEdit& left, const PathEdit& right) {
    return left.depth > right.depth;
  });
}

MessageRef holder_of(const PathEdit& edit, Arena* arena) {
  return Access::make<MessageRef>(
      Target{edit.holder.type, const_cast<Message*>(edit.holder.data), arena});
}

MessageRef make_child(MessageRef message, const Choice& choice) {
  const auto field = Access::make<Field>(choice.field);
  if (choice.pick == Pick::append) return message.mutable_list(field).add_message();
  if (choice.pick == Pick::whole) return message.mutable_message(field);
  return message.mutable_map(field).mutable_message(choice.key.value(*choice.field));
}

void put_value(MessageRef message, const Choice& choice, Value value) {
  const auto field = Access::make<Field>(choice.field);
  if (choice.pick == Pick::index) {
    message.mutable_list(field).set(static_cast<std::size_t>(choice.index), value);
  } else if (choice.pick == Pick::append) {
    message.mutable_list(field).add(value);
  } else if (choice.pick == Pick::key) {
    message.mutable_map(field).set(choice.key.value(*choice.field), value);
  } else {
    message.set(field, value);
  }
}

void remove_value(MessageRef message, const Choice& choice) {
  const auto field = Access::make<Field>(choice.field);
  if (choice.pick == Pick::index) {
    message.mutable_list(field).erase(static_cast<std::size_t>(choice.index));
  } else if (choice.pick == Pick::key) {
    message.mutable_map(field).erase(choice.key.value(*choice.field));
  } else {
    message.clear(field);
  }
}

Result<std::size_t> set_all(const PathPlan& plan, Target root, const Stage& stage) {
  std::vector<PathEdit> edits;
  std::unordered_map<const FieldDef*, StagedValue> staged;
  std::optional<Error> failure;
  std::string path;

  // Returns why the value does not suit the edit's field, if so.
  const auto add = [&](PathEdit edit) -> Result<void> {
    const Choice& last = edit.route.back();
    auto known = staged.find(last.field);
    if (known == staged.end()) {
      const bool whole = last.pick == Pick::whole;
      auto value = stage(whole ? *last.field : element_field(*last.field),
                         !whole && last.field->cardinality == Cardinality::list);
      if (!value) return value.error();
      known = staged.emplace(last.field, std::move(*value)).first;
    }
    edit.value = &known->second;
    edits.push_back(std::move(edit));
    return {};
  };
  const auto found = [&](const PathSpot& spot, Value) {
    if (failure) return;
    if (const auto added = add(edit_at(spot)); !added) {
      failure = added.error().with_place({.path = path});
    }
  };
  const auto missing = [&](const PathSpot& spot, std::size_t step, const Choice& choice) {
    const PathEdit edit{spot.holder, spot.depth, route_from(plan, step, choice)};
    if (failure || edit.route.empty()) return;
    if (const auto checked = check_indexes(edit, path); !checked) {
      failure = checked.error();
    } else if (const auto added = add(edit); !added) {
      failure = added.error().with_place({.path = spelled(path, edit.route)});
    }
  };
  walk_path(plan, root, {.found = found, .missing = missing, .path = &path});
  if (failure) return *failure;

  order_edits(edits);
  for (const PathEdit& edit : edits) {
    MessageRef message = holder_of(edit, root.arena);
    for (std::size_t at = 0; at + 1 < edit.route.size(); ++at) {
      message = make_child(message, edit.route[at]);
    }
    put_value(message, edit.route.back(), edit.value->value());
  }
  return edits.size();
}

}  // namespace
}  // namespace detail

using detail::Access;

Result<std::size_t> Path::set(MessageRef message, Value value) const {
  const detail::Target root = Access::target(message);
  detail::require_type(plan_->type, *root.type);
  if (!plan_->steps.empty()) {
    return detail::set_all(*plan_, root, [&](const detail::FieldDef& field, bool as_element) {
      return detail::StagedValue::from_value(field, as_element, value);
    });
  }
  if (value.kind() != ValueKind::message || value.as<MessageView>().type() != plan_->type) {
    return Error(ErrorCode::type_mismatch,
                 fmt::format("the value is no message of type {}", plan_->type.full_name()));
  }
  message.copy_from(value.as<MessageView>());
  return std::size_t{1};
}

Result<std::size_t> Path::set_text(MessageRef message, std::string_view text) const {
  const detail::Target root = Access::target(message);
  detail::require_type(plan_->type, *root.type);
  if (!plan_->steps.empty()) {
    return detail::set_all(*plan_, root, [&](const detail::FieldDef& field, bool as_element) {
      return detail::StagedValue::from_typed_text(field, as_element, text);
    });
  }
  if (text.starts_with('{') && text.ends_with('}')) text = text.substr(1, text.size() - 2);
  const auto content = from_text(plan_->type, text, {.allow_partial = true});
  if (!content) return content.error();
  return set(message, *content);
}

std::size_t Path::clear(MessageRef message) const {
  const detail::Target root = Access::target(message);
  detail::require_type(plan_->type, *root.type);
  if (plan_->steps.empty()) {
    message.clear();
    return 1;
  }

  std::vector<detail::PathEdit> edits;
  const auto found = [&](const detail::PathSpot& spot, Value) {
    if (detail::is_set(spot.holder.data, *spot.field)) edits.push_back(detail::edit_at(spot));
  };
  detail::walk_path(*plan_, root, {.found = found});
  detail::order_edits(edits);
  for (const detail::PathEdit& edit : edits) {
    detail::remove_value(detail::holder_of(edit, root.arena), edit.route.back());
  }
  return edits.size();
}

}  // namespace dynmsg

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <dynmsg/path.hpp>

#include "runtime/base/access.hpp"
#include "runtime/message/edit.hpp"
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
/// With no step, the place is that message.
struct PathEdit {
  Source holder;
  std::size_t depth;
  std::size_t tree;
  std::vector<Choice> route;
  const StagedValue* value = nullptr;
};

using Stage = std::function<Result<StagedValue>(const ValueSlot& slot)>;

PathEdit edit_at(const PathSpot& spot) {
  if (spot.field == nullptr) return {spot.holder, spot.depth, spot.tree, {}};
  Choice choice{spot.field, Pick::whole};
  if (spot.is_element && spot.field->cardinality == Cardinality::list) {
    choice.pick = Pick::index;
    choice.index = static_cast<std::int64_t>(spot.index);
  } else if (spot.is_element) {
    choice.pick = Pick::key;
    choice.key = OwnedKey::of(*spot.field, spot.key);
  }
  return {spot.holder, spot.depth, spot.tree, {std::move(choice)}};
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

/// The last payload first, then the deepest, then from the end of each list, so that no edit
/// disturbs a place still to come.
void order_edits(std::vector<PathEdit>& edits) {
  std::reverse(edits.begin(), edits.end());
  std::stable_sort(edits.begin(), edits.end(), [](const PathEdit& left, const PathEdit& right) {
    return std::pair(left.tree, left.depth) > std::pair(right.tree, right.depth);
  });
}

Target target_in(Arena* arena, Source message) {
  return {message.type, const_cast<Message*>(message.data), arena};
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

/// Stores the edit's value, or removes what is there if it has none.
void make_edit(const PathEdit& edit, Arena* arena) {
  auto message = Access::make<MessageRef>(target_in(arena, edit.holder));
  if (edit.route.empty()) {
    if (edit.value == nullptr) return message.clear();
    return message.copy_from(edit.value->value().as<MessageView>());
  }
  if (edit.value == nullptr) return remove_value(message, edit.route.back());
  for (std::size_t at = 0; at + 1 < edit.route.size(); ++at) {
    message = make_child(message, edit.route[at]);
  }
  put_value(message, edit.route.back(), edit.value->value());
}

/// Edits and packs the payloads from the inside out. Only that can fail, so the top message is
/// changed last.
Result<std::size_t> make_edits(const PathPlan& plan, Target root, std::vector<PathEdit> edits,
                               OpenPayloads& payloads) {
  order_edits(edits);
  auto next = edits.begin();
  std::vector<std::vector<std::pair<Source, std::string>>> packed(payloads.all.size() + 1);
  const auto edit_tree = [&](std::size_t tree, Arena* arena) {
    bool changed = !packed[tree].empty();
    for (const auto& [any, bytes] : std::exchange(packed[tree], {})) {
      store(target_in(arena, any), any.type->fields[1], text_cell(bytes));
    }
    for (; next != edits.end() && next->tree == tree; ++next) {
      make_edit(*next, arena);
      changed = true;
    }
    return changed;
  };
  for (std::size_t tree = payloads.all.size(); tree > 0; --tree) {
    OpenPayload& payload = payloads.all[tree - 1];
    if (!edit_tree(tree, Access::target(payload.message).arena)) continue;
    Result<std::string> bytes =
        payload.message.serialize({.allow_partial = true, .limits = plan.options.limits});
    if (!bytes) return bytes.error();
    packed[payload.parent_tree].emplace_back(payload.any, std::move(*bytes));
  }
  edit_tree(0, root.arena);
  return edits.size();
}

ValueSlot slot_of(const PathEdit& edit) {
  if (edit.route.empty()) return {.message = edit.holder.type};
  const Choice& last = edit.route.back();
  const bool whole = last.pick == Pick::whole;
  const FieldDef& field = whole ? *last.field : element_field(*last.field);
  return {&field, !whole && last.field->cardinality == Cardinality::list,
          element_field(field).message};
}

Result<std::size_t> set_all(const PathPlan& plan, Target root, const Stage& stage) {
  require_type(plan.type, *root.type);
  std::vector<PathEdit> edits;
  std::map<std::pair<const FieldDef*, const MessageDef*>, StagedValue> staged;
  OpenPayloads payloads;
  std::optional<Error> failure;
  std::string path;

  // Returns why the value does not suit the edit's field, if so.
  const auto add = [&](PathEdit edit) -> Result<void> {
    const ValueSlot slot = slot_of(edit);
    auto known = staged.find({slot.field, slot.message});
    if (known == staged.end()) {
      auto value = stage(slot);
      if (!value) return value.error();
      known = staged.emplace(std::pair(slot.field, slot.message), std::move(*value)).first;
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
    const PathEdit edit{spot.holder, spot.depth, spot.tree, route_from(plan, step, choice)};
    if (failure || edit.route.empty()) return;
    if (const auto checked = check_indexes(edit, path); !checked) {
      failure = checked.error();
    } else if (const auto added = add(edit); !added) {
      failure = added.error().with_place({.path = spelled(path, edit.route)});
    }
  };
  if (!plan.steps.empty()) {
    walk_path(plan, root,
              {.found = found, .missing = missing, .path = &path, .payloads = &payloads});
  } else if (const auto added = add({root, 0, 0, {}}); !added) {
    return added.error();
  }
  if (failure) return *failure;
  if (payloads.failure) return *payloads.failure;
  return make_edits(plan, root, std::move(edits), payloads);
}

Result<std::size_t> clear_all(const PathPlan& plan, Target root) {
  require_type(plan.type, *root.type);
  const PathEdit whole{root, 0, 0, {}};
  OpenPayloads payloads;
  if (plan.steps.empty()) return make_edits(plan, root, {whole}, payloads);

  std::vector<PathEdit> edits;
  const auto found = [&](const PathSpot& spot, Value) {
    if (spot.field == nullptr) {
      // A payload goes with its `Any`.
      const std::optional<PathSpot>& any = payloads.all[spot.tree - 1].spot;
      edits.push_back(any ? edit_at(*any) : whole);
    } else if (is_set(spot.holder.data, *spot.field)) {
      edits.push_back(edit_at(spot));
    }
  };
  std::string path;  // Only the error of a payload needs it.
  walk_path(
      plan, root,
      {.found = found, .path = plan.options.unpack_any ? &path : nullptr, .payloads = &payloads});
  if (payloads.failure) return *payloads.failure;
  return make_edits(plan, root, std::move(edits), payloads);
}

}  // namespace
}  // namespace detail

using detail::Access;

Result<std::size_t> Path::set(MessageRef message, Value value) const {
  return detail::set_all(*plan_, Access::target(message), [&](const detail::ValueSlot& slot) {
    return detail::StagedValue::from_value(slot, value);
  });
}

Result<std::size_t> Path::set_text(MessageRef message, std::string_view text) const {
  return detail::set_all(*plan_, Access::target(message), [&](const detail::ValueSlot& slot) {
    return detail::StagedValue::from_typed_text(slot, text);
  });
}

std::size_t Path::clear(MessageRef message) const { return try_clear(message).value(); }

Result<std::size_t> Path::try_clear(MessageRef message) const {
  return detail::clear_all(*plan_, Access::target(message));
}

}  // namespace dynmsg

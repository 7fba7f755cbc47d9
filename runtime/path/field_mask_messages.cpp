// What field masks do with messages. Nothing here recurses, since a path may be of any length.

#include <algorithm>
#include <optional>
#include <span>
#include <utility>

#include <dynmsg/field_mask.hpp>

#include "runtime/message/edit.hpp"
#include "runtime/message/release.hpp"
#include "runtime/message/values.hpp"
#include "runtime/path/path_walk.hpp"

namespace dynmsg {
namespace {

using detail::Access;

void merge_masked_field(MessageView source, MessageRef target, Field field,
                        const MaskMergeOptions& options) {
  const bool is_repeated = field.is_list() || field.is_map();
  const bool replaces = is_repeated
                            ? options.replace_repeated
                            : field.kind() != FieldKind::message || options.replace_messages;
  if (!source.has(field)) {
    if (replaces) target.clear(field);
  } else if (replaces) {
    target.set(field, source.get(field));
  } else if (field.is_list()) {
    for (const Value element : source.list(field)) target.mutable_list(field).add(element);
  } else if (field.is_map()) {
    for (const auto [key, value] : source.map(field)) target.mutable_map(field).set(key, value);
  } else {
    target.mutable_message(field).merge(source.get<MessageView>(field));
  }
}

void merge_masked_path(MessageView source, MessageRef target, std::span<const Field> path,
                       const MaskMergeOptions& options) {
  for (const Field step : path.first(path.size() - 1)) {
    if (!source.has(step) && !target.has(step)) return;
    source = source.get<MessageView>(step);
    target = target.mutable_message(step);
  }
  merge_masked_field(source, target, path.back(), options);
}

std::string_view own_unknown_bytes(MessageView message) {
  const detail::Source source = Access::source(message);
  return unknown_bytes(*source.type->table, source.data);
}

/// Whether paths that go inside the field can turn one side into the other.
bool can_mask_inside(Field field, MessageView before, MessageView after) {
  const detail::FieldDef& def = Access::def(field);
  return def.cardinality == detail::Cardinality::single && def.message != nullptr &&
         def.message->well_known == detail::WellKnown::none && before.has(field) &&
         after.has(field) &&
         own_unknown_bytes(before.get<MessageView>(field)) ==
             own_unknown_bytes(after.get<MessageView>(field));
}

}  // namespace

FieldMask FieldMask::from_diff(MessageArg before, MessageArg after) {
  check_same_type(*Access::source(before).type, *Access::source(after).type).value();
  struct Pair {
    MessageView before;
    MessageView after;
    std::span<const Field> fields_left;
  };
  const MessageType type = before.type();
  std::vector<Steps> differing;
  Steps path;
  for (std::vector<Pair> open{{before, after, type.fields()}}; !open.empty();) {
    const Pair pair = open.back();
    if (pair.fields_left.empty()) {
      open.pop_back();
      if (!open.empty()) path.pop_back();
      continue;
    }
    const Field field = pair.fields_left.front();
    open.back().fields_left = pair.fields_left.subspan(1);
    if (can_mask_inside(field, pair.before, pair.after)) {
      path.push_back(field);
      open.push_back({pair.before.get<MessageView>(field), pair.after.get<MessageView>(field),
                      field.message_type().fields()});
    } else if (pair.before.has(field) != pair.after.has(field) ||
               (pair.before.has(field) && pair.before.get(field) != pair.after.get(field))) {
      differing.emplace_back(path).push_back(field);
    }
  }
  return {type, std::move(differing)};
}

void FieldMask::apply(MessageArg source, MessageRef target) const {
  merge(source, target, {.replace_messages = true, .replace_repeated = true});
}

void FieldMask::merge(MessageArg source, MessageRef target, const MaskMergeOptions& options) const {
  require_type(type_, *Access::source(source).type, "mask");
  require_type(type_, *Access::source(target).type, "mask");
  std::optional<DynamicMessage> snapshot;
  if (Access::target(target).arena->owns(Access::source(source).data)) snapshot.emplace(source);
  const MessageView from = snapshot ? snapshot->view() : MessageView(source);
  for (const Steps& path : paths_) merge_masked_path(from, target, path, options);
}

bool FieldMask::trim(MessageRef message, const TrimOptions& options) const {
  require_type(type_, *Access::source(message).type, "mask");
  struct Part {
    detail::Target message;
    std::span<const Steps> paths;  // Those that go into it.
    std::size_t depth;
  };
  std::vector<Part> pending;
  if (!empty()) pending.push_back({Access::target(message), paths_, 0});
  bool is_changed = false;
  std::vector<std::span<const Steps>> by_field;
  while (!pending.empty()) {
    const Part part = pending.back();
    pending.pop_back();
    const detail::Target target = part.message;
    by_field.assign(target.type->fields.size(), {});
    for (const Steps& path : part.paths) {
      // Paths that start alike are neighbours.
      std::span<const Steps>& group = by_field[Access::def(path[part.depth]).index];
      group = {group.empty() ? &path : group.data(), group.size() + 1};
    }
    for (const detail::FieldDef& field : target.type->fields) {
      const std::span<const Steps> group = by_field[field.index];
      const bool is_whole = !group.empty() && group.front().size() == part.depth + 1;
      if (is_whole || !is_set(target.data, field)) continue;
      if (group.empty() && !(options.keep_required && field.required)) {
        clear_field(target, field);
        is_changed = true;
      } else if (field.message != nullptr) {
        pending.push_back({mutable_child(target, field), group, part.depth + 1});
      }
    }
    is_changed = is_changed || !unknown_bytes(*target.type->table, target.data).empty();
    clear_unknown(target);
  }
  return is_changed;
}

}  // namespace dynmsg

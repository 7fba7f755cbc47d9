#include "runtime/path/field_walk.hpp"

#include <utility>

#include "runtime/message/any_type.hpp"
#include "runtime/message/edit.hpp"
#include "runtime/message/paths.hpp"
#include "runtime/message/tree.hpp"
#include "runtime/message/values.hpp"

namespace dynmsg {
namespace detail {

Result<void> FieldWalk::run(Target root, const std::function<Visit()>& on_field,
                            const std::function<void()>& on_message) {
  Result<void> status = enter({root}, on_message);
  for (bool is_stopped = false; status && !frames_.empty();) {
    Frame& frame = frames_.back();
    const Target target = frame.message;
    if (const Source child = is_stopped ? Source{} : take_child(frame); child.data != nullptr) {
      const Target below{child.type, const_cast<Message*>(child.data), target.arena};
      status = enter({below, frame.budget, frame.open_payloads}, on_message);
      continue;
    }
    const std::size_t index = next_set_field(target, frame.next_field);
    if (is_stopped || index == target.type->fields.size()) {
      status = leave();
      continue;
    }
    frame.field = &target.type->fields[index];
    frame.next_field = index + 1;
    frame.next_child = 0;
    frame.is_in_field = false;
    const Visit next = on_field();
    frame.is_in_field = next == Visit::enter;
    is_stopped = next == Visit::stop;
  }
  return status;
}

Source FieldWalk::take_child(Frame& frame) noexcept {
  const FieldDef* field = frame.field;
  if (!frame.is_in_field || field->message == nullptr || !is_set(frame.message.data, *field)) {
    return {};
  }
  const Cell& cell = cell_at(frame.message.data, field->offset);
  std::size_t& next = frame.next_child;
  if (field->cardinality == Cardinality::single) {
    return {field->message, next++ == 0 ? cell.message : nullptr};
  }
  if (field->cardinality == Cardinality::list) {
    return {field->message, next < cell.size ? cell.elements<Message*>()[next++] : nullptr};
  }
  const MessageDef* type = field->map_value().message;
  if (type == nullptr) return {};
  while (next < cell.size && cell.entries[next].is_gap()) ++next;
  return {type, next < cell.size ? cell.entries[next++].value.message : nullptr};
}

Result<void> FieldWalk::enter(Frame frame, const std::function<void()>& on_message) {
  while (true) {
    Frame& top = frames_.emplace_back(std::move(frame));
    if (on_message) on_message();
    const Source any = top.message;
    if (!options_.unpack_any || any.type->well_known != WellKnown::any) return {};
    const MessageDef* type =
        resolve_type_url(*any.type->schema, read(any.data, any.type->fields[0]).text());
    if (type == nullptr) return {};

    const std::size_t most = depth_limit(options_.limits);
    if (top.open_payloads >= most) return locate(too_deep(most));
    PayloadBudget budget = top.budget;
    Result<DynamicMessage> parsed =
        budget.parse(*type, read(any.data, any.type->fields[1]).text(),
                     {.allow_partial = true, .borrow = true, .limits = options_.limits});
    if (!parsed) return locate(parsed.error());
    top.next_field = any.type->fields.size();
    auto payload = std::make_unique<DynamicMessage>(std::move(*parsed));
    frame = {Access::target(*payload), budget, top.open_payloads + 1, std::move(payload)};
  }
}

Result<void> FieldWalk::leave() {
  const Frame left = std::move(frames_.back());
  frames_.pop_back();
  if (!left.is_edited || frames_.empty()) return {};
  note_edit();
  if (left.payload == nullptr) return {};
  const Result<std::string> bytes =
      left.payload->serialize({.allow_partial = true, .limits = options_.limits});
  if (!bytes) return locate(bytes.error());
  store(message(), message().type->fields[1], text_cell(*bytes));
  return {};
}

std::string FieldWalk::path() const {
  std::string path;
  for (const Frame& frame : frames_) {
    if (frame.field == nullptr) continue;
    add_field_step(path, *frame.field);
    if (!frame.is_in_field) continue;
    const std::size_t position = frame.next_child - 1;
    if (frame.field->cardinality == Cardinality::list) add_index_step(path, position);
    if (frame.field->cardinality == Cardinality::map) {
      add_key_step(path, *frame.field,
                   cell_at(frame.message.data, frame.field->offset).entries[position].key);
    }
  }
  return path;
}

/// An error about the payload of the `Any` in hand. An offset in it would mislead.
Error FieldWalk::locate(const Error& error) const {
  return {error.code(), "in the payload of an Any: " + error.message(), {.path = path()}};
}

}  // namespace detail

using detail::Access;

Field VisitedField::field() const noexcept { return Access::make<Field>(&walk_->field()); }
Value VisitedField::value() const noexcept {
  return field_value(walk_->message().data, walk_->field());
}
MessageView VisitedField::message() const noexcept {
  return Access::make<MessageView>(detail::Source(walk_->message()));
}
std::size_t VisitedField::depth() const noexcept { return walk_->depth(); }
std::string VisitedField::path() const { return walk_->path(); }

MessageRef EditedField::mutable_message() const noexcept {
  walk_->note_edit();
  return Access::make<MessageRef>(walk_->message());
}

Result<void> visit_fields(MessageArg message,
                          const std::function<Visit(const VisitedField&)>& visitor,
                          const VisitOptions& options) {
  const detail::Source root = Access::source(message);
  detail::FieldWalk walk(options);
  const auto at = Access::make<EditedField>(walk);
  return walk.run({root.type, const_cast<detail::Message*>(root.data), nullptr},
                  [&] { return visitor(at); });
}

Result<void> edit_fields(MessageRef message,
                         const std::function<Visit(const EditedField&)>& visitor,
                         const VisitOptions& options) {
  detail::FieldWalk walk(options);
  const auto at = Access::make<EditedField>(walk);
  return walk.run(Access::target(message), [&] { return visitor(at); });
}

}  // namespace dynmsg

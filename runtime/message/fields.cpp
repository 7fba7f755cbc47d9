// The verbs that read and edit the fields of a message.

#include <fmt/format.h>

#include "runtime/base/access.hpp"
#include "runtime/base/wording.hpp"
#include "runtime/message/edit.hpp"
#include "runtime/message/paths.hpp"
#include "runtime/message/release.hpp"
#include "runtime/message/tree.hpp"
#include "runtime/message/values.hpp"

namespace dynmsg {
namespace detail {
namespace {

Error foreign(const ElementDef& element, const MessageDef& owner, const MessageDef& type) {
  return {ErrorCode::type_mismatch,
          fmt::format("{} belongs to {}, not to {}", element.full_name,
                      owner.full_name == type.full_name ? "another definition" : owner.full_name,
                      type.full_name)};
}

/// The type's own field for one that is given, or else for the name. Null if there is none.
const FieldDef* find(const MessageDef& type, const FieldDef* given,
                     std::string_view name) noexcept {
  if (given == nullptr) return type.find(name);
  return same_type(*given->parent, type) ? &type.fields[given->index] : nullptr;
}

Error not_found(const MessageDef& type, const FieldDef* given, std::string_view name) {
  return given != nullptr ? foreign(*given, *given->parent, type) : no_such_field(type, name);
}

Error misuse(const FieldDef& field, const char* message) {
  return at_field({ErrorCode::type_mismatch, message}, field);
}

Result<void> fill_container(Target target, const FieldDef& field, const Value& value) {
  if (field.cardinality == Cardinality::list) {
    if (value.kind() != ValueKind::list) return misuse(field, "the field takes a list");
    const auto list = Access::make<ListRef>(&field, target);
    for (const Value item : value.as<ListView>()) {
      if (Result<void> added = list.try_add(item); !added) return added;
    }
    return {};
  }
  if (value.kind() != ValueKind::map) return misuse(field, "the field takes a map");
  const auto map = Access::make<MapRef>(&field, target);
  for (const MapEntry entry : value.as<MapView>()) {
    if (Result<void> added = map.try_set(entry.key, entry.value); !added) return added;
  }
  return {};
}

/// Builds the list or map in a spare message, so that a refused element changes nothing.
Result<void> set_container(Target target, const FieldDef& field, const Value& value) {
  const Target spare = new_message(*target.arena, *target.type);
  Result<void> filled = fill_container(spare, field, value);
  if (filled) {
    clear_field(target, field);
    if (is_set(spare.data, field)) {
      cell_at(target.data, field.offset) = cell_at(spare.data, field.offset);
      set_bit(target.data, field.index);
      clear_bit(spare.data, field.index);
    }
  }
  release_message(spare);
  return filled;
}

std::optional<Field> which_member(const Message* message, const OneofDef& oneof) {
  const FieldDef* member = set_member(message, oneof);
  return member != nullptr ? std::optional(Access::make<Field>(member)) : std::nullopt;
}

}  // namespace

MessageType MessageReads::type() const noexcept { return Access::make<MessageType>(source_.type); }

const FieldDef* MessageReads::look_up(const MessageDef* type, const FieldDef* given,
                                      const char* letters, std::size_t size) {
  const std::string_view name(letters, size);
  const FieldDef* field = find(*type, given, name);
  if (field == nullptr) raise(not_found(*type, given, name));
  return field;
}

void MessageReads::raise_at(const FieldDef* field, const Error& error) {
  raise(at_field(error, *field));
}

void MessageReads::raise_not_a(const FieldDef* field, ValueKind container) {
  raise(misuse(
      *field, container == ValueKind::list ? "the field is not a list" : "the field is not a map"));
}

std::optional<Field> MessageReads::which(Oneof oneof) const {
  const OneofDef& given = Access::def(oneof);
  const MessageDef& type = *source_.type;
  if (!same_type(*given.parent, type)) raise(foreign(given, *given.parent, type));
  return which_member(source_.data, *type.fields[given.fields[0]->index].oneof);
}

std::optional<Field> MessageReads::which(std::string_view oneof) const {
  for (const OneofDef& candidate : source_.type->oneofs) {
    if (candidate.name == oneof) return which_member(source_.data, candidate);
  }
  std::vector<std::string_view> names;
  names.reserve(source_.type->oneofs.size());
  for (const OneofDef& candidate : source_.type->oneofs) names.emplace_back(candidate.name);
  raise({ErrorCode::not_found,
         fmt::format("{} has no oneof named {}", source_.type->full_name, quote_excerpt(oneof)),
         {},
         suggest(oneof, names)});
}

SetFields MessageReads::fields() const noexcept { return Access::make<SetFields>(source_); }

Result<void> MessageWrites::try_set(const FieldArg& field, Value value) {
  const FieldDef* given = Access::given_field(field);
  const FieldDef* found = find(*source_.type, given, Access::given_name(field));
  if (found == nullptr) return not_found(*source_.type, given, Access::given_name(field));
  if (found->cardinality != Cardinality::single) {
    return set_container(Access::target(*this), *found, value);
  }
  const Result<Cell> cell = to_cell(*found, value);
  if (!cell) return cell.error();
  store(Access::target(*this), *found, *cell);
  return {};
}

void MessageWrites::set(const FieldArg& field, Value value) { try_set(field, value).value(); }

void MessageWrites::clear(const FieldArg& field) {
  clear_field(Access::target(*this), *resolve(field));
}

void MessageWrites::clear() { clear_message(Access::target(*this)); }

void MessageWrites::discard_unknown_fields() {
  for_each_message(Access::target(*this), clear_unknown);
}

MessageRef MessageWrites::mutable_message(const FieldArg& field) {
  const FieldDef& found = *resolve(field);
  if (found.cardinality != Cardinality::single || found.message == nullptr) {
    raise(misuse(found, "the field is not a single message"));
  }
  return Access::make<MessageRef>(mutable_child(Access::target(*this), found));
}

ListRef MessageWrites::mutable_list(const FieldArg& field) {
  return Access::make<ListRef>(resolve(field, ValueKind::list), Access::target(*this));
}

MapRef MessageWrites::mutable_map(const FieldArg& field) {
  return Access::make<MapRef>(resolve(field, ValueKind::map), Access::target(*this));
}

void MessageWrites::merge(MessageArg other) {
  check_same_type(*source_.type, *Access::source(other).type).value();
  detail::merge(Access::target(*this), Access::source(other));
}

void MessageWrites::copy_from(MessageArg other) {
  check_same_type(*source_.type, *Access::source(other).type).value();
  copy(Access::target(*this), Access::source(other));
}

}  // namespace detail

SetFields::iterator SetFields::begin() const noexcept {
  return {*this, detail::next_set_field(source_, 0)};
}

SetFields::iterator SetFields::end() const noexcept {
  return {*this, source_.type->table->field_count};
}

std::size_t SetFields::size() const noexcept {
  std::size_t count = 0;
  detail::for_each_set_field(source_, [&](const detail::FieldDef&) { ++count; });
  return count;
}

FieldValue SetFields::at_position(std::size_t position) const noexcept {
  const detail::FieldDef& field = source_.type->fields[position];
  return {detail::Access::make<Field>(&field), detail::field_value(source_.data, field)};
}

std::size_t SetFields::next_position(std::size_t position) const noexcept {
  return detail::next_set_field(source_, position + 1);
}

}  // namespace dynmsg

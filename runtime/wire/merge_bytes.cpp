// Adding wire-format fields to a message that has content. They are parsed into a spare message
// first, so that bad input changes nothing.

#include <string>

#include <fmt/format.h>

#include "runtime/base/access.hpp"
#include "runtime/message/edit.hpp"
#include "runtime/message/tree.hpp"
#include "runtime/wire/message_set.hpp"
#include "runtime/wire/reader.hpp"

namespace dynmsg::detail {
namespace {

/// The single field that the parser stores `wire` in, or null.
const FieldDef* single_field_of(const MessageDef& type, const UnknownField& wire) {
  const FieldDef* field = type.find(wire.number);
  if (field == nullptr || field->cardinality != Cardinality::single) return nullptr;
  if (wire.wire_type != (field->delimited ? WireType::group : info(field->kind).wire_type)) {
    return nullptr;
  }
  const auto number = static_cast<std::int32_t>(wire.value);
  return field->closed_enum && !field->enumeration->declares(number) ? nullptr : field;
}

/// Unsets what `bytes` replace without leaving a trace in their own message: a field that they set
/// to zero, and a oneof's member that they leave and come back to. They must have parsed, which
/// also bounds the recursion.
void clear_replaced(Target target, std::string_view bytes) {
  const MessageDef& type = *target.type;
  for (WireReader reader(bytes); !reader.done();) {
    UnknownField wire = reader.next().value();
    if (const auto item = type.message_set ? read_set_item(wire) : std::nullopt) {
      wire = item->payload;
      wire.number = static_cast<std::int32_t>(item->type_id);
    }
    const FieldDef* field = single_field_of(type, wire);
    if (field == nullptr) continue;
    const FieldDef* member =
        field->oneof != nullptr ? set_member(target.data, *field->oneof) : nullptr;
    if (member != nullptr && member != field) clear_field(target, *member);
    if (!field->has_presence) clear_field(target, *field);
    if (field->message != nullptr && is_set(target.data, *field)) {
      clear_replaced(mutable_child(target, *field), wire.bytes);
    }
  }
}

}  // namespace

Result<void> MessageWrites::merge_from_bytes(std::string_view bytes, const Limits& limits) {
  const Result<DynamicMessage> added =
      type().parse(bytes, {.allow_partial = true, .limits = limits});
  if (!added) return added.error();
  const Target target = Access::target(*this);
  // Clearing could free the bytes.
  const std::string copy(arena_->owns(bytes.data()) ? bytes : std::string_view());
  clear_replaced(target, copy.empty() ? bytes : copy);
  detail::merge(target, Access::source(*added));
  return {};
}

void MessageWrites::add_unknown_field(const UnknownField& field) {
  const auto refuse = [&](std::string_view reason) {
    raise(
        {ErrorCode::invalid_argument, fmt::format("cannot add unknown field {} to {}: {}",
                                                  field.number, source_.type->full_name, reason)});
  };
  std::string bytes;
  append_field(bytes, field);
  // Reading it back finds a number or value that does not fit, and a group that is not whole.
  const Result<WireField> written = WireReader(bytes).next();
  if (!written) return refuse(written.error().message());
  if (written->end != bytes.size() || written->number != field.number ||
      written->wire_type != field.wire_type || written->value != field.value ||
      written->bytes != field.bytes) {
    return refuse("its number, value or bytes do not fit its wire type");
  }
  const Result<DynamicMessage> parsed =
      type().parse(bytes, {.allow_partial = true, .limits = {.max_depth = depth_ceiling}});
  const MessageTable& table = *source_.type->table;
  const std::string_view kept =
      parsed ? unknown_bytes(table, Access::source(*parsed).data) : std::string_view();
  if (kept.empty() || !parsed->fields().empty()) return refuse("the type has such a field");
  const Target target = Access::target(*this);
  append_unknown(*target.arena, table, target.data, kept);
}

}  // namespace dynmsg::detail

#include "runtime/query/value/compare.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include <dynmsg/any.hpp>

#include "runtime/query/value/maps.hpp"
#include "runtime/query/value/messages.hpp"

namespace dynmsg::detail::cel {
namespace {

Order order_of_numbers(const QueryValue& left, const QueryValue& right) {
  // CEL rounds an integer to compare it with a double.
  if (left.kind() == QueryKind::float64 || right.kind() == QueryKind::float64) {
    return order_between(as_double(left), as_double(right));
  }
  const auto widened = [](const QueryValue& number) {
    if (number.kind() == QueryKind::unsigned_integer) {
      return std::pair(true, number.as<std::uint64_t>());
    }
    const auto value = number.as<std::int64_t>();
    return std::pair(value >= 0, static_cast<std::uint64_t>(value));
  };
  return order_between(widened(left), widened(right));
}

/// Only the order among fields of one number counts.
bool equal_unknown_fields(Frame& frame, MessageView left, MessageView right) {
  std::vector<UnknownField> ours = left.unknown_fields();
  std::vector<UnknownField> theirs = right.unknown_fields();
  for (std::vector<UnknownField>* fields : {&ours, &theirs}) {
    for (const UnknownField& field : *fields) frame.charge(16 + field.bytes.size() / 4);
    std::stable_sort(fields->begin(), fields->end(),
                     [](const auto& a, const auto& b) { return a.number < b.number; });
  }
  return std::equal(ours.begin(), ours.end(), theirs.begin(), theirs.end(),
                    [](const UnknownField& a, const UnknownField& b) {
                      return a.number == b.number && a.wire_type == b.wire_type &&
                             a.value == b.value && a.bytes == b.bytes;
                    });
}

bool equal_messages(Frame& frame, MessageView left, MessageView right, std::size_t depth) {
  constexpr std::uint64_t field_cost = 16;
  frame.charge(field_cost);
  if (identity_of(left) != identity_of(right) && !(left.type() == right.type())) return false;
  if (left.fields().size() != right.fields().size()) return false;
  for (const FieldValue set : left.fields()) {
    frame.charge(field_cost);
    if (!right.has(set.field)) return false;
    const FieldReader reader(set.field);
    if (!equal(frame, reader.read(left), reader.read(right), depth + 1)) return false;
  }
  return equal_unknown_fields(frame, left, right);
}

bool is_packed(const QueryValue& value) {
  return value.kind() == QueryKind::message && Values::form(value) == Form::any;
}

/// Payloads that cannot be read compare as bytes.
bool equal_unpacked(Frame& frame, const QueryValue& left, const QueryValue& right,
                    std::size_t depth) {
  const Storage::Mark mark = Storage::mark(frame.arena);
  const QueryValue ours = settle(frame, left);
  const QueryValue theirs = settle(frame, right);
  const bool same =
      !failed(ours) && !failed(theirs)
          ? equal(frame, ours, theirs, depth + 1)
          : is_packed(left) && is_packed(right) &&
                equal_messages(frame, left.as<MessageView>(), right.as<MessageView>(), depth);
  Storage::rewind(frame.arena, mark);
  return same;
}

}  // namespace

Order order_of(const QueryValue& left, const QueryValue& right) {
  if (is_number(left.kind()) && is_number(right.kind())) return order_of_numbers(left, right);
  if (left.kind() != right.kind()) return Order::none;
  switch (left.kind()) {
    case QueryKind::boolean: return order_between(int{left.as<bool>()}, int{right.as<bool>()});
    case QueryKind::string:
    case QueryKind::bytes:
      return order_between(left.as<std::string_view>().compare(right.as<std::string_view>()), 0);
    case QueryKind::timestamp:
    case QueryKind::duration: {
      const auto ours = left.as<QueryTime>();
      const auto theirs = right.as<QueryTime>();
      return ours.seconds == theirs.seconds ? order_between(ours.nanos, theirs.nanos)
                                            : order_between(ours.seconds, theirs.seconds);
    }
    default: return Order::none;
  }
}

bool equal(Frame& frame, const QueryValue& left, const QueryValue& right, std::size_t depth) {
  if (is_packed(left) || is_packed(right)) return equal_unpacked(frame, left, right, depth);
  if (left.kind() != right.kind()) return order_of(left, right) == Order::equal;
  switch (left.kind()) {
    case QueryKind::null: return true;
    case QueryKind::string:
    case QueryKind::bytes:
    case QueryKind::type: {
      const auto ours = left.as<std::string_view>();
      const auto theirs = right.as<std::string_view>();
      if (ours.size() != theirs.size()) return false;
      frame.charge(ours.size() / 16);
      return ours == theirs;
    }
    case QueryKind::list: {
      frame.expect_depth(depth);
      const std::size_t size = left.size();
      if (size != right.size()) return false;
      for (std::size_t index = 0; index < size; ++index) {
        frame.charge(4);
        if (!equal(frame, element_at(left, index), element_at(right, index), depth + 1)) {
          return false;
        }
      }
      return true;
    }
    case QueryKind::map:
      frame.expect_depth(depth);
      return left.size() == right.size() &&
             each_entry(left, [&](const QueryValue& key, const QueryValue& value) {
               frame.charge(lookup_cost(key));
               const std::optional<QueryValue> other = find_in_map(right, key);
               return other && equal(frame, value, *other, depth + 1);
             });
    case QueryKind::message:
      frame.expect_depth(depth);
      return equal_messages(frame, left.as<MessageView>(), right.as<MessageView>(), depth);
    default: return order_of(left, right) == Order::equal;
  }
}

}  // namespace dynmsg::detail::cel

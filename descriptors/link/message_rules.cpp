#include "descriptors/link/message_rules.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include <fmt/format.h>

#include "descriptors/link/symbols.hpp"
#include "runtime/base/kinds.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/base/wording.hpp"

namespace dynmsg::detail {
namespace {

using Use = NumberRanges::Use;

constexpr std::int32_t first_internal_number = 19'000;
constexpr std::int32_t last_internal_number = 19'999;

std::int32_t highest_number(bool message_set) {
  return message_set ? INT32_MAX - 1 : (1 << 29) - 1;
}

std::uint8_t rough_hash(std::int32_t number) { return static_cast<std::uint8_t>(number); }
std::uint8_t rough_hash(std::string_view name) {
  if (name.empty()) return 0;
  const int letters = name.back() + 11 * name.front() + 29 * name[name.size() / 2];
  return static_cast<std::uint8_t>(static_cast<std::size_t>(letters) + 67 * name.size());
}

std::vector<std::string_view> sorted_names(std::vector<std::string_view> names) {
  std::sort(names.begin(), names.end());
  return names;
}

bool has_name(const std::vector<std::string_view>& sorted, std::string_view name) {
  return !sorted.empty() && std::binary_search(sorted.begin(), sorted.end(), name);
}

void check_entry_type(const MessageProto& proto, const Site& site) {
  if (proto.fields.size() != 2 || !proto.oneofs.empty() || !proto.messages.empty() ||
      !proto.enums.empty() || !proto.extensions.empty() || !proto.extension_ranges.empty()) {
    site.fail("a map entry type must have a key, a value and nothing else");
  }
}

void check_entry_field(const FieldDef& field, const Site& site) {
  const bool is_key = field.number == 1 && field.name == "key";
  const bool is_value = field.number == 2 && field.name == "value";
  if ((!is_key && !is_value) || field.cardinality != Cardinality::single || field.required) {
    site.fail("the fields of a map entry type must be an optional key = 1 and value = 2");
  }
  const ValueKind kind = info(field.kind).value_kind;
  if (is_key && kind != ValueKind::signed_integer && kind != ValueKind::unsigned_integer &&
      kind != ValueKind::boolean && kind != ValueKind::string) {
    site.fail(fmt::format("a map's key must be an integer, bool or string, not {}",
                          info(field.kind).name));
  }
  if (field.enumeration != nullptr && field.default_bits != 0) {
    site.fail(fmt::format("the first value of {} must be 0 for a map to hold it",
                          field.enumeration->full_name));
  }
}

[[noreturn]] void fail_at_number(const FieldDef& field, const Site& site, std::string_view fault) {
  site.part(FieldProto::number_field).fail(fmt::format("the number {} {}", field.number, fault));
}

}  // namespace

NumberRanges check_message(const MessageDef& message, const MessageProto& proto, Edition edition,
                           const Site& site) {
  if (message.message_set && !proto.fields.empty()) {
    site.fail("a MessageSet can only have extensions");
  }
  if (edition == Edition::proto3 && (message.message_set || !proto.extension_ranges.empty())) {
    site.fail("a proto3 message cannot be extended");
  }
  if (message.map_entry) check_entry_type(proto, site);

  NumberRanges ranges;
  const std::int64_t highest = highest_number(message.message_set);
  for (const RangeProto& range : proto.extension_ranges) {
    ranges.add(range.start.value_or(0), std::int64_t{range.end.value_or(0)} - 1, Use::extensions);
  }
  // Compilers let a reserved range reach past the numbers that fields can have.
  for (const RangeProto& range : proto.reserved_ranges) {
    const std::int64_t first = range.start.value_or(0);
    const std::int64_t last = std::int64_t{range.end.value_or(0)} - 1;
    if (first <= highest) ranges.add(first, std::min(last, highest), Use::reserved);
  }
  ranges.check(1, highest, site);
  return ranges;
}

void check_number(const FieldDef& field, const NumberRanges& ranges, const Site& site) {
  const MessageDef& parent = *field.parent;
  if (const std::int32_t highest = highest_number(parent.message_set);
      field.number < 1 || field.number > highest) {
    fail_at_number(field, site, fmt::format("is not within 1 to {}", highest));
  }
  if (field.number >= first_internal_number && field.number <= last_internal_number &&
      !parent.message_set) {
    fail_at_number(field, site,
                   fmt::format("is within {} to {}, which protobuf reserves", first_internal_number,
                               last_internal_number));
  }
  const Use use = ranges.use_of(field.number);
  if (field.is_extension && use != Use::extensions) {
    fail_at_number(field, site,
                   fmt::format("is not in an extension range of {}", parent.full_name));
  }
  if (!field.is_extension && use != Use::free) {
    fail_at_number(field, site, use == Use::reserved ? "is reserved" : "is in an extension range");
  }
}

void fail_as_number_taken(const FieldDef& field, const FieldDef& earlier, const Site& site) {
  fail_at_number(field, site,
                 fmt::format("is already used by {} in {}", earlier.full_name, earlier.file->name));
}

void check_field_count(const MessageDef& message, std::size_t count, const Site& site) {
  if (count <= max_fields_per_type) return;
  site.fail(fmt::format("{} has more than {} fields", message.full_name, max_fields_per_type), {},
            ErrorCode::limit_exceeded);
}

template <class Key, auto member>
const FieldDef* Duplicates<Key, member>::of_last(const MessageDef& message) {
  const auto& fields = message.fields;
  const Key key = fields.back().*member;
  auto is_seen = seen_[rough_hash(key)];
  if (!is_seen) {
    is_seen = true;
    return nullptr;
  }
  if (fields.size() < 64) {
    const auto last = fields.end() - 1;
    const auto found = std::find_if(fields.begin(), last,
                                    [&](const FieldDef& field) { return field.*member == key; });
    return found != last ? &*found : nullptr;
  }
  for (; indexed_ + 1 < fields.size(); ++indexed_) {
    positions_.emplace(fields[indexed_].*member, indexed_);
  }
  const auto found = positions_.find(key);
  return found != positions_.end() ? &fields[found->second] : nullptr;
}

FieldRules::FieldRules(const MessageDef& message, const MessageProto& proto,
                       const NumberRanges& ranges, bool unique_json_names)
    : message_(message),
      ranges_(ranges),
      unique_json_names_(unique_json_names),
      reserved_names_(sorted_names(proto.reserved_names)) {
  for (const OneofProto& oneof : proto.oneofs) oneof_names_.push_back(oneof.name);
  std::sort(oneof_names_.begin(), oneof_names_.end());
}

void FieldRules::admit(const Site& site) {
  const FieldDef& field = message_.fields.back();
  if (names_.of_last(message_) != nullptr || has_name(oneof_names_, field.name)) {
    fail_as_defined_twice(field.full_name, site);
  }
  check_number(field, ranges_, site);
  if (const FieldDef* earlier = numbers_.of_last(message_)) {
    fail_as_number_taken(field, *earlier, site);
  }
  if (message_.map_entry) check_entry_field(field, site);
  if (field.cardinality == Cardinality::map && !entry_types_.insert(field.message).second) {
    site.fail(fmt::format("{} is the entry type of another map", field.message->full_name));
  }
  if (has_name(reserved_names_, field.name)) {
    site.fail(fmt::format("the name {} is reserved", quote(field.name)));
  }
  if (!unique_json_names_) return;
  if (const FieldDef* earlier = json_names_.of_last(message_)) {
    site.fail(fmt::format("the JSON name {} is already used by the field {}",
                          quote_excerpt(field.json_name), earlier->name));
  }
}

std::vector<bool> find_synthetic_oneofs(const MessageProto& proto, const Site& site) {
  const std::size_t count = proto.oneofs.size();
  std::vector<bool> synthetic(count);
  std::vector<std::size_t> members(count);
  for (std::size_t index = 0; index < proto.fields.size(); ++index) {
    const FieldProto& field = proto.fields[index];
    if (!field.oneof_index) continue;
    const auto oneof = static_cast<std::size_t>(*field.oneof_index);
    if (oneof >= count) {
      site.child(MessageProto::fields_field, index, field)
          .fail(fmt::format("the message has no oneof of index {}", *field.oneof_index));
    }
    ++members[oneof];
    if (field.proto3_optional == true) synthetic[oneof] = true;
  }
  std::unordered_set<std::string_view> names;
  for (std::size_t index = 0; index < count; ++index) {
    const Site at = site.child(MessageProto::oneofs_field, index, proto.oneofs[index]);
    if (count > 1 && !names.insert(at.name).second) fail_as_defined_twice(at.full_name(), at);
    if (members[index] == 0) at.fail("the oneof has no fields");
    if (members[index] > 1 && synthetic[index]) {
      at.fail("a proto3 optional field must be alone in its oneof");
    }
  }
  return synthetic;
}

void check_enum(const EnumDef& type, const EnumProto& proto, const StatedOptions& stated,
                const Site& site) {
  NumberRanges ranges;
  for (const RangeProto& range : proto.reserved_ranges) {
    ranges.add(range.start.value_or(0), range.end.value_or(0), Use::reserved);
  }
  ranges.check(INT32_MIN, INT32_MAX, site);
  const std::vector<std::string_view> reserved_names = sorted_names(proto.reserved_names);
  const auto fail = [&](std::size_t index, std::string message, std::string hint = {}) {
    site.child(EnumProto::values_field, index, proto.values[index])
        .fail(std::move(message), std::move(hint));
  };
  if (!type.closed && type.values[0].number != 0) {
    fail(0, "the first value of an open enum must be 0");
  }
  std::vector<std::pair<std::int32_t, std::size_t>> numbers;
  numbers.reserve(type.values.size());
  for (const EnumValueDef& value : type.values) {
    const std::size_t index = numbers.size();
    if (ranges.use_of(value.number) != Use::free) {
      fail(index, fmt::format("the number {} is reserved", value.number));
    }
    if (has_name(reserved_names, value.name)) {
      fail(index, fmt::format("the name {} is reserved", quote(value.name)));
    }
    numbers.emplace_back(value.number, index);
  }
  std::sort(numbers.begin(), numbers.end());
  const auto alias = std::adjacent_find(numbers.begin(), numbers.end(), [](auto left, auto right) {
    return left.first == right.first;
  });
  if (alias != numbers.end() && stated.allow_alias != true) {
    fail(alias[1].second,
         fmt::format("the number {} is already used by {}", alias->first,
                     type.values[alias->second].name),
         "if that is meant, add: option allow_alias = true;");
  }
  if (alias == numbers.end() && stated.allow_alias && site.file->is_source()) {
    site.fail("the enum sets allow_alias, but has no aliases", "remove the option");
  }
}

}  // namespace dynmsg::detail

#include "descriptors/link/message_rules.hpp"

#include <fmt/format.h>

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

/// The field of the parent that agrees with this one in `key`, or null. A search costs less than
/// `positions` until the fields are many; then that takes in those which it lacks.
template <class Key>
const FieldDef* earlier_with_same(const FieldDef& field, Key FieldDef::*key,
                                  std::pmr::unordered_map<Key, std::size_t>& positions) {
  const auto& fields = field.parent->fields;
  if (fields.size() < 32) {
    for (const FieldDef& earlier : fields) {
      if (earlier.*key == field.*key) return &earlier;
    }
    return nullptr;
  }
  for (std::size_t next = positions.size(); next < fields.size(); ++next) {
    positions.emplace(fields[next].*key, next);
  }
  const auto found = positions.find(field.*key);
  return found != positions.end() ? &fields[found->second] : nullptr;
}

void check_entry_type(const pb::DescriptorProto& proto, const Site& site) {
  if (proto.field_size() != 2 || proto.oneof_decl_size() != 0 || proto.nested_type_size() != 0 ||
      proto.enum_type_size() != 0 || proto.extension_size() != 0 ||
      proto.extension_range_size() != 0) {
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

}  // namespace

MessageRules::MessageRules(const pb::DescriptorProto& proto, const Features& features,
                           const Site& site, std::pmr::memory_resource* memory)
    : reserved_names_(proto.reserved_name().begin(), proto.reserved_name().end()),
      unique_json_names_(features.unique_json_names),
      numbers_(memory),
      json_names_(memory) {
  const bool message_set = proto.options().message_set_wire_format();
  if (message_set && proto.field_size() != 0) site.fail("a MessageSet can only have extensions");
  if (features.edition == Edition::proto3 && (message_set || proto.extension_range_size() != 0)) {
    site.fail("a proto3 message cannot be extended");
  }
  if (proto.options().map_entry()) check_entry_type(proto, site);

  const std::int64_t highest = highest_number(message_set);
  for (const auto& range : proto.extension_range()) {
    ranges_.add(range.start(), std::int64_t{range.end()} - 1, Use::extensions);
  }
  // Compilers let a reserved range reach past the numbers that fields can have.
  for (const auto& range : proto.reserved_range()) {
    const std::int64_t last = std::int64_t{range.end()} - 1;
    if (range.start() <= highest) {
      ranges_.add(range.start(), std::min(last, highest), Use::reserved);
    }
  }
  ranges_.check(1, highest, site);
}

void MessageRules::check_number(const FieldDef& field, const Site& site) {
  const auto fail = [&](std::string_view fault) {
    site.part(pb::FieldDescriptorProto::kNumberFieldNumber)
        .fail(fmt::format("the number {} {}", field.number, fault));
  };
  const MessageDef& parent = *field.parent;
  if (const std::int32_t highest = highest_number(parent.message_set);
      field.number < 1 || field.number > highest) {
    fail(fmt::format("is not within 1 to {}", highest));
  }
  if (field.number >= first_internal_number && field.number <= last_internal_number &&
      !parent.message_set) {
    fail(fmt::format("is within {} to {}, which protobuf reserves", first_internal_number,
                     last_internal_number));
  }
  const Use use = ranges_.use_of(field.number);
  if (field.is_extension && use != Use::extensions) {
    fail(fmt::format("is not in an extension range of {}", parent.full_name));
  }
  if (!field.is_extension && use != Use::free) {
    fail(use == Use::reserved ? "is reserved" : "is in an extension range");
  }
  if (const FieldDef* earlier = earlier_with_same(field, &FieldDef::number, numbers_)) {
    fail(fmt::format("is already used by {} in {}", earlier->full_name, earlier->file->name));
  }
}

void MessageRules::admit(const FieldDef& field, const Site& site) {
  const MessageDef& parent = *field.parent;
  if (parent.fields.size() == max_fields_per_type) {
    site.fail(fmt::format("{} has more than {} fields", parent.full_name, max_fields_per_type), {},
              ErrorCode::limit_exceeded);
  }
  check_number(field, site);
  if (field.is_extension) return;  // These come after all of the parent's own fields.
  if (parent.map_entry) check_entry_field(field, site);
  if (field.cardinality == Cardinality::map && !entry_types_.insert(field.message).second) {
    site.fail(fmt::format("{} is the entry type of another map", field.message->full_name));
  }
  if (reserved_names_.contains(field.name)) {
    site.fail(fmt::format("the name {} is reserved", quote(field.name)));
  }
  if (!unique_json_names_) return;
  if (const FieldDef* earlier = earlier_with_same(field, &FieldDef::json_name, json_names_)) {
    site.fail(fmt::format("the JSON name {} is already used by the field {}",
                          quote_excerpt(field.json_name), earlier->name));
  }
}

std::vector<bool> find_synthetic_oneofs(const pb::DescriptorProto& proto, const Site& site) {
  const auto count = static_cast<std::size_t>(proto.oneof_decl_size());
  std::vector<bool> synthetic(count);
  std::vector<std::size_t> members(count);
  for (int index = 0; index < proto.field_size(); ++index) {
    const auto& field = proto.field(index);
    if (!field.has_oneof_index()) continue;
    const auto oneof = static_cast<std::size_t>(field.oneof_index());
    if (oneof >= count) {
      site.child(pb::DescriptorProto::kFieldFieldNumber, index, field.name())
          .fail(fmt::format("the message has no oneof of index {}", field.oneof_index()));
    }
    ++members[oneof];
    if (field.proto3_optional()) synthetic[oneof] = true;
  }
  for (std::size_t oneof = 0; oneof < count; ++oneof) {
    if (members[oneof] == 1 || (members[oneof] > 1 && !synthetic[oneof])) continue;
    const auto index = static_cast<int>(oneof);
    site.child(pb::DescriptorProto::kOneofDeclFieldNumber, index, proto.oneof_decl(index).name())
        .fail(members[oneof] == 0 ? "the oneof has no fields"
                                  : "a proto3 optional field must be alone in its oneof");
  }
  return synthetic;
}

void check_enum(const EnumDef& type, const pb::EnumDescriptorProto& proto, const Site& site) {
  if (type.values.empty()) site.fail("the enum has no values");
  NumberRanges ranges;
  for (const auto& range : proto.reserved_range()) {
    ranges.add(range.start(), range.end(), Use::reserved);
  }
  ranges.check(INT32_MIN, INT32_MAX, site);
  const std::unordered_set<std::string_view> reserved_names(proto.reserved_name().begin(),
                                                            proto.reserved_name().end());
  std::unordered_map<std::int32_t, std::string_view> names;
  for (int index = 0; const EnumValueDef& value : type.values) {
    const auto fail = [&](std::string message, std::string hint = {}) {
      site.child(pb::EnumDescriptorProto::kValueFieldNumber, index, value.name)
          .fail(std::move(message), std::move(hint));
    };
    if (index == 0 && !type.closed && value.number != 0) {
      fail("the first value of an open enum must be 0");
    }
    if (ranges.use_of(value.number) != Use::free) {
      fail(fmt::format("the number {} is reserved", value.number));
    }
    if (reserved_names.contains(value.name)) {
      fail(fmt::format("the name {} is reserved", quote(value.name)));
    }
    const auto [earlier, added] = names.emplace(value.number, value.name);
    if (!added && !proto.options().allow_alias()) {
      fail(fmt::format("the number {} is already used by {}", value.number, earlier->second),
           "if that is meant, add: option allow_alias = true;");
    }
    ++index;
  }
}

}  // namespace dynmsg::detail

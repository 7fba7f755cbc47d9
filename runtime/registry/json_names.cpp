#include "runtime/registry/json_names.hpp"

#include <cstddef>
#include <unordered_set>
#include <utility>
#include <vector>

namespace dynmsg::detail {
namespace {

std::string_view json_name_of(const EnumValueDef& value) {
  return value.json_name.data() != nullptr ? value.json_name : value.name;
}

const EnumValueDef* first_respelled_value(const EnumDef& left, const EnumDef& right) {
  // Of several aliases, the one that is declared first is printed.
  for (std::size_t at = 0; at < left.by_number.size(); ++at) {
    if (json_name_of(*left.by_number[at]) != json_name_of(*right.by_number[at])) {
      return left.by_number[at];
    }
  }
  return nullptr;
}

}  // namespace

std::optional<std::string_view> first_json_difference(const MessageDef& left,
                                                      const MessageDef& right) {
  if (&left == &right) return std::nullopt;
  std::unordered_set<const ElementDef*> seen{&left};
  std::vector<std::pair<const MessageDef*, const MessageDef*>> pending{{&left, &right}};
  while (!pending.empty()) {
    const auto [one, other] = pending.back();
    pending.pop_back();
    for (std::size_t at = 0; at < one->fields.size(); ++at) {
      const FieldDef& field = one->fields[at];
      const FieldDef& twin = other->fields[at];
      // JSON writes an extension's full name.
      if (!field.is_extension && field.json_name != twin.json_name) return field.full_name;
      if (field.message != nullptr && seen.insert(field.message).second) {
        pending.emplace_back(field.message, twin.message);
      }
      if (field.enumeration != nullptr && seen.insert(field.enumeration).second) {
        const EnumValueDef* value = first_respelled_value(*field.enumeration, *twin.enumeration);
        if (value != nullptr) return value->full_name;
      }
    }
  }
  return std::nullopt;
}

}  // namespace dynmsg::detail

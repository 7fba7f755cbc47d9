#include "runtime/base/definitions.hpp"

#include <algorithm>

namespace dynmsg::detail {

const EnumValueDef* EnumDef::find(std::int32_t number) const noexcept {
  // Most enums count up from zero.
  const auto guess = static_cast<std::size_t>(number);
  if (guess < by_number.size() && by_number[guess]->number == number) return by_number[guess];
  const auto found =
      std::partition_point(by_number.begin(), by_number.end(),
                           [&](const auto* value) { return value->number < number; });
  return found != by_number.end() && (*found)->number == number ? *found : nullptr;
}

const FieldDef* MessageDef::find(std::int32_t number) const noexcept {
  const auto found = std::partition_point(fields.begin(), fields.end(),
                                          [&](const auto& field) { return field.number < number; });
  return found != fields.end() && found->number == number ? &*found : nullptr;
}

const FieldDef* MessageDef::find(std::string_view field_name) const noexcept {
  if (const FieldDef* field = by_name.find(field_name)) return field;
  if (field_name.starts_with('(') && field_name.ends_with(')')) {
    field_name = field_name.substr(1, field_name.size() - 2);
  }
  return extensions_by_name.find(field_name);
}

void SchemaData::release() const noexcept {
  if (references.drop_handle()) delete this;
}

void SchemaData::release_message(ShardedRefCount::Shard shard) const noexcept {
  if (references.drop_message(shard)) delete this;
}

}  // namespace dynmsg::detail

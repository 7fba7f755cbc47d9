#include "runtime/arrow/examples.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

namespace dynmsg::detail::arrow {
namespace {

/// Whether all its fields are a oneof of a list of bytes, one of floats and one of integers.
bool is_feature(const MessageDef& type) {
  constexpr std::array kinds{FieldKind::bytes, FieldKind::float32, FieldKind::int64};
  if (type.fields.size() != kinds.size() || type.oneofs.size() != 1) return false;
  return std::ranges::all_of(kinds, [&](FieldKind kind) {
    return std::ranges::any_of(type.oneofs[0].fields, [&](const FieldDef* member) {
      if (member->message == nullptr || member->message->fields.size() != 1) return false;
      const FieldDef& values = member->message->fields[0];
      return values.cardinality == Cardinality::list && values.kind == kind;
    });
  });
}

}  // namespace

ExampleShape::ExampleShape(const MessageDef& type) {
  // The map is the only field of the type, or of its only field.
  const MessageDef* holder = &type;
  while (holder != nullptr && holder->fields.size() == 1 && path_.size() < 2) {
    const FieldDef& field = *path_.emplace_back(&holder->fields.front());
    if (field.cardinality == Cardinality::map && field.map_key().kind == FieldKind::string) {
      const MessageDef* feature = field.map_value().message;
      if (feature != nullptr && is_feature(*feature)) kinds_ = &feature->oneofs.front();
    }
    holder = field.cardinality == Cardinality::single ? field.message : nullptr;
  }
  if (kinds_ != nullptr) return;
  raise({ErrorCode::type_mismatch,
         fmt::format("{} is not just a map from names to lists of bytes, floats or integers",
                     type.full_name),
         {},
         "read_arrow reads any type"});
}

const FieldDef& ExampleShape::values_of(const FeatureColumn& column) const {
  const auto kind = column.kind == FieldKind::string ? FieldKind::bytes : column.kind;
  for (const FieldDef* member : kinds_->fields) {
    if (member->message->fields[0].kind == kind) return member->message->fields[0];
  }
  raise({ErrorCode::invalid_argument,
         "a feature's kind must be bytes, string, float32 or int64",
         {.path = column.name},
         kind ? "" : "infer_features finds it"});
}

FeatureTable::FeatureTable(const MessageDef& type, std::vector<FeatureColumn> chosen)
    : shape(type), columns(std::move(chosen)) {
  for (const FeatureColumn& column : columns) by_name.add(column.name, &column);
}

std::string_view feature_kind_name(FieldKind kind) noexcept {
  return kind == FieldKind::int64 ? "int" : kind == FieldKind::string ? "str" : info(kind).name;
}

Error wrong_feature_kind(const FeatureColumn& column, FieldKind found) {
  return {ErrorCode::type_mismatch,
          fmt::format("the feature has {} values, but its column is of {}",
                      feature_kind_name(found), feature_kind_name(*column.kind)),
          {.path = column.name},
          fmt::format("did you mean {}?", feature_kind_name(found))};
}

Error not_a_scalar(const FeatureColumn& column) {
  return {ErrorCode::type_mismatch,
          "the feature has several values, but its column holds one",
          {.path = column.name},
          fmt::format("did you mean list[{}]?", feature_kind_name(*column.kind))};
}

}  // namespace dynmsg::detail::arrow

#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include <dynmsg/arrow.hpp>

#include "runtime/base/name_index.hpp"
#include "runtime/message/storage.hpp"

namespace dynmsg::detail::arrow {

/// Where a type like `tf.Example` keeps its features. It points into the type's schema.
class ExampleShape {
 public:
  /// Throws `Exception` if the type has another shape.
  explicit ExampleShape(const MessageDef& type);

  /// Calls `visit(name, field, list)` for each feature that has a kind, and `visit(name, nullptr,
  /// {})` for the others. `field` is the list's own.
  template <class Visit>
  void for_each_feature(const Message* example, Visit&& visit) const {
    Cell cell = message_cell(example);
    for (const FieldDef* field : path_) cell = read(cell.message, *field);
    for (const Entry& entry : cell.elements<Entry>()) {
      if (entry.is_gap()) continue;
      const FieldDef* member = set_member(entry.value.message, *kinds_);
      const FieldDef* values = member != nullptr ? &member->message->fields.front() : nullptr;
      visit(entry.key.text(), values,
            member != nullptr ? read(read(entry.value.message, *member).message, *values) : Cell{});
    }
  }

  /// The field of the lists that fill the column. Throws `Exception` if it has no usable kind.
  [[nodiscard]] const FieldDef& values_of(const FeatureColumn& column) const;

 private:
  std::vector<const FieldDef*> path_;  // To the map.
  const OneofDef* kinds_ = nullptr;
};

/// The features that become columns. Immutable, so the threads of a scan share it.
struct FeatureTable {
  /// Throws as `ExampleShape` does.
  FeatureTable(const MessageDef& type, std::vector<FeatureColumn> chosen);
  FeatureTable(const FeatureTable&) = delete;
  FeatureTable& operator=(const FeatureTable&) = delete;

  ExampleShape shape;
  std::vector<FeatureColumn> columns;
  NameIndex<FeatureColumn> by_name;
};

/// The errors for values that do not suit their column, placed at the feature's name.
[[nodiscard]] Error wrong_feature_kind(const FeatureColumn& column, FieldKind found);
[[nodiscard]] Error not_a_scalar(const FeatureColumn& column);

/// As errors call a kind of feature.
[[nodiscard]] std::string_view feature_kind_name(FieldKind kind) noexcept;

}  // namespace dynmsg::detail::arrow

#pragma once

#include <bitset>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "descriptors/link/features.hpp"
#include "descriptors/link/number_ranges.hpp"
#include "runtime/base/definitions.hpp"

// The rules that bind the members of one message or enum together. Each check fails at its site.

namespace dynmsg::detail {

/// Checks the message's own shape, and returns the numbers that it sets aside.
[[nodiscard]] NumberRanges check_message(const MessageDef& message, const MessageProto& proto,
                                         Edition edition, const Site& site);

/// Checks the number of a field or extension against its parent's ranges.
void check_number(const FieldDef& field, const NumberRanges& ranges, const Site& site);
[[noreturn]] void fail_as_number_taken(const FieldDef& field, const FieldDef& earlier,
                                       const Site& site);
void check_field_count(const MessageDef& message, std::size_t count, const Site& site);

/// Finds the field among a message's earlier ones that agrees with its last in one member.
template <class Key, auto member>
class Duplicates {
 public:
  /// Null if there is none. Call it for each field in turn.
  const FieldDef* of_last(const MessageDef& message);

 private:
  std::bitset<256> seen_;  ///< By a rough hash, which spares most searches.
  std::unordered_map<Key, std::size_t> positions_;  ///< Empty while the fields are few.
  std::size_t indexed_ = 0;
};

/// Checks a message's own fields as they are added.
class FieldRules {
 public:
  /// The arguments must outlive this.
  FieldRules(const MessageDef& message, const MessageProto& proto, const NumberRanges& ranges,
             bool unique_json_names);

  /// Checks the field that was last appended to the message.
  void admit(const Site& site);

 private:
  const MessageDef& message_;
  const NumberRanges& ranges_;
  bool unique_json_names_;
  std::vector<std::string_view> reserved_names_;  ///< Sorted.
  std::vector<std::string_view> oneof_names_;     ///< Sorted.
  Duplicates<std::int32_t, &FieldDef::number> numbers_;
  Duplicates<std::string_view, &FieldDef::json_name> json_names_;
  Duplicates<std::string_view, &FieldDef::name> names_;
  std::unordered_set<const MessageDef*> entry_types_;
};

/// Checks the oneofs' members, and says of each oneof whether it only marks a proto3 `optional`.
[[nodiscard]] std::vector<bool> find_synthetic_oneofs(const MessageProto& proto, const Site& site);

void check_enum(const EnumDef& type, const EnumProto& proto, const StatedOptions& stated,
                const Site& site);

}  // namespace dynmsg::detail

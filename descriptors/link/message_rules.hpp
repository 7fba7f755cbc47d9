#pragma once

#include <cstdint>
#include <memory_resource>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "descriptors/input/input_file.hpp"
#include "descriptors/link/features.hpp"
#include "descriptors/link/number_ranges.hpp"
#include "runtime/base/definitions.hpp"

// The rules that bind the members of one message or enum together. Each check fails at its site.

namespace dynmsg::detail {

class MessageRules {
 public:
  /// Checks the message's own shape. `proto` and `memory` must outlive this.
  MessageRules(const pb::DescriptorProto& proto, const Features& features, const Site& site,
               std::pmr::memory_resource* memory);

  /// Checks a linked field or extension that is about to be appended to its parent's fields.
  void admit(const FieldDef& field, const Site& site);

 private:
  void check_number(const FieldDef& field, const Site& site);

  NumberRanges ranges_;
  std::unordered_set<std::string_view> reserved_names_;
  bool unique_json_names_;
  // Both give the position among the parent's fields. They stay empty while those are few.
  std::pmr::unordered_map<std::int32_t, std::size_t> numbers_;
  std::pmr::unordered_map<std::string_view, std::size_t> json_names_;
  std::unordered_set<const MessageDef*> entry_types_;
};

/// Checks the oneofs' members, and says of each oneof whether it only marks a proto3 `optional`.
[[nodiscard]] std::vector<bool> find_synthetic_oneofs(const pb::DescriptorProto& proto,
                                                      const Site& site);

void check_enum(const EnumDef& type, const pb::EnumDescriptorProto& proto, const Site& site);

}  // namespace dynmsg::detail

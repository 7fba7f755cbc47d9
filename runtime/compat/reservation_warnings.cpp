#include <algorithm>
#include <tuple>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "runtime/base/wording.hpp"
#include "runtime/compat/compat_rules.hpp"
#include "runtime/compat/reservations.hpp"

namespace dynmsg::detail {
namespace {

using NumberRanges = std::map<std::int32_t, std::int32_t>;

/// The parts of `ranges` outside `taken`, as source spells them. Neither has ranges that overlap.
std::vector<std::string> ranges_outside(const NumberRanges& ranges, const NumberRanges& taken) {
  std::vector<std::string> parts;
  const auto add = [&](std::int64_t first, std::int64_t last) {
    if (first > last) return;
    parts.push_back(first == last ? fmt::to_string(first) : fmt::format("{} to {}", first, last));
  };
  for (const auto& [first, last] : ranges) {
    std::int64_t next = first;
    auto at = taken.upper_bound(first);
    if (at != taken.begin()) --at;
    for (; at != taken.end() && at->first <= last; ++at) {
      add(next, std::int64_t{at->first} - 1);
      next = std::max(next, std::int64_t{at->second} + 1);
    }
    add(next, last);
  }
  return parts;
}

const auto& numbered_members(const MessageDef& type) { return type.fields; }
const auto& numbered_members(const EnumDef& type) { return type.values; }

/// An extension's number lies in a range that is open to anyone, and cannot be reserved.
bool can_be_reserved(const FieldDef& field) { return !field.is_extension; }
bool can_be_reserved(const EnumValueDef& value) {
  return value.parent->find(value.number) == &value;
}

class ReservationComparison {
 public:
  template <class Type>
  void compare(const Type& before, const Type& after) {
    if (is_protobufs_own(before) || is_protobufs_own(after)) return;
    for (const auto& member : numbered_members(before)) {
      if (!can_be_reserved(member) || after.find(member.number) != nullptr) continue;
      if (new_.has_number(after, member.number)) continue;
      warnings.push_back(
          {fmt::format("{}.{}", before.full_name, member.name),
           fmt::format("its number {} is no longer used, and is not reserved", member.number)});
    }

    // What is reserved and now used is a finding instead.
    const Reservations::Reserved& reserved = old_.of(before);
    std::vector<std::string> dropped;
    if (!reserved.last_by_first.empty()) {
      NumberRanges taken = new_.of(after).last_by_first;
      for (const auto& member : numbered_members(after))
        taken.emplace(member.number, member.number);
      dropped = ranges_outside(reserved.last_by_first, taken);
    }
    for (const std::string& name : reserved.names) {
      if (new_.has_name(after, name) || after.by_name.find(name) != nullptr) continue;
      dropped.push_back(quote(name));
    }
    if (dropped.empty()) return;
    warnings.push_back({std::string(before.full_name),
                        fmt::format("it no longer reserves {}", fmt::join(dropped, ", "))});
  }

  std::vector<CompatWarning> warnings;

 private:
  Reservations old_;
  Reservations new_;
};

}  // namespace

std::vector<CompatWarning> reservation_warnings(const ComparedTypes& types) {
  ReservationComparison comparison;
  for (const auto& [before, after] : types.messages) {
    if (!before->map_entry && !after->map_entry) comparison.compare(*before, *after);
  }
  for (const auto& [before, after] : types.enums) comparison.compare(*before, *after);

  // An old type may be read as several new ones.
  std::vector<CompatWarning> warnings = std::move(comparison.warnings);
  const auto key = [](const CompatWarning& warning) {
    return std::tie(warning.path, warning.message);
  };
  std::sort(warnings.begin(), warnings.end(),
            [&](const auto& left, const auto& right) { return key(left) < key(right); });
  warnings.erase(
      std::unique(warnings.begin(), warnings.end(),
                  [&](const auto& left, const auto& right) { return key(left) == key(right); }),
      warnings.end());
  return warnings;
}

}  // namespace dynmsg::detail

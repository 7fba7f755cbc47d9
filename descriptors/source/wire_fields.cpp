#include "descriptors/source/wire_fields.hpp"

#include <vector>

namespace dynmsg::detail {

std::uint64_t FieldScanner::read_long_varint() {
  std::uint64_t value = 0;
  for (int shift = 0; shift < 70; shift += 7) {
    if (at_ == end_) throw DamagedBytes{start_, "a number runs past the end of its message", true};
    const auto byte = static_cast<unsigned char>(*at_++);
    value |= std::uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return value;
  }
  throw DamagedBytes{start_, "a number is longer than 10 bytes"};
}

void FieldScanner::read_any() {
  const std::uint64_t tag = read_varint();
  if (tag < 8 || tag > UINT32_MAX) throw DamagedBytes{start_, "invalid field number"};
  tag_ = static_cast<std::uint32_t>(tag);
  if (is_delimited()) {
    bytes_ = take(read_varint());
  } else if (is_varint()) {
    bits_ = read_varint();
  } else {
    read_other();
  }
}

void FieldScanner::read_other() {
  constexpr std::size_t max_group_depth = 100;
  constexpr unsigned end_of_group = 4;
  const char* content = at_;
  std::vector<std::uint64_t> open_groups;
  for (std::uint64_t tag = tag_;; tag = read_varint()) {
    const char* after_tag = at_;
    const auto type = static_cast<WireType>(tag & 7);
    if (type == WireType::group && open_groups.size() < max_group_depth) {
      open_groups.push_back(tag >> 3);
    } else if ((tag & 7) == end_of_group && !open_groups.empty() &&
               open_groups.back() == tag >> 3) {
      open_groups.pop_back();
    } else if (type == WireType::fixed32 || type == WireType::fixed64) {
      take(type == WireType::fixed32 ? 4 : 8);
    } else if (type == WireType::varint || type == WireType::length_delimited) {
      const std::uint64_t value = read_varint();
      if (type == WireType::length_delimited) take(value);
    } else {
      throw DamagedBytes{after_tag - 1, "invalid wire type, or groups that do not nest"};
    }
    if (open_groups.empty()) return;
    bytes_ = {content, at_};
  }
}

}  // namespace dynmsg::detail

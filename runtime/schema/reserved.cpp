// Reserved numbers and names, and extension ranges. Few programs ask for them, so they stay in the
// file's descriptor and cost a loaded schema nothing.

#include <string_view>
#include <vector>

#include <dynmsg/types.hpp>

#include "descriptors/source/descriptor.hpp"
#include "runtime/wire/reader.hpp"

namespace dynmsg {
namespace {

using detail::EnumProto;
using detail::FileProto;
using detail::MessageProto;

/// The values of a descriptor's field of strings or messages.
std::vector<std::string_view> parts_numbered(std::string_view descriptor, int number) {
  std::vector<std::string_view> parts;
  for (detail::WireReader reader(descriptor); !reader.done();) {
    const detail::WireField field = reader.next().value();
    if (field.number == number && field.wire_type == WireType::length_delimited) {
      parts.push_back(field.bytes);
    }
  }
  return parts;
}

std::string_view part_named(std::string_view descriptor, int number, std::string_view name) {
  for (const std::string_view part : parts_numbered(descriptor, number)) {
    const std::vector<std::string_view> names = parts_numbered(part, detail::name_field);
    if (!names.empty() && names.back() == name) return part;
  }
  return {};
}

/// A type's descriptor. The two numbers are those of the fields that list types of its kind.
std::string_view descriptor_of_type(const detail::ElementDef& type, int in_file, int in_message) {
  const std::string& package = type.file->package;
  std::string_view name = type.full_name.substr(package.empty() ? 0 : package.size() + 1);
  std::string_view scope = type.file->descriptor;
  bool is_nested = false;
  for (std::size_t dot = 0; (dot = name.find('.')) != std::string_view::npos; is_nested = true) {
    const int messages = is_nested ? +MessageProto::messages_field : +FileProto::messages_field;
    scope = part_named(scope, messages, name.substr(0, dot));
    name.remove_prefix(dot + 1);
  }
  return part_named(scope, is_nested ? in_message : in_file, name);
}

std::string_view descriptor_of_type(const detail::MessageDef& type) {
  return descriptor_of_type(type, FileProto::messages_field, MessageProto::messages_field);
}
std::string_view descriptor_of_type(const detail::EnumDef& type) {
  return descriptor_of_type(type, FileProto::enums_field, MessageProto::enums_field);
}

/// `past_last` is how far the descriptor's `end` lies after the range's last number.
std::vector<NumberRange> ranges_numbered(std::string_view descriptor, int number,
                                         std::uint64_t past_last) {
  std::vector<NumberRange> ranges;
  for (const std::string_view part : parts_numbered(descriptor, number)) {
    NumberRange& range = ranges.emplace_back();
    for (detail::WireReader reader(part); !reader.done();) {
      const detail::WireField field = reader.next().value();
      if (field.wire_type != WireType::varint) continue;
      if (field.number == detail::RangeProto::start_field) {
        range.first = static_cast<std::int32_t>(field.value);
      } else if (field.number == detail::RangeProto::end_field) {
        range.last = static_cast<std::int32_t>(field.value - past_last);
      }
    }
  }
  return ranges;
}

}  // namespace

std::vector<NumberRange> MessageType::extension_ranges() const {
  return ranges_numbered(descriptor_of_type(*def_), MessageProto::extension_ranges_field, 1);
}
std::vector<NumberRange> MessageType::reserved_ranges() const {
  return ranges_numbered(descriptor_of_type(*def_), MessageProto::reserved_ranges_field, 1);
}
std::vector<std::string_view> MessageType::reserved_names() const {
  return parts_numbered(descriptor_of_type(*def_), MessageProto::reserved_names_field);
}

std::vector<NumberRange> EnumType::reserved_ranges() const {
  return ranges_numbered(descriptor_of_type(*def_), EnumProto::reserved_ranges_field, 0);
}
std::vector<std::string_view> EnumType::reserved_names() const {
  return parts_numbered(descriptor_of_type(*def_), EnumProto::reserved_names_field);
}

}  // namespace dynmsg

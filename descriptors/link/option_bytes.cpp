#include "descriptors/link/option_bytes.hpp"

#include <algorithm>
#include <iterator>

#include "descriptors/source/wire_fields.hpp"
#include "runtime/base/kinds.hpp"

namespace dynmsg::detail {
namespace {

void append_option_number(const OptionValue& value, std::string& out) {
  const KindInfo& kind = info(value.field->kind);
  std::uint64_t bits = value.bits;
  if (kind.encoding == Encoding::zigzag32 || kind.encoding == Encoding::zigzag64) {
    bits = (bits << 1) ^ (0 - (bits >> 63));
  }
  if (kind.wire_type == WireType::varint) return FieldWriter(out).raw_varint(bits);
  for (int byte = 0; byte < kind.width; ++byte) out += static_cast<char>(bits >> (8 * byte));
}

}  // namespace

bool is_implicit_zero(const OptionValue& value) {
  const FieldDef& field = *value.field;
  return field.cardinality == Cardinality::single && !field.has_presence &&
         !field.parent->map_entry && value.bits == 0 && value.text.empty();
}

void sort_by_number(std::vector<OptionValue>& members) {
  const auto by_number = [](const OptionValue& left, const OptionValue& right) {
    return left.field->number < right.field->number;
  };
  if (std::is_sorted(members.begin(), members.end(), by_number)) return;
  std::stable_sort(members.begin(), members.end(), by_number);
}

void serialize_as_written(OptionValue& value, std::size_t levels, std::string& out) {
  const FieldDef& field = *value.field;
  FieldWriter writer(out);
  const auto write_members = [&] {
    out += value.text;
    if (levels == 0) return serialize_members(value.members, out);
    serialize_as_written(value.members[0], levels - 1, out);
  };
  if (info(field.kind).is_number()) {
    writer.tag(field.number, info(field.kind).wire_type);
    append_option_number(value, out);
  } else if (field.message == nullptr) {
    writer.delimited(field.number, value.text);
  } else if (field.parent->message_set) {
    writer.tag(1, WireType::group);
    writer.varint(2, field.number);
    writer.nested(3, write_members);
    writer.end_group(1);
  } else if (field.delimited) {
    writer.tag(field.number, WireType::group);
    write_members();
    writer.end_group(field.number);
  } else {
    writer.nested(field.number, write_members);
  }
}

void serialize_members(std::vector<OptionValue>& members, std::string& out) {
  sort_by_number(members);
  for (auto first = members.begin(), last = first; first != members.end(); first = last) {
    const FieldDef& field = *first->field;
    while (last != members.end() && last->field == &field) ++last;
    if (field.packed) {
      FieldWriter(out).nested(field.number, [&] {
        for (auto each = first; each != last; ++each) append_option_number(*each, out);
      });
    } else if (field.cardinality != Cardinality::single) {
      for (auto each = first; each != last; ++each) serialize_as_written(*each, 0, out);
    } else if (field.message != nullptr) {
      for (auto each = first + 1; each != last; ++each) {
        first->text += each->text;
        std::move(each->members.begin(), each->members.end(), std::back_inserter(first->members));
      }
      serialize_as_written(*first, 0, out);
    } else if (!is_implicit_zero(last[-1])) {
      serialize_as_written(last[-1], 0, out);
    }
  }
}

}  // namespace dynmsg::detail

#include "tests/agreement/peer.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <stdexcept>
#include <tuple>

#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/text_format.h>
#include <google/protobuf/unknown_field_set.h>

namespace dynmsg::test {
namespace {

using Field = pb::FieldDescriptor;

template <class T>
std::string raw(T value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

struct WrittenField {
  int number;
  int order;  // -1 for the known field, or else the wire type.
  std::string bytes;
};

std::string joined(std::vector<WrittenField> parts) {
  std::stable_sort(parts.begin(), parts.end(),
                   [](const WrittenField& left, const WrittenField& right) {
                     return std::tie(left.number, left.order) < std::tie(right.number, right.order);
                   });
  std::string out;
  for (const WrittenField& part : parts) out += part.bytes;
  return out;
}

std::vector<WrittenField> unknown_fields_of(const pb::UnknownFieldSet& set) {
  std::vector<WrittenField> parts;
  for (int index = 0; index < set.field_count(); ++index) {
    const pb::UnknownField& field = set.field(index);
    const int number = field.number();
    const auto add = [&](int type, const std::string& value) {
      parts.push_back({number, type, tag(number, type) + value});
    };
    switch (field.type()) {
      case pb::UnknownField::TYPE_VARINT: add(0, varint(field.varint())); break;
      case pb::UnknownField::TYPE_FIXED64: add(1, raw(field.fixed64())); break;
      case pb::UnknownField::TYPE_LENGTH_DELIMITED:
        add(2, counted(field.length_delimited()));
        break;
      case pb::UnknownField::TYPE_GROUP:
        add(3, joined(unknown_fields_of(field.group())) + tag(number, 4));
        break;
      case pb::UnknownField::TYPE_FIXED32: add(5, raw(field.fixed32())); break;
    }
  }
  return parts;
}

/// The wire type and bytes of one value. `index` is -1 for a single field.
std::pair<int, std::string> encoded(const pb::Message& message, const Field* field, int index,
                                    bool with_unknown) {
  const pb::Reflection& reflection = *message.GetReflection();
#define GET(Kind)                                   \
  (index < 0 ? reflection.Get##Kind(message, field) \
             : reflection.GetRepeated##Kind(message, field, index))
  const auto zigzag = [](std::int64_t value) {
    return varint(value < 0 ? 2 * static_cast<std::uint64_t>(-(value + 1)) + 1
                            : 2 * static_cast<std::uint64_t>(value));
  };
  switch (field->type()) {
    case Field::TYPE_INT32: return {0, varint(GET(Int32))};
    case Field::TYPE_INT64: return {0, varint(GET(Int64))};
    case Field::TYPE_UINT32: return {0, varint(GET(UInt32))};
    case Field::TYPE_UINT64: return {0, varint(GET(UInt64))};
    case Field::TYPE_SINT32: return {0, zigzag(GET(Int32))};
    case Field::TYPE_SINT64: return {0, zigzag(GET(Int64))};
    case Field::TYPE_BOOL: return {0, varint(GET(Bool) ? 1 : 0)};
    case Field::TYPE_ENUM: return {0, varint(GET(EnumValue))};
    case Field::TYPE_FIXED32: return {5, raw(GET(UInt32))};
    case Field::TYPE_SFIXED32: return {5, raw(GET(Int32))};
    case Field::TYPE_FIXED64: return {1, raw(GET(UInt64))};
    case Field::TYPE_SFIXED64: return {1, raw(GET(Int64))};
    case Field::TYPE_FLOAT: return {5, std::isnan(GET(Float)) ? raw(0x7fc00000) : raw(GET(Float))};
    case Field::TYPE_DOUBLE:
      return {1, std::isnan(GET(Double)) ? raw(0x7ff8000000000000) : raw(GET(Double))};
    case Field::TYPE_MESSAGE: return {2, counted(reference_canonical(GET(Message), with_unknown))};
    case Field::TYPE_GROUP:
      return {3, reference_canonical(GET(Message), with_unknown) + tag(field->number(), 4)};
    default: return {2, counted(GET(String))};
  }
#undef GET
}

std::string tagged(const pb::Message& message, const Field* field, int index, bool with_unknown) {
  const auto [type, bytes] = encoded(message, field, index, with_unknown);
  return tag(field->number(), type) + bytes;
}

std::pair<__int128_t, std::string> sort_key(const pb::Message& entry) {
  const pb::Reflection& reflection = *entry.GetReflection();
  const Field* key = entry.GetDescriptor()->map_key();
  switch (key->cpp_type()) {
    case Field::CPPTYPE_INT32: return {reflection.GetInt32(entry, key), ""};
    case Field::CPPTYPE_INT64: return {reflection.GetInt64(entry, key), ""};
    case Field::CPPTYPE_UINT32: return {reflection.GetUInt32(entry, key), ""};
    case Field::CPPTYPE_UINT64: return {reflection.GetUInt64(entry, key), ""};
    case Field::CPPTYPE_BOOL: return {reflection.GetBool(entry, key) ? 1 : 0, ""};
    default: return {0, reflection.GetString(entry, key)};
  }
}

std::string known_bytes(const pb::Message& message, const Field* field, bool with_unknown) {
  if (!field->is_repeated()) return tagged(message, field, -1, with_unknown);
  const int size = message.GetReflection()->FieldSize(message, field);
  std::string out;
  if (field->is_map()) {
    std::map<std::pair<__int128_t, std::string>, std::string> entries;
    for (int index = 0; index < size; ++index) {
      const pb::Message& entry = message.GetReflection()->GetRepeatedMessage(message, field, index);
      entries[sort_key(entry)] =
          tagged(entry, field->message_type()->map_key(), -1, with_unknown) +
          tagged(entry, field->message_type()->map_value(), -1, with_unknown);
    }
    for (const auto& entry : entries) out += tag(field->number(), 2) + counted(entry.second);
    return out;
  }
  for (int index = 0; index < size; ++index) {
    out += field->is_packed() ? encoded(message, field, index, with_unknown).second
                              : tagged(message, field, index, with_unknown);
  }
  return field->is_packed() ? tag(field->number(), 2) + counted(out) : out;
}

}  // namespace

std::string varint(std::uint64_t value) {
  std::array<std::uint8_t, 10> bytes{};
  return {bytes.data(), pb::io::CodedOutputStream::WriteVarint64ToArray(value, bytes.data())};
}

std::string tag(int number, int wire_type) {
  return varint(static_cast<std::uint64_t>(number) * 8 + wire_type);
}

std::string counted(std::string_view bytes) { return varint(bytes.size()).append(bytes); }

std::string reference_canonical(const pb::Message& message, bool with_unknown) {
  std::vector<WrittenField> parts;
  if (with_unknown) parts = unknown_fields_of(message.GetReflection()->GetUnknownFields(message));
  std::vector<const Field*> fields;
  message.GetReflection()->ListFields(message, &fields);
  for (const Field* field : fields) {
    parts.push_back({field->number(), -1, known_bytes(message, field, with_unknown)});
  }
  if (is_message_set(*message.GetDescriptor())) {
    for (WrittenField& part : parts) {
      const std::string payload = part.bytes.substr(tag(part.number, 2).size());
      part.bytes = tag(1, 3) + tag(2, 0) + varint(part.number) + tag(3, 2) + payload + tag(1, 4);
    }
  }
  return joined(std::move(parts));
}

bool is_message_set(const pb::Descriptor& type) { return type.options().message_set_wire_format(); }

std::vector<const Field*> all_fields(const pb::Descriptor& type) {
  std::vector<const Field*> fields;
  type.file()->pool()->FindAllExtensions(&type, &fields);
  for (int index = 0; index < type.field_count(); ++index) fields.push_back(type.field(index));
  return fields;
}

Peer::Peer(std::string_view descriptor_set) {
  pb::FileDescriptorSet set;
  if (!set.ParseFromString(std::string(descriptor_set))) throw std::runtime_error("not a set");
  for (const pb::FileDescriptorProto& file : set.file()) {
    for (const std::string& import : file.dependency()) {
      const auto* built_in = pb::DescriptorPool::generated_pool()->FindFileByName(import);
      if (built_in == nullptr || pool_.FindFileByName(import) != nullptr) continue;
      pb::FileDescriptorProto copy;
      built_in->CopyTo(&copy);
      pool_.BuildFile(copy);
    }
    if (pool_.BuildFile(file) == nullptr) throw std::runtime_error("libprotobuf refuses the set");
  }
}

const pb::Descriptor& Peer::type(std::string_view name) const {
  const pb::Descriptor* found = pool_.FindMessageTypeByName(std::string(name));
  if (found == nullptr) throw std::runtime_error("libprotobuf lacks " + std::string(name));
  return *found;
}

std::unique_ptr<pb::Message> Peer::create(const pb::Descriptor& type) {
  return std::unique_ptr<pb::Message>(factory_.GetPrototype(&type)->New());
}

std::unique_ptr<pb::Message> Peer::parse(const pb::Descriptor& type, std::string_view bytes) {
  std::unique_ptr<pb::Message> message = create(type);
  if (!message->ParsePartialFromString(std::string(bytes))) return nullptr;
  return message;
}

std::unique_ptr<pb::Message> Peer::parse_text(const pb::Descriptor& type, const std::string& text) {
  std::unique_ptr<pb::Message> message = create(type);
  if (!pb::TextFormat::ParseFromString(text, message.get())) return nullptr;
  return message;
}

}  // namespace dynmsg::test

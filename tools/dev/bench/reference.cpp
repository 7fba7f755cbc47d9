#include "tools/dev/bench/reference.hpp"

#include <stdexcept>

#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/dynamic_message.h>

#include "tools/dev/bench/protobuf_calls.hpp"

namespace dynmsg::bench {

namespace {

std::unique_ptr<pb::Message> read(const pb::Message& prototype, Format format,
                                  std::string_view input) {
  std::unique_ptr<pb::Message> message(prototype.New());
  if (!read_into(*message, format, input)) {
    throw std::runtime_error("libprotobuf cannot read a record as " +
                             std::string(prototype.GetTypeName()));
  }
  return message;
}

void collect(const pb::Message& message, const std::string& type, std::vector<std::string>& found) {
  if (message.GetTypeName() == type) found.push_back(message.SerializeAsString());
  const pb::Reflection& reflection = *message.GetReflection();
  std::vector<const pb::FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  for (const pb::FieldDescriptor* field : fields) {
    if (field->message_type() == nullptr) continue;
    if (!field->is_repeated()) {
      collect(reflection.GetMessage(message, field), type, found);
      continue;
    }
    for (int index = 0; index < reflection.FieldSize(message, field); ++index) {
      collect(reflection.GetRepeatedMessage(message, field, index), type, found);
    }
  }
}

}  // namespace

struct Reference::Types {
  pb::DescriptorPool pool;
  pb::DynamicMessageFactory factory{&pool};
};

Reference::Reference(std::string_view descriptor_set) : types_(std::make_unique<Types>()) {
  pb::FileDescriptorSet set;
  if (!set.ParseFromString(descriptor_set)) throw std::runtime_error("the schema is damaged");
  for (const pb::FileDescriptorProto& file : set.file()) {
    if (types_->pool.BuildFile(file) == nullptr) {
      throw std::runtime_error("libprotobuf refuses " + file.name());
    }
  }
}

Reference::~Reference() = default;

const pb::Message& Reference::prototype(const std::string& type) const {
  const pb::Descriptor* descriptor = types_->pool.FindMessageTypeByName(type);
  if (descriptor == nullptr) throw std::runtime_error("no type has the full name " + type);
  return *types_->factory.GetPrototype(descriptor);
}

std::string Reference::text_to_binary(const std::string& type, std::string_view text) const {
  return read(prototype(type), Format::text, text)->SerializeAsString();
}

std::vector<std::string> Reference::extract(const std::string& type,
                                            const std::vector<Workload>& containers) const {
  std::vector<std::string> found;
  for (const Workload& container : containers) {
    for (const std::string& record : container.records()) {
      collect(*read(prototype(container.type), Format::binary, record), type, found);
    }
  }
  return found;
}

void Reference::translate(Workload& workload, Format format) const {
  std::vector<std::string>& translated = workload.encodings.at(static_cast<std::size_t>(format));
  if (!translated.empty()) return;
  for (const std::string& record : workload.records()) {
    const auto message = read(prototype(workload.type), Format::binary, record);
    message->DiscardUnknownFields();
    if (!print_into(translated.emplace_back(), format, *message)) {
      throw std::runtime_error("libprotobuf cannot print a record of " + workload.name);
    }
  }
}

bool Reference::agrees(const std::string& type, std::string_view record, Format format,
                       std::string_view output, bool with_unknown_fields) const {
  const auto expected = read(prototype(type), Format::binary, record);
  if (!with_unknown_fields) expected->DiscardUnknownFields();
  const std::unique_ptr<pb::Message> actual(expected->New());
  return read_into(*actual, format, output) && ProtobufEquality()(*expected, *actual);
}

}  // namespace dynmsg::bench

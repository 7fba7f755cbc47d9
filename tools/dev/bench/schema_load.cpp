// From the bytes of a large descriptor set to a first parsed message.

#include <stdexcept>

#include <fmt/format.h>
#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/dynamic_message.h>

#include <dynmsg/dynmsg.hpp>

#include "tools/dev/bench/contest.hpp"

namespace dynmsg::bench {
namespace {

namespace pb = google::protobuf;

constexpr int file_count = 100;
constexpr int types_per_file = 50;

std::string type_name(int file, int type) { return fmt::format("load.part{}.Type{}", file, type); }

/// Each file has an enum and imports the one before. Each type has ten fields, of which two hold
/// messages: one of this file, and one of that.
std::string large_set() {
  using Proto = pb::FieldDescriptorProto;
  pb::FileDescriptorSet set;
  for (int index = 0; index < file_count; ++index) {
    pb::FileDescriptorProto& file = *set.add_file();
    file.set_name(fmt::format("part{}.proto", index));
    file.set_package(fmt::format("load.part{}", index));
    file.set_syntax("proto3");
    if (index > 0) file.add_dependency(fmt::format("part{}.proto", index - 1));
    pb::EnumDescriptorProto& states = *file.add_enum_type();
    states.set_name("State");
    for (int number = 0; number < 8; ++number) {
      pb::EnumValueDescriptorProto& value = *states.add_value();
      value.set_name(fmt::format("STATE_{}", number));
      value.set_number(number);
    }
    for (int position = 0; position < types_per_file; ++position) {
      pb::DescriptorProto& type = *file.add_message_type();
      type.set_name(fmt::format("Type{}", position));
      const auto add = [&](Proto::Type kind, bool repeated, const std::string& held = {}) {
        Proto& field = *type.add_field();
        field.set_number(type.field_size());
        field.set_name(fmt::format("some_field_{}", field.number()));
        field.set_json_name(fmt::format("someField{}", field.number()));
        field.set_label(repeated ? Proto::LABEL_REPEATED : Proto::LABEL_OPTIONAL);
        field.set_type(kind);
        if (!held.empty()) field.set_type_name("." + held);
      };
      for (const auto kind : {Proto::TYPE_INT64, Proto::TYPE_STRING, Proto::TYPE_DOUBLE,
                              Proto::TYPE_BOOL, Proto::TYPE_BYTES}) {
        add(kind, false);
      }
      add(Proto::TYPE_STRING, true);
      add(Proto::TYPE_INT32, true);
      add(Proto::TYPE_ENUM, false, file.package() + ".State");
      add(Proto::TYPE_MESSAGE, true, type_name(index, position / 2));
      add(Proto::TYPE_MESSAGE, false, type_name(std::max(index - 1, 0), position));
    }
  }
  return set.SerializeAsString();
}

}  // namespace

void measure_schema_load() {
  const std::string set = large_set();
  const std::string name = type_name(file_count - 1, types_per_file - 1);
  const std::string record = "\x08\x07";
  // Each side keeps what it has loaded, so that freeing it is not timed.
  std::vector<DynamicMessage> messages;
  const auto ours = [&] {
    messages.push_back(Schema::from_bytes(set)->message(name)->parse(record).value());
  };
  struct Loaded {
    pb::Arena arena;
    pb::DescriptorPool pool;
    pb::DynamicMessageFactory factory{&pool};
  };
  std::vector<std::unique_ptr<Loaded>> pools;
  const auto theirs = [&] {
    Loaded& loaded = *pools.emplace_back(std::make_unique<Loaded>());
    auto& files = *pb::Arena::Create<pb::FileDescriptorSet>(&loaded.arena);
    bool sound = files.ParseFromString(set);
    for (const auto& file : files.file()) sound = sound && loaded.pool.BuildFile(file) != nullptr;
    if (!sound) throw std::runtime_error("libprotobuf refuses the set");
    const pb::Message* prototype =
        loaded.factory.GetPrototype(loaded.pool.FindMessageTypeByName(name));
    if (!std::unique_ptr<pb::Message>(prototype->New())->ParseFromString(record)) {
      throw std::runtime_error("libprotobuf refuses the record");
    }
  };
  hold_contests("schemas", {{"5,000 types, to the first parse", ours, "DescriptorPool", {theirs}}});
}

}  // namespace dynmsg::bench

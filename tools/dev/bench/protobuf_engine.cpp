#include <optional>
#include <stdexcept>
#include <vector>

#include <google/protobuf/arena.h>
#include <google/protobuf/io/coded_stream.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "tools/dev/bench/engine.hpp"
#include "tools/dev/bench/protobuf_calls.hpp"
#include "tools/dev/bench/reference.hpp"

namespace dynmsg::bench {

namespace {

void require(bool success) {
  if (!success) throw std::runtime_error("libprotobuf reports a failure");
}

std::uint64_t sum(const pb::Message& message, std::string& scratch);

std::uint64_t sum_one(const pb::Reflection& get, const pb::Message& message,
                      const pb::FieldDescriptor* field, std::string& scratch) {
  using Type = pb::FieldDescriptor;
  switch (field->cpp_type()) {
    case Type::CPPTYPE_BOOL: return summand(get.GetBool(message, field));
    case Type::CPPTYPE_ENUM: return summand(get.GetEnumValue(message, field));
    case Type::CPPTYPE_INT32: return summand(get.GetInt32(message, field));
    case Type::CPPTYPE_INT64: return summand(get.GetInt64(message, field));
    case Type::CPPTYPE_UINT32: return summand(get.GetUInt32(message, field));
    case Type::CPPTYPE_UINT64: return summand(get.GetUInt64(message, field));
    case Type::CPPTYPE_FLOAT: return summand(get.GetFloat(message, field));
    case Type::CPPTYPE_DOUBLE: return summand(get.GetDouble(message, field));
    case Type::CPPTYPE_STRING:
      return summand<std::string_view>(get.GetStringReference(message, field, &scratch));
    case Type::CPPTYPE_MESSAGE: break;
  }
  return get.HasField(message, field) ? sum(get.GetMessage(message, field), scratch) : 0;
}

std::uint64_t sum_element(const pb::Reflection& get, const pb::Message& message,
                          const pb::FieldDescriptor* field, int index, std::string& scratch) {
  using Type = pb::FieldDescriptor;
  switch (field->cpp_type()) {
    case Type::CPPTYPE_BOOL: return summand(get.GetRepeatedBool(message, field, index));
    case Type::CPPTYPE_ENUM: return summand(get.GetRepeatedEnumValue(message, field, index));
    case Type::CPPTYPE_INT32: return summand(get.GetRepeatedInt32(message, field, index));
    case Type::CPPTYPE_INT64: return summand(get.GetRepeatedInt64(message, field, index));
    case Type::CPPTYPE_UINT32: return summand(get.GetRepeatedUInt32(message, field, index));
    case Type::CPPTYPE_UINT64: return summand(get.GetRepeatedUInt64(message, field, index));
    case Type::CPPTYPE_FLOAT: return summand(get.GetRepeatedFloat(message, field, index));
    case Type::CPPTYPE_DOUBLE: return summand(get.GetRepeatedDouble(message, field, index));
    case Type::CPPTYPE_STRING:
      return summand<std::string_view>(
          get.GetRepeatedStringReference(message, field, index, &scratch));
    case Type::CPPTYPE_MESSAGE: break;
  }
  return sum(get.GetRepeatedMessage(message, field, index), scratch);
}

std::uint64_t sum(const pb::Message& message, std::string& scratch) {
  const pb::Descriptor& type = *message.GetDescriptor();
  const pb::Reflection& reflection = *message.GetReflection();
  std::uint64_t total = 0;
  for (int position = 0; position < type.field_count(); ++position) {
    const pb::FieldDescriptor* field = type.field(position);
    if (!field->is_repeated()) {
      total += sum_one(reflection, message, field, scratch);
      continue;
    }
    for (int index = 0, size = reflection.FieldSize(message, field); index < size; ++index) {
      total += sum_element(reflection, message, field, index, scratch);
    }
  }
  return total;
}

/// Serves `DynamicMessage` and generated classes alike. A generated class inherits these same
/// functions, so reaching it through a prototype costs it nothing.
class ProtobufEngine final : public Engine {
 public:
  ProtobufEngine(const Workload& workload, const pb::Message& prototype, Memory memory)
      : workload_(workload),
        prototype_(prototype),
        memory_(memory),
        block_(workload),
        reused_arena_(block_.data.get(), block_.size),
        reused_(prototype.New()) {
    if (memory == Memory::heap) return;
    for (std::size_t index = 0; index < 2 * workload.size(); ++index) {
      messages_.push_back(prototype.New(&messages_arena_));
      require(messages_.back()->ParseFromString(workload.records()[index % workload.size()]));
    }
  }

  [[nodiscard]] bool supports(const Operation& operation) const override {
    return memory_ == Memory::arena || operation.action == Action::read ||
           operation.action == Action::parse_new;
  }
  void pass(const Operation& operation) override { run_pass(*this, workload_, operation); }

  void read(Format format, std::string_view input) override {
    if (memory_ == Memory::arena) {
      reused_arena_.Reset();
      last_ = prototype_.New(&reused_arena_);
    } else {
      last_ = reused_.get();
    }
    require(read_into(*last_, format, input));
  }
  void parse_new(std::string_view bytes) override {
    if (memory_ == Memory::arena) {
      fresh_arena_.emplace();
      last_ = prototype_.New(&*fresh_arena_);
    } else {
      fresh_.reset(prototype_.New());
      last_ = fresh_.get();
    }
    require(last_->ParseFromString(bytes));
  }
  std::string last_read() override { return last_->SerializeAsString(); }

  std::string_view write(Format format, std::size_t message) override {
    const pb::Message& source = *messages_[message];
    if (format != Format::binary) {
      require(print_into(printed_, format, source));
      return printed_;
    }
    make_room(source);
    auto* start = reinterpret_cast<std::uint8_t*>(wire_.data());
    const std::uint8_t* end = source.SerializeWithCachedSizesToArray(start);
    return {wire_.data(), static_cast<std::size_t>(end - start)};
  }

  bool equal(std::size_t left, std::size_t right) override {
    return equality_(*messages_[left], *messages_[right]);
  }
  std::uint64_t hash(std::size_t message) override {
    const pb::Message& source = *messages_[message];
    const std::size_t size = make_room(source);
    // What `CodedOutputStream` does when asked to be deterministic, without its copying of the
    // tail.
    pb::io::EpsCopyOutputStream stream(wire_.data(), static_cast<int>(size), true);
    source._InternalSerialize(reinterpret_cast<std::uint8_t*>(wire_.data()), &stream);
    return XXH3_64bits(wire_.data(), size);
  }
  std::uint64_t sum_fields(std::size_t message) override {
    return sum(*messages_[message], printed_);
  }

 private:
  std::size_t make_room(const pb::Message& message) {
    const std::size_t size = message.ByteSizeLong();
    if (wire_.size() < size) wire_.resize(size);
    return size;
  }

  const Workload& workload_;
  const pb::Message& prototype_;
  Memory memory_;
  FirstBlock block_;
  pb::Arena messages_arena_;
  pb::Arena reused_arena_;
  std::optional<pb::Arena> fresh_arena_;
  std::vector<pb::Message*> messages_;
  std::unique_ptr<pb::Message> reused_;
  std::unique_ptr<pb::Message> fresh_;
  pb::Message* last_ = nullptr;
  ProtobufEquality equality_;
  std::string wire_;
  std::string printed_;
};

const pb::Message& generated_prototype(const Workload& workload) {
  const auto* type = pb::DescriptorPool::generated_pool()->FindMessageTypeByName(workload.type);
  if (type == nullptr) throw std::runtime_error("no generated class for " + workload.type);
  return *pb::MessageFactory::generated_factory()->GetPrototype(type);
}

}  // namespace

std::unique_ptr<Engine> make_dynamic(const Workload& workload, const Reference& reference) {
  return std::make_unique<ProtobufEngine>(workload, reference.prototype(workload.type),
                                          Memory::arena);
}

std::unique_ptr<Engine> make_generated(const Workload& workload, Memory memory) {
  return std::make_unique<ProtobufEngine>(workload, generated_prototype(workload), memory);
}

Keeper generated_keeper(const Workload& workload) {
  return [&prototype = generated_prototype(workload)](std::string_view bytes) {
    auto arena = std::make_shared<pb::Arena>();
    require(prototype.New(arena.get())->ParseFromString(bytes));
    return arena;
  };
}

}  // namespace dynmsg::bench

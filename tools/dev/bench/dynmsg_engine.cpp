#include <map>
#include <vector>

#include <dynmsg/dynmsg.hpp>

#include "tools/dev/bench/engine.hpp"

namespace dynmsg::bench {

namespace {

/// A field that was looked up once, with the fields of the messages that it holds.
struct Handle {
  Field field;
  const std::vector<Handle>* inside;
  bool is_list;
  bool is_map;
};

std::uint64_t sum(MessageView message, const std::vector<Handle>& handles);

[[gnu::always_inline]] inline std::uint64_t sum_one(const Value& value, const Handle& handle) {
  switch (value.kind()) {
    case ValueKind::boolean: return summand(value.as<bool>());
    case ValueKind::enumeration:
    case ValueKind::signed_integer: return summand(value.as<std::int64_t>());
    case ValueKind::unsigned_integer: return summand(value.as<std::uint64_t>());
    case ValueKind::float32: return summand(value.as<float>());
    case ValueKind::float64: return summand(value.as<double>());
    case ValueKind::string:
    case ValueKind::bytes: return summand(value.as<std::string_view>());
    default: return sum(value.as<MessageView>(), *handle.inside);
  }
}

std::uint64_t sum(MessageView message, const std::vector<Handle>& handles) {
  std::uint64_t total = 0;
  for (const Handle& handle : handles) {
    if (handle.is_list) {
      for (const Value element : message.list(handle.field)) total += sum_one(element, handle);
    } else if (handle.is_map) {
      for (const MapEntry entry : message.map(handle.field)) {
        total += sum_one(entry.key, handle) + sum_one(entry.value, handle);
      }
    } else if (handle.inside == nullptr) {
      total += sum_one(message.get(handle.field), handle);
    } else if (message.has(handle.field)) {
      total += sum(message.get<MessageView>(handle.field), *handle.inside);
    }
  }
  return total;
}

class DynmsgEngine final : public Engine {
 public:
  DynmsgEngine(const Workload& workload, const MessageType& type)
      : workload_(workload), type_(type), handles_(look_up(type)), reused_(type), fresh_(type) {
    for (std::size_t index = 0; index < 2 * workload.size(); ++index) {
      messages_.push_back(type.parse(workload.records()[index % workload.size()]).value());
    }
  }

  /// Machine code is timed only where it does something.
  [[nodiscard]] bool supports(const Operation& operation) const override {
    const Action action = operation.action;
    return !type_.has_machine_code() ||
           (operation.format == Format::binary && action != Action::equal &&
            action != Action::hash && action != Action::sum_fields);
  }
  void pass(const Operation& operation) override { run_pass(*this, workload_, operation); }

  void read(Format format, std::string_view input) override {
    if (format == Format::binary) {
      reused_.parse(input).value();
      last_ = &reused_;
    } else {
      keep(format == Format::json ? from_json(type_, input) : from_text(type_, input));
    }
  }
  void parse_new(std::string_view bytes) override { keep(type_.parse(bytes)); }
  std::string last_read() override { return last_->serialize().value(); }

  std::string_view write(Format format, std::size_t message) override {
    const DynamicMessage& source = messages_[message];
    if (format == Format::binary) {
      out_.clear();
      source.serialize_to(out_).value();
    } else {
      out_ = (format == Format::json ? to_json(source) : to_text(source)).value();
    }
    return out_;
  }

  bool equal(std::size_t left, std::size_t right) override {
    return messages_[left] == messages_[right];
  }
  std::uint64_t hash(std::size_t message) override { return messages_[message].hash(); }
  std::uint64_t fingerprint(std::size_t message) override {
    return std::hash<Fingerprint>()(messages_[message].fingerprint());
  }
  std::uint64_t sum_fields(std::size_t message) override {
    return sum(messages_[message], *handles_);
  }

 private:
  void keep(Result<DynamicMessage>&& result) {
    fresh_ = std::move(result.value());
    last_ = &fresh_;
  }

  const std::vector<Handle>* look_up(const MessageType& type) {
    const auto [place, is_new] = handles_by_type_.try_emplace(type.full_name());
    if (!is_new) return &place->second;
    for (const Field field : type.fields()) {
      if (field.is_extension()) continue;
      const Field held = field.is_map() ? field.map_value() : field;
      const bool holds_messages = held.kind() == FieldKind::message;
      place->second.push_back({field, holds_messages ? look_up(held.message_type()) : nullptr,
                               field.is_list(), field.is_map()});
    }
    return &place->second;
  }

  const Workload& workload_;
  MessageType type_;
  std::map<std::string_view, std::vector<Handle>> handles_by_type_;
  const std::vector<Handle>* handles_;
  std::vector<DynamicMessage> messages_;
  DynamicMessage reused_;
  DynamicMessage fresh_;
  const DynamicMessage* last_ = &reused_;
  std::string out_;
};

}  // namespace

std::unique_ptr<Engine> make_dynmsg(const Workload& workload, std::string_view descriptor_set) {
  const Schema schema = Schema::from_bytes(descriptor_set).value();
  return std::make_unique<DynmsgEngine>(workload, schema.message(workload.type).value());
}

std::unique_ptr<Engine> make_specialized(const Workload& workload,
                                         std::string_view descriptor_set) {
  const Schema schema = Schema::from_bytes(descriptor_set).value().specialized();
  const MessageType type = schema.message(workload.type).value();
  if (!type.has_machine_code()) {
    throw std::runtime_error("there is no machine code here; leave `specialized` out of --engine");
  }
  return std::make_unique<DynmsgEngine>(workload, type);
}

}  // namespace dynmsg::bench

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include <fmt/format.h>

#include "runtime/query/eval/node.hpp"
#include "runtime/query/value/maps.hpp"
#include "runtime/query/value/messages.hpp"
#include "runtime/query/value/print.hpp"

namespace dynmsg::detail::cel {
namespace {

QueryValue read_field(Frame& frame, const FieldReader& reader, MessageView message,
                      Reading reading) {
  if (reading == Reading::presence) return message.has(reader.field());
  if (reading == Reading::value_or_null && !message.has(reader.field()) &&
      reader.field().has_presence()) {
    return {};
  }
  return settle(frame, reader.read(message));
}

QueryValue read_entry(Frame& frame, const QueryValue& map, const QueryValue& key, Reading reading) {
  frame.charge(lookup_cost(key));
  const std::optional<QueryValue> found = find_in_map(map, key);
  if (reading == Reading::presence) return found.has_value();
  if (found) return settle(frame, *found);
  if (reading == Reading::value_or_null) return {};
  return frame.fail(ErrorCode::not_found, fmt::format("no key {} in the map", excerpt(key)),
                    "test for a key with KEY in MAP");
}

QueryValue read_element(Frame& frame, const QueryValue& list, const QueryValue& index,
                        Reading reading) {
  if (!is_number(index.kind())) {
    return frame.fail(ErrorCode::type_mismatch,
                      fmt::format("a list's index cannot be of type {}", type_name(index)));
  }
  const std::optional<Value> position = as_key(index, FieldKind::uint64);
  if (position && position->as<std::uint64_t>() < list.size()) {
    return settle(frame, element_at(list, position->as<std::uint64_t>()));
  }
  if (position && reading == Reading::value_or_null) return {};
  return frame.fail(ErrorCode::out_of_range,
                    fmt::format("no index {} in a list of {}", excerpt(index), list.size()));
}

class SelectNode final : public Node {
 public:
  SelectNode(std::uint32_t offset, NodePointer operand, std::string name,
             std::optional<Field> field, Reading reading)
      : Node(offset), operand_(std::move(operand)), name_(std::move(name)), reading_(reading) {
    if (!field) return;
    reader_.emplace(*field);
    expected_ = identity_of(field->containing_type().default_instance());
  }

  QueryValue evaluate(Frame& frame) const override {
    const QueryValue operand = operand_->evaluate(frame);
    here(frame);
    if (operand.kind() == QueryKind::message) {
      const auto message = operand.as<MessageView>();
      if (identity_of(message) == expected_) return read_field(frame, *reader_, message, reading_);
      return read_by_name(frame, message);
    }
    if (operand.kind() == QueryKind::map) return read_entry(frame, operand, name_, reading_);
    if (failed(operand)) return operand;
    if (operand.kind() == QueryKind::null && reading_ == Reading::value_or_null) return {};
    return frame.fail(ErrorCode::type_mismatch, fmt::format("a value of type {} has no field {}",
                                                            type_name(operand), excerpt(name_)));
  }

 private:
  QueryValue read_by_name(Frame& frame, MessageView message) const {
    frame.charge(16 + name_.size() / 4);
    const MessageType type = message.type();
    if (const std::optional<Field> field = type.find_field(name_)) {
      return read_field(frame, FieldReader(*field), message, reading_);
    }
    return frame.fail(ErrorCode::not_found,
                      fmt::format("{} has no field {}", type.full_name(), excerpt(name_)));
  }

  NodePointer operand_;
  std::string name_;
  Reading reading_;
  std::optional<FieldReader> reader_;
  const void* expected_ = nullptr;
};

class RecordScalarNode final : public Node {
 public:
  RecordScalarNode(std::uint32_t offset, const ScalarReader& reader)
      : Node(offset), reader_(reader) {}

  QueryValue evaluate(Frame& frame) const override { return reader_.read(*here(frame).record); }
  const ScalarReader* record_scalar() const override { return &reader_; }

 private:
  ScalarReader reader_;
};

}  // namespace

NodePointer make_record_field(std::uint32_t offset, Field field, Reading reading) {
  if (const auto scalar = ScalarReader::of(field, reading == Reading::value_or_null);
      scalar && reading != Reading::presence) {
    return NodePointer(new RecordScalarNode(offset, *scalar));
  }
  const FieldReader reader(field);
  if (reading == Reading::value && reader.is_plain()) {
    return make_node(offset, [reader](Frame& frame) { return reader.read(*frame.record); });
  }
  return make_node(offset, [reader, reading](Frame& frame) {
    return read_field(frame, reader, *frame.record, reading);
  });
}

NodePointer make_select(std::uint32_t offset, NodePointer operand, std::string name,
                        std::optional<Field> field, Reading reading) {
  return NodePointer(new SelectNode(offset, std::move(operand), std::move(name), field, reading));
}

NodePointer make_index(std::uint32_t offset, NodePointer container, NodePointer key,
                       Reading reading) {
  return make_node(offset, [offset, reading, container = std::move(container),
                            key = std::move(key)](Frame& frame) {
    const QueryValue from = container->evaluate(frame);
    if (failed(from)) return from;
    const QueryValue index = key->evaluate(frame);
    if (failed(index)) return index;
    frame.offset = offset;
    if (from.kind() == QueryKind::map) return read_entry(frame, from, index, reading);
    if (from.kind() == QueryKind::list) return read_element(frame, from, index, reading);
    if (from.kind() == QueryKind::null && reading == Reading::value_or_null) return from;
    return frame.fail(ErrorCode::type_mismatch,
                      fmt::format("a value of type {} cannot be indexed", type_name(from)));
  });
}

}  // namespace dynmsg::detail::cel

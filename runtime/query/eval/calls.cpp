#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "runtime/query/eval/node.hpp"
#include "runtime/query/value/maps.hpp"
#include "runtime/query/value/messages.hpp"
#include "runtime/query/value/print.hpp"

namespace dynmsg::detail::cel {
namespace {

QueryValue no_overload(Frame& frame, std::string_view name, Arguments arguments) {
  std::vector<std::string_view> types;
  for (const QueryValue& argument : arguments) types.push_back(type_name(argument));
  return frame.fail(ErrorCode::type_mismatch,
                    fmt::format("\"{}\" does not take ({})", name, fmt::join(types, ", ")));
}

/// With room for `Room` arguments.
template <std::size_t Room>
class CallNode final : public Node {
 public:
  CallNode(std::uint32_t offset, std::string name, Nodes arguments,
           std::vector<Candidate> candidates)
      : Node(offset),
        name_(std::move(name)),
        arguments_(std::move(arguments)),
        candidates_(std::move(candidates)) {}

  QueryValue evaluate(Frame& frame) const override {
    std::array<QueryValue, Room> values;
    const std::size_t count = Room == max_arguments ? arguments_.size() : Room;
    for (std::size_t index = 0; index < count; ++index) {
      values[index] = arguments_[index]->evaluate(frame);
      if (failed(values[index])) return failure();
    }
    for (const Candidate& candidate : candidates_) {
      int fits = 1;
      for (std::size_t index = 0; index < count; ++index) {
        fits &= candidate.kinds[index] >> static_cast<int>(values[index].kind());
      }
      if (fits != 0) return candidate.call(here(frame), {values.data(), count});
    }
    return no_overload(here(frame), name_, {values.data(), count});
  }

 private:
  std::string name_;
  Nodes arguments_;
  std::vector<Candidate> candidates_;
};

}  // namespace

NodePointer make_call(std::uint32_t offset, std::string name, Nodes arguments,
                      std::vector<Candidate> candidates) {
  const auto with_room = [&]<std::size_t Room>() {
    return NodePointer(
        new CallNode<Room>(offset, std::move(name), std::move(arguments), std::move(candidates)));
  };
  if (arguments.size() == 1) return with_room.operator()<1>();
  if (arguments.size() == 2) return with_room.operator()<2>();
  return with_room.operator()<max_arguments>();
}

NodePointer make_list(std::uint32_t offset, Nodes elements) {
  return make_node(offset, [elements = std::move(elements)](Frame& frame) {
    auto* const values = frame.allocate<QueryValue>(elements.size());
    for (std::size_t index = 0; index < elements.size(); ++index) {
      if (failed(*std::construct_at(values + index, elements[index]->evaluate(frame)))) {
        return failure();
      }
    }
    return Values::span(QueryKind::list, values, elements.size());
  });
}

NodePointer make_map(std::uint32_t offset, Nodes parts) {
  return make_node(offset, [offset, parts = std::move(parts)](Frame& frame) {
    const std::size_t count = parts.size() / 2;
    auto* const pairs = frame.allocate<Pair>(count, map_entry_size);
    for (std::size_t index = 0; index < count; ++index) {
      const QueryValue key = parts[2 * index]->evaluate(frame);
      const QueryValue value = failed(key) ? key : parts[2 * index + 1]->evaluate(frame);
      if (failed(value)) return value;
      frame.charge(lookup_cost(key));
      std::construct_at(pairs + index, key, value);
    }
    frame.offset = offset;
    const Result<QueryValue> map = finish_map(pairs, count);
    return map ? *map : frame.fail(map.error());
  });
}

NodePointer make_message(std::uint32_t offset, const MessageType& type, std::vector<Field> fields,
                         Nodes values) {
  return make_node(
      offset, [offset, type, fields = std::move(fields), values = std::move(values)](Frame& frame) {
        MessageBuilder builder(frame, type);
        for (std::size_t index = 0; index < fields.size(); ++index) {
          const QueryValue value = values[index]->evaluate(frame);
          frame.offset = offset;
          if (failed(value) || !builder.set(fields[index], value)) return failure();
        }
        return std::move(builder).finish();
      });
}

}  // namespace dynmsg::detail::cel

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "runtime/query/functions/overload.hpp"
#include "runtime/query/value/frame.hpp"
#include "runtime/query/value/scalar_reader.hpp"

// A planned expression is a tree of these nodes. Each checks the kinds that it gets, so a wrong
// static type can cost time but never safety.

namespace dynmsg::detail::cel {

class RecordTest;

/// Immutable. `offset` is the byte of the text that its errors point to.
class Node {
 public:
  explicit Node(std::uint32_t offset) : offset_(offset) {}
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  virtual ~Node() = default;

  [[nodiscard]] virtual QueryValue evaluate(Frame& frame) const = 0;
  /// Not null if the node only reads a scalar of the record, for which it needs no frame.
  [[nodiscard]] virtual const ScalarReader* record_scalar() const { return nullptr; }
  [[nodiscard]] virtual const RecordTest* record_test() const { return nullptr; }

 protected:
  /// The frame, with this node as the place of errors.
  Frame& here(Frame& frame) const {
    frame.offset = offset_;
    return frame;
  }

 private:
  std::uint32_t offset_;
};

/// A condition on the record alone, which needs no frame and cannot fail.
class RecordTest : public Node {
 public:
  RecordTest() : Node(0) {}

  [[nodiscard]] virtual bool holds(const MessageView& record) const = 0;
  [[nodiscard]] const RecordTest* record_test() const final { return this; }
};

using NodePointer = std::unique_ptr<const Node>;
using Nodes = std::vector<NodePointer>;

/// A node that calls `body(frame)`.
template <class Body>
[[nodiscard]] NodePointer make_node(std::uint32_t offset, Body body) {
  class Closure final : public Node {
   public:
    Closure(std::uint32_t place, Body&& given) : Node(place), body_(std::move(given)) {}
    QueryValue evaluate(Frame& frame) const override { return body_(here(frame)); }

   private:
    Body body_;
  };
  return NodePointer(new Closure(offset, std::move(body)));
}

// Reading: access.cpp

/// What a selection or an index gives.
enum class Reading : std::uint8_t {
  value,
  value_or_null,  ///< Null where something is unset or absent, or where the operand is null.
  presence,
};

[[nodiscard]] NodePointer make_record_field(std::uint32_t offset, Field field, Reading reading);
/// `field` is what `name` means in the type that the operand is expected to have.
[[nodiscard]] NodePointer make_select(std::uint32_t offset, NodePointer operand, std::string name,
                                      std::optional<Field> field, Reading reading);
[[nodiscard]] NodePointer make_index(std::uint32_t offset, NodePointer container, NodePointer key,
                                     Reading reading);

// Logic and comparisons: operators.cpp

/// `||` if `decisive` is true, and `&&` if it is false.
[[nodiscard]] NodePointer make_logic(std::uint32_t offset, bool decisive, Nodes operands);
[[nodiscard]] NodePointer make_conditional(std::uint32_t offset, Nodes operands);
/// `symbol` is one of `== != < <= > >=`.
[[nodiscard]] NodePointer make_comparison(std::uint32_t offset, std::string_view symbol,
                                          NodePointer left, NodePointer right);
/// The same for a number in the record and a constant. Null if they are of other kinds.
[[nodiscard]] NodePointer make_field_comparison(std::string_view symbol, Field field,
                                                const QueryValue& constant);
[[nodiscard]] NodePointer make_membership(std::uint32_t offset, NodePointer element,
                                          NodePointer container);

/// Leaves an error in the frame unless the value is one already.
[[nodiscard]] QueryValue not_a_bool(Frame& frame, const QueryValue& value);

// Calls and literals: calls.cpp

inline constexpr std::size_t max_arguments = 8;

/// An overload that a call may turn out to need.
struct Candidate {
  std::array<std::uint16_t, max_arguments> kinds{};  ///< For each argument, a bit for each kind.
  Implementation call;
};

[[nodiscard]] NodePointer make_call(std::uint32_t offset, std::string name, Nodes arguments,
                                    std::vector<Candidate> candidates);
[[nodiscard]] NodePointer make_list(std::uint32_t offset, Nodes elements);
/// Keys and values in turn.
[[nodiscard]] NodePointer make_map(std::uint32_t offset, Nodes parts);
[[nodiscard]] NodePointer make_message(std::uint32_t offset, const MessageType& type,
                                       std::vector<Field> fields, Nodes values);

// Comprehensions: loops.cpp

struct Loop {
  enum class Sort : std::uint8_t { all, exists, exists_one, to_list, to_map };

  Sort sort = Sort::all;
  std::size_t slot = 0;  ///< In `Frame::locals`, of the first variable.
  bool has_two_variables = false;
  std::uint64_t step_cost = 0;
  NodePointer range;
  NodePointer condition;  ///< May be null, when something is collected.
  NodePointer transform;  ///< If null, the first variable is collected.
};

[[nodiscard]] NodePointer make_loop(std::uint32_t offset, Loop loop);

}  // namespace dynmsg::detail::cel

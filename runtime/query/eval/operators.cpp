#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include <fmt/format.h>

#include "runtime/query/eval/node.hpp"
#include "runtime/query/value/compare.hpp"
#include "runtime/query/value/maps.hpp"
#include "runtime/query/value/print.hpp"

namespace dynmsg::detail::cel {
namespace {

/// The orders for which a relation holds.
class Relation {
 public:
  explicit Relation(std::string_view symbol) {
    const auto bit = [](Order order) { return static_cast<int>(order); };
    if (symbol.starts_with('<')) orders_ |= bit(Order::less);
    if (symbol.starts_with('>')) orders_ |= bit(Order::greater);
    if (symbol.ends_with('=')) orders_ |= bit(Order::equal);
    if (symbol == "!=") orders_ = ~bit(Order::equal);
  }
  [[nodiscard]] bool holds(Order order) const { return (orders_ & static_cast<int>(order)) != 0; }

 private:
  int orders_ = 0;
};

/// The commonest filter, read straight from the record's memory.
template <class Stored, class Compared, class Holds>
class FieldComparison final : public RecordTest {
 public:
  FieldComparison(Field field, Compared constant)
      : layout_(layout_of(std::bit_cast<const FieldDef*>(field))), constant_(constant) {}

  bool holds(const MessageView& record) const override {
    using Bits = std::conditional_t<sizeof(Stored) == 4, std::uint32_t, std::uint64_t>;
    const std::uint64_t bits = layout_.cell_in(std::bit_cast<Source>(record).data).bits;
    const auto number = static_cast<Compared>(std::bit_cast<Stored>(static_cast<Bits>(bits)));
    return Holds{}(number, constant_);
  }
  QueryValue evaluate(Frame& frame) const override { return holds(*frame.record); }

 private:
  const FieldLayout& layout_;
  Compared constant_;
};

template <class Stored, class Compared>
NodePointer compare_field(std::string_view symbol, Field field, Compared constant) {
  const auto with = [&]<class Holds>(Holds) {
    return NodePointer(new FieldComparison<Stored, Compared, Holds>(field, constant));
  };
  if (symbol == "<") return with(std::less{});
  if (symbol == "<=") return with(std::less_equal{});
  if (symbol == ">") return with(std::greater{});
  if (symbol == ">=") return with(std::greater_equal{});
  return symbol == "==" ? with(std::equal_to{}) : with(std::not_equal_to{});
}

/// Evaluates both operands, and unless one fails, gives them to `combine`.
template <class Combine>
NodePointer make_binary(std::uint32_t offset, NodePointer left, NodePointer right,
                        Combine combine) {
  return make_node(offset,
                   [offset, combine, left = std::move(left),
                    right = std::move(right)](Frame& frame) -> QueryValue {
                     const QueryValue first = left->evaluate(frame);
                     if (failed(first)) return first;
                     const QueryValue second = right->evaluate(frame);
                     if (failed(second)) return second;
                     frame.offset = offset;
                     return combine(frame, first, second);
                   });
}

QueryValue is_member(Frame& frame, const QueryValue& element, const QueryValue& container) {
  if (container.kind() == QueryKind::map) {
    frame.charge(lookup_cost(element));
    return find_in_map(container, element).has_value();
  }
  if (container.kind() != QueryKind::list) {
    return frame.fail(ErrorCode::type_mismatch,
                      fmt::format("\"in\" takes a list or a map, not {}", type_name(container)));
  }
  for (std::size_t index = 0, size = container.size(); index < size; ++index) {
    frame.charge(2);
    if (equal(frame, element, element_at(container, index))) return true;
  }
  return false;
}

}  // namespace

QueryValue not_a_bool(Frame& frame, const QueryValue& value) {
  if (failed(value)) return value;
  return frame.fail(ErrorCode::type_mismatch,
                    fmt::format("expected a value of type bool, found {}", type_name(value)));
}

NodePointer make_logic(std::uint32_t offset, bool decisive, Nodes operands) {
  return make_node(offset, [offset, decisive, operands = std::move(operands)](Frame& frame) {
    std::optional<Error> first_error;
    for (const NodePointer& operand : operands) {
      const QueryValue value = operand->evaluate(frame);
      if (value.kind() == QueryKind::boolean) [[likely]] {
        if (value.as<bool>() == decisive) return value;
      } else if (!first_error) {
        frame.offset = offset;
        (void)not_a_bool(frame, value);
        first_error = frame.error;
      }
    }
    if (!first_error) return QueryValue(!decisive);
    frame.error = first_error;
    return failure();
  });
}

NodePointer make_conditional(std::uint32_t offset, Nodes operands) {
  return make_node(offset, [offset, operands = std::move(operands)](Frame& frame) {
    const QueryValue condition = operands[0]->evaluate(frame);
    frame.offset = offset;
    if (condition.kind() != QueryKind::boolean) return not_a_bool(frame, condition);
    return operands[condition.as<bool>() ? 1 : 2]->evaluate(frame);
  });
}

NodePointer make_comparison(std::uint32_t offset, std::string_view symbol, NodePointer left,
                            NodePointer right) {
  if (symbol == "==" || symbol == "!=") {
    return make_binary(
        offset, std::move(left), std::move(right),
        [wanted = symbol == "=="](Frame& frame, const QueryValue& first, const QueryValue& second) {
          return equal(frame, first, second) == wanted;
        });
  }
  const auto compare = [relation = Relation(symbol)](Frame& frame, const QueryValue& first,
                                                     const QueryValue& second) -> QueryValue {
    const Order order = order_of(first, second);
    if (order == Order::none) {
      return frame.fail(ErrorCode::type_mismatch, fmt::format("{} and {} have no order",
                                                              type_name(first), type_name(second)));
    }
    if (!is_self_contained(first.kind())) {
      frame.charge(std::min(text_of(first).size(), text_of(second).size()) / 16);
    }
    return relation.holds(order);
  };
  return make_binary(offset, std::move(left), std::move(right), compare);
}

NodePointer make_field_comparison(std::string_view symbol, Field field,
                                  const QueryValue& constant) {
  if (!is_number(constant.kind())) return nullptr;
  const bool is_real = constant.kind() == QueryKind::float64;
  const double real = as_double(constant);
  switch (layout_of(std::bit_cast<const FieldDef*>(field)).whole_kind) {
    case ValueKind::float32: return compare_field<float>(symbol, field, real);
    case ValueKind::float64: return compare_field<double>(symbol, field, real);
    case ValueKind::signed_integer:
    case ValueKind::enumeration:
      if (is_real) return compare_field<std::int64_t>(symbol, field, real);
      if (const std::optional<Value> same = as_key(constant, FieldKind::int64)) {
        return compare_field<std::int64_t>(symbol, field, same->as<std::int64_t>());
      }
      return nullptr;
    case ValueKind::unsigned_integer:
      if (is_real) return compare_field<std::uint64_t>(symbol, field, real);
      if (const std::optional<Value> same = as_key(constant, FieldKind::uint64)) {
        return compare_field<std::uint64_t>(symbol, field, same->as<std::uint64_t>());
      }
      return nullptr;
    default: return nullptr;
  }
}

NodePointer make_membership(std::uint32_t offset, NodePointer element, NodePointer container) {
  return make_binary(offset, std::move(element), std::move(container), is_member);
}

}  // namespace dynmsg::detail::cel

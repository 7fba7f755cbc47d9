#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "runtime/query/eval/node.hpp"
#include "runtime/query/value/maps.hpp"
#include "runtime/query/value/print.hpp"

namespace dynmsg::detail::cel {
namespace {

class LoopNode final : public Node {
 public:
  LoopNode(std::uint32_t offset, Loop loop) : Node(offset), loop_(std::move(loop)) {}

  QueryValue evaluate(Frame& frame) const override {
    const QueryValue range = loop_.range->evaluate(frame);
    if (failed(range)) return range;
    if (range.kind() != QueryKind::list && range.kind() != QueryKind::map) {
      return here(frame).fail(ErrorCode::type_mismatch,
                              fmt::format("cannot loop over a value of type {}", type_name(range)));
    }
    switch (loop_.sort) {
      case Loop::Sort::all: return search(frame, range, false);
      case Loop::Sort::exists: return search(frame, range, true);
      case Loop::Sort::exists_one: return count(frame, range);
      case Loop::Sort::to_list: return collect_list(frame, range);
      default: return collect_map(frame, range);
    }
  }

 private:
  /// Binds the variables for each element, and calls `step` with the first while it returns true.
  template <class Step>
  bool each(Frame& frame, const QueryValue& range, Step step) const {
    const auto visit = [&](const QueryValue& first, const QueryValue& second) {
      here(frame).charge(loop_.step_cost);
      frame.locals[loop_.slot] = &first;
      if (loop_.has_two_variables) frame.locals[loop_.slot + 1] = &second;
      return step(first);
    };
    if (range.kind() == QueryKind::map) return each_entry(range, visit);
    for (std::size_t index = 0, size = range.size(); index < size; ++index) {
      const QueryValue element = element_at(range, index);
      if (!visit(loop_.has_two_variables ? static_cast<std::int64_t>(index) : element, element)) {
        return false;
      }
    }
    return true;
  }

  /// Nothing on an error. Frees what the condition made.
  std::optional<bool> test(Frame& frame) const {
    if (!loop_.condition) return true;
    const Storage::Mark mark = Storage::mark(frame.arena);
    const QueryValue value = loop_.condition->evaluate(frame);
    std::optional<bool> verdict;
    if (value.kind() == QueryKind::boolean) {
      verdict = value.as<bool>();
    } else {
      (void)not_a_bool(here(frame), value);
    }
    Storage::rewind(frame.arena, mark);
    return verdict;
  }

  /// As in `||` and `&&`, a decisive element outweighs any error.
  QueryValue search(Frame& frame, const QueryValue& range, bool decisive) const {
    std::optional<Error> first_error;
    const bool is_undecided = each(frame, range, [&](const QueryValue&) {
      const std::optional<bool> verdict = test(frame);
      if (!verdict && !first_error) first_error = frame.error;
      return verdict != decisive;
    });
    if (!is_undecided) return decisive;
    if (!first_error) return !decisive;
    frame.error = first_error;
    return failure();
  }

  QueryValue count(Frame& frame, const QueryValue& range) const {
    std::size_t found = 0;
    const bool is_whole = each(frame, range, [&](const QueryValue&) {
      const std::optional<bool> verdict = test(frame);
      if (verdict == true) ++found;
      return verdict.has_value();
    });
    return is_whole ? found == 1 : failure();
  }

  /// Calls `keep(first variable, result)` for each element that passes. False on an error.
  template <class Keep>
  bool collect(Frame& frame, const QueryValue& range, Keep keep) const {
    return each(frame, range, [&](const QueryValue& first) {
      const std::optional<bool> verdict = test(frame);
      if (verdict != true) return verdict.has_value();
      const Storage::Mark mark = Storage::mark(frame.arena);
      const QueryValue result = loop_.transform ? loop_.transform->evaluate(frame) : first;
      if (is_self_contained(result.kind())) Storage::rewind(frame.arena, mark);
      keep(first, result);
      return !failed(result);
    });
  }

  QueryValue collect_list(Frame& frame, const QueryValue& range) const {
    auto* const elements = here(frame).allocate<QueryValue>(range.size());
    std::size_t size = 0;
    const bool is_whole = collect(frame, range, [&](const QueryValue&, const QueryValue& result) {
      std::construct_at(elements + size++, result);
    });
    return is_whole ? Values::span(QueryKind::list, elements, size) : failure();
  }

  QueryValue collect_map(Frame& frame, const QueryValue& range) const {
    auto* const pairs = here(frame).allocate<Pair>(range.size(), map_entry_size);
    std::size_t size = 0;
    const bool is_whole =
        collect(frame, range, [&](const QueryValue& key, const QueryValue& result) {
          frame.charge(4 * lookup_cost(key));
          std::construct_at(pairs + size++, key, result);
        });
    return is_whole ? finish_map(pairs, size).value() : failure();
  }

  Loop loop_;
};

}  // namespace

NodePointer make_loop(std::uint32_t offset, Loop loop) {
  return NodePointer(new LoopNode(offset, std::move(loop)));
}

}  // namespace dynmsg::detail::cel

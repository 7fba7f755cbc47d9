#include <dynmsg/path.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "runtime/base/access.hpp"
#include "runtime/message/values.hpp"
#include "runtime/path/path_plan.hpp"

// A path that names one field at each step needs no automaton, and so no memory.

namespace dynmsg {
namespace detail {
namespace {

const Choice& sole_choice(const PathStep& step) { return step.choices.begin()->second.front(); }

bool is_direct(const PathPlan& plan) {
  constexpr std::size_t most_steps = 64;  // The walk recurses once for each.
  if (plan.options.unpack_any || plan.steps.empty() || plan.steps.size() > most_steps) return false;
  return std::none_of(plan.steps.begin(), plan.steps.end(),
                      [](const PathStep& step) { return step.anywhere; });
}

/// For a message of the plan's own schema.
struct DirectWalk {
  std::vector<Value>& values;
  bool defaults;

  void run(std::span<const PathStep> steps, Source holder) const {
    const Choice& choice = sole_choice(steps.front());
    const FieldDef& field = *choice.field;
    const auto take = [&](const Value& value) {
      if (steps.size() > 1) return run(steps.subspan(1), Access::source(value.as<MessageView>()));
      values.emplace_back(false) = value;  // Unlike `push_back`, this keeps it in registers.
    };
    if (choice.pick == Pick::whole) {
      if (field.cardinality != Cardinality::single || !field.has_presence || defaults ||
          is_set(holder.data, field)) {
        take(field_value(holder.data, field));
      }
    } else if (choice.pick == Pick::key) {
      const auto map = field_value(holder.data, field).as<MapView>();
      if (const auto value = map.find(choice.key.value(field))) take(*value);
    } else if (choice.pick == Pick::index) {
      const Cell list = read(holder.data, field);
      const auto at = static_cast<std::size_t>(choice.index) + (choice.index < 0 ? list.size : 0);
      if (at < list.size) take(to_value(field, element(list, field.kind, at)));
    } else if (choice.pick == Pick::each) {
      const Cell all = read(holder.data, field);
      for (std::size_t at = 0; at < all.size; ++at) {
        if (field.cardinality == Cardinality::list) {
          take(to_value(field, element(all, field.kind, at)));
        } else if (!all.entries[at].is_gap()) {
          take(to_value(field.map_value(), all.entries[at].value));
        }
      }
    }
  }
};

}  // namespace
}  // namespace detail

void Path::select_into(std::vector<Value>& values, MessageView message,
                       const SelectOptions& options) const {
  const detail::Source root = detail::Access::source(message);
  if (root.type == &detail::Access::def(plan_->type) && detail::is_direct(*plan_)) {
    values.clear();
    detail::DirectWalk{values, options.defaults}.run(plan_->steps, root);
  } else {
    values = select(message, options);
  }
}

}  // namespace dynmsg

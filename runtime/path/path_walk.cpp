#include "runtime/path/path_walk.hpp"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "runtime/base/access.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/message/any_type.hpp"
#include "runtime/message/paths.hpp"
#include "runtime/message/values.hpp"

namespace dynmsg::detail {
namespace {

/// One step's interest in one field.
struct Move {
  std::size_t step;
  const Choice* choice;
};

/// A field whose values are still to be visited.
struct PendingField {
  PathSpot spot;
  std::size_t moves_begin;
  std::size_t moves_end;
  std::size_t path_size;  ///< Of the holder's path.
  bool started = false;
  std::size_t position = 0;
  std::size_t end = 0;
};

std::optional<std::size_t> position_of(std::int64_t index, std::size_t size) {
  const auto count = static_cast<std::int64_t>(size);
  if (index >= count || index < -count) return std::nullopt;
  return static_cast<std::size_t>(index < 0 ? count + index : index);
}

std::optional<Value> value_under_key(const PathSpot& spot, const OwnedKey& key) {
  return field_value(spot.holder.data, *spot.field).as<MapView>().find(key.value(*spot.field));
}

class Walker {
 public:
  Walker(const PathPlan& plan, const PathWalk& walk) : plan_(plan), walk_(walk) {}

  void run(Source root) {
    steps_ = {0};
    enter({root, Access::def(plan_.type), 0, 0}, nullptr);
    while (!pending_.empty() && !(unpacks() && walk_.payloads->failure)) {
      PendingField& top = pending_.back();
      moves_.resize(top.moves_end);
      if (!top.started) {
        start(top);
      } else if (top.position == top.end) {
        pending_.pop_back();
      } else {
        ++top.position;
        visit_element(top, top.position - 1);
      }
    }
  }

 private:
  struct Visited {
    Source message;
    const MessageDef& planned;  ///< The message's type as the plan's schema has it.
    std::size_t depth;
    std::size_t tree;
  };

  [[nodiscard]] bool unpacks() const {
    return plan_.options.unpack_any && walk_.payloads != nullptr;
  }

  /// `spot` is where the message is held, or null at the top.
  void enter(const Visited& visited, const PathSpot* spot) {
    if (visited.planned.well_known != WellKnown::any) return queue_fields(visited, nullptr);
    enter_any(visited, spot != nullptr ? std::optional(*spot) : std::nullopt);
  }

  /// Recurses only for an `Any` that is itself a payload, which the depth limit bounds.
  void enter_any(const Visited& any, const std::optional<PathSpot>& spot) {
    const auto own = [&](std::size_t index) {
      return read(any.message.data, any.message.type->fields[index]).text();
    };
    const auto some_step = [&](auto holds) {
      return std::any_of(steps_.begin(), steps_.end(),
                         [&](std::size_t step) { return holds(plan_.steps[step]); });
    };
    const MessageDef* type = unpacks() ? resolve_type_url(*any.planned.schema, own(0)) : nullptr;
    const auto looks_inside = [&](const PathStep& step) {
      return step.anywhere || (unpacks() && step.choices_in(any.planned).empty());
    };
    const auto may_match = [&](const PathStep& step) {
      return type == &any.planned || type == step.payload_type || !step.choices_in(*type).empty();
    };
    if (type == nullptr) {
      if (walk_.skipped && !own(1).empty() && some_step(looks_inside)) walk_.skipped(any.message);
    } else if (some_step(may_match)) {
      enter_payload(any, *type, spot);
    }
    queue_fields(any, type);
  }

  void enter_payload(const Visited& any, const MessageDef& type,
                     const std::optional<PathSpot>& spot) {
    OpenPayloads& payloads = *walk_.payloads;
    const OpenPayload* payload =
        payloads.open(any.message, type, any.tree, spot, plan_.options.limits);
    if (payload == nullptr) {
      if (walk_.path == nullptr) return;
      std::string path = *walk_.path;
      const std::string& inside = payloads.failure->place().path;
      path += (path.empty() || inside.empty() ? "" : ".") + inside;
      payloads.failure = payloads.failure->with_place({.path = path});
      return;
    }
    const Visited content{Access::source(payload->message), type, any.depth + 1,
                          payloads.all.size()};
    const std::vector<std::size_t> outer_steps = std::exchange(steps_, {});
    for (const std::size_t step : outer_steps) {
      add_step(step);
      if (plan_.steps[step].payload_type != &type) continue;
      if (step + 1 < plan_.steps.size()) {
        add_step(step + 1);
      } else {
        walk_.found({content.message, nullptr, content.depth, content.tree},
                    Access::make<MessageView>(content.message));
      }
    }
    enter(content, spot ? &*spot : nullptr);
    steps_ = outer_steps;
  }

  /// Whether an unpacked `Any` hides its own field from the step, in favour of the payload's.
  [[nodiscard]] bool is_hidden(const PathStep& step, const FieldDef& field,
                               const MessageDef* payload) const {
    if (field.parent->well_known != WellKnown::any || !unpacks()) return false;
    if (step.anywhere) return field.index == 1;
    return payload != nullptr && !step.choices_in(*payload).empty();
  }

  /// Queues the fields in which `steps_` are interested. `payload` is the type inside an `Any`.
  void queue_fields(const Visited& visited, const MessageDef* payload) {
    const auto& [message, planned, depth, tree] = visited;
    const std::size_t first = moves_.size();
    for (const std::size_t step : steps_) {
      for (const Choice& choice : plan_.steps[step].choices_in(planned)) {
        if (is_hidden(plan_.steps[step], *choice.field, payload)) continue;
        const PathSpot spot{message, &message.type->fields[choice.field->index], depth, tree};
        if (plan_.steps[step].anywhere ? is_set(message.data, *spot.field) : exists(spot, choice)) {
          moves_.push_back({step, &choice});
        } else if (walk_.missing && !plan_.steps[step].anywhere) {
          walk_.missing(spot, step, choice);
        }
      }
    }
    // The lowest field goes on top of the stack, and each field's steps stay in ascending order.
    std::sort(moves_.begin() + static_cast<std::ptrdiff_t>(first), moves_.end(),
              [](const Move& left, const Move& right) {
                return std::pair(right.choice->field->index, left.step) <
                       std::pair(left.choice->field->index, right.step);
              });
    const std::size_t path_size = walk_.path != nullptr ? walk_.path->size() : 0;
    for (std::size_t begin = first, end = first; begin < moves_.size(); begin = end) {
      const FieldDef* field = moves_[begin].choice->field;
      while (end < moves_.size() && moves_[end].choice->field == field) ++end;
      pending_.push_back(
          {{message, &message.type->fields[field->index], depth, tree}, begin, end, path_size});
    }
  }

  [[nodiscard]] bool exists(const PathSpot& spot, const Choice& choice) const {
    const FieldDef& field = *spot.field;
    switch (choice.pick) {
      case Pick::whole:
        return field.cardinality != Cardinality::single || !field.has_presence || walk_.defaults ||
               is_set(spot.holder.data, field);
      case Pick::index:
        return position_of(choice.index, read(spot.holder.data, field).size).has_value();
      case Pick::key: return value_under_key(spot, choice.key).has_value();
      case Pick::append: return false;
      default: return true;
    }
  }

  /// Visits the field as a whole, and decides which of its elements need a look.
  void start(PendingField& pending) {
    pending.started = true;
    const PathSpot& spot = pending.spot;
    const Choice& first = *moves_[pending.moves_begin].choice;
    const bool alone = pending.moves_end - pending.moves_begin == 1 && !first.search_inside;

    if (alone && first.pick == Pick::key) {
      // A lookup, not a scan.
      PathSpot entry = spot;
      entry.is_element = true;
      entry.key = first.key.cell(*spot.field);
      if (const auto value = value_under_key(spot, first.key)) visit(pending, entry, *value);
      return;
    }
    if (spot.field->cardinality != Cardinality::single) {
      pending.end = read(spot.holder.data, *spot.field).size;
      if (alone && first.pick == Pick::whole) pending.end = 0;
      if (alone && first.pick == Pick::index) {
        const std::size_t size = pending.end;
        pending.position = position_of(first.index, size).value_or(size);
        pending.end = std::min(pending.position + 1, size);
      }
    }
    visit(pending, spot, field_value(spot.holder.data, *spot.field));
  }

  void visit_element(const PendingField& pending, std::size_t position) {
    PathSpot spot = pending.spot;
    spot.is_element = true;
    const FieldDef& field = *spot.field;
    const Cell container = read(spot.holder.data, field);
    if (field.cardinality == Cardinality::list) {
      spot.index = position;
      visit(pending, spot, to_value(field, element(container, field.kind, position)));
    } else if (const Entry& entry = container.entries[position]; !entry.is_gap()) {
      spot.key = entry.key;
      visit(pending, spot, to_value(field.map_value(), entry.value));
    }
  }

  [[nodiscard]] static bool picks(const Choice& choice, const PathSpot& spot) {
    if (!spot.is_element) return choice.pick == Pick::whole;
    switch (choice.pick) {
      case Pick::each: return true;
      case Pick::index:
        return position_of(choice.index, read(spot.holder.data, *spot.field).size) == spot.index;
      case Pick::key: return choice.key.equals(*spot.field, spot.key);
      default: return false;
    }
  }

  /// Entering a message may move `pending` and `spot`, so that comes last.
  void visit(const PendingField& pending, const PathSpot& spot, Value value) {
    const bool is_message = value.kind() == ValueKind::message;
    bool matched = false;
    steps_.clear();
    for (std::size_t at = pending.moves_begin; at < pending.moves_end; ++at) {
      const auto [step, choice] = moves_[at];
      if (is_message && choice->search_inside) add_step(step);
      if (!picks(*choice, spot)) continue;
      if (step + 1 == plan_.steps.size()) {
        matched = true;
      } else if (is_message) {
        add_step(step + 1);
      }
    }
    if (!matched && steps_.empty()) return;

    if (walk_.path != nullptr) spell(pending.path_size, spot);
    if (matched) walk_.found(spot, value);
    if (steps_.empty()) return;
    const FieldDef& planned = *moves_[pending.moves_begin].choice->field;
    enter({Access::source(value.as<MessageView>()), *element_field(planned).message, spot.depth + 1,
           spot.tree},
          &spot);
  }

  void add_step(std::size_t step) {
    if (steps_.empty() || steps_.back() != step) steps_.push_back(step);
  }

  void spell(std::size_t holder_size, const PathSpot& spot) const {
    std::string& path = *walk_.path;
    path.resize(holder_size);
    add_field_step(path, *spot.field);
    if (!spot.is_element) return;
    if (spot.field->cardinality == Cardinality::list) {
      add_index_step(path, spot.index);
    } else {
      add_key_step(path, *spot.field, spot.key);
    }
  }

  const PathPlan& plan_;
  const PathWalk& walk_;
  std::vector<PendingField> pending_;
  std::vector<Move> moves_;         // A stack, of which each pending field has a range.
  std::vector<std::size_t> steps_;  // Ascending: those that may be taken in the next message.
};

}  // namespace

const OpenPayload* OpenPayloads::open(Source any, const MessageDef& type, std::size_t parent_tree,
                                      const std::optional<PathSpot>& spot, const Limits& limits) {
  const std::string_view bytes = read(any.data, any.type->fields[1]).text();
  if (parent_tree == 0) outer_bytes += read(any.data, any.type->fields[0]).size + bytes.size();
  const std::size_t level = parent_tree == 0 ? 0 : all[parent_tree - 1].level + 1;
  const std::size_t most = memory_limit(limits, outer_bytes);
  if (level >= depth_limit(limits) || memory >= most) {
    failure = memory >= most ? too_much_memory(most) : too_deep(depth_limit(limits));
    return nullptr;
  }
  const Limits left{depth_limit(limits) - level - 1, limits.max_size, most - memory};
  auto message = Access::make<MessageType>(&type).parse(
      bytes, {.allow_partial = true, .borrow = true, .limits = left});
  if (!message) {
    const Error& error = message.error();
    failure =
        Error(error.code(), fmt::format("in an Any's {}: {}", type.full_name, error.message()),
              {.path = error.place().path}, error.hint());
    return nullptr;
  }
  memory += message->space_used();
  all.push_back({std::move(*message), any, parent_tree, level, spot});
  return &all.back();
}

void require_type(const MessageType& planned, const MessageDef& type, std::string_view noun) {
  if (same_type(Access::def(planned), type)) return;
  const bool same_name = planned.full_name() == type.full_name;
  raise({ErrorCode::type_mismatch,
         fmt::format("the {} is for {}, but the message is of {} {}", noun, planned.full_name(),
                     same_name ? "another version of" : "type", type.full_name)});
}

void walk_path(const PathPlan& plan, Source root, const PathWalk& walk) {
  Walker(plan, walk).run(root);
}

}  // namespace dynmsg::detail

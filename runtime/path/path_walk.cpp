#include "runtime/path/path_walk.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include <fmt/format.h>

#include "runtime/base/access.hpp"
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
    enter(root, Access::def(plan_.type), 0);
    while (!pending_.empty()) {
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
  /// Queues the fields in which `steps_` are interested. `planned` is the message's type as the
  /// plan's schema has it.
  void enter(Source message, const MessageDef& planned, std::size_t depth) {
    const std::size_t first = moves_.size();
    for (const std::size_t step : steps_) {
      for (const Choice& choice : plan_.steps[step].choices_in(planned)) {
        const PathSpot spot{message, &message.type->fields[choice.field->index], depth};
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
          {{message, &message.type->fields[field->index], depth}, begin, end, path_size});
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
    enter(Access::source(value.as<MessageView>()), *element_field(planned).message, spot.depth + 1);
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

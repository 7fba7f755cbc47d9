#include <dynmsg/stats.hpp>

#include <algorithm>
#include <compare>
#include <deque>
#include <map>
#include <unordered_map>
#include <utility>

#include "runtime/base/access.hpp"
#include "runtime/message/paths.hpp"
#include "runtime/path/path_plan.hpp"
#include "runtime/wire/typed_cursor.hpp"

namespace dynmsg {
namespace detail {
namespace {

constexpr std::size_t most_rows = 5000;
constexpr std::size_t most_unknown_numbers = 32;

/// One row while it is being counted.
struct Tally {
  StatsRow row;
  std::size_t position = 0;  ///< Among all tallies.
  Tally* parent = nullptr;
  /// Of the messages that it holds, if any, and the tally under which their fields are counted.
  const MessageDef* type = nullptr;
  Tally* home = nullptr;
  std::uint64_t messages_inside = 0;
  std::vector<Tally*> parts{};  ///< In the order in which they were met.
  /// Those among them that stand for a field, or by its negated number, for an unknown one.
  std::map<std::int32_t, Tally*> by_number{};
  std::size_t unknown_numbers = 0;
  /// For a map: its entries by subscript, and their keys.
  std::map<std::string, Tally*> by_key{};
  Tally* keys = nullptr;
};

/// That a message had a field of this tally, or with `as_piece`, that it was a piece of a
/// submessage which is counted there.
struct Occurrence {
  Tally* tally;
  std::uint64_t message_id;
  bool as_piece = false;

  auto operator<=>(const Occurrence& other) const = default;
};

/// The same for all pieces of a submessage, and otherwise different within one list element.
std::uint64_t submessage_id(std::uint64_t holder_id, const FieldDef& field) {
  return (holder_id + static_cast<std::uint64_t>(field.number)) * 0x9e3779b97f4a7c15;
}

}  // namespace
}  // namespace detail

using namespace detail;

/// Walks only what the parser has accepted, which bounds its recursion.
class Stats::State {
 public:
  State(const MessageType& type, const StatsOptions& options) : options_(options), message_(type) {
    Tally& root = tallies_.emplace_back();
    hold(root, &Access::def(type));
  }

  [[nodiscard]] std::unique_ptr<State> branch() const {
    auto copy = std::make_unique<State>(message_.type(), options_);
    copy->trunk_ = this;
    copy->trunk_size_ = tallies_.size();
    copy->tallies_ = tallies_;
    copy->first_of_type_ = first_of_type_;
    const auto repoint = [&](Tally*& tally) {
      if (tally != nullptr) tally = &copy->tallies_[tally->position];
    };
    for (auto& [type, first] : copy->first_of_type_) repoint(first);
    for (Tally& tally : copy->tallies_) {
      for (Tally** link : {&tally.parent, &tally.home, &tally.keys}) repoint(*link);
      for (Tally*& part : tally.parts) repoint(part);
      for (auto& [number, part] : tally.by_number) repoint(part);
      for (auto& [key, part] : tally.by_key) repoint(part);
      tally.messages_inside = tally.row.own_bytes = tally.row.count = tally.row.set_in = 0;
    }
    return copy;
  }

  bool merge(const State& branch) {
    if (branch.trunk_ != this || branch.trunk_size_ > tallies_.size()) {
      raise({ErrorCode::invalid_argument, "these statistics are a branch of others"});
    }
    if (branch.tallies_.size() != branch.trunk_size_) return false;
    for (const Tally& from : branch.tallies_) {
      Tally& to = tallies_[from.position];
      to.messages_inside += from.messages_inside;
      to.row.own_bytes += from.row.own_bytes;
      to.row.count += from.row.count;
      to.row.set_in += from.row.set_in;
    }
    records += branch.records;
    bytes += branch.bytes;
    return true;
  }

  Result<void> add(std::string_view record) {
    auto parsed = message_.parse(record, {.allow_partial = true, .limits = options_.limits});
    if (!parsed) return parsed;
    count_element(tallies_.front(), {tallies_.front().type, record});
    ++records;
    bytes += record.size();
    return {};
  }

  [[nodiscard]] std::vector<StatsRow> rows() const {
    std::vector<std::uint64_t> totals(tallies_.size());
    // A tally comes after its parent.
    for (auto tally = tallies_.rbegin(); tally->parent != nullptr; ++tally) {
      totals[tally->position] += tally->row.own_bytes;
      totals[tally->parent->position] += totals[tally->position];
    }
    std::vector<StatsRow> rows;
    for (std::vector<const Tally*> pending{&tallies_.front()}; !pending.empty();) {
      const Tally& tally = *pending.back();
      pending.pop_back();
      if (tally.parent != nullptr && tally.row.count + totals[tally.position] != 0) {
        rows.push_back(tally.row);
        rows.back().bytes = totals[tally.position];
        rows.back().messages = tally.row.part == StatsPart::map_keys
                                   ? tally.parent->row.count
                                   : tally.parent->messages_inside;
      }
      const auto first = pending.insert(pending.end(), tally.parts.rbegin(), tally.parts.rend());
      std::stable_sort(first, pending.end(), [&](const Tally* left, const Tally* right) {
        return totals[left->position] < totals[right->position];
      });
    }
    return rows;
  }

  std::uint64_t records = 0;
  std::uint64_t bytes = 0;

 private:
  /// Counts a message that no later bytes add to: a record, a list's element or a map's entry.
  void count_element(Tally& holder, const TypedCursor& cursor) {
    const std::size_t outer_start = std::exchange(element_start_, seen_.size());
    if (cursor.type()->map_entry && holder.parent != nullptr) {
      count_entry(holder, cursor);
    } else {
      ++holder.home->messages_inside;
      count_fields(*holder.home, cursor, 0);
    }
    const auto first = seen_.begin() + static_cast<std::ptrdiff_t>(element_start_);
    std::sort(first, seen_.end());
    std::for_each(first, std::unique(first, seen_.end()), [](const Occurrence& occurrence) {
      Tally& tally = *occurrence.tally;
      if (!occurrence.as_piece) return void(++tally.row.set_in);
      ++tally.home->messages_inside;
      if (!tally.row.field->is_map()) ++tally.row.count;
    });
    seen_.resize(std::exchange(element_start_, outer_start));
  }

  void count_fields(Tally& home, TypedCursor cursor, std::uint64_t message_id) {
    while (!cursor.done()) {
      const TypedField field = cursor.next();
      Tally& tally = field.def == nullptr ? unknown_tally(home, field.number)
                     : field.def->cardinality == Cardinality::map ? entry_tally(home, field)
                                                                  : field_tally(home, *field.def);
      tally.row.own_bytes += field.end - field.offset - field.missed_bytes;
      if (!field.merges()) tally.row.count += field.count;
      if (field.count != 0) note({&tally, message_id});
      if (field.missed != 0) {
        Tally& unknown = unknown_tally(home, field.number);
        unknown.row.own_bytes += field.missed_bytes;
        unknown.row.count += field.missed;
        note({&unknown, message_id});
      }
      if (field.def != nullptr && field.def->message != nullptr) {
        count_inside(tally, cursor, field, message_id);
      }
    }
  }

  void count_inside(Tally& tally, const TypedCursor& cursor, const TypedField& field,
                    std::uint64_t holder_id) {
    if (field.def->cardinality != Cardinality::map) {
      tally.row.own_bytes -= field.content().bytes.size();
    }
    if (!field.merges()) return count_element(tally, cursor.enter(field));
    const std::uint64_t id = submessage_id(holder_id, *field.def);
    note({&tally, id, true});
    count_fields(*tally.home, cursor.enter(field), id);
  }

  void count_entry(Tally& tally, TypedCursor cursor) {
    while (!cursor.done()) {
      const TypedField part = cursor.next();
      if (part.merges()) count_inside(tally, cursor, part, 0);
      if (part.def == nullptr || part.number != 1) continue;
      if (tally.keys == nullptr) {
        tally.keys = &add_part(tally, StatsPart::map_keys, &Access::def(*tally.row.field));
      }
      tally.row.own_bytes -= part.end - part.offset;
      tally.keys->row.own_bytes += part.end - part.offset;
      ++tally.keys->row.count;
      note({tally.keys, 0});
    }
  }

  void note(const Occurrence& occurrence) {
    // A list's elements mostly follow each other, and need one note between them.
    if (seen_.size() == element_start_ || seen_.back() != occurrence) seen_.push_back(occurrence);
  }

  Tally& field_tally(Tally& home, const FieldDef& field) {
    Tally*& known = home.by_number[field.number];
    if (known == nullptr) {
      known = &add_field(home, field, field.cardinality == Cardinality::single ? "" : "[*]");
    }
    return *known;
  }

  [[gnu::noinline]] Tally& entry_tally(Tally& home, const TypedField& entry) {
    const FieldDef& map = *entry.def;
    Tally& rest = field_tally(home, map);
    if (options_.map_keys == 0) return rest;
    std::string subscript;
    add_entry_step(subscript, map, entry);
    if (const auto found = rest.by_key.find(subscript); found != rest.by_key.end()) {
      return *found->second;
    }
    if (rest.by_key.size() == options_.map_keys || is_full()) return rest;
    return *(rest.by_key[subscript] = &add_field(home, map, subscript));
  }

  [[gnu::noinline]] Tally& unknown_tally(Tally& home, std::int32_t number) {
    if (!home.by_number.contains(-number) &&
        (home.unknown_numbers == most_unknown_numbers || is_full())) {
      number = 0;
    }
    Tally*& known = home.by_number[-number];
    if (known == nullptr) {
      known = &add_part(home, StatsPart::unknown, nullptr);
      known->row.number = number;
      if (number != 0) ++home.unknown_numbers;
    }
    return *known;
  }

  [[gnu::noinline]] Tally& add_field(Tally& home, const FieldDef& field,
                                     std::string_view subscript) {
    Tally& tally = add_part(home, StatsPart::field, &field);
    add_field_step(tally.row.path, field);
    tally.row.path += subscript;
    hold(tally, element_field(field).message);
    return tally;
  }

  Tally& add_part(Tally& parent, StatsPart part, const FieldDef* field) {
    Tally& tally = tallies_.emplace_back();
    tally.position = tallies_.size() - 1;
    tally.parent = &parent;
    tally.row = {parent.row.path, parent.parent == nullptr ? 0 : parent.row.depth + 1, part};
    if (field != nullptr) {
      tally.row.field = Access::make<Field>(field);
      tally.row.number = field->number;
    }
    parent.parts.push_back(&tally);
    return tally;
  }

  /// Decides where the fields of the tally's messages are counted.
  void hold(Tally& tally, const MessageDef* type) {
    if (type == nullptr) return;
    tally.type = type;
    Tally* first = first_of_type_.try_emplace(type, &tally).first->second;
    tally.home = is_full() ? first : &tally;
    for (Tally* above = tally.parent; above != nullptr; above = above->parent) {
      if (above->type == type) tally.home = above;
    }
    if (tally.home != &tally) tally.row.counted_under = tally.home->row.path;
  }

  [[nodiscard]] bool is_full() const { return tallies_.size() > most_rows; }

  StatsOptions options_;
  DynamicMessage message_;
  std::deque<Tally> tallies_;  // The first stands for the records.
  std::unordered_map<const MessageDef*, Tally*> first_of_type_;
  std::vector<Occurrence> seen_;   // A stack: what each open element has had so far.
  std::size_t element_start_ = 0;  // Where the innermost one's begin.
  const State* trunk_ = nullptr;   // What this is a branch of, and how many tallies that had.
  std::size_t trunk_size_ = 0;
};

Stats::Stats(const MessageType& type, const StatsOptions& options)
    : state_(std::make_unique<State>(type, options)) {}
Stats::Stats(std::unique_ptr<State> state) noexcept : state_(std::move(state)) {}
Stats::Stats(Stats&& other) noexcept = default;
Stats& Stats::operator=(Stats&& other) noexcept = default;
Stats::~Stats() = default;

Stats::State& Stats::state() const {
  if (!state_) raise({ErrorCode::invalid_argument, "the statistics were moved from"});
  return *state_;
}

Result<void> Stats::add(std::string_view bytes) { return state().add(bytes); }
Stats Stats::branch() const { return Stats(state().branch()); }
bool Stats::merge(const Stats& branch) { return state().merge(branch.state()); }
std::uint64_t Stats::records() const { return state().records; }
std::uint64_t Stats::bytes() const { return state().bytes; }
std::vector<StatsRow> Stats::rows() const { return state().rows(); }

}  // namespace dynmsg

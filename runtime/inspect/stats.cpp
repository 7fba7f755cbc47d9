#include <dynmsg/stats.hpp>

#include <algorithm>
#include <deque>
#include <map>
#include <unordered_map>
#include <utility>

#include "runtime/base/access.hpp"
#include "runtime/inspect/wire_match.hpp"
#include "runtime/message/paths.hpp"
#include "runtime/path/path_plan.hpp"
#include "runtime/wire/message_set.hpp"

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

std::uint64_t values_in(const FieldDef& field, const WireField& record) {
  if (!is_packed_run(field, record.wire_type)) return 1;
  if (info(field.kind).wire_type != WireType::varint) {
    return record.bytes.size() / info(field.kind).width;
  }
  return static_cast<std::uint64_t>(std::count_if(record.bytes.begin(), record.bytes.end(),
                                                  [](char byte) { return (byte & 0x80) == 0; }));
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
    count_message(tallies_.front(), record);
    ++records;
    bytes += record.size();
    return {};
  }

  [[nodiscard]] std::vector<StatsRow> rows() {
    for (Tally& tally : tallies_) tally.row.bytes = tally.row.own_bytes;
    // A tally is younger than its parent.
    for (auto tally = tallies_.rbegin(); tally->parent != nullptr; ++tally) {
      tally->parent->row.bytes += tally->row.bytes;
    }
    std::vector<StatsRow> rows;
    for (std::vector<const Tally*> pending{&tallies_.front()}; !pending.empty();) {
      const Tally& tally = *pending.back();
      pending.pop_back();
      if (tally.parent != nullptr && tally.row.count + tally.row.bytes != 0) {
        rows.push_back(tally.row);
        rows.back().messages = tally.row.part == StatsPart::map_keys
                                   ? tally.parent->row.count
                                   : tally.parent->messages_inside;
      }
      const auto first = pending.insert(pending.end(), tally.parts.rbegin(), tally.parts.rend());
      std::stable_sort(first, pending.end(), [](const Tally* left, const Tally* right) {
        return left->row.bytes < right->row.bytes;
      });
    }
    return rows;
  }

  std::uint64_t records = 0;
  std::uint64_t bytes = 0;

 private:
  void count_message(Tally& holder, std::string_view content) {
    Tally& home = *holder.home;
    ++home.messages_inside;
    const std::size_t first_seen = seen_.size();
    for (WireReader reader(content); !reader.done();) {
      const WireField record = reader.next().value();
      Tally& tally = count_record(home, record);
      if (seen_.size() == first_seen || seen_.back() != &tally) seen_.push_back(&tally);
    }
    const auto first = seen_.begin() + static_cast<std::ptrdiff_t>(first_seen);
    std::sort(first, seen_.end(), std::less<>());
    std::for_each(first, std::unique(first, seen_.end()),
                  [](Tally* tally) { ++tally->row.set_in; });
    seen_.resize(first_seen);
  }

  Tally& count_record(Tally& home, const WireField& record) {
    std::string_view content = record.bytes;
    const FieldDef* field = home.type->find(record.number);
    if (field != nullptr && !takes_wire_type(*field, record.wire_type)) field = nullptr;
    if (const auto item = home.type->message_set ? read_set_item(record) : std::nullopt) {
      field = home.type->find(static_cast<std::int32_t>(item->type_id));
      content = item->payload.bytes;
    }
    Tally& tally = field == nullptr                         ? unknown_tally(home, record.number)
                   : field->cardinality == Cardinality::map ? entry_tally(home, *field, content)
                                                            : field_tally(home, *field);
    tally.row.own_bytes += record.end - record.offset;
    tally.row.count += field != nullptr ? values_in(*field, record) : 1;
    if (field != nullptr && field->cardinality == Cardinality::map) {
      count_entry(tally, *field, content);
    } else if (tally.type != nullptr) {
      tally.row.own_bytes -= content.size();
      count_message(tally, content);
    }
    return tally;
  }

  void count_entry(Tally& tally, const FieldDef& map, std::string_view entry) {
    bool has_key = false;
    for (WireReader reader(entry); !reader.done();) {
      const WireField part = reader.next().value();
      if (part.number == 1 && takes_wire_type(map.map_key(), part.wire_type)) {
        if (tally.keys == nullptr) tally.keys = &add_part(tally, StatsPart::map_keys, &map);
        tally.row.own_bytes -= part.end - part.offset;
        tally.keys->row.own_bytes += part.end - part.offset;
        ++tally.keys->row.count;
        if (!std::exchange(has_key, true)) ++tally.keys->row.set_in;
      } else if (part.number == 2 && tally.type != nullptr &&
                 takes_wire_type(map.map_value(), part.wire_type)) {
        tally.row.own_bytes -= part.bytes.size();
        count_message(tally, part.bytes);
      }
    }
  }

  Tally& field_tally(Tally& home, const FieldDef& field) {
    Tally*& known = home.by_number[field.number];
    if (known == nullptr) {
      known = &add_field(home, field, field.cardinality == Cardinality::single ? "" : "[*]");
    }
    return *known;
  }

  [[gnu::noinline]] Tally& entry_tally(Tally& home, const FieldDef& map, std::string_view entry) {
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
  std::vector<Tally*> seen_;      // A stack: what each open message has had so far.
  const State* trunk_ = nullptr;  // What this is a branch of, and how many tallies that had.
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

#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <dynmsg/export.hpp>
#include <dynmsg/options.hpp>
#include <dynmsg/result.hpp>
#include <dynmsg/types.hpp>

namespace dynmsg {

/// What a `StatsRow` counts.
enum class StatsPart : std::uint8_t {
  field,     ///< A field, or the entries of a map.
  map_keys,  ///< The keys of the map at the path.
  unknown,   ///< Unknown fields of the messages at the path.
};

/// The bytes that went to one path. The `own_bytes` of all rows add up to `Stats::bytes()`, as do
/// the `bytes` of the rows at depth 0.
struct StatsRow {
  /// As `Path` reads it, such as `node[*].attr[*].shape`.
  std::string path{};
  std::size_t depth = 0;
  StatsPart part = StatsPart::field;
  std::optional<Field> field{};  ///< None for unknown fields.
  /// The field's number. 0 for the unknown fields that are too many for a row each.
  std::int32_t number = 0;
  /// Its own bytes and those of the rows below it.
  std::uint64_t bytes = 0;
  /// Tags, lengths, and values that no row below accounts for.
  std::uint64_t own_bytes = 0;
  /// Values: each element of a list and each entry of a map is one, and so is a submessage that
  /// comes in pieces. A number that a closed enum lacks counts as an unknown field.
  std::uint64_t count = 0;
  /// Of `messages` that could hold the field, `set_in` did.
  std::uint64_t set_in = 0;
  std::uint64_t messages = 0;
  /// If the fields of these messages are counted at another path, as those of a recursive type
  /// are where it first appears: that path, which is empty for the top message.
  std::optional<std::string> counted_under{};
};

/// How to count.
struct StatsOptions {
  /// How many keys of each map get rows of their own: the first ones met. `[*]` has the rest.
  std::size_t map_keys = 0;
  Limits limits{};
};

/// Adds up where the bytes of wire-format records go, exactly as they were written. Its memory
/// does not grow with the number of records: past 5,000 rows, further paths to a type are counted
/// with its first. It keeps its schema alive, and is for one thread at a time. Using one that was
/// moved from throws.
class DYNMSG_API Stats {
 public:
  explicit Stats(const MessageType& type, const StatsOptions& options = {});
  Stats(Stats&& other) noexcept;
  Stats& operator=(Stats&& other) noexcept;
  ~Stats();

  /// Counts one record. It fails, and counts nothing, where parsing a partial message would.
  [[nodiscard]] Result<void> add(std::string_view bytes);

  /// The same rows with nothing counted, for another thread to count further records in.
  [[nodiscard]] Stats branch() const;
  /// Adds what a branch of this object has counted. Which paths get rows depends on the order of
  /// the records, so a branch that has met a new path is refused: `add` its records here instead.
  /// Returns whether it was added, and throws if it is not a branch of this object.
  [[nodiscard]] bool merge(const Stats& branch);

  [[nodiscard]] std::uint64_t records() const;
  [[nodiscard]] std::uint64_t bytes() const;
  /// Every path that occurred. A row is followed by those below it, the largest first.
  [[nodiscard]] std::vector<StatsRow> rows() const;

 private:
  class State;
  explicit Stats(std::unique_ptr<State> state) noexcept;
  [[nodiscard]] State& state() const;
  std::unique_ptr<State> state_;
};

}  // namespace dynmsg

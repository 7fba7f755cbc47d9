#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

#include "tools/dev/bench/workload.hpp"

namespace dynmsg::bench {

enum class Action : std::uint8_t { read, parse_new, write, equal, hash, fingerprint, sum_fields };

/// A row of the tables.
struct Operation {
  std::string_view name;
  Action action;
  Format format = Format::binary;
};

/// One implementation, set up for one workload, which must outlive it. It holds two separate parses
/// of each of the workload's n records: those of record i are messages i and n + i.
/// A failure throws, and returned bytes last until the next call.
class Engine {
 public:
  virtual ~Engine() = default;

  [[nodiscard]] virtual bool supports(const Operation&) const { return true; }
  /// What is timed: the operation on every record.
  virtual void pass(const Operation& operation) = 0;

  /// Reads into memory that it reuses, as far as its interface allows.
  virtual void read(Format format, std::string_view input) = 0;
  /// Parses into new memory, and frees that of the call before.
  virtual void parse_new(std::string_view bytes) = 0;
  /// What the last of those two read, in wire format.
  virtual std::string last_read() = 0;

  virtual std::string_view write(Format format, std::size_t message) = 0;
  virtual bool equal(std::size_t left, std::size_t right) = 0;
  virtual std::uint64_t hash(std::size_t message) = 0;
  /// A peer has only the one hash.
  virtual std::uint64_t fingerprint(std::size_t message) { return hash(message); }
  /// Asks by reflection for every declared field at every depth, and adds up the values'
  /// `summand`s.
  virtual std::uint64_t sum_fields(std::size_t message) = 0;
};

template <class T>
std::uint64_t summand(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::bit_cast<std::uint64_t>(static_cast<double>(value));
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<std::uint64_t>(value);
  } else {
    return value.size();
  }
}

/// `Engine::pass` for a final class, so that no record costs a virtual call.
template <class Final>
void run_pass(Final& engine, const Workload& workload, const Operation& operation) {
  const std::size_t count = workload.size();
  const auto each = [count](auto step) {
    std::uint64_t sum = 0;
    for (std::size_t index = 0; index < count; ++index) sum += step(index);
    asm volatile("" : : "r"(sum) : "memory");  // Makes the results count as used.
  };
  const Format format = operation.format;
  switch (operation.action) {
    case Action::read:
      for (const std::string& input : workload.records(format)) engine.read(format, input);
      return;
    case Action::parse_new:
      for (const std::string& input : workload.records()) engine.parse_new(input);
      return;
    case Action::write:
      return each([&](std::size_t index) { return engine.write(format, index).size(); });
    case Action::equal:
      return each([&](std::size_t index) { return engine.equal(index, count + index); });
    case Action::hash: return each([&](std::size_t index) { return engine.hash(index); });
    case Action::fingerprint:
      return each([&](std::size_t index) { return engine.fingerprint(index); });
    case Action::sum_fields:
      return each([&](std::size_t index) { return engine.sum_fields(index); });
  }
}

/// The first block of a peer's arena. It is far larger than a record needs; untouched pages are
/// free.
struct FirstBlock {
  explicit FirstBlock(const Workload& workload)
      : size(std::clamp<std::size_t>(256 * workload.binary_bytes(), 1U << 20U, 1U << 30U)),
        data(std::make_unique_for_overwrite<char[]>(size)) {}

  std::size_t size;
  std::unique_ptr<char[]> data;
};

/// Where libprotobuf keeps what it reads: in an arena, or in one message on the heap that it clears
/// and fills again.
enum class Memory : std::uint8_t { arena, heap };

std::unique_ptr<Engine> make_dynmsg(const Workload& workload, std::string_view descriptor_set);
/// The same with machine code. Throws if there can be none.
std::unique_ptr<Engine> make_specialized(const Workload& workload, std::string_view descriptor_set);
std::unique_ptr<Engine> make_upb(const Workload& workload, std::string_view descriptor_set);
std::unique_ptr<Engine> make_dynamic(const Workload& workload, const Reference& reference);
/// The generated class must already be loaded into the process.
std::unique_ptr<Engine> make_generated(const Workload& workload, Memory memory);

/// Parses a record into memory of its own, which the result holds.
using Keeper = std::function<std::shared_ptr<void>(std::string_view bytes)>;
/// With a new arena for each record.
Keeper generated_keeper(const Workload& workload);

}  // namespace dynmsg::bench

#include "tools/dev/bench/trial.hpp"

#include <stdexcept>

#include <fmt/format.h>

#include "tools/dev/bench/reference.hpp"

namespace dynmsg::bench {

namespace {

bool result_is_right(const Trial& trial, std::size_t record, const Reference& reference,
                     Engine& baseline) {
  const Workload& workload = *trial.workload;
  Engine& engine = *trial.engine;
  const Format format = trial.operation.format;
  const auto agrees = [&](Format output_format, std::string_view output) {
    return reference.agrees(workload.type, workload.records()[record], output_format, output,
                            /*with_unknown_fields=*/format == Format::binary);
  };
  // A record is the same as its second parse, and as the next record only if libprotobuf says so.
  const auto tells_apart = [&](auto same) {
    const std::size_t next = (record + 1) % workload.size();
    return same(workload.size() + record) && same(next) == baseline.equal(record, next);
  };

  switch (trial.operation.action) {
    case Action::read:
      engine.read(format, workload.records(format)[record]);
      return agrees(Format::binary, engine.last_read());
    case Action::parse_new:
      engine.parse_new(workload.records()[record]);
      return agrees(Format::binary, engine.last_read());
    case Action::write: return agrees(format, engine.write(format, record));
    case Action::equal:
      return tells_apart([&](std::size_t other) { return engine.equal(record, other); });
    case Action::hash:
      return tells_apart(
          [&](std::size_t other) { return engine.hash(record) == engine.hash(other); });
    case Action::fingerprint:
      return tells_apart([&](std::size_t other) {
        return engine.fingerprint(record) == engine.fingerprint(other);
      });
    case Action::sum_fields: return engine.sum_fields(record) == baseline.sum_fields(record);
  }
  return false;
}

/// Times batches that are long enough for the clock. It takes several to warm the caches that the
/// other trials emptied.
void time_round(Trial& trial) {
  constexpr double batch_seconds = 0.0005;
  constexpr double turn_seconds = 0.008;
  for (const Stopwatch turn; turn.seconds() < turn_seconds;) {
    const int passes = 1 + static_cast<int>(batch_seconds / trial.seconds);
    const Stopwatch watch;
    for (int pass = 0; pass < passes; ++pass) trial.engine->pass(trial.operation);
    trial.seconds = std::min(trial.seconds, watch.seconds() / passes);
  }
}

}  // namespace

void verify(const Trial& trial, const Reference& reference, Engine& baseline) {
  std::size_t record = 0;
  try {
    for (; record < trial.workload->size(); ++record) {
      if (!result_is_right(trial, record, reference, baseline)) {
        throw std::runtime_error("the result differs from libprotobuf's");
      }
    }
  } catch (const std::exception& error) {
    throw std::runtime_error(fmt::format("{}, {}, record {} of {}: {}", trial.engine_name,
                                         trial.operation.name, record + 1, trial.workload->name,
                                         error.what()));
  }
}

int measure(std::vector<Trial>& trials, double seconds) {
  const Stopwatch watch;
  int rounds = 0;
  for (; rounds < 2 || watch.seconds() < seconds; ++rounds) {
    for (Trial& trial : trials) time_round(trial);
  }
  return rounds;
}

}  // namespace dynmsg::bench

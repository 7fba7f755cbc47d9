#pragma once

#include <chrono>
#include <limits>
#include <string>
#include <vector>

#include "tools/dev/bench/engine.hpp"

namespace dynmsg::bench {

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// One engine doing one operation on one workload.
struct Trial {
  const Workload* workload;
  Operation operation;
  std::string engine_name;
  Engine* engine;
  /// Of one pass, in the best round.
  double seconds = std::numeric_limits<double>::infinity();
};

/// Throws `std::runtime_error`, naming the record, unless every result of the trial agrees with
/// libprotobuf's. `baseline` is its `DynamicMessage` on the same workload.
void verify(const Trial& trial, const Reference& reference, Engine& baseline);

/// Times all trials in turn, round after round, for about `seconds`. Returns the number of rounds.
int measure(std::vector<Trial>& trials, double seconds);

/// Prints Markdown tables.
void report(const std::vector<Trial>& trials);

}  // namespace dynmsg::bench

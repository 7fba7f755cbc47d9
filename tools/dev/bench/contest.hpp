#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/dev/bench/engine.hpp"

// The measurements that are not an operation on a workload.

namespace dynmsg::bench {

/// One job of dynmsg's beside the fastest of some others.
struct Contest {
  std::string label;
  std::function<void()> ours;
  std::string others_name;
  std::vector<std::function<void()>> others;
};

/// Times all jobs in turn, several times, and prints the best times as a Markdown table.
void hold_contests(std::string_view title, const std::vector<Contest>& contests);

// Each prints a table. The descriptor set is that of the benchmark, with its generated classes
// loaded. They throw `std::runtime_error` on a wrong result.

void measure_bulk(std::string_view descriptor_set, const Reference& reference);
void measure_projection(std::string_view descriptor_set,
                        const std::vector<const Workload*>& workloads);
void measure_schema_load();
void measure_threads(std::string_view descriptor_set,
                     const std::vector<const Workload*>& workloads);
void measure_memory(std::string_view descriptor_set, const std::vector<const Workload*>& workloads);

}  // namespace dynmsg::bench

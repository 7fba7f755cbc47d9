// What the workloads take in memory, and how they gain from a second thread.

#include <malloc.h>

#include <cmath>
#include <thread>

#include <fmt/format.h>

#include <dynmsg/dynmsg.hpp>

#include "tools/dev/bench/contest.hpp"

namespace dynmsg::bench {
namespace {

/// How often to go over a workload for about this many bytes.
std::size_t passes_for(const Workload& workload, std::size_t bytes) {
  return 1 + bytes / workload.binary_bytes();
}

/// What the allocator has handed out for each pass of `keep` over the records.
double bytes_held(const Workload& workload, const Keeper& keep) {
  const auto in_use = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
  const std::size_t passes = passes_for(workload, std::size_t{1} << 20);
  std::vector<std::shared_ptr<void>> kept;
  kept.reserve(passes * workload.size());
  static_cast<void>(keep(workload.records().front()));  // What is set up once does not count.
  const std::size_t before = in_use();
  for (std::size_t pass = 0; pass < passes; ++pass) {
    for (const std::string& record : workload.records()) kept.push_back(keep(record));
  }
  return static_cast<double>(in_use() - before) / static_cast<double>(passes);
}

}  // namespace

void measure_memory(std::string_view descriptor_set,
                    const std::vector<const Workload*>& workloads) {
  const Schema schema = Schema::from_bytes(descriptor_set).value();
  fmt::print("\n### memory\n\n| bytes held for each byte parsed | dynmsg | generated | share |\n");
  fmt::print("|---|--:|--:|--:|\n");
  const auto print = [](std::string_view label, double ours, double theirs) {
    fmt::print("| {} | {:.1f} | {:.1f} | {:.2f} |\n", label, ours, theirs, ours / theirs);
  };
  double our_mean = 1;
  double their_mean = 1;
  for (const Workload* workload : workloads) {
    const MessageType type = schema.message(workload->type).value();
    const Keeper keep = [&](std::string_view bytes) {
      return std::make_shared<DynamicMessage>(type.parse(bytes).value());
    };
    const auto size = static_cast<double>(workload->binary_bytes());
    const double ours = bytes_held(*workload, keep) / size;
    const double theirs = bytes_held(*workload, generated_keeper(*workload)) / size;
    print(workload->name, ours, theirs);
    our_mean *= std::pow(ours, 1 / static_cast<double>(workloads.size()));
    their_mean *= std::pow(theirs, 1 / static_cast<double>(workloads.size()));
  }
  print("geometric mean", our_mean, their_mean);
}

void measure_threads(std::string_view descriptor_set,
                     const std::vector<const Workload*>& workloads) {
  const Schema schema = Schema::from_bytes(descriptor_set).value();
  const Schema other = Schema::from_bytes(descriptor_set).value();
  const auto work = [&](const Schema& types, bool reuse) {
    for (const Workload* workload : workloads) {
      const MessageType type = types.message(workload->type).value();
      DynamicMessage message(type);
      for (std::size_t pass = passes_for(*workload, std::size_t{8} << 20); pass > 0; --pass) {
        for (const std::string& record : workload->records()) {
          if (reuse) {
            message.parse(record).value();
          } else {
            message = type.parse(record).value();
          }
        }
      }
    }
  };
  const auto contest = [&](const char* label, const Schema& second_schema, bool reuse) {
    const auto first = [&, reuse] { work(schema, reuse); };
    const auto second = [&, reuse, types = &second_schema] { work(*types, reuse); };
    const auto side_by_side = [=] {
      const std::jthread one(first);
      const std::jthread another(second);
    };
    const auto in_turn = [=] {
      std::thread(first).join();
      std::thread(second).join();
    };
    return Contest{label, side_by_side, "one at a time", {in_turn}};
  };
  // The last shows what the machine's two cores can give at all.
  hold_contests("threads", {contest("parse, two threads on one schema", schema, true),
                            contest("parse-new, two threads on one schema", schema, false),
                            contest("parse, two threads on two schemas", other, true)});
}

}  // namespace dynmsg::bench

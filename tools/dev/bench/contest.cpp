#include "tools/dev/bench/contest.hpp"

#include <fmt/format.h>

#include "tools/dev/bench/trial.hpp"

namespace dynmsg::bench {

void hold_contests(std::string_view title, const std::vector<Contest>& contests) {
  constexpr int rounds = 9;
  fmt::print("\n### {}\n\n", title);
  fmt::print("| | dynmsg, ms | beside | ms | times as fast |\n|---|--:|---|--:|--:|\n");
  for (const Contest& contest : contests) {
    double ours = std::numeric_limits<double>::infinity();
    double theirs = ours;
    const auto time = [](const std::function<void()>& job, double& best) {
      const Stopwatch watch;
      job();
      best = std::min(best, watch.seconds());
    };
    for (int round = 0; round < rounds; ++round) {
      time(contest.ours, ours);
      for (const auto& job : contest.others) time(job, theirs);
    }
    fmt::print("| {} | {:.3g} | {} | {:.3g} | {:.2f} |\n", contest.label, 1e3 * ours,
               contest.others_name, 1e3 * theirs, theirs / ours);
  }
}

}  // namespace dynmsg::bench

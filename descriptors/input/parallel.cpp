#include "descriptors/input/parallel.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <system_error>
#include <thread>
#include <vector>

#include "descriptors/input/errors.hpp"

namespace dynmsg::detail {

void for_each_file(std::size_t count, const std::function<void(std::size_t)>& work) {
  // Fewer do not repay the start of a thread.
  constexpr std::size_t files_for_a_thread = 32;
  std::vector<std::exception_ptr> faults(count);
  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> failed = 0;
  const auto run = [&] {
    // Every index that is taken is done, so the first errors do not depend on timing.
    for (std::size_t index = 0; failed < max_schema_errors && (index = next++) < count;) {
      try {
        work(index);
      } catch (...) {
        faults[index] = std::current_exception();
        ++failed;
      }
    }
  };
  cpu_set_t cores;
  const int core_count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
  const std::size_t wanted =
      std::min(count / files_for_a_thread, static_cast<std::size_t>(core_count));
  std::vector<std::thread> threads;
  threads.reserve(wanted);
  try {
    while (threads.size() + 1 < wanted) threads.emplace_back(run);
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): the others do its part.
  }
  run();
  for (std::thread& thread : threads) thread.join();

  ErrorList errors;
  for (const std::exception_ptr& fault : faults) {
    if (fault) errors.attempt([&] { std::rethrow_exception(fault); });
  }
  errors.throw_any();
}

}  // namespace dynmsg::detail

#pragma once

#include <condition_variable>
#include <cstddef>
#include <mutex>
#include <thread>
#include <vector>

#include "runtime/scan/batch.hpp"

namespace dynmsg::detail::scan {

/// Threads that work on batches. They start only when batches queue up, and the thread that owns
/// the pool works too, so a scan needs none to get done.
class WorkerPool {
 public:
  explicit WorkerPool(std::size_t max_threads) noexcept : max_threads_(max_threads) {}
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;
  /// Waits for the batches that are begun, and leaves the rest.
  ~WorkerPool();

  void submit(Batch& batch);
  /// Unless `batch` is done, works on a queued batch, or else waits. Returns whether it is done.
  [[nodiscard]] bool work_towards(const Batch& batch);

 private:
  void serve();
  void work_on_first(std::unique_lock<std::mutex>& lock);

  std::size_t max_threads_;
  std::mutex mutex_;
  std::condition_variable submitted_;
  std::condition_variable finished_;
  std::vector<Batch*> queue_;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace dynmsg::detail::scan

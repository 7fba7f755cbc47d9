#include "runtime/scan/worker_pool.hpp"

#include <system_error>

namespace dynmsg::detail::scan {

WorkerPool::~WorkerPool() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  submitted_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void WorkerPool::submit(Batch& batch) {
  std::unique_lock lock(mutex_);
  batch.done = false;
  queue_.push_back(&batch);
  const bool is_behind = queue_.size() > 1;
  lock.unlock();
  submitted_.notify_one();
  if (!is_behind || threads_.size() == max_threads_) return;
  try {
    threads_.emplace_back([this] { serve(); });
  } catch (const std::system_error&) {
    max_threads_ = threads_.size();  // The system has no more to give.
  }
}

bool WorkerPool::work_towards(const Batch& batch) {
  std::unique_lock lock(mutex_);
  if (batch.done) return true;
  if (queue_.empty()) {
    finished_.wait(lock, [&] { return batch.done; });
  } else {
    work_on_first(lock);
  }
  return batch.done;
}

void WorkerPool::serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    submitted_.wait(lock, [&] { return stopping_ || !queue_.empty(); });
    if (stopping_) return;
    work_on_first(lock);
    finished_.notify_one();
  }
}

void WorkerPool::work_on_first(std::unique_lock<std::mutex>& lock) {
  Batch& batch = *queue_.front();
  queue_.erase(queue_.begin());
  lock.unlock();
  batch.work();
  lock.lock();
  batch.done = true;
}

}  // namespace dynmsg::detail::scan

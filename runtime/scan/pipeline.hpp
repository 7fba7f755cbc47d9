#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include <dynmsg/scan.hpp>

#include "runtime/scan/batch.hpp"
#include "runtime/scan/input_sequence.hpp"
#include "runtime/scan/worker_pool.hpp"

namespace dynmsg::detail::scan {

/// How many threads the work may use, the driving one among them.
[[nodiscard]] std::size_t thread_count(const ScanWork& work) noexcept;

/// What the driving thread does: it reads batches ahead, commits the oldest, and in the time that
/// is left works on batches as the other threads do.
class Pipeline {
 public:
  /// Keeps references to all but `work`. `matched` counts the records committed.
  Pipeline(InputSequence& inputs, const ScanOptions& options, const ScanWork& work,
           std::uint64_t& matched);
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;
  ~Pipeline();

  /// As `Scan::advance`. It must not be called again after false, an error or an exception.
  [[nodiscard]] Result<bool> advance();

 private:
  /// Ends the scan from within a read, where batches are committed while a pipe is empty.
  struct Stop {
    std::optional<Error> error;
  };

  [[nodiscard]] bool can_read() const noexcept;
  void read_batch();
  void pass_on(const Error& fault);
  /// Returns whether the open batch can take more.
  [[nodiscard]] bool add(const FramedRecord& record);
  [[nodiscard]] Batch& open_batch();
  void submit();
  /// A step towards committing all that was read. False if nothing is left.
  bool catch_up();
  void commit_all();
  void commit_oldest();

  InputSequence& inputs_;
  const ScanOptions& options_;
  ScanWork work_;
  std::uint64_t& matched_;
  std::size_t threads_;
  std::uint64_t unread_;  // Records that the limit still lets be read.
  bool has_committed_ = false;
  std::unique_ptr<Batch> open_;
  std::vector<std::unique_ptr<Batch>> submitted_;  // Oldest first.
  std::size_t submitted_bytes_ = 0;
  std::vector<std::unique_ptr<Batch>> spare_;
  WorkerPool pool_;  // Last, so that its threads end before the batches do.
};

}  // namespace dynmsg::detail::scan

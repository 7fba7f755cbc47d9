#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <dynmsg/scan.hpp>

#include "runtime/scan/input_sequence.hpp"

namespace dynmsg::detail::scan {

/// Consecutive records, with the filter and job that work on them. The driving thread fills it,
/// any thread calls `work`, and the driving thread commits it. Then it is filled again.
class Batch {
 public:
  Batch(const ScanOptions& options, const ScanWork& work);

  /// Adds a copy of the last record of `inputs`, and up to `more` that it has at hand.
  void add(const FramedRecord& record, InputSequence& inputs, std::uint64_t more);
  /// The same without a copy, so the batch must be committed before the next read.
  void borrow(const FramedRecord& record, InputSequence& inputs, std::uint64_t more);

  [[nodiscard]] std::size_t size() const noexcept { return records_.size(); }
  [[nodiscard]] std::size_t bytes() const noexcept { return used_ + overflow_.size(); }
  [[nodiscard]] bool is_full() const noexcept {
    return size() >= max_records_ || bytes() >= capacity_;
  }

  /// On the driving thread, once the batch is filled.
  void seal() noexcept { end_ = size(); }
  void work() noexcept;
  /// Commits at most `wanted` records that match, adds them to `matched`, moves the token and
  /// empties the batch. Gives or throws what ended the work on them.
  [[nodiscard]] Result<void> commit(InputSequence& inputs, std::uint64_t wanted,
                                    std::uint64_t& matched);

  bool done = false;  ///< Belongs to the `WorkerPool`.

 private:
  /// Consecutive records of one input, from `first` to the next run.
  struct Run {
    std::shared_ptr<OpenInput> input;
    std::size_t first;
    std::uint64_t first_number;
  };

  void append(const FramedRecord& record, const InputSequence& inputs);
  /// Calls `visit(record, index)` up to `end_`. A failure is kept, and moves `end_` to its record.
  template <class Visit>
  void for_each_record(const Visit& visit, bool only_matches = false) noexcept;
  void filter_records() noexcept;
  void process_records() noexcept;
  void stop_after(std::uint64_t matches);

  const ScanOptions& options_;
  std::unique_ptr<ScanJob> job_;
  RecordFilter filter_;
  std::size_t max_records_;
  std::size_t capacity_;
  std::unique_ptr<char[]> block_;  // Never moves, so the records can point into it.
  std::size_t used_ = 0;
  std::string overflow_;  // The last record, if the block had no room for it.
  std::vector<FramedRecord> records_;
  std::vector<Run> runs_;
  std::vector<std::uint8_t> matches_;  // Only with a filter.

  std::size_t end_ = 0;  // Of the records that count.
  std::optional<Error> error_;
  std::exception_ptr exception_;
};

}  // namespace dynmsg::detail::scan

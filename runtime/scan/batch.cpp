#include "runtime/scan/batch.hpp"

#include <algorithm>
#include <new>
#include <span>
#include <utility>

namespace dynmsg::detail::scan {

Batch::Batch(const ScanOptions& options, const ScanWork& work)
    : options_(options),
      job_(work.make_job()),
      filter_(options.make_filter ? options.make_filter() : nullptr),
      max_records_(work.batch_records),
      capacity_(work.batch_bytes),
      block_(std::make_unique_for_overwrite<char[]>(capacity_)) {}

void Batch::append(const FramedRecord& record, const InputSequence& inputs) {
  // Numbers jump where records are passed over.
  if (runs_.empty() || runs_.back().input != inputs.current() ||
      runs_.back().first_number + (size() - runs_.back().first) != inputs.number()) {
    runs_.push_back({inputs.current(), size(), inputs.number()});
  }
  records_.push_back(record);
}

void Batch::add(const FramedRecord& record, InputSequence& inputs, std::uint64_t more) {
  const std::size_t length = record.bytes.size();
  if (length > capacity_ - used_) {
    overflow_ = record.bytes;
    return append({overflow_, record.place, record.label}, inputs);
  }
  char* const copy = block_.get() + used_;
  used_ += record.bytes.copy(copy, length);
  append({{copy, length}, record.place, record.label}, inputs);
  const std::size_t most = std::min<std::uint64_t>(more, max_records_ - size());
  used_ += inputs.take_buffered({block_.get() + used_, capacity_ - used_, most}, records_);
}

void Batch::borrow(const FramedRecord& record, InputSequence& inputs, std::uint64_t more) {
  append(record, inputs);
  if (bytes() + record.bytes.size() >= capacity_) return;
  const std::size_t most = std::min<std::uint64_t>(more, max_records_ - size());
  inputs.take_buffered({nullptr, capacity_ - bytes() - record.bytes.size(), most}, records_);
}

template <class Visit>
void Batch::for_each_record(const Visit& visit, bool only_matches) noexcept {
  std::size_t at = 0;
  ScanRecord record;
  const auto fail = [&](const std::optional<Error>& error, std::exception_ptr exception) {
    end_ = at;
    error_ = error;
    exception_ = std::move(exception);
  };
  try {
    try {
      for (auto run = runs_.begin(); at < end_; ++run) {
        const std::size_t end = std::min(end_, run + 1 == runs_.end() ? size() : run[1].first);
        record = run->input->common;
        for (; at < end; ++at) {
          if (only_matches && matches_[at] == 0) continue;
          point_at(record, records_[at], run->first_number + (at - run->first));
          const Result<void> visited = visit(record, at);
          if (!visited) return fail(placed(visited.error(), record), nullptr);
        }
      }
    } catch (const std::bad_alloc&) {
      fail(record.place(out_of_memory()), nullptr);
    }
  } catch (...) {
    fail(std::nullopt, std::current_exception());
  }
}

void Batch::filter_records() noexcept {
  for_each_record([&](const ScanRecord& record, std::size_t) -> Result<void> {
    const Result<bool> matches = filter_(record);
    if (!matches) return matches.error();
    matches_.push_back(static_cast<std::uint8_t>(*matches));
    return {};
  });
}

void Batch::process_records() noexcept {
  const auto process = [&](ScanRecord& record, std::size_t at) {
    record.matches = matches_.empty() || matches_[at] != 0;
    return job_->process(record);
  };
  for_each_record(process, !matches_.empty() && !options_.keep_unmatched);
}

void Batch::work() noexcept {
  if (filter_) filter_records();
  // Which matches are within a limit shows only once the earlier batches are counted.
  if (!filter_ || !options_.limit) process_records();
}

void Batch::stop_after(std::uint64_t matches) {
  for (std::size_t at = 0; at < end_; ++at) {
    if (matches_[at] == 0 || --matches != 0) continue;
    end_ = at + 1;
    error_.reset();
    exception_ = nullptr;
  }
}

Result<void> Batch::commit(InputSequence& inputs, std::uint64_t wanted, std::uint64_t& matched) {
  if (filter_ && options_.limit) {
    stop_after(wanted);
    process_records();
  }
  if (!records_.empty()) {
    try {
      if (Result<void> committed = job_->commit(); !committed) return committed;
    } catch (const std::bad_alloc&) {
      ScanRecord first = runs_.front().input->common;
      point_at(first, records_.front(), runs_.front().first_number);
      return first.place(out_of_memory());
    }
  }
  if (end_ != 0) {
    const auto is_before_end = [&](const Run& run) { return run.first < end_; };
    const Run& run = *std::find_if(runs_.rbegin(), runs_.rend(), is_before_end);
    inputs.mark(run.input, records_[end_ - 1], run.first_number + (end_ - 1 - run.first));
  }
  const auto counted = static_cast<std::ptrdiff_t>(end_);
  matched += filter_ ? std::count(matches_.begin(), matches_.begin() + counted, 1) : counted;
  if (exception_) std::rethrow_exception(exception_);
  if (error_) return *error_;

  used_ = 0;
  overflow_.clear();
  records_.clear();
  runs_.clear();
  matches_.clear();
  return {};
}

}  // namespace dynmsg::detail::scan

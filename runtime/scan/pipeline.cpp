#include "runtime/scan/pipeline.hpp"

#include <algorithm>
#include <new>
#include <utility>

namespace dynmsg::detail::scan {
namespace {

// With fewer, the other threads run dry while the driving one works on a batch.
constexpr std::size_t batches_per_thread = 3;
constexpr std::size_t most_bytes_ahead = std::size_t{64} << 20;
// A larger record is not copied, which would double the memory that it takes.
constexpr std::size_t largest_copied = std::size_t{16} << 20;
// A batch that has held more is not used again, since it and its job would keep the memory.
constexpr std::size_t largest_reused = std::size_t{4} << 20;

}  // namespace

std::size_t thread_count(const ScanWork& work) noexcept {
  constexpr std::size_t most = 1024;
  const std::size_t wanted = work.threads != 0 ? work.threads : usable_cores();
  return std::clamp<std::size_t>(wanted, 1, most);
}

Pipeline::Pipeline(InputSequence& inputs, const ScanOptions& options, const ScanWork& work,
                   std::uint64_t& matched)
    : inputs_(inputs),
      options_(options),
      work_(work),
      matched_(matched),
      threads_(thread_count(work)),
      unread_(options.limit && !options.make_filter ? *options.limit - matched : UINT64_MAX),
      pool_(threads_ - 1) {
  if (!work.make_job || work.batch_bytes == 0 || work.batch_records == 0) {
    raise({ErrorCode::invalid_argument, "a scan needs jobs, and batches with room for a record"});
  }
  inputs_.use_idle_time = [this] {
    try {
      return catch_up();
    } catch (const std::bad_alloc&) {
      throw Stop{out_of_memory()};  // The reader would take it for its own, and a batch is lost.
    }
  };
}

Pipeline::~Pipeline() { inputs_.use_idle_time = nullptr; }

Result<bool> Pipeline::advance() {
  try {
    for (has_committed_ = false; !has_committed_;) {
      if (can_read()) {
        read_batch();
      } else if (!catch_up()) {
        return false;
      }
    }
    return true;
  } catch (const Stop& stop) {
    return stop.error ? Result<bool>(*stop.error) : false;
  }
}

bool Pipeline::can_read() const noexcept {
  if (unread_ == 0 || matched_ == options_.limit) return false;
  return submitted_.empty() || (threads_ > 1 && submitted_.size() < batches_per_thread * threads_ &&
                                submitted_bytes_ < most_bytes_ahead);
}

void Pipeline::read_batch() {
  FramedRecord record;
  while (true) {
    const Result<bool> found = inputs_.next(record);
    if (!found) return pass_on(found.error());
    if (!*found) unread_ = 0;
    if (!*found || !add(record)) return submit();
    // A slow pipe fills no batch, but the caller must get its turn.
    if (has_committed_) return;
  }
}

// At once, since the way past a fault can be as long as the input.
void Pipeline::pass_on(const Error& fault) {
  commit_all();
  if (!inputs_.can_go_on()) throw Stop{fault};
  options_.on_fault(fault, inputs_.index());
}

bool Pipeline::add(const FramedRecord& record) {
  Batch& batch = open_batch();
  // One thread has no use for a copy, if the reader has a whole batch at hand.
  const bool borrows = threads_ > 1 ? record.bytes.size() > largest_copied
                                    : record.bytes.size() > work_.batch_bytes ||
                                          has_buffered_frames(inputs_.current()->common.framing);
  const std::size_t before = batch.size();
  try {
    if (borrows) {
      batch.borrow(record, inputs_, unread_ - 1);
    } else {
      batch.add(record, inputs_, unread_ - 1);
    }
  } catch (const std::bad_alloc&) {
    ScanRecord failed = inputs_.current()->common;
    point_at(failed, record, inputs_.number());
    throw Stop{failed.place(out_of_memory())};
  }
  unread_ -= batch.size() - before;
  if (!borrows) return unread_ != 0 && !batch.is_full();
  commit_all();
  return false;
}

Batch& Pipeline::open_batch() {
  if (open_) return *open_;
  if (spare_.empty()) return *(open_ = std::make_unique<Batch>(options_, work_));
  open_ = std::move(spare_.back());
  spare_.pop_back();
  return *open_;
}

void Pipeline::submit() {
  if (!open_) return;
  Batch& batch = *submitted_.emplace_back(std::move(open_));
  batch.seal();
  submitted_bytes_ += batch.bytes();
  pool_.submit(batch);
}

bool Pipeline::catch_up() {
  submit();
  if (submitted_.empty()) return false;
  if (pool_.work_towards(*submitted_.front())) commit_oldest();
  return true;
}

void Pipeline::commit_all() {
  while (catch_up()) {
  }
}

void Pipeline::commit_oldest() {
  std::unique_ptr<Batch> batch = std::move(submitted_.front());
  submitted_.erase(submitted_.begin());
  const std::size_t bytes = batch->bytes();
  submitted_bytes_ -= bytes;
  has_committed_ = true;
  const Result<void> committed =
      batch->commit(inputs_, options_.limit.value_or(UINT64_MAX) - matched_, matched_);
  if (!committed) throw Stop{committed.error()};
  if (matched_ == options_.limit) throw Stop{};
  if (threads_ == 1 || bytes <= std::max(largest_reused, 2 * work_.batch_bytes)) {
    spare_.push_back(std::move(batch));
  }
}

}  // namespace dynmsg::detail::scan

#include "io/shares.hpp"

#include <deque>
#include <future>
#include <thread>
#include <utility>
#include <vector>

namespace dynmsg::cli {
namespace {

// A batch is long enough to be worth a thread, and short enough to stay in its cache.
constexpr std::size_t batch_bytes = std::size_t{512} << 10;
constexpr std::size_t batch_records = 8192;
// A larger record is not copied, which would double the memory that it takes.
constexpr std::size_t largest_shared = std::size_t{16} << 20;

/// Records on their way through a thread.
struct Batch {
  std::string bytes;
  std::vector<InputRecord> records;
  std::unique_ptr<Output> output;
  std::unique_ptr<Share> share;
  std::future<void> done;  // Last, so that it waits before the rest is destroyed.

  void work() {
    std::size_t offset = 0;
    for (InputRecord& record : records) {
      record.bytes = std::string_view(bytes).substr(offset, record.bytes.size());
      offset += record.bytes.size();
      share->work(record);
    }
  }
};

class Dispatcher {
 public:
  Dispatcher(Context& context, Inputs& inputs, const ShareMaker& make)
      : output_(context.output()), inputs_(inputs), make_(make), own_(make(output_)) {}

  void run() {
    const bool shares = cores_ > 1 && inputs_.several() && output_.can_branch();
    while (inputs_.next()) {
      const InputRecord& record = inputs_.record();
      if (shares && record.bytes.size() <= largest_shared) {
        add(record);
        continue;
      }
      catch_up();
      own_->work(record);
      hand_in(*own_);
    }
    catch_up();
  }

  /// Finishes all records that have been read.
  void catch_up() {
    if (open_) start(std::launch::deferred);
    while (!running_.empty()) finish_oldest();
  }

 private:
  void add(const InputRecord& record) {
    if (!open_) {
      open_ = std::make_unique<Batch>();
      open_->bytes.reserve(batch_bytes + batch_bytes / 8);
    }
    open_->bytes += record.bytes;
    open_->records.push_back(record);
    if (open_->bytes.size() < batch_bytes && open_->records.size() < batch_records) return;
    start(std::launch::async | std::launch::deferred);
    if (running_.size() > 2 * cores_) finish_oldest();
  }

  void start(std::launch policy) {
    Batch& batch = *running_.emplace_back(std::move(open_));
    batch.output = output_.branch();
    batch.share = make_(*batch.output);
    batch.done = std::async(policy, [&batch] { batch.work(); });
  }

  void finish_oldest() {
    // Should this fail, the later batches must never reach the output.
    std::deque<std::unique_ptr<Batch>> waiting = std::exchange(running_, {});
    Batch& batch = *waiting.front();
    batch.done.wait();
    hand_in(*batch.share);
    output_.take_in(*batch.output);
    batch.done.get();
    waiting.pop_front();
    running_ = std::move(waiting);
  }

  void hand_in(Share& share) {
    inputs_.warn(std::exchange(share.doubt, std::nullopt));
    share.hand_in();
  }

  Output& output_;
  Inputs& inputs_;
  const ShareMaker& make_;
  std::size_t cores_ = std::thread::hardware_concurrency();
  std::unique_ptr<Share> own_;
  std::unique_ptr<Batch> open_;
  std::deque<std::unique_ptr<Batch>> running_;
};

}  // namespace

void share_out(Context& context, Inputs& inputs, const ShareMaker& make) {
  Dispatcher dispatcher(context, inputs, make);
  inputs.on_pause([&] { dispatcher.catch_up(); });
  dispatcher.run();
  inputs.on_pause(nullptr);
}

}  // namespace dynmsg::cli

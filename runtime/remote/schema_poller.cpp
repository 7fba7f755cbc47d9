#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>

#include <dynmsg/remote.hpp>

namespace dynmsg {

class SchemaPoller::State {
 public:
  State(const Registry& registry, std::string plugin, std::function<Result<Schema>()> fetch,
        PollOptions options)
      : registry_(registry),
        plugin_(std::move(plugin)),
        fetch_(std::move(fetch)),
        options_(std::move(options)) {
    static_cast<void>(refresh());
    if (options_.interval.count() > 0) thread_ = std::thread([this] { poll(); });
  }
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  ~State() {
    {
      const std::lock_guard lock(stop_mutex_);
      is_stopped_ = true;
    }
    stopped_.notify_all();
    if (thread_.joinable()) thread_.join();
  }

  Result<void> refresh() {
    const std::lock_guard lock(fetch_mutex_);
    const Result<bool> changed = update();
    Result<void> outcome = changed ? Result<void>() : changed.error();
    if (options_.on_event && (!changed || *changed)) options_.on_event(outcome);
    return outcome;
  }

 private:
  Result<bool> update() {
    try {
      const Schema fetched = fetch_().value();
      const Result<Schema> current = registry_.snapshot().schema(plugin_);
      if (current && current->to_bytes() == fetched.to_bytes()) return false;
      registry_.put(plugin_, fetched).value();
      return true;
    } catch (const Exception& exception) {
      return exception.error();
    } catch (const std::exception& exception) {
      return Error(ErrorCode::io, exception.what());
    }
  }

  void poll() {
    std::unique_lock lock(stop_mutex_);
    while (!stopped_.wait_for(lock, options_.interval, [&] { return is_stopped_; })) {
      lock.unlock();
      static_cast<void>(refresh());
      lock.lock();
    }
  }

  Registry registry_;
  std::string plugin_;
  std::function<Result<Schema>()> fetch_;
  PollOptions options_;
  std::mutex fetch_mutex_;
  std::mutex stop_mutex_;
  std::condition_variable stopped_;
  bool is_stopped_ = false;
  std::thread thread_;
};

SchemaPoller::SchemaPoller(const Registry& registry, std::string plugin,
                           std::function<Result<Schema>()> fetch, PollOptions options)
    : state_(std::make_unique<State>(registry, std::move(plugin), std::move(fetch),
                                     std::move(options))) {}

SchemaPoller::~SchemaPoller() = default;

Result<void> SchemaPoller::refresh() { return state_->refresh(); }

}  // namespace dynmsg

#include <dynmsg/scan.hpp>

#include <sched.h>

#include <algorithm>
#include <exception>
#include <new>
#include <thread>
#include <utility>

#include "runtime/base/access.hpp"
#include "runtime/scan/batch.hpp"
#include "runtime/scan/input_sequence.hpp"
#include "runtime/scan/pipeline.hpp"

namespace dynmsg {

Result<void> ScanRecord::decode(DynamicMessage& message) const {
  using detail::Access;
  try {
    if (type != nullptr && Access::source(message).type != &Access::def(*type)) [[unlikely]] {
      message = DynamicMessage(*type);
    }
    static constexpr DecodeOptions defaults;
    Result<void> decoded = dynmsg::decode(message, bytes, format, options ? *options : defaults);
    if (decoded) return decoded;
    const std::string hint = container_hint(bytes);
    return place(hint.empty() ? decoded.error() : decoded.error().with_hint(hint));
  } catch (const std::bad_alloc&) {
    return place(detail::scan::out_of_memory());
  }
}

Error ScanRecord::place(const Error& error) const {
  return locate(error).with_file(std::string(input_name));
}

ScanJob::~ScanJob() = default;

std::size_t usable_cores() noexcept {
#ifdef CPU_COUNT
  cpu_set_t cores;
  if (::sched_getaffinity(0, sizeof cores, &cores) == 0) {
    return static_cast<std::size_t>(CPU_COUNT(&cores));
  }
#endif
  return std::max(1U, std::thread::hardware_concurrency());
}

class Scan::State {
 public:
  State(std::vector<ScanInput> given, ScanOptions chosen)
      : options(std::move(chosen)), inputs(std::move(given), options) {}

  Result<bool> advance(const ScanWork& work) {
    return step([&] {
      if (!pipeline_) pipeline_.emplace(inputs, options, work, matched);
      return pipeline_->advance();
    });
  }

  Result<const ScanRecord*> next() {
    if (pipeline_) {
      detail::raise({ErrorCode::invalid_argument, "a scan that runs jobs gives no single records"});
    }
    const Result<bool> found = step([&] { return next_wanted(); });
    if (!found) return found.error();
    return *found ? &record_ : nullptr;
  }

  const ScanOptions options;
  detail::scan::InputSequence inputs;
  std::uint64_t matched = 0;

 private:
  /// Makes the end of the scan, of whatever kind, final.
  template <class Action>
  Result<bool> step(const Action& action) {
    if (exception_) std::rethrow_exception(exception_);
    if (end_) return *end_;
    try {
      Result<bool> more = action();
      if (more && *more) return more;
      pipeline_.reset();
      return end_.emplace(std::move(more));
    } catch (...) {
      pipeline_.reset();
      exception_ = std::current_exception();
      throw;
    }
  }

  Result<bool> next_wanted() {
    if (options.make_filter && !filter_) filter_ = options.make_filter();
    detail::FramedRecord framed;
    while (matched != options.limit) {
      const Result<bool> found = inputs.next(framed);
      if (found ? !*found : !inputs.can_go_on()) return found;
      if (!found) {
        options.on_fault(found.error(), inputs.index());
        continue;
      }
      record_ = inputs.current()->common;
      detail::scan::point_at(record_, framed, inputs.number());
      if (options.read_envelope) {
        const Result<Envelope> envelope = options.read_envelope(record_);
        if (!envelope) return detail::scan::placed(envelope.error(), record_);
        detail::scan::unwrap(record_, *envelope, record_.type);
      }
      const Result<bool> matches = filter_ ? filter_(record_) : Result<bool>(true);
      if (!matches) return detail::scan::placed(matches.error(), record_);
      inputs.mark(inputs.current(), framed, record_.number);
      record_.matches = *matches;
      if (record_.matches) ++matched;
      if (record_.matches || options.keep_unmatched) return true;
    }
    return false;
  }

  std::optional<detail::scan::Pipeline> pipeline_;
  RecordFilter filter_;
  ScanRecord record_;
  std::optional<Result<bool>> end_;
  std::exception_ptr exception_;
};

Result<Scan> Scan::open(std::vector<ScanInput> inputs, ScanOptions options) {
  try {
    return Scan(std::make_unique<State>(std::move(inputs), std::move(options)));
  } catch (const Exception& exception) {
    return exception.error();
  }
}

Scan::Scan(std::unique_ptr<State> state) noexcept : state_(std::move(state)) {}
Scan::Scan(Scan&& other) noexcept = default;
Scan& Scan::operator=(Scan&& other) noexcept = default;
Scan::~Scan() = default;

Scan::State& Scan::state() const {
  if (!state_) detail::raise({ErrorCode::invalid_argument, "the scan was moved from"});
  return *state_;
}

Result<void> Scan::run(const ScanWork& work) {
  while (true) {
    const Result<bool> more = advance(work);
    if (!more) return more.error();
    if (!*more) return {};
  }
}

std::optional<Framing> Scan::first_framing() { return state().inputs.first_framing(); }
Result<bool> Scan::advance(const ScanWork& work) { return state().advance(work); }
Result<const ScanRecord*> Scan::next() { return state().next(); }
std::string Scan::token() const { return state().inputs.token(); }
std::size_t Scan::input() const { return state().inputs.marked_input(); }
std::uint64_t Scan::records() const { return state().matched; }
std::uint64_t Scan::bytes_read() const { return state().inputs.bytes_read(); }

}  // namespace dynmsg

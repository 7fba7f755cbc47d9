#include <dynmsg/scan.hpp>

#include <sched.h>
#include <sys/stat.h>

#include <algorithm>
#include <exception>
#include <new>
#include <thread>
#include <utility>

#include <fmt/format.h>

#include "runtime/base/access.hpp"
#include "runtime/scan/batch.hpp"
#include "runtime/scan/input_sequence.hpp"
#include "runtime/scan/pipeline.hpp"
#include "runtime/scan/tail.hpp"

namespace dynmsg {
namespace {

constexpr DecodeOptions usual_decoding;

[[gnu::cold]] Error decode_failure(const ScanRecord& record, const Error& error) {
  const std::string hint = container_hint(record.bytes);
  return record.place(hint.empty() ? error : error.with_hint(hint));
}

}  // namespace

Result<void> ScanRecord::decode(DynamicMessage& message) const {
  using detail::Access;
  try {
    if (type != nullptr && Access::source(message).type != &Access::def(*type)) [[unlikely]] {
      message = DynamicMessage(*type);
    }
    Result<void> decoded =
        dynmsg::decode(message, bytes, format, options ? *options : usual_decoding);
    if (decoded) return decoded;
    return decode_failure(*this, decoded.error());
  } catch (const std::bad_alloc&) {
    return place(detail::scan::out_of_memory());
  }
}

Result<void> ScanRecord::decode(DynamicMessage& message, const Projection& projection) const {
  using detail::Access;
  // Mostly the message has the record's type, and then the projection checks it.
  if (type != nullptr && Access::source(message).type != &Access::def(*type)) [[unlikely]] {
    if (type->full_name() != projection.type().full_name()) {
      return place({ErrorCode::type_mismatch,
                    fmt::format("the record is of type {}, not {}", type->full_name(),
                                projection.type().full_name())});
    }
  }
  try {
    const DecodeOptions& chosen = options ? *options : usual_decoding;
    Result<void> decoded =
        format == Format::binpb
            ? projection.parse(bytes, message,
                               {.allow_partial = chosen.allow_partial, .limits = chosen.limits})
            : dynmsg::decode(message, bytes, format, chosen);
    if (!decoded) [[unlikely]] {
      decoded = decode_failure(*this, decoded.error());
    }
    return decoded;
  } catch (const std::bad_alloc&) {
    return place(detail::scan::out_of_memory());
  }
}

Error ScanRecord::place(const Error& error) const {
  return locate(error).with_file(std::string(input_name));
}

ScanJob::~ScanJob() = default;

std::uint64_t binary_bytes_in(const std::vector<ScanInput>& inputs) {
  std::uint64_t total = 0;
  for (const ScanInput& input : inputs) {
    const std::optional<Format> format =
        input.options.format ? input.options.format : file_format_of(input.path).format;
    struct stat status {};
    const int failed = input.descriptor >= 0 ? ::fstat(input.descriptor, &status)
                                             : ::stat(input.path.c_str(), &status);
    if (failed == 0 && S_ISREG(status.st_mode) && format.value_or(Format::binpb) == Format::binpb) {
      total += static_cast<std::uint64_t>(status.st_size);
    }
  }
  return total;
}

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
      if (options.tail) {
        return next_of_tail([&](const ScanRecord& record) { return work_alone(work, record); });
      }
      if (!pipeline_) pipeline_.emplace(inputs, options, work, matched);
      return pipeline_->advance();
    });
  }

  Result<const ScanRecord*> next() {
    if (pipeline_ || job_) {
      detail::raise({ErrorCode::invalid_argument, "a scan that runs jobs gives no single records"});
    }
    const Result<bool> found = step([&] { return next_wanted(); });
    if (!found) return found.error();
    return *found ? &found_.record : nullptr;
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
      Result<bool> more = pass_skipped();
      if (more && *more) more = action();
      if (more && *more) return more;
      pipeline_.reset();
      job_.reset();
      return end_.emplace(std::move(more));
    } catch (...) {
      pipeline_.reset();
      job_.reset();
      exception_ = std::current_exception();
      throw;
    }
  }

  /// Reads the next record into `found_`, and has the filter judge it. The token stays.
  Result<bool> read_one() {
    if (options.make_filter && !filter_) filter_ = options.make_filter();
    auto& [record, framed] = found_;
    while (true) {
      const Result<bool> found = inputs.next(framed);
      if (found && *found) break;
      if (found || !inputs.can_go_on()) return found;
      options.on_fault(found.error(), inputs.index());
    }
    record = inputs.current()->common;
    detail::scan::point_at(record, framed, inputs.number());
    const Result<bool> matches = filter_ ? filter_(record) : Result<bool>(true);
    if (!matches) return detail::scan::placed(matches.error(), record);
    record.matches = *matches;
    return true;
  }

  /// False if the records end first.
  Result<bool> pass_skipped() {
    while (skipped_ < options.skip) {
      if (Result<bool> found = read_one(); !found || !*found) return found;
      if (found_.record.matches && ++skipped_ == options.skip) {
        inputs.mark(inputs.current(), found_.framed, found_.record.number);
      }
    }
    return true;
  }

  void fill_tail(detail::scan::Tail& tail) {
    try {
      Result<bool> found = read_one();
      for (; found && *found; found = read_one()) {
        if (!found_.record.matches) continue;
        try {
          tail.push(found_, inputs.current());
        } catch (const std::bad_alloc&) {
          found = found_.record.place(detail::scan::out_of_memory());
          break;
        }
      }
      if (!found) tail.error = found.error();
    } catch (...) {
      tail.exception = std::current_exception();
    }
  }

  /// Puts the next record to give into `found_`, and counts it only if `use` succeeds.
  template <class Use>
  Result<bool> next_of_tail(const Use& use) {
    if (matched == options.limit) return false;
    if (!tail_) fill_tail(tail_.emplace(*options.tail));
    const detail::scan::Tail::Entry* entry = tail_->pop();
    if (entry == nullptr) {
      if (tail_->exception) std::rethrow_exception(tail_->exception);
      return tail_->error ? Result<bool>(*tail_->error) : false;
    }
    found_ = entry->found;
    if (const Result<void> used = use(found_.record); !used) return used.error();
    inputs.mark(entry->input, found_.framed, found_.record.number);
    ++matched;
    return true;
  }

  /// A batch of one record.
  Result<void> work_alone(const ScanWork& work, const ScanRecord& record) {
    if (!work.make_job) detail::raise({ErrorCode::invalid_argument, "a scan needs jobs"});
    if (!job_) job_ = work.make_job();
    try {
      const Result<void> done = job_->process(record);
      return done ? job_->commit() : detail::scan::placed(done.error(), record);
    } catch (const std::bad_alloc&) {
      return record.place(detail::scan::out_of_memory());
    }
  }

  Result<bool> next_wanted() {
    if (options.tail) return next_of_tail([](const ScanRecord&) { return Result<void>(); });
    while (matched != options.limit) {
      if (Result<bool> found = read_one(); !found || !*found) return found;
      inputs.mark(inputs.current(), found_.framed, found_.record.number);
      if (found_.record.matches) ++matched;
      if (found_.record.matches || options.keep_unmatched) return true;
    }
    return false;
  }

  std::optional<detail::scan::Pipeline> pipeline_;
  RecordFilter filter_;
  detail::scan::FoundRecord found_;
  std::uint64_t skipped_ = 0;
  std::optional<detail::scan::Tail> tail_;
  std::unique_ptr<ScanJob> job_;  // For the tail.
  std::optional<Result<bool>> end_;
  std::exception_ptr exception_;
};

Result<Scan> Scan::open(std::vector<ScanInput> inputs, ScanOptions options) {
  if (options.keep_unmatched && (options.skip != 0 || options.tail)) {
    return Error(ErrorCode::invalid_argument, "a scan that keeps all records has no skip or tail");
  }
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
Result<std::optional<MessageType>> Scan::first_type() { return state().inputs.first_type(); }
Result<bool> Scan::advance(const ScanWork& work) { return state().advance(work); }
Result<const ScanRecord*> Scan::next() { return state().next(); }
std::string Scan::token() const { return state().inputs.token(); }
std::size_t Scan::input() const { return state().inputs.marked_input(); }
std::uint64_t Scan::records() const { return state().matched; }
std::uint64_t Scan::bytes_read() const { return state().inputs.bytes_read(); }

}  // namespace dynmsg

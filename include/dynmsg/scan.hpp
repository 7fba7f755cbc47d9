#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <iterator>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <dynmsg/export.hpp>
#include <dynmsg/file_format.hpp>
#include <dynmsg/lifetime.hpp>
#include <dynmsg/message.hpp>
#include <dynmsg/projection.hpp>
#include <dynmsg/record_reader.hpp>
#include <dynmsg/result.hpp>
#include <dynmsg/types.hpp>

// The records of many files, worked on by all cores, with the results in input order.

namespace dynmsg {

/// One input of a scan. It is opened when its turn comes.
struct ScanInput {
  std::filesystem::path path{};
  /// The scan sets `resume_token` itself, and calls `RecordReader::detect_framing`.
  RecordReaderOptions options{};
  /// If not negative, it is read instead of the path, and never closed.
  int descriptor = -1;
  /// If given, it makes the reader, and must pass the options on. The scan takes it that such a
  /// reader waits for nothing but `descriptor`.
  std::function<Result<RecordReader>(const RecordReaderOptions&)> open{};
};

/// The size of those inputs that are regular files of binary records, as stored, for
/// `MessageType::specialized`. Pipes, and files that cannot be found, count for nothing.
[[nodiscard]] DYNMSG_API std::uint64_t binary_bytes_in(const std::vector<ScanInput>& inputs);

/// A record of a scan, not yet parsed. Any thread may use it. What it points to, and so any copy,
/// stays valid until the job's `commit` returns, or until the next call of `Scan::next`.
struct DYNMSG_API ScanRecord : Record {
  std::size_t input = 0;        ///< Its place among the scan's inputs, counted from 0.
  std::string_view input_name;  ///< What errors call that input.
  Format format = Format::binpb;
  bool matches = true;  ///< Whether the filter took it: see `ScanOptions::keep_unmatched`.
  const MessageType* type = nullptr;  ///< Null if the scan knows none for this record.
  const DecodeOptions* options = nullptr;

  /// Parses the record into `message`, which first takes the record's type if there is one.
  /// An error has its place.
  [[nodiscard]] Result<void> decode(DynamicMessage& message) const;
  /// The same, but of a binary record it parses only what the projection names. Fails if the
  /// record's type has another name than the projection's, and throws if `message` has another
  /// type.
  [[nodiscard]] Result<void> decode(DynamicMessage& message, const Projection& projection) const;
  /// An error about the record, with its place in its input.
  [[nodiscard]] Error place(const Error& error) const;
};

/// Says whether a record is wanted, and may parse as little of it as it likes. One thread at a
/// time calls it, so it can keep a message to parse into. An error ends the scan.
using RecordFilter = std::function<Result<bool>(const ScanRecord&)>;

/// What an envelope around a record says.
struct Envelope {
  /// Need only be valid until the next envelope is read. Null: `ScanOptions::type`.
  const MessageType* type = nullptr;
  std::size_t header_size = 0;  ///< The bytes before the message, at most the record's.
  bool is_tombstone = false;    ///< There is no message. The record is counted and passed over.
};

/// Sees the records in order, but ahead of the jobs. An error with the code `malformed` or
/// `truncated` is a fault of that record alone, and any other ends the scan.
using EnvelopeReader = std::function<Result<Envelope>(const ScanRecord&)>;

/// What may differ between records that bring their own type.
enum class MixedTypes : std::uint8_t {
  allow,
  /// Only the version. A type of another name than `ScanOptions::type`, or else than the first
  /// record's, ends the scan.
  one_name,
  /// The same, and all are read as that one type, as a program built with it would read them.
  as_first,
};

/// Records that a scan has not given, or not as they came, among those that it has read so far.
struct ScanTally {
  std::uint64_t other_types = 0;      ///< Than `ScanOptions::type_name`.
  std::uint64_t other_encodings = 0;  ///< In an MCAP log, not protobuf with a schema.
  std::uint64_t tombstones = 0;
  std::uint64_t other_versions = 0;  ///< Given as the first record's type, which is not their own.
  /// Those of `RecordReaderOptions::topics` that a log has, once that log is read to its end.
  std::set<std::string> topics_found{};
};

/// Which records a scan gives. Its functions are called on the thread that drives the scan.
struct ScanOptions {
  /// For records that bring no type, and in place of one that they bring with the same full name.
  std::optional<MessageType> type{};
  DecodeOptions decode{};
  /// Go on after the record that this token came with. The inputs must be the same, in the same
  /// order. Empty: start at the first.
  std::string resume_token{};
  /// Leave out this many records that match, counted from the token if there is one.
  std::uint64_t skip = 0;
  /// Of the rest, give only the last so many, or at a fault the last before it. The driving thread
  /// reads and filters all, keeps copies of these, and then works on them alone.
  std::optional<std::uint64_t> tail{};
  /// Of the rest, stop after this many.
  std::optional<std::uint64_t> limit{};
  /// Filters and jobs then get the message inside, and its type. It implies
  /// `RecordReaderOptions::accept_null`, and does not go with MCAP.
  EnvelopeReader read_envelope{};
  /// Of records that bring their own type, pass over all but those whose type has this full name
  /// or dotted suffix. A suffix that fits two names ends the scan. Empty: keep all.
  std::string type_name{};
  MixedTypes mixed = MixedTypes::allow;
  /// The types that records bring are `specialized` for so many bytes: the first for all of them,
  /// and each later one for half as many as the one before.
  std::uint64_t specialize_for_bytes = 0;
  /// If given, the driving thread counts in it.
  std::shared_ptr<ScanTally> tally{};
  /// Makes a filter for each job. The filters run on all threads.
  std::function<RecordFilter()> make_filter{};
  /// Also give the records that the filter refuses, with `matches` false. Not with `skip` or
  /// `tail`.
  bool keep_unmatched = false;
  /// If given, gets each fault of a file or its framing, after all records before it, and the scan
  /// goes on with the next record that can be found. Otherwise such a fault ends the scan.
  std::function<void(const Error& fault, std::size_t input)> on_fault{};
  /// Called before the scan waits for a pipe, when all that has come is committed: time to flush.
  std::function<void()> before_wait{};
};

/// Work on batches of consecutive records. A scan has a few jobs for each thread, and uses each
/// for one batch after another, so what a job keeps is allocated only once.
///
/// An error or exception ends the scan, after the records before it are committed. An error that
/// `process` returns without a file or record gets the record's place.
class DYNMSG_API ScanJob {
 public:
  ScanJob() = default;
  ScanJob(const ScanJob&) = delete;
  ScanJob& operator=(const ScanJob&) = delete;
  virtual ~ScanJob();

  /// Runs on any thread, beside other jobs, so it should change only this object.
  [[nodiscard]] virtual Result<void> process(const ScanRecord& record) = 0;
  /// Passes on what `process` has made of a batch. Runs on the thread that drives the scan, in
  /// input order.
  [[nodiscard]] virtual Result<void> commit() = 0;
};

/// How many cores this process may run on, and at least 1.
[[nodiscard]] DYNMSG_API std::size_t usable_cores() noexcept;

/// How to run jobs.
struct ScanWork {
  /// Called on the thread that drives the scan.
  std::function<std::unique_ptr<ScanJob>()> make_job{};
  /// The driving thread is one of them. 0: `usable_cores()`. With 1 there is only one job.
  std::size_t threads = 0;
  /// A batch ends with the record that reaches either of these.
  std::size_t batch_bytes = std::size_t{128} << 10;
  std::size_t batch_records = 4096;
};

/// Reads its inputs once, in memory that does not grow with them. Drive it from one thread at a
/// time, either with `run` and `advance` or with `next`. Once one of them has failed or thrown, it
/// does so again. Memory that runs out over a record is an error with that record's place.
/// Using a scan that was moved from throws.
class DYNMSG_API Scan {
 public:
  using iterator = detail::StreamIterator<Scan, const ScanRecord>;

  /// Opens no input yet. Fails if the resumption token names an input that is not there, or if the
  /// options do not go together.
  [[nodiscard]] static Result<Scan> open(std::vector<ScanInput> inputs, ScanOptions options = {});

  Scan(Scan&& other) noexcept;
  Scan& operator=(Scan&& other) noexcept;
  /// Waits for the batches that other threads are working on, and commits no more.
  ~Scan();

  /// Before reading, opens the first input to be read and tells its framing, for which it may wait
  /// for the first bytes of JSON. Nothing if it cannot be opened: that fault comes in its turn.
  [[nodiscard]] std::optional<Framing> first_framing();
  /// Before reading, tells the type of the first record: `ScanOptions::type`, or else the one that
  /// it brings, for which it reads up to that record. Nothing if there is no record, or it brings
  /// none. The scan still gives that record, or the fault that this returns.
  [[nodiscard]] Result<std::optional<MessageType>> first_type();

  /// Has jobs work on all records. However it ends, the threads and jobs are gone by then.
  [[nodiscard]] Result<void> run(const ScanWork& work);
  /// A step of `run`, which commits at least one batch; false at the end. Other threads work ahead
  /// between the steps. Give the same work each time.
  [[nodiscard]] Result<bool> advance(const ScanWork& work);
  /// The next record, or null at the end. It starts no thread and copies nothing.
  [[nodiscard]] Result<const ScanRecord*> next();
  /// The records that are left, as a range that can be read once. Each step is a `next`, and throws
  /// its error.
  [[nodiscard]] iterator begin() DYNMSG_LIFETIME_BOUND { return iterator(*this); }
  [[nodiscard]] static std::default_sentinel_t end() noexcept { return {}; }

  /// Resumes after the last record that was committed or given. For the first input it is the
  /// token of a `RecordReader`, and it may be stored as that may.
  [[nodiscard]] std::string token() const;
  /// The input of that record, or else the first to be read.
  [[nodiscard]] std::size_t input() const;
  /// How many records that match were committed or given.
  [[nodiscard]] std::uint64_t records() const;
  /// Bytes taken from the inputs so far, before decompression: a measure of progress.
  [[nodiscard]] std::uint64_t bytes_read() const;

 private:
  class State;
  explicit Scan(std::unique_ptr<State> state) noexcept;
  [[nodiscard]] State& state() const;
  [[nodiscard]] const ScanRecord* next_item() { return next().value(); }
  std::unique_ptr<State> state_;

  friend iterator;
};

}  // namespace dynmsg

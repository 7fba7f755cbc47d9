#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <dynmsg/scan.hpp>

#include "context.hpp"
#include "io/carried_types.hpp"
#include "io/expressions.hpp"
#include "io/input_record.hpp"

namespace dynmsg::cli {

/// What `--where` does with the records for which it is false.
enum class Unmatched : std::uint8_t {
  drop,
  keep,  ///< The command gets all records, and asks `Inputs::matches`.
};

/// What a command needs of the types of its records, which may bring their own.
struct Typing {
  MixedTypes mixed = MixedTypes::allow;
  bool is_required = false;
};
inline constexpr Typing any_types{MixedTypes::allow, true};
/// For output that does not tell the records' types apart.
inline constexpr Typing one_type_name{MixedTypes::one_name, true};
/// For a command that prepares for `Inputs::type`.
inline constexpr Typing one_type{MixedTypes::as_first, true};

/// A scan of a command's input files, set up as the flags and the files' names say. Take its
/// records one by one, or have `run_jobs` work on them with all cores.
///
///     Inputs inputs(context, context.arguments().operands);
///     DynamicMessage message(context.type());
///     while (inputs.read(message)) ...
class Inputs {
 public:
  /// No file, or `-`, is standard input. Only JSON is opened before the first record is asked for,
  /// and input whose first record must tell the type. The records' type is `type`, or else their
  /// own, or else that of the context if it has one.
  Inputs(Context& context, std::span<const std::string> files, Typing typing = {},
         std::optional<MessageType> type = std::nullopt, Unmatched unmatched = Unmatched::drop);
  Inputs(const Inputs&) = delete;
  Inputs& operator=(const Inputs&) = delete;
  ~Inputs();

  /// Has faults of files and framing passed to `handler` instead of thrown. Reading then goes on
  /// with the next record that can be found, in the same file or the next.
  void on_fault(std::function<void(const Error&)> handler) { on_fault_ = std::move(handler); }
  /// Has `handler` called when the input makes the command wait, to write what it holds back.
  void before_wait(std::function<void()> handler) { before_wait_ = std::move(handler); }

  /// Whether the records have types.
  [[nodiscard]] bool is_typed() const { return type_ || brings_types_; }
  [[nodiscard]] bool brings_types() const { return brings_types_; }
  /// The type of all records, which `MixedTypes::as_first` makes sure of. Throws if there is none.
  [[nodiscard]] MessageType type() const { return type_ ? *type_ : context_.type(); }
  /// A message to decode records into, which gives it their type. Throws unless `is_typed`.
  [[nodiscard]] DynamicMessage new_message() const;
  /// Whether all records have a topic and a log time.
  [[nodiscard]] bool are_logs() const { return carried_.has_only_logs(); }

  /// Moves to the next record. False at the end, or at `--limit`.
  [[nodiscard]] bool next();
  /// With `Unmatched::keep`, whether `--where` takes the current record.
  [[nodiscard]] bool matches() { return !own_filter_ || own_filter_(*record_).value(); }
  /// Decodes the current record or throws, and warns if the type seems to be the wrong one.
  void decode(DynamicMessage& message);
  /// That warning alone, for a command that does not decode.
  void test_type();
  /// `next` and `decode`.
  [[nodiscard]] bool read(DynamicMessage& message);
  /// In place of `next`, has jobs work on all records.
  void run(ScanWork work);
  /// How many records the command has been given.
  [[nodiscard]] std::uint64_t records() const { return scan_->records(); }
  /// For a command with expressions of its own.
  [[nodiscard]] EvaluationErrors& errors() { return errors_; }

  [[nodiscard]] const ScanRecord& record() const { return *record_; }
  /// The current file as it was given.
  [[nodiscard]] const std::string& file() const { return files_[index_]; }
  [[nodiscard]] const std::string& file_of(const ScanRecord& record) const {
    return files_[record.input];
  }
  /// The file, and for a stream a colon and the record's number. Not yet `terminal_safe`.
  [[nodiscard]] std::string record_name() const;
  /// An error about the current record, with its place in the file.
  [[nodiscard]] Error locate(const Error& error) const { return cli::locate(*record_, error); }

  /// Of the current file, which before `next` is the first to be read.
  [[nodiscard]] Format format() const { return format_; }
  [[nodiscard]] Framing framing() const { return framing_; }
  /// Whether there can be more than one record.
  [[nodiscard]] bool several() const { return files_.size() > 1 || framing() != Framing::single; }

  /// Whether the record's file is yet to be tested for the wrong type. Any thread may ask.
  [[nodiscard]] bool wants_test(const ScanRecord& record) const {
    return record.input >= first_untested_.load(std::memory_order_relaxed) && can_test_type(record);
  }
  /// Takes the outcome of such a test. The first for each file counts, and one warning is enough.
  void take_test(std::size_t input, const std::optional<Error>& doubt);

 private:
  [[nodiscard]] RecordReaderOptions reader_options(const std::string& file) const;
  [[nodiscard]] ScanInput scan_input(const std::string& file);
  [[nodiscard]] ScanOptions scan_options(MixedTypes mixed, Unmatched unmatched);
  /// Takes the type from the first record if the command or `--where` needs one.
  void find_type(Typing typing);
  [[nodiscard]] std::function<RecordFilter()> filter_maker();
  /// A filter may refuse all records, so it tests the first of each file for the wrong type.
  void test_in_filter(const ScanRecord& record);
  /// Takes a step of the scan, and then the outcome of those tests, even if the step throws.
  template <class Step>
  auto with_filter_tests(const Step& step);
  void select(std::size_t index);
  void handle(const Error& fault, std::size_t input);
  void finish();
  void show_progress();

  Context& context_;
  std::vector<std::string> files_;
  CarriedTypes carried_;
  std::optional<MessageType> type_;
  bool brings_types_ = false;
  std::optional<std::uint64_t> limit_;
  std::function<void(const Error&)> on_fault_;
  std::function<void()> before_wait_;
  EvaluationErrors errors_;
  std::function<RecordFilter()> make_filter_;
  RecordFilter own_filter_;
  std::mutex doubt_mutex_;
  std::atomic<bool> has_doubt_ = false;
  std::optional<std::pair<std::size_t, Error>> filter_doubt_;  // With its input.
  std::string pasted_;  // The bytes of the current file, if it is written in hex or base64.
  std::atomic<std::size_t> first_untested_ = 0;
  std::optional<Scan> scan_;

  const ScanRecord* record_ = nullptr;
  std::size_t index_ = 0;
  Format format_ = Format::binpb;
  Framing framing_ = Framing::single;
  bool finished_ = false;

  std::optional<std::uint64_t> total_bytes_;
  bool sizes_known_ = false;
};

}  // namespace dynmsg::cli

#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <dynmsg/scan.hpp>

#include "io/inputs.hpp"

// Commands as jobs of a scan: all cores work, and the output is the same as one would give.

namespace dynmsg::cli {

struct JobSetup {
  Context& context;
  Inputs& inputs;
  bool is_alone;  ///< The only job, which runs on the main thread.
};

/// A `ScanJob` with a message to parse into and an output of its own. Whatever fails throws.
class CommandJob : public ScanJob {
 public:
  explicit CommandJob(const JobSetup& setup);

  [[nodiscard]] Result<void> process(const ScanRecord& record) final {
    work(record);
    return {};
  }
  [[nodiscard]] Result<void> commit() final;

 protected:
  /// Runs on any thread, so it may change only this object and `output()`.
  virtual void work(const ScanRecord& record) = 0;
  /// Adds what `work` has found since the last call to the command's result. Runs on the main
  /// thread in input order, while the records still exist.
  virtual void merge() {}

  /// Parses into `message`, warns if the type seems to be the wrong one, and redacts on request.
  void decode(const ScanRecord& record) {
    decode_or_throw(record, message);
    if (wants_test(record)) take_test(record, doubt_about(record, message));
    redaction.apply(message, record);
  }
  /// As those of `Inputs`.
  [[nodiscard]] bool wants_test(const ScanRecord& record) const {
    return record.input >= first_untested_ && inputs_.wants_test(record);
  }
  void take_test(const ScanRecord& record, std::optional<Error> doubt);

  /// Appends the record's name, safe for a terminal.
  void append_name(std::string& text, const ScanRecord& record);
  [[nodiscard]] Output& output() const { return branch_ ? *branch_ : main_output_; }
  [[nodiscard]] bool is_alone() const { return !branch_; }

  DynamicMessage message;
  Redaction& redaction;

 private:
  Inputs& inputs_;
  Output& main_output_;
  std::unique_ptr<Output> branch_;
  std::size_t first_untested_ = 0;
  std::vector<std::pair<std::size_t, std::optional<Error>>> tests_;  // With their inputs.
  std::size_t named_input_ = SIZE_MAX;
  std::string file_name_;
};

using JobMaker = std::function<std::unique_ptr<CommandJob>(const JobSetup&)>;

/// Has jobs work on all records; only one if the output needs that, or `parallel` is false. What
/// they throw is thrown here, after all output that comes before it.
void run_jobs(Context& context, Inputs& inputs, const JobMaker& make, bool parallel = true);

}  // namespace dynmsg::cli

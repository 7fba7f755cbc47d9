#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include <dynmsg/scan.hpp>

#include "context.hpp"

// Records that bring their own type: those of an MCAP log, and those in an envelope.

namespace dynmsg::cli {

[[nodiscard]] bool is_log(const Arguments& arguments, const std::string& file);

/// What the flags say about such records, and what there is to tell of them at the end.
class CarriedTypes {
 public:
  /// Refuses flags that do not fit the files.
  CarriedTypes(Context& context, std::span<const std::string> files);

  [[nodiscard]] bool has_log() const { return has_log_; }
  [[nodiscard]] bool has_only_logs() const { return has_only_logs_; }
  [[nodiscard]] bool any() const { return has_log_ || has_envelope_; }
  /// Whether every record brings a type, so that `-t` need not be found in a schema.
  [[nodiscard]] bool all() const { return all_; }

  /// Adds the envelope, the choice of `-t` and the tally.
  void configure(ScanOptions& options) const;
  /// Throws the error for a command that needs a type, when no record has brought one.
  [[noreturn]] void refuse_untyped() const;
  /// Lines for standard error on the records that were passed over.
  [[nodiscard]] std::vector<std::string> notes() const;
  /// Once all is read, warns of each `--topic` that no log has.
  void warn_of_absent_topics() const;

 private:
  [[nodiscard]] EnvelopeReader envelope_reader(const ScanOptions& options) const;

  Context& context_;
  bool has_log_;
  bool has_only_logs_;
  bool has_envelope_;
  bool all_;
  std::shared_ptr<ScanTally> tally_ = std::make_shared<ScanTally>();
};

}  // namespace dynmsg::cli

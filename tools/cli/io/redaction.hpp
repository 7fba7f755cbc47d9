#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <vector>

#include <dynmsg/redact.hpp>
#include <dynmsg/scan.hpp>

#include "args/arguments.hpp"

namespace dynmsg::cli {

/// Whether `--redact` or `--redact-option` is given.
[[nodiscard]] bool wants_redaction(const Arguments& arguments);

/// What those flags do in one run. Any thread may call it, and whatever fails throws.
class Redaction {
 public:
  explicit Redaction(const Arguments& arguments);

  explicit operator bool() const { return is_on_; }
  /// For the type's schema. Records that bring their own type may each have another.
  [[nodiscard]] Redactor redactor_for(const MessageType& type);
  /// Redacts the message of a record, if the flags ask for it.
  void apply(DynamicMessage& message, const ScanRecord& record) {
    if (is_on_) redact(message, record);
  }
  /// What the user should know once all records are written.
  [[nodiscard]] std::vector<Error> warnings() const;

 private:
  void redact(DynamicMessage& message, const ScanRecord& record);

  bool is_on_;
  RedactOptions options_;
  std::mutex mutex_;
  std::vector<Redactor> redactors_;
  bool has_secrets_ = false;
  std::atomic<std::uint64_t> unknown_fields_ = 0;
  std::atomic<std::uint64_t> unknown_payloads_ = 0;
};

}  // namespace dynmsg::cli

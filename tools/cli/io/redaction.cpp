#include "io/redaction.hpp"

#include <string>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <dynmsg/diagnostics.hpp>

#include "args/options.hpp"
#include "io/console.hpp"

namespace dynmsg::cli {

bool wants_redaction(const Arguments& arguments) {
  return arguments.has("redact") || arguments.has("redact-option");
}

Redaction::Redaction(const Arguments& arguments) : is_on_(wants_redaction(arguments)) {
  if (!is_on_) return;
  const auto marks = arguments.values("redact-option");
  options_ = {.marks = {marks.begin(), marks.end()}, .limits = limits(arguments)};
}

Redactor Redaction::redactor_for(const MessageType& type) {
  constexpr std::size_t most_schemas = 256;
  const std::lock_guard lock(mutex_);
  for (const Redactor& redactor : redactors_) {
    if (redactor.is_for(type)) return redactor;
  }
  const Redactor redactor = Redactor::compile(type.schema(), options_).value();
  has_secrets_ = has_secrets_ || !redactor.secret_fields().empty();
  if (redactors_.size() == most_schemas) redactors_.erase(redactors_.begin());
  return redactors_.emplace_back(redactor);
}

void Redaction::redact(DynamicMessage& message, const ScanRecord& record) {
  const Result<RedactionCounts> counts = redactor_for(message.type()).redact(message);
  if (!counts) throw Exception(record.place(counts.error()));
  if (counts->unknown_fields != 0) unknown_fields_ += counts->unknown_fields;
  if (counts->unknown_payloads != 0) unknown_payloads_ += counts->unknown_payloads;
}

std::vector<Error> Redaction::warnings() const {
  std::vector<Error> warnings;
  if (!redactors_.empty() && !has_secrets_) {
    warnings.emplace_back(ErrorCode::not_found, "the schema marks no field as secret", Place{},
                          "mark fields with [debug_redact = true], or name an option of your own "
                          "with --redact-option");
  }
  std::vector<std::string> parts;
  if (unknown_fields_ != 0) parts.push_back(counted(unknown_fields_, "unknown field"));
  if (unknown_payloads_ != 0) {
    parts.push_back(counted(unknown_payloads_, "Any payload") + " of unknown type");
  }
  if (!parts.empty()) {
    warnings.emplace_back(
        ErrorCode::unsupported,
        fmt::format("left out {}, which may hold secrets", fmt::join(parts, " and ")), Place{},
        "a schema that defines them tells which parts are secret");
  }
  return warnings;
}

}  // namespace dynmsg::cli

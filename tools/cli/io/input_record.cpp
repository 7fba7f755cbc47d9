#include "io/input_record.hpp"

#include <cstddef>
#include <string>

#include <fmt/format.h>

#include "hints/advice.hpp"
#include "hints/wrong_type.hpp"

namespace dynmsg::cli {

Error locate(const ScanRecord& record, const Error& error) {
  return record.place(with_advice(error, record.bytes, record.format, record.framing));
}

void throw_decode_error(const ScanRecord& record, const MessageType& type, const Error& error) {
  const Error advised = with_advice(error, record.bytes, record.format, record.framing);
  throw Exception(with_better_type(advised, type, record.bytes, record.format));
}

std::optional<Error> doubt_about(const ScanRecord& record, MessageArg message) {
  std::optional<Error> doubt =
      doubt_about_framing(message, record.bytes, record.framing, record.options->limits);
  if (!doubt) doubt = doubt_about_type(message, record.bytes);
  if (!doubt) return std::nullopt;
  return record.place(*doubt);
}

std::optional<Error> parse_and_doubt(const ScanRecord& record, DynamicMessage& message) {
  if (record.type != nullptr && record.type->full_name() != message.type().full_name()) {
    message = DynamicMessage(*record.type);
  }
  // A command that needs no message must not take much memory for a hint.
  constexpr std::size_t most_memory = std::size_t{64} << 20;
  Limits limits = record.options->limits;
  if (limits.max_memory == 0) limits.max_memory = most_memory;
  const Result<void> parsed =
      message.parse(record.bytes, {.allow_partial = true, .borrow = true, .limits = limits});
  if (parsed) return doubt_about(record, message);
  const std::string hint =
      with_better_type(parsed.error().with_hint(""), message.type(), record.bytes, record.format)
          .hint();
  if (hint.empty()) return std::nullopt;
  return record.place({ErrorCode::type_mismatch,
                       fmt::format("the record does not parse as {}", message.type().full_name()),
                       {},
                       hint});
}

}  // namespace dynmsg::cli

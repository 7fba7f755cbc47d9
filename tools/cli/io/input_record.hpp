#pragma once

#include <optional>

#include <dynmsg/scan.hpp>

// What the command line adds to a record's errors and warnings. Any thread may call these.

namespace dynmsg::cli {

/// An error about the record, with its place in the file and the flag that would help.
[[nodiscard]] Error locate(const ScanRecord& record, const Error& error);

[[noreturn]] void throw_decode_error(const ScanRecord& record, const MessageType& type,
                                     const Error& error);

/// Throws if the record does not parse, with a hint at a type that would.
inline void decode_or_throw(const ScanRecord& record, DynamicMessage& message) {
  const Result<void> decoded = record.decode(message);
  if (!decoded) throw_decode_error(record, message.type(), decoded.error());
}

/// The first such record of each file tells whether the type is the wrong one.
[[nodiscard]] inline bool can_test_type(const ScanRecord& record) {
  return record.format == Format::binpb && !record.bytes.empty();
}

/// A warning if the record, which has parsed as `message`, seems to be something else.
[[nodiscard]] std::optional<Error> doubt_about(const ScanRecord& record, MessageArg message);
/// The same for a record that may not parse at all. It is parsed into `message`.
[[nodiscard]] std::optional<Error> parse_and_doubt(const ScanRecord& record,
                                                   DynamicMessage& message);

}  // namespace dynmsg::cli

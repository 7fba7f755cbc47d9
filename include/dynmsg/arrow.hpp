#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include <dynmsg/arrow_abi.h>
#include <dynmsg/export.hpp>
#include <dynmsg/file_format.hpp>
#include <dynmsg/message.hpp>
#include <dynmsg/options.hpp>
#include <dynmsg/record_reader.hpp>
#include <dynmsg/result.hpp>
#include <dynmsg/scan.hpp>

// Records as Arrow record batches, a row for each, through Arrow's C stream interface.
//
// The caller of these functions owns the stream and must call its `release`. A stream is for one
// thread at a time, and keeps its schema alive. Its batches own their memory, and outlive it.
// A faulty record makes `get_next` fail, then and on every later call; `get_last_error` has the
// cause and its place.

namespace dynmsg {

/// What Arrow counts a `Timestamp` or `Duration` in.
enum class TimeUnit : std::uint8_t { seconds, milliseconds, microseconds, nanoseconds };

/// A column of what a `Path` selects: one value or null, or with `*` or `..`, a list.
struct ArrowColumn {
  std::string path;
  /// Otherwise the path.
  std::string name{};
};

/// How records become rows.
struct ArrowOptions {
  /// Otherwise a column for each field.
  std::vector<ArrowColumn> columns{};
  /// Each of these three that is not empty names a further column: of the fingerprint in hex, of
  /// the file's path, and of the record's number in its file, counted from 1.
  std::string fingerprint_column{};
  std::string file_column{};
  std::string record_column{};
  /// For the fingerprint.
  CompareOptions compare{};
  /// A time that overflows in this unit, or is no whole number of it, is an error.
  TimeUnit time_unit = TimeUnit::nanoseconds;
  /// How often a type may occur inside itself as a struct. Below that it is serialized bytes.
  std::size_t max_recursion = 0;
  /// Give unsigned 32-bit numbers as `int64`, and unsigned 64-bit ones as `decimal128(20, 0)`.
  bool widen_unsigned = false;
  /// A batch ends with the row that reaches either of these.
  std::size_t batch_rows = 65'536;
  std::size_t batch_bytes = std::size_t{32} << 20;
  /// Of binary records, parse only what `columns` names, as a `Projection` does. Damage elsewhere
  /// may then go unnoticed. With no `columns`, or with a fingerprint, all is needed and parsed.
  bool skip_other_fields = false;
  /// Further columns for an MCAP log, which are null for other records: the topic, and the log
  /// time as a timestamp in nanoseconds.
  std::string topic_column{};
  std::string log_time_column{};
};

/// A stream of the records of these files, in order, which all cores turn into rows. Each file is
/// opened when its turn comes.
/// A message of an MCAP log whose type has another name is a fault.
/// Fails on a faulty path or option, or if the columns are too many or nest too deeply.
[[nodiscard]] DYNMSG_API Result<ArrowArrayStream> read_arrow(
    std::vector<std::filesystem::path> files, const MessageType& type,
    const ArrowOptions& options = {}, const RecordReaderOptions& reader = {},
    const DecodeOptions& decode = {});

/// The same for the records of a scan, which may filter, limit or resume. `threads` is as in
/// `ScanWork`. The file column has what errors call each input. For records that bring their own
/// type, ask for `MixedTypes::as_first`, and take `type` from `Scan::first_type`.
[[nodiscard]] DYNMSG_API Result<ArrowArrayStream> scan_arrow(Scan scan, const MessageType& type,
                                                             const ArrowOptions& options = {},
                                                             std::size_t threads = 0);

/// The same for records from anywhere, which have no file. `source` puts the next one into the
/// message, or gives false at the end, as `RecordReader::read` does. The stream keeps it, and
/// calls it from `get_next`.
[[nodiscard]] DYNMSG_API Result<ArrowArrayStream> to_arrow(
    std::function<Result<bool>(DynamicMessage&)> source, const MessageType& type,
    const ArrowOptions& options = {});

}  // namespace dynmsg

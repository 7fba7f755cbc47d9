#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <dynmsg/arrow_abi.h>
#include <dynmsg/export.hpp>
#include <dynmsg/file_format.hpp>
#include <dynmsg/message.hpp>
#include <dynmsg/options.hpp>
#include <dynmsg/record_reader.hpp>
#include <dynmsg/record_writer.hpp>
#include <dynmsg/result.hpp>
#include <dynmsg/scan.hpp>

// Records as Arrow record batches, a row for each, and back, through Arrow's C stream interface.
//
// The caller owns a stream that these functions return, and must call its `release`. It is for one
// thread at a time, and keeps its schema alive. Its batches own their memory, and outlive it.
// A faulty record makes `get_next` fail, then and on every later call; `get_last_error` has the
// cause and its place.
//
// A stream that they are given is theirs, even if they fail: they mark the caller's as released.
// An error about one of its rows has that row as its record, counted from 1.
// Any number of threads may call them at once.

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

/// The same for records in wire format, from a stream of binary arrays, or of batches with one such
/// column. Where that has a null, every column but the record's number is null.
[[nodiscard]] DYNMSG_API Result<ArrowArrayStream> decode_arrow(ArrowArrayStream& bytes,
                                                               const MessageType& type,
                                                               const ArrowOptions& options = {},
                                                               const ParseOptions& parse = {});

/// The column for one feature of a `tf.Example`, or of any type with that shape.
struct FeatureColumn {
  std::string name;
  /// `float32`, `int64`, `bytes`, or `string` for bytes that are UTF-8.
  std::optional<FieldKind> kind{};
  /// Otherwise a scalar, which is null where the feature has no value.
  bool is_list = false;
};

/// Completes `features` from the records, or if it is empty finds all, in order of name. One
/// without a kind gets that of its values, and is a list if any record has several. That reads the
/// whole scan; if all have kinds, it stops once each has shown a value.
/// Fails on a feature that no record has, whose values differ in kind, or that they do not suit.
[[nodiscard]] DYNMSG_API Result<std::vector<FeatureColumn>> infer_features(
    Scan scan, const MessageType& type, std::vector<FeatureColumn> features = {},
    std::size_t threads = 0);

/// As `scan_arrow`, with a column for each of these features, which must have kinds. A record whose
/// values do not suit their column is faulty. `options.columns` must be empty.
[[nodiscard]] DYNMSG_API Result<ArrowArrayStream> scan_examples(Scan scan, const MessageType& type,
                                                                std::vector<FeatureColumn> features,
                                                                const ArrowOptions& options = {},
                                                                std::size_t threads = 0);

/// Gives `sink` a message for each row of a stream of batches or structs, valid during that call.
/// Columns fill the fields of their names, and a null leaves its field unset. Fails before any row
/// on a column that the type lacks or that cannot suit its field, and later on a value that does
/// not fit, a null row, or an error of the stream or of `sink`.
[[nodiscard]] DYNMSG_API Result<void> from_arrow(
    ArrowArrayStream& rows, const MessageType& type,
    const std::function<Result<void>(MessageView)>& sink, const ParseOptions& options = {});

/// Writes those messages to a file, as `RecordWriter::create` does: a failure leaves an old file
/// as it was, and no new one.
[[nodiscard]] DYNMSG_API Result<void> write_arrow(const std::filesystem::path& path,
                                                  ArrowArrayStream& rows, const MessageType& type,
                                                  const RecordWriterOptions& writer = {},
                                                  const EncodeOptions& encode = {});

/// One array of `binary`, or past 2 GiB of `large_binary`. The caller must release both parts.
struct ArrowBytes {
  ArrowSchema schema;
  ArrowArray array;
};

/// Those messages in wire format. A null row gives a null.
[[nodiscard]] DYNMSG_API Result<ArrowBytes> encode_arrow(ArrowArrayStream& rows,
                                                         const MessageType& type,
                                                         const SerializeOptions& options = {});

}  // namespace dynmsg

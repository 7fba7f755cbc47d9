#pragma once

#include <filesystem>
#include <iosfwd>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <dynmsg/export.hpp>
#include <dynmsg/file_format.hpp>
#include <dynmsg/message.hpp>
#include <dynmsg/result.hpp>

namespace dynmsg {

/// How to write a stream. `RecordWriter::create` takes what is left empty from the file's name.
struct RecordWriterOptions {
  /// Otherwise `json` for `lines` and `array`, and `binpb` for the rest.
  std::optional<Format> format{};
  /// Otherwise `single`.
  std::optional<Framing> framing{};
  /// Otherwise `none`.
  std::optional<Compression> compression{};
  /// What errors call the output. Otherwise the file's path, or nothing.
  std::string name{};
};

/// Writes records, buffered, until `finish`. Once the destination has failed, every call returns
/// that error. For one thread at a time; using a writer that is finished or moved from throws.
class DYNMSG_API RecordWriter {
 public:
  /// Nothing appears under `path` until `finish` replaces it atomically, so it may name a file
  /// that is being read. An old file's permissions, group, ACL and extended attributes are kept,
  /// and a symbolic link is followed. A device or named pipe is written to directly.
  /// It refuses a name such as `x.parquet` unless the options give a format or framing, and one
  /// such as `x.xz` unless they give a compression.
  [[nodiscard]] static Result<RecordWriter> create(const std::filesystem::path& path,
                                                   const RecordWriterOptions& options = {});
  /// The destination of these three must outlive the writer, which appends and never closes it.
  [[nodiscard]] static RecordWriter to_bytes(std::string& bytes,
                                             const RecordWriterOptions& options = {});
  [[nodiscard]] static RecordWriter to_stream(std::ostream& stream,
                                              const RecordWriterOptions& options = {});
  [[nodiscard]] static RecordWriter to_descriptor(int descriptor,
                                                  const RecordWriterOptions& options = {});

  RecordWriter(RecordWriter&& other) noexcept;
  RecordWriter& operator=(RecordWriter&& other) noexcept;
  /// Without `finish`, this drops what is buffered, and all of a file from `create`.
  ~RecordWriter();

  /// Writes the bytes as they are, as one record. It refuses, and writes nothing of, a record that
  /// the framing cannot carry: a second one for `single`; for `lines`, a blank one or one with a
  /// line break; for `array`, what is not one JSON value. Only a JSON value is changed, if it must
  /// be: it loses the space around it, and for `lines` its line breaks.
  [[nodiscard]] Result<void> write(std::string_view record);
  /// Encodes the message in the writer's format: on one line for `lines`, and for `single` with a
  /// newline at the end of JSON and text. `binpb` in `lines` is refused, as is all but
  /// `json` in `array`.
  [[nodiscard]] Result<void> write(MessageArg message, const EncodeOptions& options = {});
  /// Writes bytes with no framing around them, for output that is not made of records.
  [[nodiscard]] Result<void> write_unframed(std::string_view bytes);

  /// Hands all that was written to the destination, so that the reader of a pipe has it.
  [[nodiscard]] Result<void> flush();
  /// Ends the compressed stream, flushes, and gives a file from `create` its name. It refuses to
  /// leave a file empty whose name or options say `single`, as that would read as one record.
  [[nodiscard]] Result<void> finish();

  [[nodiscard]] Format format() const;
  [[nodiscard]] Framing framing() const;

 private:
  class State;
  explicit RecordWriter(std::unique_ptr<State> state) noexcept;
  [[nodiscard]] State& state() const;
  std::unique_ptr<State> state_;
};

/// Replaces a file by `content` as `RecordWriter::create` does, whatever its name says.
/// A failure leaves the old file as it was. Safe to call from any thread.
[[nodiscard]] DYNMSG_API Result<void> replace_file(const std::filesystem::path& path,
                                                   std::string_view content);

}  // namespace dynmsg

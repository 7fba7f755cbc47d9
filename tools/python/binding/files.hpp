#pragma once

#include <memory>
#include <optional>
#include <ostream>
#include <string>
#include <utility>
#include <vector>

#include <dynmsg/record_writer.hpp>
#include <dynmsg/scan.hpp>

#include "arguments.hpp"
#include "carried.hpp"

// Paths and Python's file objects as the library's inputs and outputs. files.py prepares them.
// Each is made with the GIL, and may then be used without it.

namespace dynmsg::python {

using Name = std::optional<std::string>;

/// What a file object has raised. Python gets that exception, and a consumer of Arrow the text.
class FileObjectError : public Exception {
 public:
  FileObjectError(const Error& error, SharedObject raised)
      : Exception(error), raised_(std::move(raised)) {}
  [[nodiscard]] nb::handle raised() const noexcept { return raised_.get(); }

 private:
  SharedObject raised_;
};

/// Throws on a name that stands for nothing.
[[nodiscard]] FileFormat file_format_named(const Name& format, const Name& framing,
                                           const Name& compression);

/// `RecordReaderOptions` or `RecordWriterOptions`.
template <class Options>
[[nodiscard]] Options file_options(const Name& format, const Name& framing,
                                   const Name& compression) {
  const FileFormat named = file_format_named(format, framing, compression);
  return {named.format, named.framing, named.compression};
}

/// For one item of `list_sources`.
[[nodiscard]] ScanInput scan_input(nb::handle source, const RecordReaderOptions& options);

/// `sources` come from `list_sources`. With `MixedTypes::as_first` or a filter, a type that is not
/// given is that of the first record.
[[nodiscard]] Scan open_scan(nb::handle sources, const Typing& typing, MixedTypes mixed,
                             const Name& where, RecordReaderOptions reader,
                             const DecodeOptions& decode);

/// A writer to a path or a file object, as the user gave it.
class Output {
 public:
  Output(nb::handle destination, const RecordWriterOptions& options);

  [[nodiscard]] RecordWriter& writer() noexcept { return *writer_; }
  /// What errors call it.
  [[nodiscard]] const std::string& name() const noexcept { return name_; }

 private:
  std::string name_;
  std::shared_ptr<std::ostream> stream_;
  std::optional<RecordWriter> writer_;
};

}  // namespace dynmsg::python

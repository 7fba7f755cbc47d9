#include <dynmsg/arrow.hpp>

#include <cerrno>
#include <memory>
#include <new>
#include <string>
#include <utility>

#include "runtime/arrow/byte_rows.hpp"
#include "runtime/arrow/export.hpp"
#include "runtime/arrow/rows.hpp"
#include "runtime/arrow/scan_rows.hpp"
#include "runtime/base/access.hpp"

namespace dynmsg {
namespace detail::arrow {
namespace {

/// Adds one row or more, but none past a full batch; false at the end.
using AddRows = std::function<bool(BatchBuilder&)>;

class Stream {
 public:
  Stream(AddRows add_rows, const MessageType& type, const TableOptions& options)
      : add_rows_(std::move(add_rows)), type_(type), builder_(type, options) {}

  static Result<ArrowArrayStream> make(AddRows add_rows, const MessageType& type,
                                       const TableOptions& options) {
    try {
      return ArrowArrayStream{get_schema, get_next, get_last_error, release,
                              new Stream(std::move(add_rows), type, options)};
    } catch (const Exception& exception) {
      return exception.error();
    }
  }

 private:
  static Stream& of(ArrowArrayStream* stream) {
    return *static_cast<Stream*>(stream->private_data);
  }
  static int get_schema(ArrowArrayStream* stream, ArrowSchema* out) noexcept {
    return of(stream).guarded([&] { export_schema(of(stream).builder_.root(), *out); });
  }
  static int get_next(ArrowArrayStream* stream, ArrowArray* out) noexcept {
    Stream& self = of(stream);
    return self.status_ != 0 ? self.status_ : self.guarded([&] { self.read_batch(*out); });
  }
  static const char* get_last_error(ArrowArrayStream* stream) noexcept {
    return of(stream).error_text_;
  }
  static void release(ArrowArrayStream* stream) noexcept {
    delete &of(stream);
    stream->release = nullptr;
  }

  /// No exception may cross the C interface.
  template <class Action>
  int guarded(const Action& action) noexcept {
    try {
      action();
      return 0;
    } catch (const Exception& exception) {
      return fail(exception.error().code() == ErrorCode::io ? EIO : EINVAL, exception.what());
    } catch (const std::bad_alloc&) {
      return fail(ENOMEM, "out of memory");
    } catch (const std::exception& exception) {
      return fail(EINVAL, exception.what());
    } catch (...) {
      return fail(EINVAL, "the source of records threw an exception");
    }
  }
  int fail(int status, const char* text) noexcept {
    // Its text is copied nowhere, so failing cannot fail.
    error_ = std::current_exception();
    error_text_ = text;
    return status_ = status;
  }

  void read_batch(ArrowArray& out) {
    while (!at_end_ && !builder_.is_full()) at_end_ = !add_rows_(builder_);
    out = {};
    if (!builder_.is_empty()) builder_.finish(out);
  }

  AddRows add_rows_;
  MessageType type_;
  BatchBuilder builder_;
  bool at_end_ = false;
  int status_ = 0;
  std::exception_ptr error_;
  const char* error_text_ = nullptr;
};

Result<ArrowArrayStream> stream_of_scan(Scan scan, const MessageType& type,
                                        const TableOptions& options, std::size_t threads,
                                        std::vector<std::string> files) {
  // Shared, because a `std::function` must be copyable.
  auto rows = std::make_shared<ScanRows>(std::move(scan), type, options, threads, std::move(files));
  return Stream::make([rows](BatchBuilder& batch) { return rows->add_to(batch); }, type, options);
}

Error no_files() {
  return {ErrorCode::invalid_argument, "only read_arrow can make a column of files"};
}

}  // namespace
}  // namespace detail::arrow

Result<ArrowArrayStream> scan_arrow(Scan scan, const MessageType& type, const ArrowOptions& options,
                                    std::size_t threads) {
  return detail::arrow::stream_of_scan(std::move(scan), type, {options}, threads, {});
}

Result<ArrowArrayStream> read_arrow(std::vector<std::filesystem::path> files,
                                    const MessageType& type, const ArrowOptions& options,
                                    const RecordReaderOptions& reader,
                                    const DecodeOptions& decode) {
  if (!reader.resume_token.empty()) {
    return Error(ErrorCode::invalid_argument, "read_arrow takes no resumption token", {},
                 "open a Scan with it, and give that to scan_arrow");
  }
  std::vector<ScanInput> inputs;
  std::vector<std::string> names;
  for (std::filesystem::path& file : files) {
    names.push_back(file.native());
    inputs.push_back({std::move(file), reader});
  }
  const MessageType fast = type.specialized(binary_bytes_in(inputs));
  Scan scan =
      Scan::open(std::move(inputs), {.type = fast, .decode = decode, .mixed = MixedTypes::as_first})
          .value();
  return detail::arrow::stream_of_scan(std::move(scan), fast, {options}, 0, std::move(names));
}

Result<ArrowArrayStream> to_arrow(std::function<Result<bool>(DynamicMessage&)> source,
                                  const MessageType& type, const ArrowOptions& options) {
  using namespace detail::arrow;
  if (!options.file_column.empty()) return no_files();
  auto add_row = [source = std::move(source), message = DynamicMessage(type),
                  record = Record()](BatchBuilder& batch) mutable {
    if (!source(message).value()) return false;
    ++record.number;
    batch.add_row(message, {}, record);
    return true;
  };
  return Stream::make(std::move(add_row), type, {options});
}

Result<ArrowArrayStream> decode_arrow(ArrowArrayStream& bytes, const MessageType& type,
                                      const ArrowOptions& options, const ParseOptions& parse) {
  using namespace detail::arrow;
  try {
    auto rows = std::make_shared<ByteRows>(bytes, type, options, parse);
    if (!options.file_column.empty()) return no_files();
    return Stream::make([rows](BatchBuilder& batch) { return rows->add_to(batch); }, type,
                        {options});
  } catch (const Exception& exception) {
    return exception.error();
  }
}

Result<ArrowArrayStream> scan_examples(Scan scan, const MessageType& type,
                                       std::vector<FeatureColumn> features,
                                       const ArrowOptions& options, std::size_t threads) {
  using namespace detail::arrow;
  if (!options.columns.empty()) {
    return Error(ErrorCode::invalid_argument, "columns of paths do not go with those of features");
  }
  try {
    const TableOptions table{
        options, std::make_shared<FeatureTable>(detail::Access::def(type), std::move(features))};
    return stream_of_scan(std::move(scan), type, table, threads, {});
  } catch (const Exception& exception) {
    return exception.error();
  }
}

}  // namespace dynmsg

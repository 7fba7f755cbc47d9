#include "files.hpp"

#include <algorithm>
#include <functional>
#include <istream>

#include <dynmsg/query_scan.hpp>

namespace dynmsg::python {
namespace {

template <class Enum>
std::optional<Enum> named(const char* what, const Name& name, Enum last) {
  if (!name) return std::nullopt;
  std::string known;
  for (int number = 0; number <= static_cast<int>(last); ++number) {
    const std::string_view candidate = to_string(static_cast<Enum>(number));
    if (candidate == *name) return static_cast<Enum>(number);
    known.append(known.empty() ? "use one of " : ", ").append(candidate);
  }
  throw Exception(
      {ErrorCode::invalid_argument, "no " + std::string(what) + " is named " + *name, {}, known});
}

/// With its traceback. Before Python 3.12, `value()` may be only the exception's argument.
nb::object exception_in(const nb::python_error& error) {
  PyObject* type = error.type().inc_ref().ptr();
  PyObject* value = error.value().inc_ref().ptr();
  PyObject* traceback = error.traceback().inc_ref().ptr();
  PyErr_NormalizeException(&type, &value, &traceback);
  if (traceback != nullptr) PyException_SetTraceback(value, traceback);
  Py_XDECREF(type);
  Py_XDECREF(traceback);
  return nb::steal(value);
}

/// A stream over an `InputFile` or `OutputFile` of files.py.
class FileObjectStream final : private std::streambuf, public std::iostream {
 public:
  explicit FileObjectStream(nb::handle file)
      : std::iostream(this),
        name(path_bytes(file.attr("name"))),
        by_name(file_format_of(path_bytes(file.attr("format_name")))),
        is_text_(nb::cast<bool>(file.attr("is_text"))),
        file_(share(file)) {
    exceptions(badbit);
  }

  /// Python would translate the line ends of anything else, or fail to decode it.
  [[nodiscard]] Result<void> check_mode(Format format, Framing framing) const {
    if (!is_text_ || format != Format::binpb || framing == Framing::base64 ||
        framing == Framing::hex) {
      return {};
    }
    return text_mode_error();
  }
  [[nodiscard]] Result<void> check_mode(std::optional<Compression> compression) const {
    if (!is_text_ || compression.value_or(Compression::none) == Compression::none) return {};
    return text_mode_error();
  }

  const std::string name;
  const FileFormat by_name;

 private:
  using Traits = std::char_traits<char>;

  [[nodiscard]] Error text_mode_error() const {
    return {ErrorCode::invalid_argument,
            "the file is open as text, but its content is binary",
            {.file = name},
            "open it in binary mode, or give the format"};
  }

  template <class Call>
  void call(const char* verb, const Call& action) {
    const nb::gil_scoped_acquire locked;
    try {
      action(nb::handle(file_.get()));
    } catch (const nb::python_error& error) {
      const nb::object raised = exception_in(error);
      const std::string cause = std::string("cannot ") + verb + ": " +
                                Py_TYPE(raised.ptr())->tp_name + ": " + path_bytes(nb::str(raised));
      throw FileObjectError({ErrorCode::io, cause, {.file = name}}, share(raised));
    }
  }

  Traits::int_type underflow() override {
    call("read", [&](nb::handle file) { chunk_ = Bytes(file.attr("read_at")(offset_)).view(); });
    offset_ += chunk_.size();
    setg(chunk_.data(), chunk_.data(), chunk_.data() + chunk_.size());
    return chunk_.empty() ? Traits::eof() : Traits::to_int_type(chunk_[0]);
  }

  std::streamsize xsputn(const char* bytes, std::streamsize size) override {
    call("write", [&](nb::handle file) { file.attr("write")(nb::bytes(bytes, size)); });
    return size;
  }

  int sync() override {
    call("write", [](nb::handle file) { file.attr("flush")(); });
    return 0;
  }

  bool is_text_;
  SharedObject file_;
  std::string chunk_;
  std::uint64_t offset_ = 0;
};

template <class Options>
Options completed(Options options, const FileObjectStream& stream) {
  const FileFormat& by_name = stream.by_name;
  if (!options.format) options.format = by_name.format;
  if (!options.framing) options.framing = by_name.framing;
  if (!options.compression) options.compression = by_name.compression;
  options.name = stream.name;
  return options;
}

}  // namespace

FileFormat file_format_named(const Name& format, const Name& framing, const Name& compression) {
  return {named("format", format, Format::txtpb), named("framing", framing, Framing::mcap),
          named("compression", compression, Compression::zlib)};
}

ScanInput scan_input(nb::handle source, const RecordReaderOptions& options) {
  if (nb::isinstance<nb::str>(source)) return {path_bytes(source), options};
  const auto stream = std::make_shared<FileObjectStream>(source);
  ScanInput input{.options = completed(options, *stream)};
  // A name that says `single` must not rule out a JSON array.
  if (input.options.framing == Framing::single) input.options.framing = options.framing;
  input.open = [stream](const RecordReaderOptions& given) -> Result<RecordReader> {
    Result<RecordReader> reader = RecordReader::from_stream(*stream, given);
    if (!reader) return reader;
    const Result<void> suits = stream->check_mode(reader->format(), reader->framing());
    if (!suits) return suits.error();
    return reader;
  };
  return input;
}

Scan open_scan(nb::handle sources, const Typing& typing, MixedTypes mixed, const Name& where,
               RecordReaderOptions reader, const DecodeOptions& decode) {
  reader.max_record_size = decode.limits.max_size;
  reader.topics = typing.topics;
  std::vector<ScanInput> inputs;
  for (const nb::handle source : sources) inputs.push_back(scan_input(source, reader));
  const bool are_logs = std::ranges::all_of(inputs, [](const ScanInput& input) {
    const std::optional<Framing> given = input.options.framing;
    return (given ? given : file_format_of(input.path).framing) == Framing::mcap;
  });
  if (!typing.type && !typing.store && !are_logs) {
    throw Exception({ErrorCode::invalid_argument,
                     "only an MCAP log or a registry brings types",
                     {},
                     "give a MessageType"});
  }
  ScanOptions options = typing.scan_options(mixed);
  // Otherwise the user gets messages, which must have the very type that was given.
  if (mixed == MixedTypes::as_first) {
    options.specialize_for_bytes = binary_bytes_in(inputs);
    if (options.type) options.type = options.type->specialized(options.specialize_for_bytes);
  }
  options.decode = decode;
  options.resume_token = reader.resume_token;
  const auto make_filter = std::make_shared<std::function<RecordFilter()>>();
  if (where) options.make_filter = [=] { return *make_filter ? (*make_filter)() : nullptr; };
  Scan scan = Scan::open(std::move(inputs), std::move(options)).value();
  if (!where && mixed != MixedTypes::as_first) return scan;

  const std::optional<MessageType> type = [&] {
    const nb::gil_scoped_release unlocked;
    return scan.first_type().value();
  }();
  if (!type || !where) return scan;
  QueryOptions compiled{.result_type = "bool"};
  if (are_logs) compiled.variables = log_variables(*type);
  *make_filter = filter_by(Query::compile(*type, *where, compiled).value());
  return scan;
}

Output::Output(nb::handle destination, const RecordWriterOptions& options) {
  const nb::object file = imported("dynmsg.files", "one_destination")(destination);
  if (nb::isinstance<nb::str>(file)) {
    name_ = path_bytes(file);
    const nb::gil_scoped_release unlocked;  // A named pipe waits for its reader.
    writer_ = RecordWriter::create(name_, options).value();
    return;
  }
  const auto stream = std::make_shared<FileObjectStream>(file);
  const RecordWriterOptions whole = completed(options, *stream);
  name_ = stream->name;
  if (whole.framing == Framing::mcap) {
    throw Exception({ErrorCode::unsupported, "MCAP can be read, but not written", {.file = name_}});
  }
  stream_ = stream;
  writer_ = RecordWriter::to_stream(*stream, whole);
  stream->check_mode(writer_->format(), writer_->framing()).value();
  stream->check_mode(whole.compression).value();
}

}  // namespace dynmsg::python

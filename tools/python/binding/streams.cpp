// Files of records, one message at a time or as Arrow. records.py and arrow.py wrap these.

#include <algorithm>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <dynmsg/arrow.hpp>
#include <dynmsg/query_scan.hpp>
#include <dynmsg/record_reader.hpp>
#include <dynmsg/record_writer.hpp>
#include <dynmsg/scan.hpp>

#include "carried.hpp"
#include "values.hpp"

namespace dynmsg::python {
namespace {

namespace fs = std::filesystem;
using Name = std::optional<std::string>;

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

/// `RecordReaderOptions` or `RecordWriterOptions`.
template <class Options>
Options file_options(const Name& format, const Name& framing, const Name& compression) {
  return {named("format", format, Format::txtpb), named("framing", framing, Framing::mcap),
          named("compression", compression, Compression::zlib)};
}

/// With `MixedTypes::as_first` or a filter, a type that is not given is that of the first record.
Scan open_scan(std::vector<fs::path> files, const Typing& typing, MixedTypes mixed,
               const Name& where, RecordReaderOptions reader, const DecodeOptions& decode) {
  reader.max_record_size = decode.limits.max_size;
  reader.topics = typing.topics;
  const bool are_logs = std::ranges::all_of(files, [&](const fs::path& file) {
    return (reader.framing ? reader.framing : file_format_of(file).framing) == Framing::mcap;
  });
  if (!typing.type && !typing.store && !are_logs) {
    throw Exception({ErrorCode::invalid_argument,
                     "only an MCAP log or a registry brings types",
                     {},
                     "give a MessageType"});
  }
  std::vector<ScanInput> inputs;
  inputs.reserve(files.size());
  for (fs::path& file : files) inputs.push_back({std::move(file), reader});
  ScanOptions options = typing.scan_options(mixed);
  options.decode = decode;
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

/// Only a generator holds one, so no two threads use it at once.
struct Reader {
  Scan scan;

  std::optional<Message> read() {
    const nb::gil_scoped_release unlocked;
    const ScanRecord* record = scan.next().value();
    if (record == nullptr) return std::nullopt;
    DynamicMessage message(*record->type);
    record->decode(message).value();
    return Message(std::move(message));
  }
};

void write_records(const fs::path& path, const nb::iterable& messages, const Name& format,
                   const Name& framing, const Name& compression, bool allow_partial,
                   const Limits& limits) {
  const auto options = file_options<RecordWriterOptions>(format, framing, compression);
  RecordWriter writer = RecordWriter::create(path, options).value();
  bool is_empty = true;
  for (const nb::handle message : messages) {
    is_empty = false;
    if (!nb::isinstance<Message>(message)) throw nb::type_error("expected DynamicMessage objects");
    const MessageView view = nb::cast<Message&>(message).node->view();
    writer.write(view, {.allow_partial = allow_partial, .limits = limits}).value();
  }
  // `finish` cannot tell that a file whose name has no meaning was meant for records.
  if (is_empty && writer.framing() == Framing::single) {
    throw Exception({ErrorCode::unsupported,
                     "there is no record, but the file must hold one",
                     {.file = path.string()},
                     "choose a framing for any number, such as delimited or lines"});
  }
  writer.finish().value();
}

/// Gives `inner` to a consumer that may call it with the GIL held, or from any thread.
ArrowArrayStream without_gil(std::unique_ptr<ArrowArrayStream> inner) {
  static constexpr auto of = [](ArrowArrayStream* outer) {
    return static_cast<ArrowArrayStream*>(outer->private_data);
  };
  return {[](ArrowArrayStream* outer, ArrowSchema* out) {
            return of(outer)->get_schema(of(outer), out);
          },
          [](ArrowArrayStream* outer, ArrowArray* out) {
            std::optional<nb::gil_scoped_release> unlocked;
            if (Py_IsInitialized() != 0 && PyGILState_Check() != 0) unlocked.emplace();
            return of(outer)->get_next(of(outer), out);
          },
          [](ArrowArrayStream* outer) { return of(outer)->get_last_error(of(outer)); },
          [](ArrowArrayStream* outer) {
            of(outer)->release(of(outer));
            delete of(outer);
            outer->release = nullptr;
          },
          inner.release()};
}

/// As Arrow's PyCapsule interface asks, it releases a struct that no consumer has taken.
template <class Struct>
nb::capsule capsule_of(const Struct& given, const char* name) {
  return nb::capsule(new Struct(given), name, [](void* pointer) noexcept {
    const std::unique_ptr<Struct> held(static_cast<Struct*>(pointer));
    if (held->release != nullptr) held->release(held.get());
  });
}

nb::capsule open_arrow(std::vector<fs::path> files, const Typing& typing, const Name& where,
                       const std::vector<std::pair<std::string, std::string>>& columns,
                       const std::string& fingerprint_column, const std::string& file_column,
                       const std::string& record_column, const std::string& topic_column,
                       const std::string& log_time_column, int time_unit, std::size_t max_recursion,
                       bool widen_unsigned, std::size_t batch_rows, std::size_t batch_bytes,
                       bool skip_other_fields, std::size_t threads, bool ignore_unknown_fields,
                       bool unpack_any, const Name& format, const Name& framing,
                       const Name& compression, bool allow_partial, bool ignore_unknown_keys,
                       const Limits& limits) {
  ArrowOptions options{.fingerprint_column = fingerprint_column,
                       .file_column = file_column,
                       .record_column = record_column,
                       .compare = {ignore_unknown_fields, unpack_any},
                       .time_unit = static_cast<TimeUnit>(time_unit),
                       .max_recursion = max_recursion,
                       .widen_unsigned = widen_unsigned,
                       .batch_rows = batch_rows,
                       .batch_bytes = batch_bytes,
                       .skip_other_fields = skip_other_fields,
                       .topic_column = topic_column,
                       .log_time_column = log_time_column};
  for (const auto& [name, path] : columns) options.columns.push_back({path, name});
  Scan scan = open_scan(std::move(files), typing, MixedTypes::as_first, where,
                        file_options<RecordReaderOptions>(format, framing, compression),
                        {allow_partial, ignore_unknown_keys, limits});
  const std::optional<MessageType> type = scan.first_type().value();
  if (!type) {
    throw Exception({ErrorCode::not_found,
                     "there is no record to take the type from",
                     {},
                     "check the type's name and the topics, or give a MessageType"});
  }
  auto stream = std::make_unique<ArrowArrayStream>(
      scan_arrow(std::move(scan), *type, options, threads).value());
  return capsule_of(without_gil(std::move(stream)), "arrow_array_stream");
}

nb::capsule arrow_schema_of(const nb::capsule& capsule) {
  auto* stream = static_cast<ArrowArrayStream*>(capsule.data("arrow_array_stream"));
  ArrowSchema schema{};
  if (stream->get_schema(stream, &schema) != 0) throw std::bad_alloc();
  return capsule_of(schema, "arrow_schema");
}

}  // namespace

void bind_streams(nb::module_& module) {
  using namespace nb::literals;
  const auto where = "where"_a = nb::none();
  const auto format = "format"_a = nb::none();
  const auto framing = "framing"_a = nb::none();
  const auto compression = "compression"_a = nb::none();
  const auto allow_partial = "allow_partial"_a = false;
  const auto ignore_unknown_keys = "ignore_unknown_keys"_a = false;
  const auto limits = "limits"_a = Limits{};

  nb::class_<Reader>(module, "Reader").def("read", &Reader::read);
  module.def(
      "open_reader",
      [](std::vector<fs::path> files, const Typing& typing, const Name& filter,
         const Name& format_name, const Name& framing_name, const Name& compression_name,
         bool partial, bool ignore_keys, const Limits& bounds) {
        return Reader{open_scan(
            std::move(files), typing, filter ? MixedTypes::one_name : MixedTypes::allow, filter,
            file_options<RecordReaderOptions>(format_name, framing_name, compression_name),
            {partial, ignore_keys, bounds})};
      },
      "files"_a, "typing"_a, nb::kw_only(), where, format, framing, compression, allow_partial,
      ignore_unknown_keys, limits);
  module.def(
      "read_message",
      [](const MessageType& type, const fs::path& path, bool partial, bool ignore_keys,
         const Limits& bounds) {
        const nb::gil_scoped_release unlocked;
        return Message(read_message(type, path, {partial, ignore_keys, bounds}).value());
      },
      "type"_a, "path"_a, nb::kw_only(), allow_partial, ignore_unknown_keys, limits);
  module.def(
      "write_message",
      [](const Message& message, const fs::path& path, bool partial, const Limits& bounds) {
        const EncodeOptions options{.allow_partial = partial, .limits = bounds};
        write_message(message.node->view(), path, options).value();
      },
      "message"_a, "path"_a, nb::kw_only(), allow_partial, limits);
  module.def("write_records", write_records, "path"_a, "messages"_a, nb::kw_only(), format, framing,
             compression, allow_partial, limits);

  module.def("open_arrow", open_arrow, "files"_a, "typing"_a, nb::kw_only(), where, "columns"_a,
             "fingerprint_column"_a, "file_column"_a, "record_column"_a, "topic_column"_a,
             "log_time_column"_a, "time_unit"_a, "max_recursion"_a, "widen_unsigned"_a,
             "batch_rows"_a, "batch_bytes"_a, "skip_other_fields"_a, "threads"_a,
             "ignore_unknown_fields"_a, "unpack_any"_a, format, framing, compression, allow_partial,
             ignore_unknown_keys, limits);
  module.def("arrow_schema_of", arrow_schema_of);
}

}  // namespace dynmsg::python

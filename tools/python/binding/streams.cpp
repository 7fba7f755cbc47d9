// Files of records, one message at a time or as Arrow. records.py and arrow.py wrap these.

#include <string>
#include <vector>

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <dynmsg/arrow.hpp>

#include "capsules.hpp"
#include "files.hpp"

namespace dynmsg::python {
namespace {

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

Message read_one(nb::handle given_type, nb::handle path, const Name& format, const Name& framing,
                 const Name& compression, bool allow_partial, bool ignore_unknown_keys,
                 const Limits& limits) {
  DynamicMessage message(type_from(given_type));
  auto options = file_options<RecordReaderOptions>(format, framing, compression);
  options.max_record_size = limits.max_size;
  const ScanInput input = scan_input(imported("dynmsg.files", "one_source")(path), options);
  const nb::gil_scoped_release unlocked;
  RecordReader reader =
      (input.open ? input.open(input.options) : RecordReader::open(input.path, options)).value();
  const bool found = reader.read(message, {allow_partial, ignore_unknown_keys, limits}).value();
  if (found && !reader.next().value()) return Message(std::move(message));
  throw Exception({ErrorCode::invalid_argument,
                   found ? "the file holds more than one record" : "the file holds no record",
                   {.file = input.open ? input.options.name : input.path.string()}});
}

/// A file object may run any Python code, which must not change the message meanwhile.
Result<void> write_pinned(Output& output, const Message& message, const EncodeOptions& options) {
  const auto pin = message.node->pin();
  return output.writer().write(message.node->view(), options);
}

void write_one(nb::handle given, nb::handle path, const Name& format, const Name& framing,
               const Name& compression, bool allow_partial, const Limits& limits) {
  const Message message = message_from(given);
  Output output(path, file_options<RecordWriterOptions>(format, framing, compression));
  const Result<void> written =
      write_pinned(output, message, {.allow_partial = allow_partial, .limits = limits});
  if (!written) throw Exception(written.error().with_file(output.name()));
  output.writer().finish().value();
}

/// With a type, a record may be a mapping of its fields too.
Message record_from(nb::handle object, const std::optional<MessageType>& type, Place place) {
  try {
    if (!type) return message_from(object);
    if (!nb::isinstance<Message>(object) && !is_generated_message(object)) {
      return Message(from_dict(*type, object));
    }
    Message message = message_from(object, &*type);
    if (message.node->type() == *type) return message;
    return nb::cast<Message>(
        convert("dynmsg.generated", "from_generated", object, nb::cast(*type)));
  } catch (const Exception& exception) {
    place.path = exception.error().place().path;
    throw Exception(exception.error().with_place(std::move(place)));
  }
}

void write_records(nb::handle path, nb::handle messages, nb::handle given_type, const Name& format,
                   const Name& framing, const Name& compression, bool allow_partial,
                   const Limits& limits) {
  const auto type = given_type.is_none() ? std::nullopt : std::optional(type_from(given_type));
  const nb::object records = imported("dynmsg.records", "iterate_messages")(messages);
  Output output(path, file_options<RecordWriterOptions>(format, framing, compression));
  std::uint64_t count = 0;
  for (const nb::handle object : records) {
    const Message message = record_from(object, type, {.record = ++count});
    write_pinned(output, message, {.allow_partial = allow_partial, .limits = limits}).value();
  }
  // `finish` cannot tell that a file whose name has no meaning was meant for records.
  if (count == 0 && output.writer().framing() == Framing::single) {
    throw Exception({ErrorCode::unsupported,
                     "there is no record, but the file must hold one",
                     {.file = output.name()},
                     "choose a framing for any number, such as delimited or lines"});
  }
  output.writer().finish().value();
}

nb::capsule open_arrow(nb::handle files, const Typing& typing, const Name& where,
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
  Scan scan = open_scan(files, typing, MixedTypes::as_first, where,
                        file_options<RecordReaderOptions>(format, framing, compression),
                        {allow_partial, ignore_unknown_keys, limits});
  const std::optional<MessageType> type = scan.first_type().value();
  if (!type) {
    throw Exception({ErrorCode::not_found,
                     "there is no record to take the type from",
                     {},
                     "check the type's name and the topics, or give a MessageType"});
  }
  return capsules::wrap(scan_arrow(std::move(scan), *type, options, threads).value());
}

nb::capsule arrow_schema_of(const nb::capsule& capsule) {
  auto* stream = static_cast<ArrowArrayStream*>(capsule.data("arrow_array_stream"));
  ArrowSchema schema{};
  if (stream->get_schema(stream, &schema) != 0) throw std::bad_alloc();
  return capsules::wrap(schema);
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

  nb::class_<Reader>(module, "Reader")
      .def("read", &Reader::read)
      .def("token", [](const Reader& reader) { return reader.scan.token(); });
  module.def(
      "open_reader",
      [](nb::handle files, const Typing& typing, const Name& filter, const std::string& token,
         const Name& format_name, const Name& framing_name, const Name& compression_name,
         bool partial, bool ignore_keys, const Limits& bounds) {
        auto reader =
            file_options<RecordReaderOptions>(format_name, framing_name, compression_name);
        reader.resume_token = token;
        return Reader{open_scan(files, typing, filter ? MixedTypes::one_name : MixedTypes::allow,
                                filter, std::move(reader), {partial, ignore_keys, bounds})};
      },
      "files"_a, "typing"_a, nb::kw_only(), where, "resume_token"_a = "", format, framing,
      compression, allow_partial, ignore_unknown_keys, limits);
  const auto path = "path"_a.none();
  module.def("read_message", read_one, "type"_a.none(), path, nb::kw_only(), format, framing,
             compression, allow_partial, ignore_unknown_keys, limits);
  module.def("write_message", write_one, "message"_a.none(), path, nb::kw_only(), format, framing,
             compression, allow_partial, limits);
  module.def("write_records", write_records, path, "messages"_a.none(), "type"_a = nb::none(),
             nb::kw_only(), format, framing, compression, allow_partial, limits);

  module.def("open_arrow", open_arrow, "files"_a, "typing"_a, nb::kw_only(), where, "columns"_a,
             "fingerprint_column"_a, "file_column"_a, "record_column"_a, "topic_column"_a,
             "log_time_column"_a, "time_unit"_a, "max_recursion"_a, "widen_unsigned"_a,
             "batch_rows"_a, "batch_bytes"_a, "skip_other_fields"_a, "threads"_a,
             "ignore_unknown_fields"_a, "unpack_any"_a, format, framing, compression, allow_partial,
             ignore_unknown_keys, limits);
  module.def("arrow_schema_of", arrow_schema_of);
}

}  // namespace dynmsg::python

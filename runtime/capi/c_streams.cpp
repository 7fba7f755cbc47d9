// The C interface to streams of records.

#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <dynmsg/stream.h>
#include <dynmsg/record_reader.hpp>
#include <dynmsg/record_writer.hpp>

#include "runtime/capi/c_handles.hpp"
#include "runtime/capi/c_options.hpp"

using namespace dynmsg;
using namespace dynmsg::detail;

struct dynmsg_reader {
  RecordReader reader;
  dynmsg_record record{};
};

struct dynmsg_writer {
  std::unique_ptr<std::string> bytes;  // Null unless that is the destination.
  RecordWriter writer;
};

namespace {

static_assert(DYNMSG_FRAMING_MCAP == static_cast<int>(Framing::mcap) + 1 &&
              DYNMSG_COMPRESSION_ZLIB == static_cast<int>(Compression::zlib) + 1);

/// What the options of readers and writers have in common.
template <class Options, class Given>
Options stream_options_of(const Given& given) {
  Options options;
  if (given.format != 0) options.format = format_of(given.format);
  if (given.framing != 0) options.framing = enum_of(given.framing, Framing::mcap, "dynmsg_framing");
  if (given.compression != 0) {
    options.compression = enum_of(given.compression, Compression::zlib, "dynmsg_compression");
  }
  if (given.name != nullptr) options.name = given.name;
  return options;
}

RecordReaderOptions reader_options_at(const dynmsg_reader_options* pointer) {
  const auto given = options_at(pointer);
  auto options = stream_options_of<RecordReaderOptions>(given);
  options.accept_null = Flags(given.flags, DYNMSG_ACCEPT_NULL).has(DYNMSG_ACCEPT_NULL);
  set_unless_zero(options.max_record_size, given.max_record_size);
  if (given.resume_token != nullptr) options.resume_token = given.resume_token;
  for (const char* topic : array_at(given.topics, given.topic_count, "the array of topics")) {
    options.topics.emplace_back(not_null(topic, "a topic"));
  }
  return options;
}

RecordWriterOptions writer_options_at(const dynmsg_writer_options* pointer) {
  const auto given = options_at(pointer);
  static_cast<void>(Flags(given.flags, 0));
  return stream_options_of<RecordWriterOptions>(given);
}

RecordWriter& writer_of(dynmsg_writer* writer) { return not_null(writer, "the writer")->writer; }

}  // namespace

dynmsg_error* dynmsg_reader_open(const char* path, const dynmsg_reader_options* options,
                                 dynmsg_reader** reader) {
  return produce(reader, [&] {
    return new dynmsg_reader{
        RecordReader::open(not_null(path, "the path"), reader_options_at(options)).value()};
  });
}

dynmsg_error* dynmsg_reader_from_bytes(const void* data, size_t size,
                                       const dynmsg_reader_options* options,
                                       dynmsg_reader** reader) {
  return produce(reader, [&] {
    return new dynmsg_reader{
        RecordReader::from_bytes(bytes_at(data, size), reader_options_at(options)).value()};
  });
}

dynmsg_error* dynmsg_reader_from_descriptor(int descriptor, const dynmsg_reader_options* options,
                                            dynmsg_reader** reader) {
  return produce(reader, [&] {
    return new dynmsg_reader{
        RecordReader::from_descriptor(descriptor, reader_options_at(options)).value()};
  });
}

void dynmsg_reader_free(dynmsg_reader* reader) { delete reader; }

dynmsg_error* dynmsg_reader_next(dynmsg_reader* reader, const dynmsg_record** record) {
  return produce(record, [&]() -> const dynmsg_record* {
    not_null(reader, "the reader")->reader.detect_framing(std::nullopt);
    const std::optional<Record> next = reader->reader.next().value();
    if (!next) return nullptr;
    reader->record = {.bytes = text_for_c(next->bytes),
                      .number = next->number,
                      .offset = next->offset,
                      .line = next->line,
                      .topic = text_for_c(next->topic),
                      .log_time = next->log_time.value_or(0)};
    return &reader->record;
  });
}

dynmsg_error* dynmsg_reader_read(dynmsg_reader* reader, dynmsg_message* message,
                                 const dynmsg_decode_options* options, bool* found) {
  return produce(found, [&] {
    const DecodeOptions chosen = decode_options_at(options);
    DynamicMessage& target = borrow_from_c(message);
    if (!not_null(reader, "the reader")->reader.read(target, chosen).value()) return false;
    drop_unknown_if_asked(target, reader->reader.format(), chosen);
    return true;
  });
}

dynmsg_error* dynmsg_reader_skip_faulty(dynmsg_reader* reader, bool* can_go_on) {
  return produce(can_go_on, [&] { return not_null(reader, "the reader")->reader.skip_faulty(); });
}

dynmsg_error* dynmsg_reader_token(const dynmsg_reader* reader, dynmsg_buffer* token) {
  return produce(token, [&] { return buffer_of(not_null(reader, "the reader")->reader.token()); });
}

dynmsg_error* dynmsg_writer_create(const char* path, const dynmsg_writer_options* options,
                                   dynmsg_writer** writer) {
  return produce(writer, [&] {
    auto file = RecordWriter::create(not_null(path, "the path"), writer_options_at(options));
    return new dynmsg_writer{nullptr, std::move(file).value()};
  });
}

dynmsg_error* dynmsg_writer_to_descriptor(int descriptor, const dynmsg_writer_options* options,
                                          dynmsg_writer** writer) {
  return produce(writer, [&] {
    RecordWriter made = RecordWriter::to_descriptor(descriptor, writer_options_at(options));
    return new dynmsg_writer{nullptr, std::move(made)};
  });
}

dynmsg_error* dynmsg_writer_to_bytes(const dynmsg_writer_options* options, dynmsg_writer** writer) {
  return produce(writer, [&] {
    auto bytes = std::make_unique<std::string>();
    RecordWriter made = RecordWriter::to_bytes(*bytes, writer_options_at(options));
    return new dynmsg_writer{std::move(bytes), std::move(made)};
  });
}

void dynmsg_writer_free(dynmsg_writer* writer) { delete writer; }

dynmsg_error* dynmsg_writer_write(dynmsg_writer* writer, dynmsg_view message,
                                  const dynmsg_encode_options* options) {
  return guarded(
      [&] { writer_of(writer).write(borrow_from_c(message), encode_options_at(options)).value(); });
}

dynmsg_error* dynmsg_writer_write_record(dynmsg_writer* writer, const void* data, size_t size) {
  return guarded([&] { writer_of(writer).write(bytes_at(data, size)).value(); });
}

dynmsg_error* dynmsg_writer_flush(dynmsg_writer* writer) {
  return guarded([&] { writer_of(writer).flush().value(); });
}

dynmsg_error* dynmsg_writer_finish(dynmsg_writer* writer) {
  return guarded([&] { writer_of(writer).finish().value(); });
}

dynmsg_error* dynmsg_writer_take_bytes(dynmsg_writer* writer, dynmsg_buffer* bytes) {
  return produce(bytes, [&] {
    if (!not_null(writer, "the writer")->bytes) {
      detail::raise({ErrorCode::invalid_argument, "the writer does not write to memory"});
    }
    const dynmsg_buffer taken = buffer_of(std::move(*writer->bytes));
    writer->bytes->clear();
    return taken;
  });
}

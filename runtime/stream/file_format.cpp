#include <dynmsg/file_format.hpp>

#include <array>

#include <dynmsg/record_reader.hpp>
#include <dynmsg/record_writer.hpp>
#include <dynmsg/text.hpp>

#include "runtime/base/access.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/compare/canonical.hpp"
#include "runtime/json/print.hpp"
#include "runtime/message/required.hpp"
#include "runtime/text/print.hpp"

namespace dynmsg {
namespace {

Result<DynamicMessage> from_text_format(const MessageType& type, std::string_view text,
                                        Format format, const DecodeOptions& options) {
  if (format == Format::txtpb) {
    return from_text(type, text,
                     {.allow_partial = options.allow_partial, .limits = options.limits});
  }
  return from_json(type, text,
                   {.ignore_unknown_keys = options.ignore_unknown_keys,
                    .allow_partial = options.allow_partial,
                    .limits = options.limits});
}

}  // namespace

std::string_view to_string(Format format) noexcept {
  constexpr std::array<std::string_view, 3> names{"binpb", "json", "txtpb"};
  return names[static_cast<std::size_t>(format)];
}

std::string_view to_string(Framing framing) noexcept {
  constexpr std::array<std::string_view, 10> names{
      "single", "delimited", "tfrecord", "grpc", "lines", "array", "be32", "base64", "hex", "mcap"};
  return names[static_cast<std::size_t>(framing)];
}

std::string_view to_string(Compression compression) noexcept {
  constexpr std::array<std::string_view, 4> names{"none", "gzip", "zstd", "zlib"};
  return names[static_cast<std::size_t>(compression)];
}

Result<void> decode(DynamicMessage& message, std::string_view bytes, Format format,
                    const DecodeOptions& options) {
  if (format == Format::binpb) {
    return message.parse(bytes, {.allow_partial = options.allow_partial, .limits = options.limits});
  }
  auto parsed = from_text_format(message.type(), bytes, format, options);
  if (!parsed) {
    message.clear();
    return parsed.error();
  }
  message = std::move(*parsed);
  return {};
}

Result<std::string> encode(MessageArg message, Format format, const EncodeOptions& options) {
  std::string out;
  const Result<void> done = append_encoded(out, message, format, options);
  if (!done) return done.error();
  return out;
}

Result<void> append_encoded(std::string& out, MessageArg message, Format format,
                            const EncodeOptions& options) {
  if (format == Format::binpb && !options.canonical) {
    return message.serialize_to(out,
                                {.allow_partial = options.allow_partial, .limits = options.limits});
  }
  const detail::Source source = detail::Access::source(message);
  if (!options.allow_partial) {
    if (auto complete = detail::check_required(source); !complete) return complete;
  }
  if (format == Format::txtpb) {
    return detail::append_text_format(
        out, source, {.single_line = options.single_line, .limits = options.limits});
  }
  if (format == Format::json) {
    JsonPrintOptions json = options.json;
    json.limits = options.limits;
    if (options.single_line) json.indent = 0;
    return detail::append_json(out, source, json);
  }
  const std::size_t before = out.size();
  detail::append_canonical_bytes(out, message, options.canonical.value_or(CompareOptions{}));
  const std::size_t limit = detail::size_limit(options.limits);
  if (out.size() - before > limit) return detail::too_large(limit);
  return {};
}

Result<DynamicMessage> read_message(const MessageType& type, const std::filesystem::path& path,
                                    const DecodeOptions& options) {
  auto reader = RecordReader::open(path, {.max_record_size = detail::size_limit(options.limits)});
  if (!reader) return reader.error();
  DynamicMessage message(type);
  const auto found = reader->read(message, options);
  if (!found) return found.error();
  const auto second = reader->next();
  if (!second) return second.error();
  if (*found && !*second) return message;
  return Error(ErrorCode::invalid_argument,
               *found ? "the file holds more than one record" : "the file holds no record",
               {.file = path.string()});
}

Result<void> write_message(MessageArg message, const std::filesystem::path& path,
                           const EncodeOptions& options) {
  auto writer = RecordWriter::create(path);
  if (!writer) return writer.error();
  const auto written = writer->write(message, options);
  return written ? writer->finish() : written.error().with_file(path.string());
}

}  // namespace dynmsg

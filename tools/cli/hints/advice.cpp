#include "hints/advice.hpp"

#include <string>
#include <utility>

#include <fmt/format.h>

#include <dynmsg/confluent.hpp>
#include <dynmsg/diagnostics.hpp>
#include <dynmsg/record_reader.hpp>
#include <dynmsg/wire.hpp>

namespace dynmsg::cli {
namespace {

bool looks_like_json_lines(std::string_view text) {
  const std::size_t end = text.find_first_of("\r\n");
  return end != std::string_view::npos && text.substr(0, end).ends_with('}') &&
         text.find('{', end) != std::string_view::npos;
}

std::string stream_hint(Framing framing) {
  if (framing == Framing::lines) return "this looks like JSON Lines: give --framing lines";
  if (framing == Framing::array) return "this looks like a JSON array: give --framing array";
  return fmt::format("this looks like a stream: give --framing {}", to_string(framing));
}

Error taken_as_one_record(std::string hint) {
  return {ErrorCode::ambiguous, "all of the input is taken as one record", {}, std::move(hint)};
}

// Without a failure to go by, zlib's two bytes prove nothing, so the reader does not look for them.
bool is_zlib(std::string_view bytes) {
  constexpr std::size_t sample_size = 4096;
  const RecordReaderOptions options{.compression = Compression::zlib,
                                    .max_record_size = sample_size};
  const auto first = RecordReader::from_bytes(bytes, options).value().next();
  return first || first.error().code() == ErrorCode::limit_exceeded;
}

// No message starts as the envelope does, with a field number of 0.
bool has_confluent_envelope(std::string_view record) {
  const Result<ConfluentHeader> header = parse_confluent_header(record);
  return header && split_fields(record.substr(header->size));
}

std::string envelope_hint(std::string_view flags = "") {
  return fmt::format(
      "this looks like a Kafka message with the prefix of Confluent's schema "
      "registry: give {}--envelope confluent",
      flags);
}

// What kcat writes, perhaps with tombstones first.
bool is_kafka_stream(std::string_view bytes) {
  while (bytes.starts_with("\xff\xff\xff\xff")) bytes.remove_prefix(4);
  const RecordReaderOptions options{.framing = Framing::be32, .compression = Compression::none};
  auto reader = RecordReader::from_bytes(bytes, options).value();
  const auto first = reader.next();
  return first && *first && has_confluent_envelope((*first)->bytes);
}

// What binary input that is not one message is instead. Empty if nothing fits.
std::string what_else(std::string_view bytes) {
  if (std::string container = container_hint(bytes); !container.empty()) return container;
  if (const auto framing = guess_framing(bytes, Format::binpb)) return stream_hint(*framing);
  if (is_kafka_stream(bytes)) return envelope_hint("--framing be32 ");
  if (has_confluent_envelope(bytes)) return envelope_hint();
  return is_zlib(bytes) ? "this looks like zlib data: give --compression zlib" : "";
}

// Read as a stream, a container's first byte passes for the length of a record.
std::string container_behind(std::string_view record, Framing framing) {
  std::string hint = container_hint(record);
  if (!hint.empty() || framing != Framing::delimited || record.size() >= 0x80) return hint;
  return container_hint(static_cast<char>(record.size()) + std::string(record));
}

// What JSON that does not decode is instead. Empty if nothing fits.
std::string what_else_in_json(std::string_view text, Framing framing) {
  if (framing == Framing::single && looks_like_json_lines(text)) return stream_hint(Framing::lines);
  const bool is_array = framing == Framing::lines &&
                        (text == "[" || guess_framing(text, Format::json) == Framing::array);
  return is_array ? stream_hint(Framing::array) : "";
}

}  // namespace

Error with_advice(const Error& error, std::string_view record, Format format, Framing framing) {
  if (error.code() == ErrorCode::missing_required) {
    return error.with_hint("check the type, or accept such messages with --allow-partial");
  }
  if (error.code() == ErrorCode::limit_exceeded) return error;
  if (const std::string hint = container_behind(record, framing); !hint.empty()) {
    return error.with_hint(hint);
  }
  const bool unreadable = error.code() == ErrorCode::malformed ||
                          error.code() == ErrorCode::truncated ||
                          error.code() == ErrorCode::invalid_utf8;
  if (format == Format::json && (unreadable || framing == Framing::lines)) {
    const std::string hint = what_else_in_json(record, framing);
    if (!hint.empty()) return error.with_hint(hint);
  }
  if (!unreadable || format != Format::binpb) return error;
  if (framing == Framing::single) {
    if (const std::string hint = what_else(record); !hint.empty()) return error.with_hint(hint);
    if (record.size() > 4 && looks_like_text(record, 256)) {
      return error.with_hint("this looks like text: give --from txtpb or --from json");
    }
  } else if (framing == Framing::base64 && guess_framing(record, format) == Framing::grpc) {
    return error.with_hint("this looks like gRPC-Web text: give --framing grpc");
  } else if (has_confluent_envelope(record)) {
    return error.with_hint(envelope_hint());
  }
  if (!error.hint().empty() || error.place().path.empty()) return error;
  if (error.code() == ErrorCode::truncated) return error.with_hint("the input may be cut short");
  return error.with_hint(std::string(vague_hint));
}

std::optional<Error> doubt_about_framing(std::string_view record, Format format, Framing framing) {
  if (framing != Framing::single) return std::nullopt;
  const auto fitting = guess_framing(record, format);
  if (format != Format::binpb) {
    return fitting ? std::optional(taken_as_one_record(stream_hint(*fitting))) : std::nullopt;
  }
  if (!fitting && is_wire_format(record)) return std::nullopt;
  const std::string hint = what_else(record);
  if (hint.empty()) {
    return Error(ErrorCode::malformed, "the input is copied as one record, but is not a message",
                 {}, "if it is a stream, give its --framing; --framing single copies it as it is");
  }
  return taken_as_one_record(hint);
}

std::optional<Error> doubt_about_framing(MessageArg message, std::string_view record,
                                         Framing framing, const Limits& limits) {
  if (framing != Framing::single) return std::nullopt;
  // Only this framing can pass for a message, when its lengths happen to be tags.
  auto reader = RecordReader::from_bytes(record, {.framing = Framing::delimited}).value();
  DynamicMessage part(message.type());
  std::size_t parts = 0;
  const auto read = [&] { return reader.read(part, {.limits = limits}); };
  for (Result<bool> more = read(); !more || *more; more = read()) {
    if (!more || !part.unknown_fields().empty()) return std::nullopt;
    ++parts;
  }
  // A message that was written as one has no unknown fields, and no field twice.
  const auto rewritten = message.serialize({.allow_partial = true});
  const bool is_tidy =
      message.unknown_fields().empty() && rewritten && rewritten->size() == record.size();
  if (parts == 0 || is_tidy) return std::nullopt;
  return taken_as_one_record(stream_hint(Framing::delimited));
}

}  // namespace dynmsg::cli

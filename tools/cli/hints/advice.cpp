#include "hints/advice.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <dynmsg/diagnostics.hpp>

#include <dynmsg/record_reader.hpp>

namespace dynmsg::cli {
namespace {

bool looks_like_json_lines(std::string_view text) {
  const std::size_t end = text.find_first_of("\r\n");
  return end != std::string_view::npos && text.substr(0, end).ends_with('}') &&
         text.find('{', end) != std::string_view::npos;
}

// A framing under which all of the bytes are records of valid wire format.
std::optional<Framing> fitting_framing(std::string_view bytes) {
  for (const Framing framing : {Framing::tfrecord, Framing::grpc, Framing::delimited}) {
    auto reader = RecordReader::from_bytes(bytes, {.framing = framing}).value();
    for (auto result = reader.next(); result; result = reader.next()) {
      const std::optional<Record>& record = *result;
      if (!record) return framing;
      if (!split_fields(record->bytes)) break;
    }
  }
  return std::nullopt;
}

}  // namespace

Error with_advice(const Error& error, std::string_view record, Format format, Framing framing) {
  if (error.code() == ErrorCode::missing_required) {
    return error.with_hint("check the type, or accept such messages with --allow-partial");
  }
  const bool unreadable = error.code() == ErrorCode::malformed ||
                          error.code() == ErrorCode::truncated ||
                          error.code() == ErrorCode::invalid_utf8;
  if (unreadable && format == Format::json && framing == Framing::single &&
      looks_like_json_lines(record)) {
    return error.with_hint("this looks like JSON Lines: give --framing lines");
  }
  if (!unreadable || format != Format::binpb) return error;
  if (framing == Framing::single) {
    if (record.size() > 4 && looks_like_text(record, 256)) {
      return error.with_hint("this looks like text: give --from txtpb or --from json");
    }
    if (const auto fitting = fitting_framing(record)) {
      return error.with_hint(
          fmt::format("this looks like a stream: give --framing {}", to_string(*fitting)));
    }
  }
  if (!error.hint().empty() || error.place().path.empty()) return error;
  if (error.code() == ErrorCode::truncated) return error.with_hint("the input may be cut short");
  return error.with_hint(std::string(vague_hint));
}

}  // namespace dynmsg::cli

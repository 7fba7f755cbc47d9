// Answers the requests of Google's conformance runner on standard input and output. It knows no
// message type: the protocol's and the tests' both come from DYNMSG_SCHEMA_PATH.

#include <array>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include <fmt/format.h>

#include <dynmsg/dynmsg.hpp>

namespace {

using dynmsg::DynamicMessage;
using dynmsg::Result;

/// The member of the response's oneof to set, and its value.
struct Answer {
  std::string_view field;
  std::string value;
};

/// A frame is four little-endian bytes of length, then the message.
using FrameHeader = std::array<unsigned char, 4>;

std::optional<std::string> read_frame() {
  FrameHeader header{};
  const std::size_t got = std::fread(header.data(), 1, header.size(), stdin);
  if (got == 0 && std::feof(stdin) != 0) return std::nullopt;
  std::size_t size = 0;
  for (std::size_t at = 0; at < header.size(); ++at) size |= std::size_t{header[at]} << (8 * at);
  if (got == header.size() && size <= dynmsg::Limits{}.max_size) {
    std::string frame(size, '\0');
    if (std::fread(frame.data(), 1, size, stdin) == size) return frame;
  }
  throw std::runtime_error("a request is cut short, or too long");
}

void write_frame(std::string_view frame) {
  FrameHeader header{};
  for (std::size_t at = 0; at < header.size(); ++at) {
    header[at] = static_cast<unsigned char>(frame.size() >> (8 * at));
  }
  if (std::fwrite(header.data(), 1, header.size(), stdout) != header.size() ||
      std::fwrite(frame.data(), 1, frame.size(), stdout) != frame.size() ||
      std::fflush(stdout) != 0) {
    throw std::runtime_error("cannot write a response");
  }
}

Result<DynamicMessage> read_payload(const dynmsg::MessageType& type, dynmsg::MessageView request) {
  if (request.has("json_payload")) {
    const auto category = request.get<std::string_view>("test_category");
    return dynmsg::from_json(
        type, request.get<std::string_view>("json_payload"),
        {.ignore_unknown_keys = category == "JSON_IGNORE_UNKNOWN_PARSING_TEST"});
  }
  if (request.has("text_payload")) {
    return dynmsg::from_text(type, request.get<std::string_view>("text_payload"));
  }
  return type.parse(request.get<std::string_view>("protobuf_payload"));
}

Answer written(std::string_view field, const Result<std::string>& payload) {
  if (!payload) return {"serialize_error", payload.error().to_string()};
  return {field, *payload};
}

Answer answer(const dynmsg::Schema& schema, dynmsg::MessageView request) {
  const auto output = request.get<std::string_view>("requested_output_format");
  if (output == "JSPB" || request.has("jspb_payload")) {
    return {"skipped", "JSPB is internal to Google"};
  }
  const auto type = schema.message(request.get<std::string_view>("message_type"));
  if (!type) return {"runtime_error", type.error().to_string()};
  Result<DynamicMessage> message = read_payload(*type, request);
  if (!message) return {"parse_error", message.error().to_string()};

  if (output == "PROTOBUF") return written("protobuf_payload", message->serialize());
  if (output == "JSON") return written("json_payload", dynmsg::to_json(*message));
  if (output != "TEXT_FORMAT") return {"runtime_error", "no output format was asked for"};
  if (!request.get<bool>("print_unknown_fields")) message->discard_unknown_fields();
  return written("text_payload", dynmsg::to_text(*message));
}

void serve() {
  const dynmsg::Schema schema = dynmsg::SchemaBuilder().add_search_path().build().value();
  DynamicMessage request(schema.message("conformance.ConformanceRequest").value());
  DynamicMessage response(schema.message("conformance.ConformanceResponse").value());
  while (const std::optional<std::string> frame = read_frame()) {
    request.parse(*frame).value();
    const auto [field, value] = answer(schema, request);
    response.set(field, value);
    write_frame(response.serialize().value());
  }
}

}  // namespace

int main() {
  try {
    serve();
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    return 2;
  }
}

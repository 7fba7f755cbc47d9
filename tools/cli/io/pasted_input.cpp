#include "io/pasted_input.hpp"

#include <unistd.h>

#include <filesystem>
#include <optional>

#include <fmt/format.h>

#include <dynmsg/pasted.hpp>
#include <dynmsg/record_reader.hpp>
#include <dynmsg/wire.hpp>

#include "args/options.hpp"
#include "context.hpp"

namespace dynmsg::cli {
namespace {

// Long base64 is wrapped too, but then its lines are not each a whole message.
bool has_message_on_each_line(std::string_view text, Framing encoding) {
  auto reader = RecordReader::from_bytes(text, {.framing = encoding}).value();
  for (std::size_t lines = 0;; ++lines) {
    const auto result = reader.next();
    if (!result) return false;
    const std::optional<Record>& record = *result;
    if (!record) return lines > 1;
    if (!is_wire_format(record->bytes)) return false;
  }
}

Result<std::string> decode_pasted(Context& context, std::string_view text,
                                  const std::string& name) {
  const Framing encoding = context.arguments().has("hex") ? Framing::hex : Framing::base64;
  const std::optional<Framing> framing = input_format(context.arguments()).framing;
  if (framing == encoding) return std::string(text);
  Result<std::string> bytes =
      encoding == Framing::hex ? bytes_from_hex(text) : bytes_from_base64(text);
  // The text of gRPC-Web may be padded after each frame.
  if (!bytes && encoding == Framing::base64 && framing == Framing::grpc &&
      text.find('=') != std::string_view::npos) {
    return std::string(text);
  }
  if (framing || !has_message_on_each_line(text, encoding)) return bytes;
  const std::string hint =
      fmt::format("for one record a line, give --framing {}", to_string(encoding));
  if (!bytes) return bytes.error().with_hint(hint);
  context.warn({ErrorCode::ambiguous,
                "the lines are joined into one message, but each is a whole message by itself",
                {.file = name},
                hint});
  return bytes;
}

}  // namespace

Options pasted_flags() {
  return {{"hex", 0, "", "the input is written in hex; it may stand in place of FILE"},
          {"base64", 0, "", "the input is written in base64; it may stand in place of FILE"}};
}

bool is_pasted(const Arguments& arguments) {
  if (arguments.has("hex") && arguments.has("base64")) {
    usage_error("--hex and --base64 exclude each other");
  }
  return arguments.has("hex") || arguments.has("base64");
}

Result<std::string> read_pasted(Context& context, const std::string& operand) {
  const bool is_stdin = operand == "-";
  if (std::error_code unknown; !is_stdin && !std::filesystem::exists(operand, unknown)) {
    Result<std::string> bytes = decode_pasted(context, operand, "");
    if (bytes) return bytes;
    return Error(bytes.error().code(), "it names no file, and " + bytes.error().message(),
                 {.file = operand}, bytes.error().hint());
  }

  const RecordReaderOptions options{.format = Format::binpb,
                                    .framing = Framing::single,
                                    .compression = Compression::none,
                                    .name = is_stdin ? "standard input" : operand};
  auto reader = is_stdin ? RecordReader::from_descriptor(STDIN_FILENO, options)
                         : RecordReader::open(operand, options);
  if (!reader) return reader.error();
  const auto text = reader->next();
  if (!text) return text.error();
  Result<std::string> bytes = decode_pasted(context, text->value_or(Record{}).bytes, options.name);
  if (!bytes) return bytes.error().with_file(options.name);
  return bytes;
}

}  // namespace dynmsg::cli

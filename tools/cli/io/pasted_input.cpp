#include "io/pasted_input.hpp"

#include <unistd.h>

#include <filesystem>

#include <dynmsg/pasted.hpp>
#include <dynmsg/record_reader.hpp>

namespace dynmsg::cli {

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

Result<std::string> read_pasted(const Arguments& arguments, const std::string& operand) {
  const auto decode = arguments.has("hex") ? bytes_from_hex : bytes_from_base64;
  const bool is_stdin = operand == "-";
  if (std::error_code unknown; !is_stdin && !std::filesystem::exists(operand, unknown)) {
    Result<std::string> bytes = decode(operand);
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
  Result<std::string> bytes = decode(text->value_or(Record{}).bytes);
  if (!bytes) return bytes.error().with_file(options.name);
  return bytes;
}

}  // namespace dynmsg::cli

#include "descriptors/source/source_parser.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <google/protobuf/compiler/parser.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include "runtime/base/text_input.hpp"

namespace dynmsg::detail {
namespace {

/// The parser recurses for each brace, and a descriptor nested 100 deep could not be read back.
constexpr int max_nesting = 64;
constexpr std::size_t max_source_size = std::size_t{1} << 28;

/// Stands before source that states no syntax, about which the parser would write to stderr.
constexpr std::string_view default_syntax = "syntax = \"proto2\";\n\n";
constexpr int default_syntax_lines = 2;

std::string with_plain_newlines(std::string_view text) {
  std::string plain;
  plain.reserve(text.size() + 1);
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t end = std::min(text.find('\r', at), text.size());
    plain += text.substr(at, end - at);
    if (end < text.size() && !text.substr(end).starts_with("\r\n")) plain += '\n';
    at = end + 1;
  }
  if (!plain.ends_with('\n')) plain += '\n';
  return plain;
}

/// Refuses what the parser must not see, and says whether the source states its syntax.
bool screen(const InputFile& file) {
  pb::io::ArrayInputStream stream(file.source.data(), static_cast<int>(file.source.size()));
  FirstError left_to_parser;
  pb::io::Tokenizer tokenizer(&stream, &left_to_parser);
  const auto place = [&] {
    return place_in_source(file, tokenizer.current().line, tokenizer.current().column);
  };
  tokenizer.Next();
  const std::string first = tokenizer.current().text;
  if (first == "edition" && !DYNMSG_PROTOBUF_HAS_EDITIONS) {
    throw Exception(Error(
        ErrorCode::unsupported,
        "the file uses editions, and this build's protobuf is too old to parse their source",
        place(),
        "load a descriptor set instead: protoc --include_imports -o schema.binpb FILE.proto"));
  }
  if (std::count(file.source.begin(), file.source.end(), '{') > max_nesting) {
    int depth = 0;
    do {
      const std::string_view token = tokenizer.current().text;
      if (token == "}" && depth > 0) --depth;
      if (token == "{" && ++depth > max_nesting) {
        throw Exception(Error(ErrorCode::limit_exceeded,
                              fmt::format("braces nest more than {} deep", max_nesting), place()));
      }
    } while (tokenizer.Next());
  }
  return first == "syntax" || first == "edition";
}

void forget_default_syntax(pb::FileDescriptorProto& proto) {
  proto.clear_syntax();
  for (auto& location : *proto.mutable_source_code_info()->mutable_location()) {
    const auto move_up = [&](int at) {
      location.set_span(at, std::max(0, location.span(at) - default_syntax_lines));
    };
    if (location.span_size() >= 3) move_up(0);
    if (location.span_size() == 4) move_up(2);
  }
}

}  // namespace

std::string FirstError::cause() const {
  std::string text = message;
  if (text.ends_with('.')) text.pop_back();
  if (text.size() > 1 && text[0] >= 'A' && text[0] <= 'Z' && text[1] >= 'a') text[0] += 'a' - 'A';
  return text;
}

InputFile parse_source(const std::string& name, std::string origin, std::string_view text) {
  InputFile file;
  file.proto().set_name(name);
  file.origin = std::move(origin);
  const std::string label = file.origin.empty() ? name : file.origin;
  if (text.size() > max_source_size) {
    throw Exception(
        Error(ErrorCode::limit_exceeded, "the source is larger than 256 MiB", {.file = label}));
  }
  const Result<std::string_view> content = without_byte_order_mark(text);
  if (!content) throw Exception(content.error().with_file(label));
  file.source = with_plain_newlines(*content);

  const bool states_syntax = screen(file);
  const std::string input = states_syntax ? file.source : std::string(default_syntax) + file.source;
  pb::io::ArrayInputStream stream(input.data(), static_cast<int>(input.size()));
  FirstError error;
  pb::io::Tokenizer tokenizer(&stream, &error);
  pb::compiler::Parser parser;
  parser.RecordErrorsTo(&error);
  if (!parser.Parse(&tokenizer, &file.proto()) || error.found) {
    const int line = std::max(0, error.line - (states_syntax ? 0 : default_syntax_lines));
    throw Exception(Error(ErrorCode::invalid_schema,
                          error.found ? error.cause() : "the source cannot be parsed",
                          place_in_source(file, line, error.column)));
  }
  if (!states_syntax) forget_default_syntax(file.proto());
  return file;
}

}  // namespace dynmsg::detail

#include "io/text_headers.hpp"

#include <algorithm>
#include <filesystem>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <dynmsg/record_reader.hpp>
#include <dynmsg/text_header.hpp>

#include "args/options.hpp"
#include "context.hpp"

namespace dynmsg::cli {
namespace {

/// Empty if the file cannot be read, which the command itself will report.
TextHeader header_of_file(const Arguments& arguments, const std::string& file) {
  const FileFormat flags = input_format(arguments);
  const FileFormat named = file_format_of(file);
  std::error_code absent;
  if ((flags.format ? flags.format : named.format) != Format::txtpb ||
      (flags.framing ? flags.framing : named.framing).value_or(Framing::single) !=
          Framing::single ||
      file == "-" || !std::filesystem::is_regular_file(file, absent)) {
    return {};
  }
  auto reader = RecordReader::open(
      file, {Format::txtpb, Framing::single, flags.compression,
             arguments.byte_size("max-record-size").value_or(Limits{}.max_size)});
  if (!reader) return {};
  const auto record = reader->next();
  return record && *record ? TextHeader::read((*record)->bytes) : TextHeader{};
}

Error explained(const Error& error, const std::string& file) {
  const Error placed = error.place().file.empty() ? error.with_file(file) : error;
  return error.hint().empty() ? placed.with_hint("-s and -t override a text file's header")
                              : placed;
}

Error disagreement(const std::string& file, const MessageType& type, const std::string& first_file,
                   const MessageType& first_type) {
  const bool same_name = type.full_name() == first_type.full_name();
  return {ErrorCode::type_mismatch,
          fmt::format("the header names {}, but that of {} names {}", type.full_name(), first_file,
                      same_name ? "another version of it" : first_type.full_name()),
          {.file = file},
          "all files of one command are read as one type: choose it with -s and -t"};
}

class HeaderReader {
 public:
  explicit HeaderReader(const Context& context)
      : context_(context), arguments_(context.arguments()) {}

  std::optional<Result<MessageType>> read_all() {
    std::optional<Result<MessageType>> found;
    std::string first_file;
    std::pair<std::filesystem::path, TextHeader> last;  // Spares loading one schema for each file.
    for (const std::string& file : arguments_.operands) {
      TextHeader header = header_of_file(arguments_, file);
      if (header == TextHeader{}) continue;
      header.proto_message = arguments_.value("type").value_or(header.proto_message);
      std::pair origin(std::filesystem::path(file).parent_path(), std::move(header));
      if (origin == last) continue;
      last = std::move(origin);
      const Result<MessageType> type = find_type(last.first, last.second);
      if (!type) {
        if (!found) found.emplace(explained(type.error(), file));
      } else if (!found || !*found) {
        found.emplace(type);
        first_file = file;
      } else if (*type != **found) {
        return disagreement(file, *type, first_file, **found);
      }
    }
    return found;
  }

 private:
  Result<MessageType> find_type(const std::filesystem::path& folder, const TextHeader& header) {
    if (arguments_.has("schema") || header.proto_file.empty()) {
      return header.find_type(usual_schema());
    }
    const auto folders = arguments_.values("import-path");
    const Result<Schema> schema = header.load_schema(folder, {folders.begin(), folders.end()});
    if (schema) return header.find_type(*schema);
    if (schema.error().code() != ErrorCode::not_found) return schema.error();
    // The search path may have the type, but there a short name might mean quite another one.
    const std::vector<SchemaFile> files = usual_schema().files();
    const auto is_named = [&](SchemaFile file) { return file.name() == header.proto_file; };
    Result<MessageType> type = std::any_of(files.begin(), files.end(), is_named)
                                   ? header.find_type(usual_schema())
                                   : usual_schema().message("." + header.proto_message);
    if (type) return type;
    return schema.error();
  }

  /// That of -s, or else of the search path.
  const Schema& usual_schema() {
    if (usual_schema_) return *usual_schema_;
    return usual_schema_.emplace(context_.load_schema(arguments_.values("schema")));
  }

  const Context& context_;
  const Arguments& arguments_;
  std::optional<Schema> usual_schema_;
};

/// Without -t, `convert` copies text to text, and so keeps its comments.
bool copies_text(const Command& command, const Arguments& arguments) {
  if (command.name != "convert" || arguments.has("type") || arguments.has("canonical") ||
      arguments.has("ignore-unknown-fields") || wants_redaction(arguments)) {
    return false;
  }
  const FileFormat output = output_format(arguments);
  const Framing framing = output.framing.value_or(Framing::single);
  return output.format ? output.format == Format::txtpb && framing != Framing::lines
                       : framing == Framing::single;
}

}  // namespace

std::optional<Result<MessageType>> type_from_headers(const Command& command,
                                                     const Context& context) {
  const Arguments& arguments = context.arguments();
  const auto takes = [&](std::string_view name) {
    return std::any_of(command.options.begin(), command.options.end(),
                       [&](const Option& option) { return option.name == name; });
  };
  const bool reads_records = takes("schema") && takes("type") && takes("from");
  if (!reads_records || (arguments.has("schema") && arguments.has("type")) ||
      copies_text(command, arguments)) {
    return std::nullopt;
  }
  return HeaderReader(context).read_all();
}

}  // namespace dynmsg::cli

#include "io/schema_input.hpp"

#include <unistd.h>

#include <algorithm>
#include <optional>

#include <dynmsg/mcap.hpp>
#include <dynmsg/record_reader.hpp>

#include "io/console.hpp"
#include "io/network.hpp"

namespace dynmsg::cli {
namespace {

constexpr const char* standard_input = "standard input";

std::string read_standard_input() {
  RecordReader reader =
      RecordReader::from_descriptor(STDIN_FILENO, {.name = standard_input}).value();
  const std::optional<Record> record = reader.next().value();
  return record ? std::string(record->bytes) : std::string();
}

void add_log_schemas(SchemaBuilder& builder, const std::string& path) {
  const McapContents contents = read_mcap_contents(path).value();
  if (contents.fault) print_warning(*contents.fault);
  if (contents.descriptor_sets.empty()) {
    throw Exception({ErrorCode::not_found, "the log has no protobuf schemas", {.file = path}});
  }
  for (const std::string& set : contents.descriptor_sets) builder.add_bytes(set);
}

}  // namespace

void SchemaException::print() const {
  for (const auto& [error, excerpt] : errors_) print_error(error, excerpt);
}

Schema load_schema(std::span<const std::string> paths, const Arguments& arguments) {
  SchemaBuilder builder;
  if (arguments.has("envelope")) builder.add_confluent_imports();
  for (const std::string& folder : arguments.values("import-path")) builder.add_import_path(folder);
  for (const std::string& path : paths) {
    if (is_server_address(path)) {
      builder.add_schema(load_server_schema(path, arguments));
    } else if (file_format_of(path).framing == Framing::mcap) {
      add_log_schemas(builder, path);
    } else {
      path == "-" ? builder.add_bytes(read_standard_input()) : builder.add_path(path);
    }
  }
  if (paths.empty()) builder.add_search_path();
  std::vector<SchemaError> errors;
  const Result<Schema> schema = builder.build(errors);
  if (schema) return *schema;
  for (SchemaError& fault : errors) {
    if (fault.error.place().file.empty() && std::count(paths.begin(), paths.end(), "-") > 0) {
      fault.error = fault.error.with_file(standard_input);
    }
  }
  throw SchemaException(std::move(errors));
}

}  // namespace dynmsg::cli

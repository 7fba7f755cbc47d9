#include <malloc.h>

#include <string>
#include <vector>

#include <dynmsg/builder.hpp>
#include <dynmsg/json.hpp>
#include <dynmsg/text.hpp>

#include "args/options.hpp"
#include "context.hpp"

namespace dynmsg::cli {
namespace {

/// The set in JSON or text, with custom options by name.
std::string spelled(const std::string& set, const Schema& schema, Format format) {
  const Schema types =
      SchemaBuilder()
          .add_schema(schema)
          .add_source("dynmsg/compile.proto", R"(import "google/protobuf/descriptor.proto";)")
          .build()
          .value();
  const DynamicMessage message = types.message(".google.protobuf.FileDescriptorSet")
                                     .value()
                                     .parse(set, {.allow_partial = true})
                                     .value();
  std::vector<OmittedFields> omitted;
  std::string json = to_json(message, {.indent = 2, .omitted = &omitted}).value();
  if (!omitted.empty()) {
    throw Exception({ErrorCode::unsupported,
                     "the set has fields that its types do not name, so only binary can hold it",
                     {.path = omitted.front().path},
                     "name the output .binpb"});
  }
  return format == Format::json ? json : to_text(message).value();
}

int compile(Context& context) {
  const Arguments& arguments = context.arguments();
  const Schema& schema = context.schema();
#ifdef __GLIBC__
  ::malloc_trim(0);  // The set then takes the place of the sources, and does not add to the peak.
#endif
  const std::string set =
      schema.to_bytes(arguments.has("source-info") ? SourceInfo::keep : SourceInfo::drop);
  Output& output = context.message_output();
  if (output.framing() != Framing::single) {
    usage_error("a descriptor set is one message, but the output's name means a stream",
                "name the output .binpb");
  }
  output.write_encoded(output.format() == Format::binpb ? set
                                                        : spelled(set, schema, output.format()));
  return exit_done;
}

}  // namespace

Command compile_command() {
  return {
      .name = "compile",
      .summary = "write a schema as one descriptor set",
      .operands = "",
      .description =
          "Writes a FileDescriptorSet with the schema's files and all that they import. It keeps "
          "every option, as protoc --retain_options does. The set is binary, unless the name given "
          "to -o means JSON or text, and is compressed if that name ends in .gz or .zst.",
      .examples = {{"a set that loads without the sources",
                    "dynmsg compile -s library.proto -o library-schema.binpb"}},
      .options = join({schema_flags(),
                       {{"source-info", 0, "", "keep comments and positions"}},
                       output_flags()}),
      .max_operands = 0,
      .run = compile,
  };
}

}  // namespace dynmsg::cli

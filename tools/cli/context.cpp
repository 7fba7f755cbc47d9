#include "context.hpp"

#include <dynmsg/builder.hpp>

#include "args/options.hpp"
#include "io/inputs.hpp"

namespace dynmsg::cli {

const Schema& Context::schema() {
  if (!schema_) return schema_.emplace(load_schema(arguments_.values("schema")));
  return *schema_;
}

Schema Context::load_schema(std::span<const std::string> paths) const {
  SchemaBuilder builder;
  for (const std::string& folder : arguments_.values("import-path"))
    builder.add_import_path(folder);
  for (const std::string& path : paths) builder.add_path(path);
  if (paths.empty()) builder.add_search_path();
  return builder.build().value();
}

MessageType Context::type() {
  const auto name = arguments_.value("type");
  if (!name) {
    usage_error("the message type is needed: give it with -t TYPE",
                "dynmsg guess finds a file's type, and dynmsg describe lists all");
  }
  auto type = schema().message(*name);
  if (!type && type.error().hint().empty()) {
    throw Exception(type.error().with_hint(arguments_.has("schema")
                                               ? "dynmsg describe lists the types of a schema"
                                               : "give the schema that defines it with -s"));
  }
  return type.value();
}

Output& Context::open_output(const FileFormat& format) {
  output_ = std::make_unique<Output>(arguments_, format);
  // Data that scrolls by is progress enough, and a bar would cut into it.
  if (output_->is_terminal()) progress_.stop();
  return *output_;
}

Output& Context::output() { return output_ ? *output_ : open_output({}); }

Output& Context::record_output(const Inputs& inputs, bool several) {
  FileFormat chosen = output_format(arguments_);
  const auto is_binary = [](Framing framing) {
    return framing != Framing::single && framing != Framing::lines;
  };
  if (!chosen.format) {
    const Framing framing = chosen.framing.value_or(Framing::single);
    if (is_binary(framing)) {
      chosen.format = Format::binpb;
    } else if (framing == Framing::lines && inputs.format() == Format::binpb) {
      chosen.format = Format::json;
    } else {
      chosen.format = inputs.format();
    }
  }
  if (!chosen.framing) {
    if (!several && !inputs.several()) {
      chosen.framing = Framing::single;
    } else if (chosen.format != Format::binpb) {
      chosen.framing = Framing::lines;
    } else {
      chosen.framing = is_binary(inputs.framing()) ? inputs.framing() : Framing::delimited;
    }
  }
  Output& output = open_output(chosen);
  if (output.format() == Format::binpb || is_binary(output.framing())) output.refuse_terminal();
  return output;
}

void Context::flush() {
  if (output_) output_->flush();
}

void Context::warn(const Error& warning) {
  flush();
  progress_.clear();
  print_warning(warning);
}

void Context::report(const Error& error) {
  flush();
  progress_.clear();
  print_error(error);
}

void Context::finish() {
  progress_.stop();
  // With nothing to write, `-o` must still replace its file.
  output().finish();
  for (const std::string& line : closing_lines_) write_to_stderr(line + '\n');
}

}  // namespace dynmsg::cli

#include "context.hpp"

#include <algorithm>

#include "args/options.hpp"
#include "io/in_place.hpp"
#include "io/inputs.hpp"
#include "io/schema_input.hpp"
#include "io/text_headers.hpp"

namespace dynmsg::cli {

void Context::read_text_headers(const Command& command) {
  header_type_ = type_from_headers(command, *this);
  if (!header_type_ || has_type()) return;
  arguments_.given["type"] = {std::string(header_type_->value().full_name())};
}

const Schema& Context::schema() {
  if (!schema_) return schema_.emplace(load_schema(arguments_.values("schema")));
  return *schema_;
}

Schema Context::load_schema(std::span<const std::string> paths) const {
  return cli::load_schema(paths, arguments_);
}

MessageType Context::type() {
  if (header_type_ && *header_type_) return **header_type_;
  const auto name = arguments_.value("type");
  if (!name) {
    usage_error("the message type is needed: give it with -t TYPE",
                "dynmsg guess finds a file's type, and dynmsg describe lists all");
  }
  auto type = schema().message(*name);
  if (!type && header_type_ && !arguments_.has("schema")) throw Exception(header_type_->error());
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

void Context::add_inputs(std::span<const std::string> files) {
  const auto has_dash = [](std::span<const std::string> names) {
    return std::find(names.begin(), names.end(), "-") != names.end();
  };
  if (has_dash(files) && has_dash(arguments_.values("schema"))) {
    usage_error("standard input cannot hold both the schema and the data", "name the data's file");
  }
  if (!writes_an_input(arguments_, files)) return;
  if (redaction_) {
    usage_error("the output is also an input, and redaction would lose its secrets for good",
                "write to another file");
  }
  in_place_ = check_in_place(arguments_, files, has_type() ? std::optional(type()) : std::nullopt);
  // An output that is open before the inputs are known is a listing: have it checked again.
  if (output_) static_cast<void>(listing_format(command_, arguments_, in_place_));
}

bool Context::splits_untyped_arrays() const {
  if (command_ == "guess") return true;
  return command_ == "convert" &&
         output_format(arguments_).framing.value_or(Framing::single) != Framing::single;
}

Output& Context::output() {
  if (output_) return *output_;
  Output& output = open_output(listing_format(command_, arguments_, in_place_));
  if (listing_is_one_message(command_, arguments_)) output.hold_one_message();
  return output;
}

Output& Context::record_output(const Inputs& inputs, bool several) {
  const Framing framing = inputs.framing() == Framing::mcap ? Framing::delimited : inputs.framing();
  return message_output({inputs.format(), framing, several || inputs.several()});
}

Output& Context::message_output(const RecordOrigin& origin) {
  Output& output = open_output(record_format(arguments_, origin, in_place_));
  if (is_binary(output.format(), output.framing())) output.refuse_terminal();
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

void Context::abandon_output() {
  output_.reset();
  is_abandoned_ = true;
}

void Context::finish() {
  progress_.stop();
  // With nothing to write, `-o` must still replace its file.
  if (!is_abandoned_) output().finish();
  for (const Error& warning : redaction_.warnings()) print_warning(warning);
  for (const std::string& line : closing_lines_) write_to_stderr(line + '\n');
}

}  // namespace dynmsg::cli

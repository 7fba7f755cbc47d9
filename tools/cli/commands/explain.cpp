#include <fmt/format.h>
#include <fmt/ranges.h>

#include <dynmsg/diagnostics.hpp>
#include <dynmsg/explain.hpp>
#include <dynmsg/json_writer.hpp>

#include "args/options.hpp"
#include "io/inputs.hpp"
#include "io/pasted_input.hpp"

namespace dynmsg::cli {
namespace {

constexpr std::size_t bytes_per_row = 8;

std::string_view name_of(WireType wire_type) {
  switch (wire_type) {
    case WireType::varint: return "varint";
    case WireType::fixed64: return "i64";
    case WireType::length_delimited: return "len";
    case WireType::group: return "group";
    case WireType::fixed32: break;
  }
  return "i32";
}

std::string_view name_of(Content content) {
  switch (content) {
    case Content::number: return "number";
    case Content::text: return "text";
    case Content::bytes: return "bytes";
    case Content::packed: return "packed";
    case Content::message: return "message";
    case Content::group_end: return "group_end";
    case Content::damage: break;
  }
  return "damage";
}

std::string hex_of(std::string_view bytes, std::string_view separator) {
  const auto* first = reinterpret_cast<const unsigned char*>(bytes.data());
  return fmt::format("{:02x}", fmt::join(first, first + bytes.size(), separator));
}

/// The bytes that no later annotation shows.
std::string_view own_bytes(const Annotation& record, std::string_view input) {
  return input.substr(record.offset, record.content == Content::message
                                         ? record.value_offset - record.offset
                                         : record.size);
}

std::string remarks_on(const Annotation& record, bool shortened) {
  std::string text = fmt::format("{}{}", record.guessed ? "guess: " : "", record.type);
  if (record.content == Content::damage) return counted(record.size, "byte") + " not read";
  if (record.content == Content::message || (shortened && record.content != Content::number)) {
    text += ", " + counted(record.offset + record.size - record.value_offset, "byte");
  }
  return record.note.empty() ? text : fmt::format("{}; {}", text, record.note);
}

void print_row(Output& output, const Annotation& record, std::string_view input, bool full) {
  const std::string_view bytes = own_bytes(record, input);
  const bool shortened = !full && bytes.size() > bytes_per_row;
  const std::string tag =
      record.number == 0 ? "" : fmt::format("{}:{}", record.number, name_of(record.wire_type));
  output.print(fmt::format("{:>7}  {:<26}  {:<9}  {}{}{}{}{}\n", record.offset,
                           hex_of(bytes.substr(0, bytes_per_row), " ") + (shortened ? " .." : ""),
                           tag, output.paint(Style::cyan, record.path),
                           record.value.empty() ? "" : " = ", record.value,
                           record.path.empty() ? "" : "  ",
                           output.paint(record.guessed ? Style::yellow : Style::faint,
                                        "(" + remarks_on(record, shortened) + ")")));
  if (record.fault) {
    output.print(
        output.paint(Style::red, fmt::format("{:9}^^ fault: {}", "", record.fault->message())) +
        '\n');
  }
  for (std::size_t at = bytes_per_row; full && at < bytes.size(); at += bytes_per_row) {
    output.print(fmt::format("{:>7}  {}\n", record.offset + at,
                             hex_of(bytes.substr(at, bytes_per_row), " ")));
  }
}

void write_object(JsonWriter& json, const Annotation& record, std::string_view input,
                  std::size_t max_bytes) {
  json.begin_object().member("offset", record.offset).member("size", record.size);
  json.member("value_offset", record.value_offset).member("depth", record.depth);
  json.member("hex", hex_of(own_bytes(record, input).substr(0, max_bytes), ""));
  json.member("path", record.path).member("content", name_of(record.content));
  if (record.number != 0) {
    json.member("number", record.number).member("wire_type", name_of(record.wire_type));
  }
  if (!record.type.empty()) json.member("type", record.type);
  if (!record.value.empty()) json.member("value", record.value);
  json.member("guessed", record.guessed);
  if (!record.note.empty()) json.member("note", record.note);
  if (record.fault) json.member("fault", record.fault->message());
  json.end();
}

Error with_framing_hint(const Error& fault, const Inputs& inputs) {
  const bool at_start = inputs.framing() == Framing::single && fault.place().offset == 0U;
  if (!at_start || fault.code() != ErrorCode::malformed || !fault.hint().empty()) return fault;
  return fault.with_hint("if this is a stream of records, give its --framing");
}

int run_explain(Context& context) {
  const Arguments& arguments = context.arguments();
  const bool full = arguments.has("full");
  const bool as_json = wants_json(arguments);
  ExplainOptions options{.limits = limits(arguments)};
  if (full) options.max_value_length = SIZE_MAX;

  Inputs inputs(context, arguments.operands);
  Output& output = context.output();
  JsonWriter json;
  json.begin_object().key("records").begin_array();
  const AnnotationVisitor visit = [&](const Annotation& record) {
    if (as_json) {
      write_object(json, record, inputs.record().bytes, options.max_value_length);
      output.print(json.take());
    } else {
      print_row(output, record, inputs.record().bytes, full);
    }
    return true;
  };

  int status = exit_done;
  inputs.on_fault([&](const Error& fault) {
    context.report(fault);
    status = fault.code() == ErrorCode::io || inputs.framing() == Framing::single
                 ? exit_trouble
                 : std::max(status, exit_finding);
  });
  while (inputs.next()) {
    if (inputs.format() != Format::binpb) {
      usage_error(fmt::format("explain reads the wire format, but {} is {}", inputs.file(),
                              to_string(inputs.format())),
                  "pipe it through dynmsg convert --to binpb");
    }
    inputs.test_type();
    const std::string_view bytes = inputs.record().bytes;
    if (as_json) {
      json.begin_object().member("name", inputs.record_name()).member("size", bytes.size());
      json.key("fields").begin_array();
    } else {
      const std::string title =
          inputs.several() ? "# " + terminal_safe(inputs.record_name()) + '\n' : "";
      output.print(output.paint(Style::faint, fmt::format("{}{:>7}  {:<26}  {:<9}  field", title,
                                                          "offset", "bytes", "tag")) +
                   '\n');
    }
    const MessageType* type = inputs.record().type;
    const Result<void> outcome =
        type ? explain(bytes, *type, visit, options) : explain(bytes, visit, options);
    if (as_json) json.end().member("damaged", !outcome).end();
    if (!outcome) {
      context.report(with_framing_hint(inputs.locate(outcome.error()), inputs));
      status = std::max(status, exit_finding);
    }
  }
  if (as_json) output.print(json.end().end().take());
  return status;
}

}  // namespace

Command explain_command() {
  return {
      .name = "explain",
      .summary = "annotate binary input, field by field",
      .operands = "[FILE...]",
      .description =
          "Prints a line for each field of the wire format: its offset within the record, its "
          "bytes, its number and wire type, its path and its value. Without a type, and for "
          "unknown fields, it guesses what the bytes hold, and says so. On damaged input it shows "
          "all that can be read, points at each fault, and exits with 1.",
      .examples = {{"with a type", "dynmsg explain -s library.proto -t Shelf shelf.binpb"},
                   {"with no schema at all", "dynmsg explain shelf.binpb"},
                   {"bytes from a log", "dynmsg explain --hex '08 96 01 12 02 68 69'"}},
      .options = join({type_flags(),
                       {{"full", 0, "", "show long values and their bytes whole"}},
                       pasted_flags(),
                       report_flags(),
                       range_flags(),
                       undecoded_input_flags()}),
      .run = run_explain,
  };
}

}  // namespace dynmsg::cli

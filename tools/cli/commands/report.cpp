#include <fmt/format.h>

#include <dynmsg/report.hpp>

#include "args/options.hpp"
#include "io/inputs.hpp"

namespace dynmsg::cli {
namespace {

/// Without folders, since a page gets passed on.
std::string short_name(const std::string& file) {
  return file == "-" ? "standard input" : std::filesystem::path(file).filename().string();
}

std::string record_label(const Inputs& inputs, bool several_files) {
  if (inputs.framing() == Framing::single) return short_name(inputs.file());
  if (!several_files) return fmt::format("record {}", inputs.record().number);
  return fmt::format("{}:{}", short_name(inputs.file()), inputs.record().number);
}

ReportOptions report_options(const Arguments& arguments) {
  const std::vector<std::string>& files = arguments.operands;
  ReportOptions options{.title = short_name(files.empty() ? "-" : files.front()),
                        .limits = limits(arguments)};
  if (files.size() > 1) options.title += " and " + counted(files.size() - 1, "other file");
  options.max_values = arguments.count("max-values").value_or(options.max_values);
  options.max_bytes = arguments.byte_size("max-bytes").value_or(options.max_bytes);
  return options;
}

/// The page of a part of the input must not pass for the whole.
void note_range(Report& report, const Arguments& arguments, bool reached_limit) {
  if (!arguments.value("resume-token").value_or("").empty()) {
    report.add_note("Partial: the records before the resumption token are left out.");
  }
  if (const auto filter = arguments.value("where")) {
    report.add_note(fmt::format("Partial: only the records where {} are shown.",
                                wants_redaction(arguments) ? "a filter holds" : *filter));
  }
  if (const std::uint64_t skipped = arguments.count("skip").value_or(0); skipped != 0) {
    report.add_note(fmt::format("Partial: --skip {} leaves out the first records.", skipped));
  }
  if (const auto tail = arguments.count("tail")) {
    report.add_note(fmt::format("Partial: --tail {} leaves out any earlier records.", *tail));
  }
  if (reached_limit) {
    report.add_note(
        fmt::format("Partial: reading stopped at --limit {}, and any later records are left out.",
                    arguments.count("limit").value_or(0)));
  }
}

int run_report(Context& context) {
  const Arguments& arguments = context.arguments();
  if (context.output().is_terminal()) {
    usage_error("the report is a web page", "write it to a file with -o FILE.html");
  }
  Inputs inputs(context, arguments.operands, {.mixed = MixedTypes::as_first});
  const auto type = inputs.is_typed() ? std::optional(inputs.type()) : std::nullopt;
  Report report(type, report_options(arguments));
  int status = exit_done;
  const auto found = [&](const Error& fault) {
    context.warn(fault);
    status = exit_finding;
  };
  inputs.on_fault([&](const Error& fault) {
    // The text of a fault may quote a secret, so a redacted page gets none.
    if (fault.code() == ErrorCode::io || inputs.framing() == Framing::single ||
        context.redaction()) {
      throw Exception(fault);
    }
    const Error named = fault.with_hint("").with_file(short_name(inputs.file()));
    report.add_note(fmt::format("Damaged: {}{}{}", named.to_string(),
                                fault.hint().empty() ? "" : "; ", fault.hint()));
    found(fault);
  });

  bool converted = false;
  std::string encoded;
  std::uint64_t records = 0;
  for (; inputs.next(); ++records) {
    std::string_view bytes = inputs.record().bytes;
    if (inputs.format() != Format::binpb || context.redaction()) {
      DynamicMessage message(inputs.type());
      inputs.decode(message);
      context.redaction().apply(message, inputs.record());
      converted = converted || inputs.format() != Format::binpb;
      bytes = encoded =
          message.serialize({.allow_partial = true, .limits = limits(arguments)}).value();
    }
    inputs.test_type();
    const auto added = report.add(record_label(inputs, arguments.operands.size() > 1), bytes);
    if (added) continue;
    const Error fault = inputs.locate(added.error());
    // Advice on flags, such as the framing that the file seems to have, is unknown to the library.
    if (status == exit_done && fault.hint().find("--") != std::string::npos) {
      report.add_note(fmt::format("Hint: {}.", fault.hint()));
    }
    found(fault);
  }
  note_range(report, arguments,
             arguments.count("limit") == records && (inputs.several() || records == 0));
  if (converted) report.add_note("Text and JSON are shown as they would be in the wire format.");
  if (context.redaction()) {
    report.add_note("Redacted: the bytes and sizes are those without secrets and unknown fields.");
  }
  if (!type) report.add_note("No type was given, so what the fields hold is a guess.");
  for (const std::string& omission : report.omissions()) {
    context.warn({ErrorCode::limit_exceeded,
                  "the page is shortened: " + omission,
                  {},
                  "--max-values and --max-bytes raise the limits"});
  }
  context.output().print(report.html());
  return status;
}

}  // namespace

Command report_command() {
  return {
      .name = "report",
      .summary = "write a web page to explore the fields, bytes and sizes",
      .operands = "[FILE...]",
      .description =
          "Writes one self-contained HTML page, with a searchable tree of the fields, a hex view "
          "and a treemap of sizes. Without a type, it guesses what binary input holds. Of damaged "
          "input it shows all that can be read, and exits with 1. If the input is too large, the "
          "page says what it leaves out.",
      .examples = {{"with a type",
                    "dynmsg report -s library.proto -t Shelf shelf.binpb -o shelf.html"},
                   {"the first records of a stream",
                    "dynmsg report -t Example --limit 100 train.tfrecord.gz -o train.html"}},
      .options = join({type_flags(),
                       output_flags(),
                       redact_flags(),
                       {{"max-values", 0, "N", "the most rows in the tree (default: 500000)"},
                        {"max-bytes", 0, "SIZE", "the most bytes in the hex view (default: 8MiB)"}},
                       range_flags(),
                       input_flags()}),
      .run = run_report,
  };
}

}  // namespace dynmsg::cli

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <dynmsg/diagnostics.hpp>
#include <dynmsg/query_scan.hpp>

#include "args/options.hpp"
#include "io/expressions.hpp"
#include "io/jobs.hpp"

namespace dynmsg::cli {
namespace {

/// Splits NAME=EXPR. CEL has no lone `=`, and a name has none of the signs that may precede one.
std::pair<std::string_view, std::string_view> name_and_expression(std::string_view word) {
  const std::size_t at = word.find_first_of("=<>!'\"`/");
  if (at == 0 || at == std::string_view::npos || word[at] != '=' ||
      word.substr(at).starts_with("==")) {
    return {word, word};
  }
  return {word.substr(0, word.find_last_not_of(' ', at - 1) + 1), word.substr(at + 1)};
}

std::vector<RowColumn> chosen_columns(const Arguments& arguments, const Inputs& inputs) {
  const MessageType type = inputs.type();
  QueryOptions options{.null_if_absent = true};
  if (inputs.are_logs()) options.variables = log_variables(type);
  std::vector<RowColumn> columns;
  const auto add = [&](std::string_view name, std::string_view text) {
    columns.push_back({std::string(name), compile_expression(type, "-e", text, options)});
  };
  for (const std::string& word : arguments.values("expression")) {
    const auto [name, text] = name_and_expression(word);
    add(name, text);
  }
  if (!columns.empty()) return columns;
  for (const QueryVariable& variable : options.variables) add(variable.name, variable.name);
  for (const Field field : type.fields()) add(field.name(), fmt::format("this.`{}`", field.name()));
  return columns;
}

RowFormat row_format(const Arguments& arguments, const Output& output) {
  const std::string name = arguments.value("to").value_or(output.is_terminal() ? "table" : "tsv");
  if (name == "csv") return RowFormat::csv;
  if (name == "tsv") return RowFormat::tsv;
  return name == "json" ? RowFormat::json : RowFormat::table;
}

/// Takes whole rows to the output, on the main thread.
class RowOutput {
 public:
  RowOutput(Output& output, RowFormat format, const std::string& header) : output_(output) {
    if (format == RowFormat::table) {
      table_.emplace(header);
    } else {
      header_ = header;
    }
  }

  void write(std::string_view rows) {
    if (rows.empty()) return;
    has_rows_ = true;
    if (table_) {
      table_->add(padded_, rows);
    } else {
      print(std::exchange(header_, {}));
      print(rows);
    }
    print_padded();
  }

  /// The header waits for a row, so that a run which fails at once prints none.
  void flush() {
    if (has_rows_) finish();
  }

  void finish() {
    print(std::exchange(header_, {}));
    if (table_) table_->flush(padded_);
    print_padded();
  }

 private:
  void print_padded() {
    output_.print(padded_);
    padded_.clear();
  }

  /// A cell of CSV or TSV may hold characters that a terminal would obey.
  void print(std::string_view text) {
    if (!output_.is_terminal()) return output_.print(text);
    while (!text.empty()) {
      const std::size_t end = std::min(text.find_first_of("\t\n"), text.size() - 1);
      std::string_view part = text.substr(0, end);
      if (text[end] == '\n' && part.ends_with('\r')) part.remove_suffix(1);
      output_.print(terminal_safe(part) + text[end]);
      text.remove_prefix(end + 1);
    }
  }

  Output& output_;
  std::string header_;
  std::optional<TableLayout> table_;
  std::string padded_;
  bool has_rows_ = false;
};

class SelectJob : public CommandJob {
 public:
  SelectJob(const JobSetup& setup, const RowWriter& writer, RowOutput& rows)
      : CommandJob(setup),
        writer_(writer),
        rows_(rows),
        errors_(setup.inputs.errors()),
        reads_log_(setup.inputs.are_logs()) {}

 private:
  void work(const ScanRecord& record) override {
    // Redaction needs the URL of each `Any`, which the columns may not read.
    redaction ? decode(record) : decode_columns(record);
    const Result<void> written = reads_log_
                                     ? writer_.append(lines_, message, arena_, log_values(record))
                                     : writer_.append(lines_, message, arena_);
    if (!written) {
      errors_.take(record, record.place(written.error()));
    }
    // A batch of small records can make large rows.
    if (lines_.size() >= std::size_t{1} << 20 && is_alone()) merge();
  }

  void decode_columns(const ScanRecord& record) {
    if (wants_test(record)) take_test(record, parse_and_doubt(record, message));
    if (const Result<void> parsed = record.decode(message, writer_.projection()); !parsed) {
      throw_decode_error(record, message.type(), parsed.error());
    }
  }

  void merge() override {
    rows_.write(lines_);
    lines_.clear();
  }

  const RowWriter& writer_;
  RowOutput& rows_;
  EvaluationErrors& errors_;
  bool reads_log_;
  QueryArena arena_;
  std::string lines_;
};

/// The scan does the counting.
class CountJob : public CommandJob {
 public:
  using CommandJob::CommandJob;

 private:
  void work(const ScanRecord& record) override {
    if (wants_test(record)) take_test(record, parse_and_doubt(record, message));
  }
};

int count_records(Context& context) {
  const Arguments& arguments = context.arguments();
  if (arguments.has("expression")) usage_error("--count writes no rows, so -e does not apply");
  Inputs inputs(context, arguments.operands, any_types);
  run_jobs(context, inputs,
           [](const JobSetup& setup) { return std::make_unique<CountJob>(setup); });
  context.output().print(fmt::format("{}\n", inputs.records()));
  return exit_done;
}

int select_rows(Context& context) {
  const Arguments& arguments = context.arguments();
  if (arguments.has("count")) return count_records(context);
  Inputs inputs(context, arguments.operands, one_type);
  const MessageType type = inputs.type();
  std::vector<RowColumn> columns = chosen_columns(arguments, inputs);
  const RowFormat format = row_format(arguments, context.output());
  const RowWriter writer =
      RowWriter::create(type, std::move(columns), {format, arguments.has("raw-cells")}).value();
  RowOutput rows(context.output(), format, writer.header());
  inputs.before_wait([&] { rows.flush(); });
  try {
    run_jobs(context, inputs, [&](const JobSetup& setup) {
      return std::make_unique<SelectJob>(setup, writer, rows);
    });
  } catch (const Exception&) {
    rows.flush();
    throw;
  }
  rows.finish();
  return exit_done;
}

}  // namespace

Command select_command() {
  return {
      .name = "select",
      .summary = "print a row of expressions for each record, or count the records",
      .operands = "[FILE...]",
      .description =
          "Prints a row for each record, with a column for each -e, or else for each field. "
          "Expressions are in CEL: this is the record, and each of its fields is a variable. A "
          "plain path gives an empty cell where a field with presence is unset, or a key or index "
          "is absent. An MCAP log adds the variables topic and log_time.\n\n"
          "Of a binary record, only the fields that the expressions read are parsed and checked.",
      .examples = {{"two columns of some records",
                    "dynmsg select -s library.proto -t Book --where 'year > 1850' -e title "
                    "-e 'age=2025 - year' books.jsonl"},
                   {"every field, as CSV",
                    "dynmsg select -s library.proto -t Book books.jsonl -o books.csv"},
                   {"count the records that have a feature",
                    "dynmsg select -t Example --count --where '\"hour\" in features.feature' "
                    "rides.jsonl"}},
      .options = join(
          {type_flags(),
           {{.name = "expression",
             .letter = 'e',
             .value = "[NAME=]EXPR",
             .help = "a column",
             .repeats = true},
            {"count", 'c', "", "print only the number of records"},
            {"to",
             0,
             "FORMAT",
             "the rows' format (default: by extension, else table on a terminal, else tsv)",
             {"table", "csv", "tsv", "json"}},
            {"raw-cells", 0, "", "put no ' before text that a spreadsheet would run as a formula"}},
           output_flags(),
           redact_flags(),
           range_flags(),
           input_flags()}),
      .run = select_rows,
  };
}

}  // namespace dynmsg::cli

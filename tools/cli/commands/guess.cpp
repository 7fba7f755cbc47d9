#include <algorithm>

#include <fmt/format.h>

#include <dynmsg/diagnostics.hpp>
#include <dynmsg/guess.hpp>
#include <dynmsg/json_writer.hpp>

#include "args/options.hpp"
#include "hints/advice.hpp"
#include "hints/wrong_type.hpp"
#include "io/inputs.hpp"
#include "io/pasted_input.hpp"

namespace dynmsg::cli {
namespace {

constexpr std::size_t sampled_records = 100;
constexpr std::size_t sampled_bytes = std::size_t{1} << 20;
constexpr std::size_t usual_rows = 5;

std::vector<std::string> first_records(Inputs& inputs) {
  std::vector<std::string> records;
  std::size_t size = 0;
  while (records.size() < sampled_records && size < sampled_bytes && inputs.next()) {
    size += records.emplace_back(inputs.record().bytes).size();
  }
  return records;
}

std::string_view name_of(Fit fit) {
  return fit == Fit::full ? "full" : fit == Fit::partial ? "partial" : "none";
}

/// Place and cause, without the hint's line.
std::string one_line(const Error& error) { return error.with_hint("").to_string(); }

std::string verdict(const TypeGuess& guess) {
  if (guess.best_count == 0) return "no type fits";
  const TypeFit& best = guess.ranking.front();
  if (guess.best_count > 1) return fmt::format("{} types fit equally well", guess.best_count);
  return fmt::format("{}{}", best.type.full_name(), best.fit == Fit::full ? "" : " fits in part");
}

std::span<const TypeFit> rows_to_list(const TypeGuess& guess, std::size_t most) {
  auto rows = std::span(guess.ranking).first(std::min(most, guess.ranking.size()));
  while (!rows.empty() && rows.back().fit == Fit::none && rows.back().score == 0) {
    rows = rows.first(rows.size() - 1);
  }
  return rows;
}

void print_table(Output& output, std::span<const TypeFit> rows) {
  if (rows.empty()) return;
  output.print(
      output.paint(Style::faint, "  fit      score  matching  unknown  conflicting  type") + '\n');
  for (const TypeFit& row : rows) {
    const std::string reason =
        row.objection ? output.paint(Style::faint, "  (" + one_line(*row.objection) + ")") : "";
    output.print(fmt::format("  {:<7}  {:5.3f}  {:>8}  {:>7}  {:>11}  {}{}\n", name_of(row.fit),
                             row.score, row.matching, row.unknown, row.conflicting,
                             row.type.full_name(), reason));
  }
}

void write_guess(JsonWriter& json, const TypeGuess& guess, std::span<const TypeFit> rows) {
  json.key("best").begin_array();
  for (const TypeFit& best : std::span(guess.ranking).first(guess.best_count)) {
    json.value(best.type.full_name());
  }
  json.end();
  if (guess.damage) json.member("damage", one_line(*guess.damage));
  json.key("ranking").begin_array();
  for (const TypeFit& row : rows) {
    json.begin_object().member("type", row.type.full_name()).member("fit", name_of(row.fit));
    json.member("score", row.score).member("matching", row.matching);
    json.member("unknown", row.unknown).member("conflicting", row.conflicting);
    if (row.objection) json.member("objection", one_line(*row.objection));
    json.end();
  }
  json.end();
}

std::string advice(const TypeGuess& guess, const Inputs& inputs,
                   std::span<const std::string> records) {
  const auto is_blank = [](const std::string& record) { return record.empty(); };
  if (std::all_of(records.begin(), records.end(), is_blank)) {
    return "the input is empty, which says nothing about its type";
  }
  if (guess.damage) {
    const Error advised =
        with_advice(guess.damage->with_hint(""), records[0], inputs.format(), inputs.framing());
    if (!advised.hint().empty()) return advised.hint();
  }
  if (guess.best_count != 0 && guess.ranking.front().score <= weak_score) {
    return "the evidence is weak: much of the input lies in fields that would take anything";
  }
  if (guess.best_count != 0 || inputs.format() != Format::binpb) return "";
  if (guess.damage) {
    return "this may be text or a stream of records: say so with --from or --framing";
  }
  return "give more types with -s, or read the bytes without one: dynmsg explain";
}

int run_guess(Context& context) {
  const Arguments& arguments = context.arguments();
  const bool as_json = wants_json(arguments);
  const std::size_t top = arguments.count("top").value_or(usual_rows);
  const Schema& schema = context.schema();
  Output& output = context.output();
  JsonWriter json;
  json.begin_object().key("files").begin_array();

  int status = exit_done;
  for (const std::string& file :
       arguments.operands.empty() ? std::vector<std::string>{"-"} : arguments.operands) {
    Inputs inputs(context, {&file, 1});
    const std::vector<std::string> records = first_records(inputs);
    const Result<TypeGuess> result =
        guess_type(schema, records, {inputs.format(), limits(arguments)});
    const TypeGuess& guess = result.value();
    const std::span<const TypeFit> rows = rows_to_list(guess, top);
    if (guess.best_count != 1) status = exit_finding;
    if (as_json) {
      json.begin_object().member("name", file).member("records", records.size());
      write_guess(json, guess, rows);
      json.end();
      continue;
    }
    const bool is_stream = inputs.framing() != Framing::single;
    output.print(fmt::format(
        "{}: {}{}\n", file == "-" ? "standard input" : terminal_safe(file),
        output.paint(Style::bold, verdict(guess)),
        is_stream ? fmt::format(" (judged by {})", counted(records.size(), "record")) : ""));
    if (guess.damage) output.print("  damaged: " + one_line(*guess.damage) + '\n');
    print_table(output, rows);
    if (guess.best_count > rows.size() && !rows.empty()) {
      output.print(fmt::format("  and {} more that tie: --top {} lists them\n",
                               guess.best_count - rows.size(), guess.best_count));
    }
    const std::string hint = advice(guess, inputs, records);
    if (!hint.empty()) output.print("  hint: " + hint + '\n');
  }
  if (as_json) output.print(json.end().end().take());
  return status;
}

}  // namespace

Command guess_command() {
  return {
      .name = "guess",
      .summary = "find which of the schema's types a file holds",
      .operands = "[FILE...]",
      .description =
          "Ranks the schema's message types by how well they fit each file, or the first 100 "
          "records of a stream. For each type it gives a score from 0 to 1, counts the fields that "
          "match it, are unknown to it or conflict with it, and names the first thing that speaks "
          "against it. Exits with 1 if several types tie or none fits.",
      .examples = {{"among the types of your schema", "dynmsg guess -s library.proto shelf.binpb"},
                   {"among the bundled types, the answer alone",
                    "dynmsg guess --top 0 train.tfrecord.gz"}},
      .options = join({schema_flags(),
                       {{"top", 0, "N", "how many types to list (default: 5)"}},
                       pasted_flags(),
                       report_flags(),
                       undecoded_input_flags()}),
      .run = run_guess,
  };
}

}  // namespace dynmsg::cli

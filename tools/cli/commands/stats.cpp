#include <algorithm>
#include <deque>

#include <fmt/format.h>

#include <dynmsg/diagnostics.hpp>
#include <dynmsg/stats.hpp>

#include "args/options.hpp"
#include "io/jobs.hpp"
#include "io/json_writer.hpp"

namespace dynmsg::cli {
namespace {

constexpr std::size_t keys_with_rows = 200;

double fraction(std::uint64_t part, std::uint64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

/// It rounds to neither end of the scale, which would hide a rare case.
std::string percentage(std::uint64_t part, std::uint64_t whole) {
  if (part == whole) return "100%";
  const double percent = 100 * fraction(part, whole);
  return percent < 0.05 ? "<0.1%" : fmt::format("{:.1f}%", std::min(percent, 99.9));
}

std::string label_of(const StatsRow& row) {
  std::string remark;
  if (row.part == StatsPart::map_keys) {
    remark = "keys";
  } else if (row.part == StatsPart::unknown) {
    remark = row.number == 0 ? "other unknown fields" : fmt::format("unknown field {}", row.number);
  } else if (row.counted_under) {
    remark = row.counted_under->empty() ? "its fields are counted at the top"
                                        : "its fields are counted under " + *row.counted_under;
  } else {
    return row.path;
  }
  return fmt::format("{}{}({})", row.path, row.path.empty() ? "" : " ", remark);
}

/// The rows above `depth`, of which the lowest own all that is below them.
std::vector<StatsRow> rows_above(const Stats& stats, std::uint64_t depth) {
  std::vector<StatsRow> rows = stats.rows();
  std::erase_if(rows, [&](const StatsRow& row) { return row.depth >= depth; });
  for (StatsRow& row : rows) {
    if (row.depth + 1 == depth) row.own_bytes = row.bytes;
  }
  return rows;
}

void print_stats_table(Output& output, const Stats& stats, const std::vector<StatsRow>& rows) {
  const std::size_t width = std::max<std::size_t>(5, fmt::formatted_size("{}", stats.bytes()));
  const auto line = [&](auto bytes, auto share, auto own, auto count, auto set, auto label) {
    return fmt::format("{1:>{0}}  {2:>6}  {3:>{0}}  {4:>{0}}  {5:>6}  {6}", width, bytes, share,
                       own, count, set, label);
  };
  output.print(output.paint(Style::faint, line("bytes", "share", "own", "count", "set", "path")) +
               '\n');
  for (const StatsRow& row : rows) {
    output.print(line(row.bytes, percentage(row.bytes, stats.bytes()), row.own_bytes, row.count,
                      percentage(row.set_in, row.messages), terminal_safe(label_of(row))) +
                 '\n');
  }
  output.print(output.paint(Style::bold, line(stats.bytes(), "100%", stats.bytes(), "", "",
                                              "total of " + counted(stats.records(), "record"))) +
               '\n');
}

void print_json(Output& output, const Stats& stats, const std::vector<StatsRow>& rows) {
  JsonWriter json;
  json.begin_object().member("records", stats.records()).member("bytes", stats.bytes());
  json.key("rows").begin_array();
  for (const StatsRow& row : rows) {
    const std::string_view part = row.part == StatsPart::field      ? "field"
                                  : row.part == StatsPart::map_keys ? "map_keys"
                                                                    : "unknown";
    json.begin_object().member("path", row.path).member("part", part).member("number", row.number);
    json.member("depth", row.depth).member("bytes", row.bytes).member("own_bytes", row.own_bytes);
    json.member("share", fraction(row.bytes, stats.bytes())).member("count", row.count);
    json.member("set_in", row.set_in).member("messages", row.messages);
    if (row.counted_under) json.member("counted_under", *row.counted_under);
    json.end();
  }
  output.print(json.end().end().take());
}

/// Counts in a branch of the total, unless it is the only job.
class StatsJob : public CommandJob {
 public:
  StatsJob(const JobSetup& setup, Stats& total, bool& converted)
      : CommandJob(setup),
        limits_(limits(setup.context.arguments())),
        total_(total),
        converted_(converted) {
    if (!is_alone()) branch_ = total.branch();
  }

 private:
  void work(const ScanRecord& record) override {
    decode(record);
    std::string_view bytes = record.bytes;
    if (record.format != Format::binpb) {
      bytes = encodings_.emplace_back(
          message.serialize({.allow_partial = true, .limits = limits_}).value());
    }
    const Result<void> added = (branch_ ? *branch_ : total_).add(bytes);
    if (!added) throw Exception(locate(record, added.error()));
    counted_.push_back(bytes);
  }

  void merge() override {
    if (branch_ && !total_.merge(*branch_)) {
      for (const std::string_view bytes : counted_) total_.add(bytes).value();
    }
    if (branch_) branch_ = total_.branch();
    converted_ = converted_ || !encodings_.empty();
    counted_.clear();
    encodings_.clear();
  }

  Limits limits_;
  Stats& total_;
  bool& converted_;
  std::optional<Stats> branch_;
  std::deque<std::string> encodings_;
  std::vector<std::string_view> counted_;
};

int run_stats(Context& context) {
  const Arguments& arguments = context.arguments();
  const std::uint64_t depth = arguments.count("depth").value_or(UINT64_MAX);
  if (depth == 0) usage_error("--depth takes at least 1");
  Inputs inputs(context, arguments.operands, one_type);
  const MessageType type = inputs.type();
  Stats stats(type, {arguments.has("by-key") ? keys_with_rows : 0, limits(arguments)});
  bool converted = false;
  run_jobs(context, inputs, [&](const JobSetup& setup) {
    return std::make_unique<StatsJob>(setup, stats, converted);
  });
  (wants_json(arguments) ? print_json : print_stats_table)(context.output(), stats,
                                                           rows_above(stats, depth));
  if (converted) context.say_at_end("note: text and JSON are measured as they would be in binpb");
  return exit_done;
}

}  // namespace

Command stats_command() {
  return {
      .name = "stats",
      .summary = "show where the bytes go, by path",
      .operands = "[FILE...]",
      .description =
          "Adds up all records, and prints a line for each path, the largest first: its bytes with "
          "all that it holds, their share of the total, its own bytes, which no other line has, "
          "how many values it has, and in how many of the messages that could hold it it is set. "
          "The own bytes add up to the total, which is the size of the records in binpb without "
          "framing or compression.",
      .examples = {{"one message", "dynmsg stats -s library.proto -t Shelf shelf.binpb"},
                   {"each feature of a data set",
                    "dynmsg stats -t Example --by-key --depth 2 train.tfrecord.gz"}},
      .options = join({type_flags(),
                       {{"by-key", 0, "", "give each of the first 200 keys of a map its own lines"},
                        {"depth", 0, "N", "show only paths of at most N fields"}},
                       report_flags(),
                       range_flags(),
                       input_flags()}),
      .run = run_stats,
  };
}

}  // namespace dynmsg::cli

#include <cmath>
#include <map>

#include <fmt/format.h>

#include "tools/dev/bench/trial.hpp"

namespace dynmsg::bench {

namespace {

/// Megabytes a second, by engine.
using Speeds = std::map<std::string, double>;

struct Row {
  std::string label;
  Speeds speeds;
  bool is_extra = false;
};

const std::string tables = "dynmsg";
const std::string machine_code = "specialized";
/// A column beside the engines: on each workload, whichever peer is fastest.
const std::string best_peer = "best peer";

template <class Property>
std::vector<std::string> distinct(const std::vector<Trial>& trials, Property property) {
  std::vector<std::string> values;
  for (const Trial& trial : trials) {
    const std::string value(property(trial));
    if (std::find(values.begin(), values.end(), value) == values.end()) values.push_back(value);
  }
  return values;
}

std::vector<Row> rows_of(const std::vector<Trial>& trials, const std::string& operation) {
  std::vector<Row> rows;
  for (const Trial& trial : trials) {
    if (trial.operation.name != operation) continue;
    if (rows.empty() || rows.back().label != trial.workload->name) {
      rows.push_back({trial.workload->name, {}, trial.workload->is_extra});
    }
    const double speed = static_cast<double>(trial.workload->binary_bytes()) / 1e6 / trial.seconds;
    const auto enter = [&](const std::string& column) {
      double& cell = rows.back().speeds[column];
      cell = std::max(cell, speed);
    };
    enter(trial.engine_name);
    if (trial.engine_name != tables && trial.engine_name != machine_code) enter(best_peer);
  }
  return rows;
}

Speeds geometric_mean(std::vector<Row> rows) {
  if (!rows.front().is_extra) std::erase_if(rows, [](const Row& row) { return row.is_extra; });
  Speeds means;
  for (const Row& row : rows) {
    for (const auto& [column, speed] : row.speeds) {
      means.try_emplace(column, 1.0).first->second *=
          std::pow(speed, 1.0 / static_cast<double>(rows.size()));
    }
  }
  return means;
}

std::string cell(const Speeds& speeds, const std::string& column, const std::string& ours) {
  if (!speeds.contains(column)) return "";
  const double speed = speeds.at(column);
  std::string text = fmt::format("{:.{}f}", speed, speed < 100 ? 1 : 0);
  if (column != ours && speeds.contains(ours)) {
    text += fmt::format(" ({:.2f}x)", speeds.at(ours) / speed);
  }
  return text;
}

void print_table(const std::string& title, const std::vector<Row>& rows,
                 const std::vector<std::string>& columns, const std::string& ours) {
  const auto print_line = [&](const std::string& label, auto text_of) {
    fmt::print("| {:<19} |", label);
    for (const std::string& column : columns) fmt::print(" {:>14} |", text_of(column));
    fmt::print("\n");
  };
  fmt::print("\n### {}\n\n", title);
  print_line("", [](const std::string& column) { return column; });
  print_line(std::string(19, '-'), [](const std::string&) { return std::string(13, '-') + ":"; });
  for (const Row& row : rows) {
    print_line(row.label,
               [&](const std::string& column) { return cell(row.speeds, column, ours); });
  }
}

void print_leads(const std::vector<Trial>& trials, const std::vector<std::string>& operations,
                 const std::string& ours) {
  std::string heading = "| |";
  std::string rule = "|---|";
  std::vector<std::string> lines;
  for (const std::string& operation : operations) {
    const std::vector<Row> rows = rows_of(trials, operation);
    if (!rows.front().speeds.contains(best_peer) || !rows.front().speeds.contains(ours)) continue;
    heading += fmt::format(" {} |", operation);
    rule += "--:|";
    for (std::size_t index = 0; index < rows.size(); ++index) {
      const auto& [label, speeds, is_extra] = rows[index];
      if (index == lines.size()) lines.push_back(fmt::format("| {} |", label));
      lines[index] += fmt::format(" {:.2f} |", speeds.at(ours) / speeds.at(best_peer));
    }
  }
  if (lines.empty()) return;
  fmt::print("\n### Times as fast as the best peer\n\n{}\n{}\n", heading, rule);
  for (const std::string& line : lines) fmt::print("{}\n", line);
}

void report_for(const std::string& ours, const std::vector<Trial>& trials) {
  auto columns = distinct(trials, [](const Trial& trial) { return trial.engine_name; });
  std::stable_partition(columns.begin(), columns.end(), [&](auto& name) { return name == ours; });
  if (columns.size() > 2) columns.push_back(best_peer);
  const auto operations = distinct(trials, [](const Trial& trial) { return trial.operation.name; });
  const auto workloads = distinct(trials, [](const Trial& trial) {
    return trial.workload->is_extra ? "" : trial.workload->name;
  });

  std::vector<Row> means;
  means.reserve(operations.size());
  for (const std::string& operation : operations) {
    means.push_back({operation, geometric_mean(rows_of(trials, operation))});
  }
  if (trials.front().workload == trials.back().workload) {
    return print_table(trials.front().workload->name, means, columns, ours);
  }
  const std::size_t count = workloads.size() - (workloads.back().empty() ? 1 : 0);
  if (count != 0) {
    print_table(fmt::format("Geometric means of {} workloads", count), means, columns, ours);
  }
  print_leads(trials, operations, ours);
  for (const std::string& operation : operations) {
    print_table(operation, rows_of(trials, operation), columns, ours);
  }
}

}  // namespace

void report(const std::vector<Trial>& trials) {
  std::vector<Trial> by_tables;
  std::vector<Trial> beside_code;
  for (const Trial& trial : trials) {
    if (trial.engine_name != machine_code) by_tables.push_back(trial);
    if (std::any_of(trials.begin(), trials.end(), [&](const Trial& other) {
          return other.engine_name == machine_code && other.operation.name == trial.operation.name;
        })) {
      beside_code.push_back(trial);
    }
  }
  if (!by_tables.empty()) report_for(tables, by_tables);
  if (beside_code.empty()) return;
  fmt::print("\n## With machine code\n");
  report_for(machine_code, beside_code);
}

}  // namespace dynmsg::bench

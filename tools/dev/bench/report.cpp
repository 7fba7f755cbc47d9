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
};

const std::string ours = "dynmsg";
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
      rows.push_back({trial.workload->name, {}});
    }
    const double speed = static_cast<double>(trial.workload->binary_bytes()) / 1e6 / trial.seconds;
    const auto enter = [&](const std::string& column) {
      double& cell = rows.back().speeds[column];
      cell = std::max(cell, speed);
    };
    enter(trial.engine_name);
    if (trial.engine_name != ours) enter(best_peer);
  }
  return rows;
}

Speeds geometric_mean(const std::vector<Row>& rows) {
  Speeds means;
  for (const Row& row : rows) {
    for (const auto& [column, speed] : row.speeds) {
      means.try_emplace(column, 1.0).first->second *=
          std::pow(speed, 1.0 / static_cast<double>(rows.size()));
    }
  }
  return means;
}

std::string cell(const Speeds& speeds, const std::string& column) {
  if (!speeds.contains(column)) return "";
  const double speed = speeds.at(column);
  std::string text = fmt::format("{:.{}f}", speed, speed < 100 ? 1 : 0);
  if (column != ours && speeds.contains(ours)) {
    text += fmt::format(" ({:.2f}x)", speeds.at(ours) / speed);
  }
  return text;
}

void print_table(const std::string& title, const std::vector<Row>& rows,
                 const std::vector<std::string>& columns) {
  const auto print_line = [&](const std::string& label, auto text_of) {
    fmt::print("| {:<19} |", label);
    for (const std::string& column : columns) fmt::print(" {:>14} |", text_of(column));
    fmt::print("\n");
  };
  fmt::print("\n### {}\n\n", title);
  print_line("", [](const std::string& column) { return column; });
  print_line(std::string(19, '-'), [](const std::string&) { return std::string(13, '-') + ":"; });
  for (const Row& row : rows) {
    print_line(row.label, [&](const std::string& column) { return cell(row.speeds, column); });
  }
}

void print_leads(const std::vector<Trial>& trials, const std::vector<std::string>& operations) {
  std::string heading = "| |";
  std::string rule = "|---|";
  std::vector<std::string> lines;
  for (const std::string& operation : operations) {
    const std::vector<Row> rows = rows_of(trials, operation);
    if (rows.front().speeds.size() < 3 || !rows.front().speeds.contains(ours)) continue;
    heading += fmt::format(" {} |", operation);
    rule += "--:|";
    for (std::size_t index = 0; index < rows.size(); ++index) {
      const auto& [label, speeds] = rows[index];
      if (index == lines.size()) lines.push_back(fmt::format("| {} |", label));
      lines[index] += fmt::format(" {:.2f} |", speeds.at(ours) / speeds.at(best_peer));
    }
  }
  if (lines.empty()) return;
  fmt::print("\n### Times as fast as the best peer\n\n{}\n{}\n", heading, rule);
  for (const std::string& line : lines) fmt::print("{}\n", line);
}

}  // namespace

void report(const std::vector<Trial>& trials) {
  auto columns = distinct(trials, [](const Trial& trial) { return trial.engine_name; });
  if (columns.size() > 2) columns.push_back(best_peer);
  const auto operations = distinct(trials, [](const Trial& trial) { return trial.operation.name; });
  const auto workloads = distinct(trials, [](const Trial& trial) { return trial.workload->name; });

  std::vector<Row> means;
  means.reserve(operations.size());
  for (const std::string& operation : operations) {
    means.push_back({operation, geometric_mean(rows_of(trials, operation))});
  }
  if (workloads.size() == 1) return print_table(workloads.front(), means, columns);
  print_table(fmt::format("Geometric means of {} workloads", workloads.size()), means, columns);
  print_leads(trials, operations);
  for (const std::string& operation : operations) {
    print_table(operation, rows_of(trials, operation), columns);
  }
}

}  // namespace dynmsg::bench

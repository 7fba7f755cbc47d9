#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <dynmsg/export.hpp>
#include <dynmsg/message.hpp>
#include <dynmsg/projection.hpp>
#include <dynmsg/query.hpp>
#include <dynmsg/result.hpp>
#include <dynmsg/scan.hpp>

// Queries over many records: filters for a scan, and rows of text. Part of the library
// `dynmsg-query`.

namespace dynmsg {

/// For `QueryOptions::variables` over an MCAP log: the string `topic` and the timestamp `log_time`.
/// Where `type` has a field of that name, the variable is `mcap_topic` or `mcap_log_time`.
[[nodiscard]] DYNMSG_API std::vector<QueryVariable> log_variables(const MessageType& type);
/// Their values, which refer to the record. Outside a log they are empty and zero.
[[nodiscard]] DYNMSG_API std::array<QueryValue, 2> log_values(const Record& record);

/// Decides on a record that a filter cannot judge: true takes it, false leaves it out, and an error
/// ends the scan. It gets the error with the record's place, on the filter's thread.
using FilterFallback = std::function<Result<bool>(const ScanRecord&, const Error&)>;

/// Without a fallback, the error ends the scan.
struct FilterOptions {
  /// The part of the record that the query reads does not parse.
  FilterFallback on_parse_error{};
  /// The evaluation fails, or the record's type has another name than the query's.
  FilterFallback on_evaluation_error{};
};

/// For `ScanOptions::make_filter`: makes filters that take the records for which `query` is true.
/// Of a binary record they parse only what the query reads. Throws if the query has no record.
/// It may have `log_variables`, but no others.
[[nodiscard]] DYNMSG_API std::function<RecordFilter()> filter_by(const Query& query,
                                                                 FilterOptions options = {});

enum class RowFormat : std::uint8_t {
  csv,    ///< As in RFC 4180, so lines end in CRLF. An empty string is `""`.
  tsv,    ///< With `\t`, `\n`, `\r` and `\\` as escapes.
  json,   ///< JSON Lines: an object for each row.
  table,  ///< Cells that are safe for a terminal, between tabs, for a `TableLayout`.
};

struct RowColumn {
  std::string name;
  /// Compile it with `null_if_absent` to get an empty cell for what is absent.
  Query query;
};

struct RowOptions {
  RowFormat format = RowFormat::csv;
  /// In CSV and TSV, put no `'` before text that a spreadsheet would run as a formula.
  bool raw_cells = false;
};

/// Writes a line of text for each record, with a cell for each column. Cells are as `append_text`
/// or `append_json` gives them, and null is an empty cell, except in JSON.
/// Immutable and safe to share between threads.
class DYNMSG_API RowWriter {
 public:
  /// The queries must be of `type`, and have the same variables. Fails if there is no column, if
  /// two have the same name, or if a name is not UTF-8.
  [[nodiscard]] static Result<RowWriter> create(const MessageType& type,
                                                std::vector<RowColumn> columns,
                                                const RowOptions& options = {});

  /// Parses what the columns read. It lives as long as the writer.
  [[nodiscard]] const Projection& projection() const noexcept { return projection_; }
  /// The line of names. JSON has none.
  [[nodiscard]] std::string header() const;
  /// Appends the record's line, and clears `arena`. An error names the column, and leaves `out` as
  /// it was. Throws if the record is of another type.
  [[nodiscard]] Result<void> append(std::string& out, MessageArg record, QueryArena& arena,
                                    std::span<const QueryValue> variables = {}) const;

 private:
  RowWriter(std::vector<RowColumn> columns, const Projection& projection,
            const RowOptions& options);

  std::vector<RowColumn> columns_;
  std::vector<std::string> keys_;  // In JSON, what comes before each value.
  Projection projection_;
  RowOptions options_;
};

/// Pads the lines of `RowFormat::table` into columns, with numbers to the right. It holds up to
/// 10,000 lines or 16 MiB back to measure them. If later lines need wider columns, it repeats the
/// header. For one thread at a time.
class DYNMSG_API TableLayout {
 public:
  explicit TableLayout(std::string_view header);

  /// Takes whole lines, and appends what is ready to `out`.
  void add(std::string& out, std::string_view lines);
  /// Appends all that is held back. Call it at the end, and before waiting for more input.
  void flush(std::string& out);

 private:
  struct Column {
    std::size_t width = 0;
    bool is_numeric = true;
    friend bool operator==(const Column&, const Column&) = default;
  };

  void measure(std::string_view lines, bool is_header);
  void pad(std::string& out, std::string_view lines) const;

  std::string header_;
  std::string held_;
  std::size_t held_lines_ = 0;
  std::vector<Column> columns_;
  bool has_header_ = false;
};

}  // namespace dynmsg

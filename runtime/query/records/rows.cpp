#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include <fmt/format.h>

#include <dynmsg/diagnostics.hpp>
#include <dynmsg/query_scan.hpp>

#include "runtime/query/plan/plan.hpp"
#include "runtime/query/records/plain_cells.hpp"

namespace dynmsg {
namespace {

using ByteSet = std::array<bool, 256>;

constexpr ByteSet byte_set(std::string_view members) {
  ByteSet set{};
  for (const char member : members) set[static_cast<std::uint8_t>(member)] = true;
  return set;
}

constexpr ByteSet needs_csv_quotes = byte_set(",\"\r\n");
constexpr ByteSet needs_tsv_escape = byte_set("\t\r\n\\");

constexpr ByteSet formula_signs = byte_set("=+-@\t\r\n");

bool has_any_of(std::string_view text, const ByteSet& set) {
  bool found = false;
  for (const char letter : text) found |= set[static_cast<std::uint8_t>(letter)];
  return found;
}

/// Spreadsheets may trim spaces first, and some take the signs in their full-width forms too.
bool starts_like_formula(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  if (text.empty()) return false;
  if (text.front() != '\xef') return formula_signs[static_cast<std::uint8_t>(text.front())];
  return std::ranges::any_of(std::array{"\uff1d", "\uff0b", "\uff0d", "\uff20"},
                             [&](const char* sign) { return text.starts_with(sign); });
}

/// Replaces each byte of `set` from `start` on by the two that `escape` gives for it.
template <class Escape>
void escape_in_place(std::string& out, std::size_t start, const ByteSet& set, Escape escape) {
  const auto is_escaped = [&](char letter) { return set[static_cast<std::uint8_t>(letter)]; };
  std::size_t from = out.size();
  out.append(std::ranges::count_if(std::string_view(out).substr(start), is_escaped), ' ');
  for (std::size_t to = out.size(); to != from;) {
    const char letter = out[--from];
    const auto [first, second] = is_escaped(letter) ? escape(letter) : std::pair('\0', letter);
    out[--to] = second;
    if (first != '\0') out[--to] = first;
  }
}

/// Makes the text from `start` on one cell.
void escape_cell(std::string& out, std::size_t start, const RowOptions& options) {
  const std::string_view text = std::string_view(out).substr(start);
  if (options.format == RowFormat::table) {
    out.replace(start, text.size(), terminal_safe(text));
    return;
  }
  const bool is_csv = options.format == RowFormat::csv;
  const bool is_plain = !has_any_of(text, is_csv ? needs_csv_quotes : needs_tsv_escape);
  const bool is_empty = text.empty();
  // A spreadsheet unquotes a cell of TSV, and would find a formula or the next cells inside.
  if (!options.raw_cells && (starts_like_formula(text) || (!is_csv && text.starts_with('"')))) {
    out.insert(start, 1, '\'');
  }
  if (is_csv && (!is_plain || is_empty)) {
    static constexpr ByteSet quote = byte_set("\"");
    escape_in_place(out, start, quote, [](char) { return std::pair('"', '"'); });
    out.insert(start, 1, '"') += '"';
  } else if (!is_plain) {
    escape_in_place(out, start, needs_tsv_escape, [](char letter) {
      return std::pair('\\', "trn\\"[std::string_view("\t\r\n\\").find(letter)]);
    });
  }
}

/// Takes any value but null, which outside JSON is plain. It takes a copy, so that the caller's can
/// stay in registers.
[[gnu::noinline]] Result<void> append_cell(std::string& out, QueryValue value,
                                           const RowOptions& options) {
  if (options.format == RowFormat::json) return append_json(out, value);
  const std::size_t start = out.size();
  Result<void> written = append_text(out, value);
  // Numbers and times need no escapes, and their minus sign makes no formula.
  if (written && !detail::cel::is_self_contained(value.kind())) escape_cell(out, start, options);
  return written;
}

/// As the functions of plain_cells.hpp.
[[gnu::always_inline]] inline char* write_plain_cell(char* at, const QueryValue& value,
                                                     RowFormat format) {
  const bool is_json = format == RowFormat::json;
  if (value.kind() == QueryKind::null) return is_json ? nullptr : at;
  if (value.kind() != QueryKind::string) return detail::cel::write_plain_number(at, value);
  const auto text = value.as<std::string_view>();
  if (is_json || (text.empty() && format == RowFormat::csv)) {
    *at = '"';
    char* const end = detail::cel::write_plain_text(at + 1, text);
    return end != nullptr ? std::fill_n(end, 1, '"') : nullptr;
  }
  if (!text.empty() && (text[0] == ' ' || formula_signs[static_cast<std::uint8_t>(text[0])])) {
    return nullptr;
  }
  return detail::cel::write_plain_text(at, text);
}

char separator_of(RowFormat format) { return format == RowFormat::csv ? ',' : '\t'; }

[[gnu::cold]] Error in_column(const RowColumn& column, const Error& error) {
  return {error.code(),
          fmt::format("in the column {}: {}", column.name, error.message()),
          {},
          error.hint()};
}

}  // namespace

Result<RowWriter> RowWriter::create(const MessageType& type, std::vector<RowColumn> columns,
                                    const RowOptions& options) {
  if (columns.empty()) return Error(ErrorCode::invalid_argument, "a row needs a column");
  std::set<std::string_view> names;
  std::vector<std::string> paths;
  for (const auto& [name, query] : columns) {
    if (std::string key; !append_json(key, name)) {
      return Error(ErrorCode::invalid_utf8, "the name of a column is not valid UTF-8");
    }
    if (!names.insert(name).second) {
      return Error(ErrorCode::invalid_argument, fmt::format("two columns are named {}", name));
    }
    paths.insert(paths.end(), query.paths().begin(), query.paths().end());
  }
  const Result<Projection> projection = Projection::compile(type, paths);
  if (!projection) return projection.error();
  return RowWriter(std::move(columns), *projection, options);
}

RowWriter::RowWriter(std::vector<RowColumn> columns, const Projection& projection,
                     const RowOptions& options)
    : columns_(std::move(columns)), projection_(projection), options_(options) {
  for (const RowColumn& column : columns_) {
    std::string key = keys_.empty() ? "{" : ",";
    append_json(key, column.name).value();
    keys_.push_back(key + ':');
  }
}

std::string RowWriter::header() const {
  std::string line;
  if (options_.format == RowFormat::json) return line;
  for (const RowColumn& column : columns_) {
    const std::size_t start = line.size();
    escape_cell(line += column.name, start, options_);
    line += separator_of(options_.format);
  }
  line.pop_back();
  return line += options_.format == RowFormat::csv ? "\r\n" : "\n";
}

Result<void> RowWriter::append(std::string& out, MessageArg record, QueryArena& arena,
                               std::span<const QueryValue> variables) const {
  const RowFormat format = options_.format;
  const bool is_json = format == RowFormat::json;
  const char separator = separator_of(format);
  const std::size_t row_start = out.size();
  // Plain cells gather here, so that most rows are one append.
  std::array<char, 1024> plain;
  char* at = plain.data();
  const auto hand_over = [&] {
    out.append(plain.data(), static_cast<std::size_t>(at - plain.data()));
    at = plain.data();
  };
  const auto fail = [&](const RowColumn& column, const Error& error) {
    out.resize(row_start);
    arena.clear();
    return in_column(column, error);
  };

  auto key = keys_.begin();
  bool has_evaluated = false;
  for (const RowColumn& column : columns_) {
    if (is_json) {
      hand_over();
      out += *key++;
    } else if (at > plain.data() + plain.size() - 2 * detail::cel::plain_cell_room) {
      hand_over();
    }
    // A plain field's value has a path of its own, on which it stays in registers.
    const detail::cel::Plan& plan = detail::cel::Plan::of(column.query);
    char* end = nullptr;
    if (plan.scalar != nullptr && plan.record_identity == detail::cel::identity_of(record)) {
      const std::optional<float> narrow = plan.scalar->read_float(record);
      end = narrow ? detail::cel::write_hundredths(at, *narrow)
                   : write_plain_cell(at, plan.scalar->read(record), format);
    }
    if (end == nullptr) {
      const Result<QueryValue> value = column.query.evaluate(record, arena, variables);
      if (!value) return fail(column, value.error());
      has_evaluated = true;
      end = write_plain_cell(at, *value, format);
      if (end == nullptr) {
        hand_over();
        end = at;
        const Result<void> written = append_cell(out, *value, options_);
        if (!written) return fail(column, written.error());
      }
    }
    at = end;
    *at = separator;
    at += int{!is_json};
  }
  if (has_evaluated) arena.clear();

  if (is_json) {
    *at++ = '}';
  } else if (--at; format == RowFormat::csv) {
    // Readers pass over an empty line, and the row would be lost.
    if (at == plain.data() && out.size() == row_start) at = std::fill_n(at, 2, '"');
    *at++ = '\r';
  }
  *at++ = '\n';
  hand_over();
  return {};
}

}  // namespace dynmsg

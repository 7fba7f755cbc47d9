#include <algorithm>
#include <array>
#include <utility>

#include <dynmsg/query_scan.hpp>

namespace dynmsg {
namespace {

constexpr std::size_t most_held_lines = 10'000;
constexpr std::size_t most_held_bytes = std::size_t{16} << 20;
// One long cell must not pad every line. It pushes the rest of its own line to the right.
constexpr std::size_t widest_column = 200;

struct WidthRange {
  char32_t first;
  char32_t last;
  std::size_t width;
};

/// The main blocks of combining marks, East Asian scripts and emoji. `wcwidth` would need a locale.
constexpr auto unusual_widths = std::to_array<WidthRange>({
    {0x0300, 0x036f, 0},
    {0x1100, 0x115f, 2},
    {0x200b, 0x200f, 0},
    {0x20d0, 0x20ff, 0},
    {0x2e80, 0xa4cf, 2},
    {0xac00, 0xd7a3, 2},
    {0xf900, 0xfaff, 2},
    {0xfe00, 0xfe0f, 0},
    {0xfe30, 0xfe6f, 2},
    {0xff01, 0xff60, 2},
    {0xffe0, 0xffe6, 2},
    {0x1f300, 0x1f64f, 2},
    {0x1f680, 0x1f6ff, 2},
    {0x1f900, 0x1faff, 2},
    {0x20000, 0x3fffd, 2},
});

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  for (std::size_t at = 0; at < text.size();) {
    char32_t code = static_cast<std::uint8_t>(text[at++]);
    if (code < 0x80) {
      ++width;
      continue;
    }
    std::size_t more = code >= 0xf0 ? 3 : code >= 0xe0 ? 2 : 1;
    for (code &= 0x3fU >> more; more > 0 && at < text.size(); --more) {
      code = code << 6 | (static_cast<std::uint8_t>(text[at++]) & 0x3fU);
    }
    const auto range = std::ranges::lower_bound(unusual_widths, code, {}, &WidthRange::last);
    width += range != unusual_widths.end() && range->first <= code ? range->width : 1;
  }
  return width;
}

bool looks_numeric(std::string_view cell) {
  return cell.find_first_not_of("0123456789+-.e") == std::string_view::npos || cell == "NaN" ||
         cell.ends_with("Infinity");
}

/// Calls `visit(column, cell, ends_line)`.
template <class Visit>
void for_each_cell(std::string_view lines, const Visit& visit) {
  for (std::size_t column = 0; !lines.empty();) {
    const std::size_t end = std::min(lines.find_first_of("\t\n"), lines.size());
    const bool ends_line = end == lines.size() || lines[end] == '\n';
    visit(column, lines.substr(0, end), ends_line);
    column = ends_line ? 0 : column + 1;
    lines.remove_prefix(std::min(end + 1, lines.size()));
  }
}

}  // namespace

TableLayout::TableLayout(std::string_view header) : header_(header) { measure(header_, true); }

void TableLayout::add(std::string& out, std::string_view lines) {
  held_ += lines;
  held_lines_ += static_cast<std::size_t>(std::ranges::count(lines, '\n'));
  if (held_lines_ >= most_held_lines || held_.size() >= most_held_bytes) flush(out);
}

void TableLayout::flush(std::string& out) {
  const std::vector<Column> before = columns_;
  measure(held_, false);
  if (has_header_ && columns_ != before) out += '\n';
  if (!std::exchange(has_header_, true) || columns_ != before) pad(out, header_);
  pad(out, held_);
  held_.clear();
  held_lines_ = 0;
}

void TableLayout::measure(std::string_view lines, bool is_header) {
  for_each_cell(lines, [&](std::size_t index, std::string_view cell, bool) {
    if (index == columns_.size()) columns_.emplace_back();
    Column& column = columns_[index];
    column.width = std::max(column.width, std::min(display_width(cell), widest_column));
    column.is_numeric = column.is_numeric && (is_header || looks_numeric(cell));
  });
}

void TableLayout::pad(std::string& out, std::string_view lines) const {
  std::size_t spaces = 0;  // Written only before text, so that no line ends in them.
  for_each_cell(lines, [&](std::size_t index, std::string_view cell, bool ends_line) {
    const auto [width, is_numeric] = columns_[index];
    const std::size_t padding = width - std::min(width, display_width(cell));
    if (is_numeric) spaces += padding;
    if (!cell.empty()) out.append(std::exchange(spaces, 0), ' ').append(cell);
    spaces = ends_line ? 0 : spaces + (is_numeric ? 0 : padding) + 2;
    if (ends_line) out += '\n';
  });
}

}  // namespace dynmsg

#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <dynmsg/arrow.hpp>
#include <dynmsg/path.hpp>

#include "runtime/arrow/buffer.hpp"
#include "runtime/arrow/examples.hpp"
#include "runtime/base/definitions.hpp"

// The tree of Arrow arrays that a message type becomes.

namespace dynmsg::detail::arrow {

/// A few types that refer to each other unfold to more columns than any memory holds.
inline constexpr std::size_t max_columns = 100'000;

/// With `features`, those are the columns, in place of the fields.
struct TableOptions : ArrowOptions {
  std::shared_ptr<const FeatureTable> features{};
};

/// How a cell gets into a column. Those from `text` on have offsets, so order matters.
enum class Layout : std::uint8_t {
  structure,
  boolean,
  narrow,   ///< The low 32 bits.
  wide,     ///< All 64.
  decimal,  ///< Those, and 64 zeros.
  time,
  text,
  unchecked_text,  ///< Must be UTF-8 in Arrow, but need not be in the message.
  enum_name,
  serialized,
  list,
  map,
};

/// One array, and what it holds of the batch being built. Rows come in ascending order. One that
/// is passed over is null if the column is optional, and otherwise zero or empty.
struct Column {
  Layout layout = Layout::structure;
  bool optional = false;
  bool has_set_nulls = false;
  std::string name{};
  std::string_view format{};  ///< A literal, so it ends in a zero.
  const FieldDef* field = nullptr;
  const MessageDef* type = nullptr;  ///< Of a message in any layout.
  std::string_view filler{};         ///< The text of a row that is passed over.
  std::size_t width = 0;             ///< Bytes for each row in `values`.
  std::size_t row_bytes = 0;         ///< What each row takes, with the fields of a struct.
  std::vector<Column> children{};

  Buffer validity{};
  Buffer values{};  ///< Or offsets.
  Buffer text{};
  std::size_t valid_rows = 0;
  std::size_t closed_rows = 0;  ///< Rows whose end is among the offsets.
  std::size_t end = 0;          ///< Bytes of text, or rows of the child.

  [[nodiscard]] bool has_offsets() const noexcept { return layout >= Layout::text; }
  [[nodiscard]] bool has_text() const noexcept { return has_offsets() && layout < Layout::list; }

  /// Makes `row` the next one for a column with offsets.
  void skip_to(std::size_t row) {
    if (closed_rows != row) fill(row);
  }
  /// Ends the next row, which has `count` bytes or elements.
  void close_row(std::size_t count) {
    end += count;
    values.store(++closed_rows, static_cast<std::int32_t>(end));
  }
  void add_text(std::string_view content) {
    if (!content.empty()) std::memcpy(text.at(end, content.size()), content.data(), content.size());
    close_row(content.size());
  }
  /// Makes these rows null in a batch of a column that is not optional.
  void set_nulls(std::span<const std::size_t> nulls, std::size_t rows);

 private:
  void fill(std::size_t row);
};

/// A column that the caller chose.
struct Selection {
  Path path;
  bool is_direct;  ///< Without `*` and `..`, so it leads to one place or none.
};

/// The columns of a batch: those of the fields, selections or features, then the further ones.
struct Table {
  Column root{};
  std::vector<Selection> selections{};
  std::shared_ptr<const FeatureTable> features{};
  /// Indexes among the root's children.
  std::optional<std::size_t> fingerprint{};
  std::optional<std::size_t> file{};
  std::optional<std::size_t> record{};
  std::optional<std::size_t> topic{};
  std::optional<std::size_t> log_time{};
};

/// Throws `Exception` where `read_arrow` fails. The table points into the type's schema.
[[nodiscard]] Table plan_table(const MessageType& type, const TableOptions& options);

/// What `skip_other_fields` asks for. Nothing for a faulty path either, which `plan_table` reports.
[[nodiscard]] std::optional<Projection> projection_for(const MessageType& type,
                                                       const ArrowOptions& options);

}  // namespace dynmsg::detail::arrow

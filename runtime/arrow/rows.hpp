#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <dynmsg/arrow.hpp>

#include "runtime/arrow/columns.hpp"
#include "runtime/message/storage.hpp"

namespace dynmsg::detail::arrow {

/// Fills a table's columns, a row for each message. After a throw it is good only for `root`,
/// and as the source of `add_rows`.
class BatchBuilder {
 public:
  /// Throws as `plan_table` does. The type's schema must outlive the builder.
  BatchBuilder(const MessageType& type, const TableOptions& options);

  /// Throws `Exception`, with the file, record and path, on a message of another type or a value
  /// that its column cannot hold.
  void add_row(MessageView message, std::string_view file, const Record& record);
  /// Adds a row in which all but the record's number is null. `add_rows` cannot take it.
  void add_null_row(const Record& record);
  /// Adds rows of a builder with the same columns, from `first` on and until this one is full, and
  /// returns how many. `ends` has that builder's `bytes` after each of its rows.
  std::size_t add_rows(BatchBuilder& source, std::span<const std::size_t> ends, std::size_t first);
  /// Drops the rows, and keeps their memory.
  void clear() noexcept;
  /// Gives the rows away, and starts the next batch.
  void finish(ArrowArray& batch);

  [[nodiscard]] bool is_empty() const noexcept { return rows_ == 0; }
  [[nodiscard]] bool is_full() const noexcept { return rows_ >= max_rows_ || bytes_ >= max_bytes_; }
  [[nodiscard]] std::size_t bytes() const noexcept { return bytes_; }
  [[nodiscard]] const Column& root() const noexcept { return table_.root; }

 private:
  void put_row(MessageView message, std::string_view file, const Record& record);
  void put_log_columns(const Record& record);
  void put(Column& column, std::size_t row, const Cell& cell);
  void put_text(Column& column, std::size_t row, std::string_view text);
  void put_fields(Column& column, std::size_t row, const Message* message);
  void put_list(Column& column, std::size_t row, const Cell& list);
  void put_map(Column& column, std::size_t row, const Cell& map);
  void put_features(const FeatureTable& features, const Message* example);
  void put_selected(Column& column, const Selection& selection, Source source);
  /// Counts memory before it is taken. That also keeps every offset within 32 bits.
  void charge(std::size_t bytes);

  const MessageDef* type_;
  Table table_;
  CompareOptions compare_;
  TimeUnit unit_;
  std::size_t max_rows_;
  std::size_t max_bytes_;
  std::size_t rows_ = 0;
  std::size_t bytes_ = 0;
  std::vector<std::size_t> null_rows_;
  std::string scratch_;
};

}  // namespace dynmsg::detail::arrow

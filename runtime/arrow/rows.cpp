#include "runtime/arrow/rows.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "runtime/arrow/append.hpp"
#include "runtime/arrow/error_path.hpp"
#include "runtime/arrow/export.hpp"
#include "runtime/base/access.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/base/utf8.hpp"
#include "runtime/message/map_storage.hpp"
#include "runtime/message/paths.hpp"
#include "runtime/message/values.hpp"
#include "runtime/path/path_walk.hpp"

namespace dynmsg::detail::arrow {
namespace {

constexpr std::size_t max_batch_bytes = INT32_MAX;

std::int64_t ticks_of(const MessageDef& type, const Message* time, TimeUnit unit) {
  struct Unit {
    std::string_view name;
    std::int32_t nanos;
  };
  static constexpr std::int32_t second = 1'000'000'000;
  static constexpr std::array<Unit, 4> units{{{"seconds", second},
                                              {"milliseconds", 1'000'000},
                                              {"microseconds", 1000},
                                              {"nanoseconds", 1}}};
  const Unit& tick = units[static_cast<std::size_t>(unit)];
  const auto seconds = static_cast<std::int64_t>(read(time, type.fields[0]).bits);
  const auto nanos = static_cast<std::int32_t>(read(time, type.fields[1]).bits);
  const auto refuse = [&](std::string_view fault, std::string_view what, const char* hint) {
    raise({ErrorCode::out_of_range,
           fmt::format("a time of {} s and {} ns {} {}", seconds, nanos, fault, what),
           {},
           hint});
  };

  const bool wrong_sign = type.well_known == WellKnown::timestamp
                              ? nanos < 0
                              : (seconds < 0 && nanos > 0) || (seconds > 0 && nanos < 0);
  if (wrong_sign || nanos <= -second || nanos >= second) refuse("is no valid", type.name, "");
  if (nanos % tick.nanos != 0) refuse("is no whole number of", tick.name, "choose a finer unit");
  // Wide, since the seconds alone may overflow where the sum does not.
  const auto ticks = static_cast<__int128_t>(seconds) * (second / tick.nanos) + nanos / tick.nanos;
  if (ticks < INT64_MIN || ticks > INT64_MAX) {
    refuse("does not fit 64 bits of", tick.name, "choose a coarser unit");
  }
  return static_cast<std::int64_t>(ticks);
}

/// What a path without `*` and `..` leads to.
std::optional<Cell> follow(const PathPlan& plan, const Message* root) {
  Cell cell = message_cell(root);
  for (const PathStep& step : plan.steps) {
    const Choice& choice = step.choices.begin()->second.front();
    const FieldDef& field = *choice.field;
    if (field.has_presence && !is_set(cell.message, field)) return std::nullopt;
    cell = read(cell.message, field);
    if (choice.pick == Pick::index) {
      const std::int64_t index = choice.index < 0 ? choice.index + cell.size : choice.index;
      if (index < 0 || index >= cell.size) return std::nullopt;
      cell = element(cell, field.kind, static_cast<std::size_t>(index));
    } else if (choice.pick == Pick::key) {
      const bool is_text = info(field.map_key().kind).is_text();
      const PaddedKey key(choice.key.cell(field), is_text);
      const Entry* entry = find_entry(cell, key.cell(), is_text);
      if (entry == nullptr) return std::nullopt;
      cell = entry->value;
    }
  }
  return cell;
}

}  // namespace

BatchBuilder::BatchBuilder(const MessageType& type, const TableOptions& options)
    : type_(&Access::def(type)),
      table_(plan_table(type, options)),
      compare_(options.compare),
      unit_(options.time_unit),
      max_rows_(options.batch_rows),
      // Leaves room for the row that ends a batch.
      max_bytes_(std::min(options.batch_bytes, max_batch_bytes / 2)) {
  if (max_rows_ == 0 || max_bytes_ == 0) {
    raise({ErrorCode::invalid_argument, "a batch needs room for at least one row"});
  }
}

void BatchBuilder::add_row(MessageView message, std::string_view file, const Record& record) {
  try {
    check_same_type(*type_, *Access::source(message).type).value();
    put_row(message, file, record);
  } catch (const Exception& exception) {
    const Error& error = exception.error();
    raise(error.with_place(
        {.file = std::string(file), .record = record.number, .path = error.place().path}));
  }
}

void BatchBuilder::add_null_row(const Record& record) {
  charge(table_.root.row_bytes);
  if (table_.record) table_.root.children[*table_.record].values.store(rows_, record.number);
  null_rows_.push_back(rows_++);
}

std::size_t BatchBuilder::add_rows(BatchBuilder& source, std::span<const std::size_t> ends,
                                   std::size_t first) {
  const std::size_t start = first == 0 ? 0 : ends[first - 1];
  const auto rest = ends.subspan(first, std::min(ends.size() - first, max_rows_ - rows_));
  const auto last = std::lower_bound(rest.begin(), rest.end() - 1, start + (max_bytes_ - bytes_));
  const auto count = static_cast<std::size_t>(last - rest.begin()) + 1;
  charge(*last - start);
  if (ends.size() == 1 && rows_ == 0 && bytes_ == source.bytes_ && is_full()) {
    std::swap(table_.root, source.table_.root);  // Spares a large row its copy.
  } else {
    append_rows(table_.root, rows_, source.table_.root, first, count);
  }
  rows_ += count;
  return count;
}

void BatchBuilder::clear() noexcept {
  clear_rows(table_.root);
  rows_ = bytes_ = 0;
}

void BatchBuilder::put_row(MessageView message, std::string_view file, const Record& record) {
  const Source source = Access::source(message);
  std::vector<Column>& columns = table_.root.children;
  charge(table_.root.row_bytes);
  if (table_.features) {
    put_features(*table_.features, source.data);
  } else if (table_.selections.empty()) {
    put_fields(table_.root, rows_, source.data);
  }
  for (std::size_t i = 0; i < table_.selections.size(); ++i) {
    put_selected(columns[i], table_.selections[i], source);
  }
  if (table_.fingerprint) {
    put_text(columns[*table_.fingerprint], rows_, message.fingerprint(compare_).to_string());
  }
  if (table_.file) put_text(columns[*table_.file], rows_, file);
  if (table_.record) columns[*table_.record].values.store(rows_, record.number);
  if (record.log_time) put_log_columns(record);
  ++rows_;
}

void BatchBuilder::put_log_columns(const Record& record) {
  const auto set = [&](std::size_t index) -> Column& {
    Column& column = table_.root.children[index];
    column.validity.set_bit(rows_);
    ++column.valid_rows;
    return column;
  };
  if (table_.topic) put_text(set(*table_.topic), rows_, record.topic);
  if (!table_.log_time) return;
  if (*record.log_time > INT64_MAX) {
    raise({ErrorCode::out_of_range,
           fmt::format("a log time of {} ns is too late for a timestamp", *record.log_time)});
  }
  set(*table_.log_time).values.store(rows_, *record.log_time);
}

void BatchBuilder::finish(ArrowArray& batch) {
  std::vector<Column>& columns = table_.root.children;
  for (std::size_t i = 0; i < columns.size() && !null_rows_.empty(); ++i) {
    if (!columns[i].optional && i != table_.record) columns[i].set_nulls(null_rows_, rows_);
  }
  export_array(table_.root, rows_, batch);
  null_rows_.clear();
  rows_ = bytes_ = 0;
}

void BatchBuilder::charge(std::size_t bytes) {
  bytes_ += bytes;
  if (bytes_ > max_batch_bytes) [[unlikely]] {
    raise({ErrorCode::limit_exceeded,
           "with this record, a batch would take more than 2 GiB",
           {},
           "choose fewer columns"});
  }
}

void BatchBuilder::put(Column& column, std::size_t row, const Cell& cell) {
  if (column.optional) {
    column.validity.set_bit(row);
    ++column.valid_rows;
  }
  switch (column.layout) {
    case Layout::structure: return put_fields(column, row, cell.message);
    case Layout::boolean:
      if (cell.bits != 0) column.values.set_bit(row);
      return;
    case Layout::narrow: return column.values.store(row, static_cast<std::uint32_t>(cell.bits));
    case Layout::wide: return column.values.store(row, cell.bits);
    case Layout::decimal: return column.values.store(2 * row, cell.bits);
    case Layout::time: return column.values.store(row, ticks_of(*column.type, cell.message, unit_));
    case Layout::unchecked_text:
      if (!is_utf8(cell.text())) {
        raise({ErrorCode::invalid_utf8,
               "the string is not valid UTF-8, as Arrow's must be",
               {},
               "leave the column out, or declare the field as bytes"});
      }
      [[fallthrough]];
    case Layout::text: return put_text(column, row, cell.text());
    case Layout::enum_name: {
      const auto number = static_cast<std::int32_t>(cell.bits);
      const EnumValueDef* value = column.field->enumeration->find(number);
      if (value == nullptr) scratch_ = std::to_string(number);
      return put_text(column, row, value != nullptr ? value->name : scratch_);
    }
    case Layout::serialized:
      scratch_.clear();
      Access::make<MessageView>(Source{column.type, cell.message})
          .serialize_to(scratch_, {.allow_partial = true, .limits = {.max_depth = depth_ceiling}})
          .value();
      return put_text(column, row, scratch_);
    case Layout::list: return put_list(column, row, cell);
    case Layout::map: return put_map(column, row, cell);
  }
}

void BatchBuilder::put_text(Column& column, std::size_t row, std::string_view text) {
  charge(text.size());
  column.skip_to(row);
  column.add_text(text);
}

void BatchBuilder::put_fields(Column& column, std::size_t row, const Message* message) {
  for_each_set_field({column.type, message}, [&](const FieldDef& field) {
    Column& child = column.children[field.index];
    try {
      put(child, row, read(message, field));
    } catch (const Exception& exception) {
      raise_below(child.name, exception);
    }
  });
}

void BatchBuilder::put_list(Column& column, std::size_t row, const Cell& list) {
  Column& item = column.children[0];
  const FieldKind kind = column.field->kind;
  const std::size_t first = column.end;
  charge(list.size * item.row_bytes);
  column.skip_to(row);
  column.close_row(list.size);
  if ((item.layout == Layout::narrow || item.layout == Layout::wide) &&
      item.width == info(kind).width && list.size > 1) {
    const std::size_t bytes = list.size * item.width;
    std::memcpy(item.values.at(first * item.width, bytes), list.elements<std::byte>().data(),
                bytes);
    return;
  }
  for (std::size_t i = 0; i < list.size; ++i) {
    try {
      put(item, first + i, element(list, kind, i));
    } catch (const Exception& exception) {
      std::string step;
      add_index_step(step, i);
      raise_below(step, exception);
    }
  }
}

void BatchBuilder::put_map(Column& column, std::size_t row, const Cell& map) {
  Column& entries = column.children[0];
  std::size_t next = column.end;
  charge(entry_count(map) * entries.row_bytes);
  column.skip_to(row);
  column.close_row(entry_count(map));
  for (const Entry& entry : std::span(map.entries, map.size)) {
    if (entry.is_gap()) continue;
    try {
      put(entries.children[0], next, entry.key);
      put(entries.children[1], next++, entry.value);
    } catch (const Exception& exception) {
      std::string step;
      add_key_step(step, *column.field, entry.key);
      raise_below(step, exception);
    }
  }
}

void BatchBuilder::put_features(const FeatureTable& features, const Message* example) {
  const auto put_feature = [&](std::string_view name, const FieldDef* values, const Cell& list) {
    const FeatureColumn* feature = features.by_name.find(name);
    if (feature == nullptr || values == nullptr) return;
    Column& column =
        table_.root.children[static_cast<std::size_t>(feature - features.columns.data())];
    if (list.size > 0 && values != column.field) raise(wrong_feature_kind(*feature, values->kind));
    if (list.size > 1 && !feature->is_list) raise(not_a_scalar(*feature));
    try {
      if (feature->is_list) return put(column, rows_, list);
      if (list.size == 1) put(column, rows_, element(list, values->kind, 0));
    } catch (const Exception& exception) {
      raise_below(feature->name, exception);
    }
  };
  features.shape.for_each_feature(example, put_feature);
}

void BatchBuilder::put_selected(Column& column, const Selection& selection, Source source) {
  const PathPlan& plan = PathPlan::of(selection.path);
  try {
    if (selection.is_direct) {
      if (const std::optional<Cell> cell = follow(plan, source.data)) put(column, rows_, *cell);
      return;
    }
    Column& item = column.children[0];
    std::size_t count = 0;
    const auto found = [&](const PathSpot& spot, Value value) {
      charge(item.row_bytes);
      put(item, column.end + count++,
          spot.is_element ? to_cell(element_field(*spot.field), value).value()
                          : read(spot.holder.data, *spot.field));
    };
    walk_path(plan, {&Access::def(plan.type), source.data}, {.found = found});
    column.skip_to(rows_);
    column.close_row(count);
  } catch (const Exception& exception) {
    raise_below(plan.text, exception);
  }
}

}  // namespace dynmsg::detail::arrow

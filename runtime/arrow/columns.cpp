#include "runtime/arrow/columns.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "runtime/base/access.hpp"
#include "runtime/base/utf8.hpp"
#include "runtime/base/wording.hpp"
#include "runtime/message/paths.hpp"
#include "runtime/path/path_plan.hpp"

namespace dynmsg::detail::arrow {
namespace {

// Arrow's C++ library imports nothing deeper.
constexpr std::size_t max_levels = 63;

// In the order of `TimeUnit`.
constexpr std::array<std::string_view, 4> timestamp_formats{"tss:UTC", "tsm:UTC", "tsu:UTC",
                                                            "tsn:UTC"};
constexpr std::array<std::string_view, 4> duration_formats{"tDs", "tDm", "tDu", "tDn"};

Column leaf(Layout layout, std::string_view format, std::size_t width = sizeof(std::int32_t)) {
  return {.layout = layout, .format = format, .width = width, .row_bytes = width};
}

Column structure() { return {.format = "+s", .row_bytes = 1}; }

void add_child(Column& parent, std::string name, Column child) {
  if (parent.layout == Layout::structure) parent.row_bytes += child.row_bytes;
  child.name = std::move(name);
  parent.children.push_back(std::move(child));
}

/// What a path ends at: one value of `field`, or with `is_container` all its list or map.
struct Ending {
  const FieldDef* field;
  bool is_container;

  [[nodiscard]] bool is_like(const Ending& other) const {
    return is_container == other.is_container && field->kind == other.field->kind &&
           field->message == other.field->message && field->enumeration == other.field->enumeration;
  }
};

Ending ending_of(const PathPlan& plan) {
  std::optional<Ending> found;
  for (const auto& [type, choices] : plan.steps.back().choices) {
    for (const Choice& choice : choices) {
      if (choice.pick == Pick::none) continue;
      const bool is_container =
          choice.pick == Pick::whole && choice.field->cardinality != Cardinality::single;
      const Ending ending{is_container ? choice.field : &element_field(*choice.field),
                          is_container};
      if (found && !found->is_like(ending)) {
        raise({ErrorCode::type_mismatch,
               "the path ends at fields of different types, which cannot share a column",
               {.path = plan.text},
               "put the type that holds the field before it, as in ..<Type>.name"});
      }
      // Text is checked if any of the fields needs that.
      if (!found || !ending.field->checks_utf8) found = ending;
    }
  }
  return found.value();
}

bool has_pick(const PathPlan& plan, Pick pick) {
  return std::ranges::any_of(plan.steps, [&](const PathStep& step) {
    return std::ranges::any_of(step.choices, [&](const auto& entry) {
      return std::ranges::find(entry.second, pick, &Choice::pick) != entry.second.end();
    });
  });
}

/// Each function takes the level of the column that it makes. The batch itself is at level 0.
class Planner {
 public:
  explicit Planner(const ArrowOptions& options) : options_(options) {}

  Column fields(const MessageDef& type, std::size_t level) {
    Column column = structure();
    column.type = &type;
    enclosing_.push_back(&type);
    for (const FieldDef& field : type.fields) {
      std::string name;
      add_field_step(name, field);
      Column child = whole(field, level + 1);
      child.optional = field.has_presence;
      if (!child.optional && child.layout == Layout::enum_name) {
        child.filler = field.enumeration->find(static_cast<std::int32_t>(field.default_bits))->name;
        child.row_bytes += child.filler.size();
      }
      add_child(column, std::move(name), std::move(child));
    }
    enclosing_.pop_back();
    return column;
  }

  Column selected(const Selection& selection) {
    const PathPlan& plan = PathPlan::of(selection.path);
    if (plan.steps.empty()) return message(Access::def(plan.type), 1);
    const Ending ending = ending_of(plan);
    const std::size_t level = selection.is_direct ? 1 : 2;
    Column column = ending.is_container ? whole(*ending.field, level) : one(*ending.field, level);
    if (!selection.is_direct) return list_of(std::move(column));
    column.optional = true;
    return column;
  }

  Column feature(const FeatureColumn& feature, const FieldDef& values) {
    Column column = one(values, 1);
    if (feature.kind == FieldKind::string) {
      column.layout = Layout::unchecked_text;
      column.format = "u";
    }
    if (feature.is_list) column = list_of(std::move(column));
    column.field = &values;
    column.optional = true;
    return column;
  }

 private:
  static Column list_of(Column element) {
    Column column = leaf(Layout::list, "+l");
    add_child(column, "item", std::move(element));
    return column;
  }

  Column whole(const FieldDef& field, std::size_t level) {
    if (field.cardinality == Cardinality::single) return one(field, level);
    Column column =
        field.cardinality == Cardinality::list ? list_of(one(field, level + 1)) : map(field, level);
    column.field = &field;
    return column;
  }

  Column map(const FieldDef& field, std::size_t level) {
    Column entries = structure();
    add_child(entries, "key", one(field.map_key(), level + 2));
    add_child(entries, "value", one(field.map_value(), level + 2));
    Column column = leaf(Layout::map, "+m");
    add_child(column, "entries", std::move(entries));
    return column;
  }

  Column one(const FieldDef& field, std::size_t level) {
    if (++count_ > max_columns || level > max_levels) {
      raise({ErrorCode::limit_exceeded,
             level > max_levels ? fmt::format("the columns nest more than {} deep", max_levels)
                                : fmt::format("the type has more than {} columns", max_columns),
             {.path = std::string(field.full_name)},
             "choose columns by path, or allow less recursion"});
    }
    Column column = field.message != nullptr ? message(*field.message, level) : scalar(field);
    column.field = &field;
    return column;
  }

  Column message(const MessageDef& type, std::size_t level) {
    const auto unit = static_cast<std::size_t>(options_.time_unit);
    Column column;
    if (type.well_known == WellKnown::timestamp) {
      column = leaf(Layout::time, timestamp_formats.at(unit), 8);
    } else if (type.well_known == WellKnown::duration) {
      column = leaf(Layout::time, duration_formats.at(unit), 8);
    } else if (type.fields.empty() ||  // Parquet and DuckDB have no struct without fields.
               std::cmp_greater(std::ranges::count(enclosing_, &type), options_.max_recursion)) {
      column = leaf(Layout::serialized, "z");
    } else {
      column = fields(type, level);
    }
    column.type = &type;
    return column;
  }

  [[nodiscard]] Column scalar(const FieldDef& field) const {
    const KindInfo& kind = info(field.kind);
    const bool is_wide = kind.width == 8;
    const auto number = [&](std::string_view narrow, std::string_view wide) {
      return is_wide ? leaf(Layout::wide, wide, 8) : leaf(Layout::narrow, narrow);
    };
    switch (kind.value_kind) {
      case ValueKind::boolean: return leaf(Layout::boolean, "b", 1);
      case ValueKind::signed_integer: return number("i", "l");
      case ValueKind::unsigned_integer:
        if (!options_.widen_unsigned) return number("I", "L");
        return is_wide ? leaf(Layout::decimal, "d:20,0", 16) : leaf(Layout::wide, "l", 8);
      case ValueKind::string:
        return leaf(field.checks_utf8 ? Layout::text : Layout::unchecked_text, "u");
      case ValueKind::bytes: return leaf(Layout::text, "z");
      case ValueKind::enumeration: return leaf(Layout::enum_name, "u");
      default: return number("f", "g");
    }
  }

  const ArrowOptions& options_;
  std::vector<const MessageDef*> enclosing_;
  std::size_t count_ = 0;
};

Selection compile_selection(const MessageType& type, const std::string& text) {
  const Path path = Path::compile(type, text).value();
  const PathPlan& plan = PathPlan::of(path);
  if (has_pick(plan, Pick::append)) {
    raise({ErrorCode::invalid_argument, "[+] names nothing to read", {.path = text}});
  }
  return {path,
          !has_pick(plan, Pick::each) && std::ranges::none_of(plan.steps, &PathStep::anywhere)};
}

void check_names(const Column& root) {
  std::set<std::string_view> names;
  for (const Column& column : root.children) {
    if (!is_utf8(column.name) || column.name.find('\0') != std::string::npos) {
      raise({ErrorCode::invalid_argument, quote(column.name) + " cannot name a column"});
    }
    if (!names.insert(column.name).second) {
      raise({ErrorCode::invalid_argument, "two columns are named " + quote(column.name)});
    }
  }
}

}  // namespace

void Column::fill(std::size_t row) {
  if (!filler.empty()) {
    while (closed_rows < row) add_text(filler);
    return;
  }
  const std::size_t count = row - closed_rows;
  std::byte* const offsets = values.at((closed_rows + 1) * width, count * width);
  std::fill_n(reinterpret_cast<std::int32_t*>(offsets), count, static_cast<std::int32_t>(end));
  closed_rows = row;
}

void Column::set_nulls(std::span<const std::size_t> nulls, std::size_t rows) {
  std::byte* const bits = validity.at(0, (rows + 7) / 8);
  std::fill_n(bits, (rows + 7) / 8, std::byte{0xff});
  for (const std::size_t row : nulls) bits[row / 8] ^= std::byte{1} << (row % 8);
  valid_rows = rows - nulls.size();
  has_set_nulls = true;
}

Table plan_table(const MessageType& type, const TableOptions& options) {
  Planner planner(options);
  const bool has_fields = options.columns.empty() && !options.features;
  Table table{.root = has_fields ? planner.fields(Access::def(type), 0) : structure(),
              .features = options.features};
  if (const FeatureTable* features = options.features.get()) {
    for (const FeatureColumn& column : features->columns) {
      add_child(table.root, column.name,
                planner.feature(column, features->shape.values_of(column)));
    }
  }
  for (const ArrowColumn& column : options.columns) {
    const Selection& selection =
        table.selections.emplace_back(compile_selection(type, column.path));
    add_child(table.root, column.name.empty() ? column.path : column.name,
              planner.selected(selection));
  }
  const auto further = [&](const std::string& name, Column column) -> std::optional<std::size_t> {
    if (name.empty()) return std::nullopt;
    add_child(table.root, name, std::move(column));
    return table.root.children.size() - 1;
  };
  table.fingerprint = further(options.fingerprint_column, leaf(Layout::text, "u"));
  table.file = further(options.file_column, leaf(Layout::text, "u"));
  table.record = further(options.record_column, leaf(Layout::wide, "l", 8));
  const auto or_null = [](Column column) {
    column.optional = true;
    return column;
  };
  table.topic = further(options.topic_column, or_null(leaf(Layout::text, "u")));
  table.log_time =
      further(options.log_time_column, or_null(leaf(Layout::wide, timestamp_formats.back(), 8)));
  check_names(table.root);
  return table;
}

std::optional<Projection> projection_for(const MessageType& type, const ArrowOptions& options) {
  if (!options.skip_other_fields || options.columns.empty()) return std::nullopt;
  if (!options.fingerprint_column.empty()) return std::nullopt;
  std::vector<std::string> paths;
  paths.reserve(options.columns.size());
  for (const ArrowColumn& column : options.columns) paths.push_back(column.path);
  const Result<Projection> projection = Projection::compile(type, paths);
  return projection ? std::optional(*projection) : std::nullopt;
}

}  // namespace dynmsg::detail::arrow

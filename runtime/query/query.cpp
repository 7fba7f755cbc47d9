#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include <fmt/format.h>

#include <dynmsg/diagnostics.hpp>
#include <dynmsg/query.hpp>

#include "runtime/query/plan/plan.hpp"
#include "runtime/query/value/print.hpp"
#include "runtime/query/value/text.hpp"

namespace dynmsg {
namespace detail::cel {
namespace {

std::string_view without_mark(std::string_view text) {
  return text.substr(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
}

/// Turns the byte of the expression that an error names into a line and a column.
[[gnu::cold]] Error located(std::string_view text, const Error& error) {
  if (!error.place().offset) return error;
  const std::string_view before = without_mark(text.substr(0, *error.place().offset));
  return error.with_place({.line = static_cast<std::uint64_t>(std::ranges::count(before, '\n')) + 1,
                           .column = count_characters(before.substr(before.rfind('\n') + 1)) + 1});
}

Result<std::shared_ptr<const Plan>> compile_plan(const Schema& schema,
                                                 const std::optional<MessageType>& record,
                                                 std::string_view text,
                                                 const QueryOptions& options) {
  Settings settings{schema, options.limits, options.strong_enums};
  settings.limits.max_depth = std::min<std::size_t>(settings.limits.max_depth, 1000);
  const std::size_t max_length = std::min<std::size_t>(options.limits.max_length, INT32_MAX);
  if (text.size() > max_length) {
    return Error(ErrorCode::limit_exceeded,
                 fmt::format("the expression is longer than the limit of {} bytes", max_length));
  }
  auto plan = std::make_shared<Plan>(Plan{settings, record, std::string(text)});
  if (record) plan->record_identity = identity_of(record->default_instance());
  try {
    make_plan(*plan, options);
  } catch (const Exception& exception) {
    return located(text, exception.error());
  }
  if (plan->variable_count == 0) {
    if (!plan->required_kind) plan->scalar = plan->root->record_scalar();
    plan->test = plan->root->record_test();
  }
  return plan;
}

[[gnu::cold]] void check_arguments(const Plan& plan, const MessageView* record,
                                   std::size_t variable_count) {
  if (variable_count != plan.variable_count) {
    raise({ErrorCode::invalid_argument, fmt::format("the query has {} variables, but got {} values",
                                                    plan.variable_count, variable_count)});
  }
  if (plan.record.has_value() != (record != nullptr)) {
    raise({ErrorCode::invalid_argument,
           plan.record ? "the query needs a record" : "the query takes no record"});
  }
  if (record != nullptr && !(record->type() == *plan.record)) {
    raise({ErrorCode::type_mismatch,
           fmt::format("the query is for {}, and the record is of another type, {}",
                       plan.record->full_name(), record->type().full_name())});
  }
}

/// One evaluation. Unless its value is kept, it leaves the arena as it found it.
class Evaluation {
 public:
  Evaluation(const Plan& plan, const MessageView* record, QueryArena& arena, Arguments variables)
      : plan_(plan), frame_(plan.settings, arena), mark_(Storage::mark(arena)) {
    if ((record != nullptr ? identity_of(*record) : nullptr) != plan.record_identity ||
        variables.size() != plan.variable_count) [[unlikely]] {
      check_arguments(plan, record, variables.size());
    }
    frame_.record = record;
    frame_.variables = variables.data();
  }
  Evaluation(const Evaluation&) = delete;
  Evaluation& operator=(const Evaluation&) = delete;
  ~Evaluation() {
    if (!is_kept_) Storage::rewind(frame_.arena, mark_);
  }

  Result<bool> test() try {
    const QueryValue value = plan_.root->evaluate(frame_);
    if (value.kind() == QueryKind::boolean) return value.as<bool>();
    return fault(value, QueryKind::boolean);
  } catch (const Exception& exception) {
    return located(plan_.text, exception.error());
  }

  Result<QueryValue> keep() try {
    const QueryValue value = plan_.root->evaluate(frame_);
    const QueryKind required = plan_.required_kind.value_or(value.kind());
    if (failed(value) || value.kind() != required) return fault(value, required);
    if (required == QueryKind::list || required == QueryKind::map) weigh(value, 0);
    is_kept_ = true;
    return value;
  } catch (const Exception& exception) {
    return located(plan_.text, exception.error());
  }

 private:
  [[gnu::cold]] Error fault(const QueryValue& value, QueryKind required) const {
    if (failed(value)) return located(plan_.text, *frame_.error);
    return {ErrorCode::type_mismatch, fmt::format("the expression gave a value of type {}, not {}",
                                                  type_name(value), name_of(required))};
  }

  /// Lists share their parts, so a small one can stand for more than its reader could ever walk.
  void weigh(const QueryValue& value, std::size_t depth) {
    frame_.offset = 0;
    frame_.expect_depth(depth);
    const QueryKind kind = value.kind();
    weight_ += sizeof(std::uint64_t);
    if (kind == QueryKind::string || kind == QueryKind::bytes) weight_ += text_of(value).size();
    if (weight_ > plan_.settings.limits.max_memory) frame_.expect_room(weight_);
    if (Values::in_field(value)) {
      if (depth > 0) weight_ += value.size();
    } else if (kind == QueryKind::list) {
      for (const QueryValue& element : Values::items<QueryValue>(value)) weigh(element, depth + 1);
    } else if (kind == QueryKind::map) {
      for (const Pair& entry : Values::items<Pair>(value)) {
        weigh(entry.first, depth + 1);
        weigh(entry.second, depth + 1);
      }
    }
  }

  const Plan& plan_;
  Frame frame_;
  Storage::Mark mark_;
  std::size_t weight_ = 0;
  bool is_kept_ = false;
};

}  // namespace
}  // namespace detail::cel

using detail::cel::Evaluation;

Query::Query(std::shared_ptr<const detail::cel::Plan> plan) noexcept : plan_(std::move(plan)) {}
Query::Query(const Query& other) noexcept = default;
Query& Query::operator=(const Query& other) noexcept = default;
Query::~Query() = default;

Result<Query> Query::compile(const MessageType& type, std::string_view text,
                             const QueryOptions& options) {
  const auto plan = detail::cel::compile_plan(type.schema(), type, text, options);
  if (!plan) return plan.error();
  return Query(*plan);
}

Result<Query> Query::compile(const Schema& schema, std::string_view text,
                             const QueryOptions& options) {
  const auto plan = detail::cel::compile_plan(schema, std::nullopt, text, options);
  if (!plan) return plan.error();
  return Query(*plan);
}

Result<bool> Query::matches(MessageArg record) const {
  QueryArena arena;
  return matches(record, arena);
}

Result<bool> Query::matches(MessageArg record, QueryArena& arena,
                            std::span<const QueryValue> variables) const {
  return Evaluation(*plan_, &record, arena, variables).test();
}

Result<QueryResult> Query::evaluate(MessageArg record) const {
  QueryResult result;
  const Result<QueryValue> value = evaluate(record, result.arena_);
  if (!value) return value.error();
  static_cast<QueryValue&>(result) = *value;
  result.plan_ = plan_;
  return result;
}

Result<QueryValue> Query::evaluate(MessageArg record, QueryArena& arena,
                                   std::span<const QueryValue> variables) const {
  return Evaluation(*plan_, &record, arena, variables).keep();
}

Result<QueryValue> Query::evaluate(QueryArena& arena, std::span<const QueryValue> variables) const {
  return Evaluation(*plan_, nullptr, arena, variables).keep();
}

const std::string& Query::result_type() const noexcept { return plan_->result_type; }
const std::string& Query::text() const noexcept { return plan_->text; }
const std::vector<std::string>& Query::paths() const noexcept { return plan_->paths; }

std::size_t Query::variable_count() const noexcept { return plan_->variable_count; }

Projection Query::projection() const {
  if (!plan_->record) detail::raise({ErrorCode::invalid_argument, "the query takes no record"});
  return Projection::compile(*plan_->record, plan_->paths).value();
}

std::string caret_lines(std::string_view expression, const Error& error) {
  using detail::cel::count_characters;
  using detail::cel::next_character;
  if (!error.place().line || !error.place().column) return "";
  std::string_view rest = detail::cel::without_mark(expression);
  for (std::uint64_t number = 1; number < *error.place().line; ++number) {
    if (rest.find('\n') == std::string_view::npos) return "";
    rest.remove_prefix(rest.find('\n') + 1);
  }
  std::string line(rest.substr(0, rest.find('\n')));
  if (line.ends_with('\r')) line.pop_back();
  std::ranges::replace(line, '\t', ' ');

  const auto offset_of = [&](std::uint64_t count) {
    std::size_t offset = 0;
    for (; count > 0 && offset < line.size(); --count) offset = next_character(line, offset);
    return offset;
  };
  // A long line is cut to the characters around the caret.
  constexpr std::uint64_t margin = 60;
  const std::uint64_t column = *error.place().column - 1;
  const std::size_t start = offset_of(column - std::min(column, margin));
  const std::size_t caret = offset_of(column);
  const std::size_t end = offset_of(column + margin);
  const std::string before =
      (start > 0 ? "..." : "") + terminal_safe(line.substr(start, caret - start));
  return fmt::format("{}{}{}\n{}^\n", before, terminal_safe(line.substr(caret, end - caret)),
                     end < line.size() ? "..." : "", std::string(count_characters(before), ' '));
}

}  // namespace dynmsg

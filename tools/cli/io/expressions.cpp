#include "io/expressions.hpp"

#include <fmt/format.h>

namespace dynmsg::cli {

void EvaluationErrors::take(const ScanRecord& record, const Error& error) {
  if (!skips_) {
    const std::string_view way_out = "--skip-errors counts such records and goes on";
    throw Exception(error.with_hint(error.hint().empty()
                                        ? std::string(way_out)
                                        : fmt::format("{}; {}", error.hint(), way_out)));
  }
  const std::pair place(record.input, record.number);
  const std::lock_guard lock(mutex_);
  if (count_++ != 0 && first_place_ < place) return;
  first_place_ = place;
  first_ = error;
}

void EvaluationErrors::report(Context& context) const {
  if (!first_) return;
  const std::string text =
      fmt::format("{}; skipped {} in all", first_->message(), counted(count_, "record"));
  context.warn({first_->code(), text, first_->place()});
}

#ifdef DYNMSG_HAS_QUERY

Query compile_expression(const MessageType& type, std::string_view flag, std::string_view text,
                         const QueryOptions& options) {
  const Result<Query> query = Query::compile(type, text, options);
  if (query) return *query;
  throw ExpressionFault(query.error().with_file(std::string(flag)),
                        caret_lines(text, query.error()));
}

std::function<RecordFilter()> where_filter(Context& context, const FilterOptions& options) {
  const auto text = context.arguments().value("where");
  if (!text) return nullptr;
  return filter_by(compile_expression(context.type(), "--where", *text, {.result_type = "bool"}),
                   options);
}

#else

std::function<RecordFilter()> where_filter(Context& context, const FilterOptions&) {
  if (!context.arguments().has("where")) return nullptr;
  usage_error("this build has no expressions", "install RE2, and build with -Dquery=enabled");
}

#endif

}  // namespace dynmsg::cli

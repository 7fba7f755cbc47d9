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

std::function<RecordFilter()> where_filter(Context& context, const MessageType& type, bool of_log,
                                           const FilterOptions& options) {
  QueryOptions compiled{.result_type = "bool"};
  if (of_log) compiled.variables = log_variables(type);
  const std::string text = context.arguments().value("where").value_or("");
  return filter_by(compile_expression(type, "--where", text, compiled), options);
}

#else

std::function<RecordFilter()> where_filter(Context&, const MessageType&, bool,
                                           const FilterOptions&) {
  usage_error("this build has no expressions", "install RE2, and build with -Dquery=enabled");
}

#endif

}  // namespace dynmsg::cli

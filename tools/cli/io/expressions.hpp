#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <dynmsg/query_scan.hpp>

#include "context.hpp"

// CEL on the command line. In a build without dynmsg-query, no command takes an expression.

namespace dynmsg::cli {

/// A fault in an expression, with the lines that point at it.
struct ExpressionFault : Exception {
  ExpressionFault(const Error& error, std::string lines)
      : Exception(error), caret(std::move(lines)) {}
  std::string caret;
};

/// Throws `ExpressionFault`, whose place starts with `flag`.
[[nodiscard]] Query compile_expression(const MessageType& type, std::string_view flag,
                                       std::string_view text, const QueryOptions& options);

/// What becomes of a record on which an expression fails: it ends the run, or with `--skip-errors`
/// it is counted.
class EvaluationErrors {
 public:
  explicit EvaluationErrors(const Arguments& arguments) : skips_(arguments.has("skip-errors")) {}

  [[nodiscard]] bool skips() const { return skips_; }
  /// Counts the error, which has its place, or throws it. Any thread may call it.
  void take(const ScanRecord& record, const Error& error);
  /// Warns of all that were counted, and names the first.
  void report(Context& context) const;

 private:
  bool skips_;
  std::mutex mutex_;
  std::uint64_t count_ = 0;
  std::pair<std::size_t, std::uint64_t> first_place_;  // Its input, and its number there.
  std::optional<Error> first_;
};

/// Makes the filters for `--where`, which must be given. Records of a log have `log_variables`.
[[nodiscard]] std::function<RecordFilter()> where_filter(Context& context, const MessageType& type,
                                                         bool of_log, const FilterOptions& options);

}  // namespace dynmsg::cli

#include <utility>

#include <fmt/format.h>

#include <dynmsg/query_scan.hpp>

#include "runtime/base/access.hpp"
#include "runtime/query/plan/plan.hpp"

namespace dynmsg {
namespace {

class QueryFilter {
 public:
  QueryFilter(const Query& query, const Projection& projection, FilterOptions options)
      : query_(query),
        projection_(projection),
        test_(detail::cel::Plan::of(query).test),
        options_(std::move(options)),
        reads_log_(query.variable_count() != 0),
        message_(projection.type()) {}
  // A `std::function` must be able to copy it, and the room to work in is not worth copying.
  QueryFilter(const QueryFilter& other)
      : QueryFilter(other.query_, other.projection_, other.options_) {}
  QueryFilter& operator=(const QueryFilter&) = delete;
  ~QueryFilter() = default;

  Result<bool> operator()(const ScanRecord& record) {
    if (test_ != nullptr && parse_directly(record)) return test_->holds(message_);
    return decode_and_test(record);
  }

 private:
  /// The common case of `ScanRecord::decode`, which costs more than a simple test does.
  bool parse_directly(const ScanRecord& record) {
    using detail::Access;
    return record.format == Format::binpb && record.type != nullptr && record.options != nullptr &&
           &Access::def(*record.type) == Access::source(message_).type &&
           projection_.parse(record.bytes, message_,
                             {record.options->allow_partial, false, record.options->limits});
  }

  [[gnu::noinline]] Result<bool> decode_and_test(const ScanRecord& record) {
    if (const Result<void> parsed = record.decode(message_, projection_); !parsed) [[unlikely]] {
      const bool is_foreign =
          record.type != nullptr && record.type->full_name() != projection_.type().full_name();
      return fall_back(is_foreign ? options_.on_evaluation_error : options_.on_parse_error, record,
                       parsed.error());
    }
    if (test_ != nullptr) return test_->holds(message_);
    return evaluate(record);
  }

  Result<bool> evaluate(const ScanRecord& record) {
    Result<bool> matches = reads_log_ ? query_.matches(message_, arena_, log_values(record))
                                      : query_.matches(message_, arena_);
    if (!matches) [[unlikely]] {
      matches = fail(record, matches.error());
    }
    return matches;
  }

  static Result<bool> fall_back(const FilterFallback& fallback, const ScanRecord& record,
                                const Error& error) {
    return fallback ? fallback(record, error) : error;
  }

  /// The error's line and column are the expression's, which must not pass for the file's.
  [[gnu::cold]] Result<bool> fail(const ScanRecord& record, const Error& error) const {
    const Error worded(error.code(), fmt::format("in the filter: {}", error.message()), {},
                       error.hint());
    return fall_back(options_.on_evaluation_error, record, record.place(worded));
  }

  Query query_;
  Projection projection_;
  const detail::cel::RecordTest* test_;
  FilterOptions options_;
  bool reads_log_;
  DynamicMessage message_;
  QueryArena arena_;
};

}  // namespace

std::vector<QueryVariable> log_variables(const MessageType& type) {
  const auto free_name = [&](const std::string& name) {
    return type.find_field(name) ? "mcap_" + name : name;
  };
  return {{free_name("topic"), "string"}, {free_name("log_time"), "google.protobuf.Timestamp"}};
}

std::array<QueryValue, 2> log_values(const Record& record) {
  constexpr std::uint64_t second = 1'000'000'000;
  const std::uint64_t time = record.log_time.value_or(0);
  return {record.log_time ? record.topic : "",
          QueryValue::timestamp({static_cast<std::int64_t>(time / second),
                                 static_cast<std::int32_t>(time % second)})};
}

std::function<RecordFilter()> filter_by(const Query& query, FilterOptions options) {
  return [query, projection = query.projection(), options = std::move(options)] {
    return RecordFilter(QueryFilter(query, projection, options));
  };
}

}  // namespace dynmsg

#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <dynmsg/export.hpp>
#include <dynmsg/message.hpp>
#include <dynmsg/projection.hpp>
#include <dynmsg/query_value.hpp>
#include <dynmsg/result.hpp>
#include <dynmsg/schema.hpp>

// Expressions in CEL, the Common Expression Language. Part of the library `dynmsg-query`.
//
// Types are written as CEL writes them: `bool`, `int`, `uint`, `double`, `string`, `bytes`,
// `null_type`, `type`, `list(int)`, `map(string, dyn)`, a message's full name such as
// `google.protobuf.Timestamp`, or `dyn` for any. In a function, a capital letter stands for any one
// type.

namespace dynmsg {

namespace detail::cel {
struct Plan;
}  // namespace detail::cel

/// Bounds on an expression. Passing one gives `ErrorCode::limit_exceeded`, which no `||` hides.
struct QueryLimits {
  /// Bytes of text.
  std::size_t max_length = 100'000;
  /// Levels of nesting, in the text and in values. Values above 1,000 count as 1,000.
  std::size_t max_depth = 250;
  /// Steps of one evaluation. A step is about one operation in a loop, or a few bytes of text.
  std::uint64_t max_cost = 100'000'000;
  /// Bytes of the strings, lists, maps and messages that one evaluation makes.
  std::size_t max_memory = std::size_t{128} << 20;
};

/// A variable that the host gives a value to at each evaluation. Its name may have dots.
struct QueryVariable {
  std::string name;
  std::string type = "dyn";
};

/// One overload of a function of the host's. Overloads are tried in order, before CEL's own.
struct QueryFunction {
  std::string name;
  /// At most 8. The arguments are of these kinds, but the elements of a list or map may be of any.
  std::vector<std::string> parameters{};
  std::string result = "dyn";
  /// Called by every thread that evaluates. What it makes goes into the arena, which it must not
  /// clear. An error that it returns is one of CEL's, which `||` and `&&` can absorb.
  std::function<Result<QueryValue>(std::span<const QueryValue>, QueryArena&)> call{};
  /// Written `first.name(rest)`.
  bool is_member = false;
};

/// How to compile an expression.
struct QueryOptions {
  /// They hide fields of the same name.
  std::vector<QueryVariable> variables{};
  std::vector<QueryFunction> functions{};
  /// The type that the expression must have, such as `bool` for a filter.
  std::string result_type = "dyn";
  /// The scope in which names are looked up, from the inside out. By default the record's type.
  std::optional<std::string> container{};
  /// If the whole expression is a plain path, such as `a.b[0].c["key"]`, give null where a field
  /// with presence is unset or a key or index is absent, and not a default or an error.
  bool null_if_absent = false;
  /// If false, wrong types and unknown names are errors only when they are evaluated.
  bool check = true;
  /// Make each enum a type of its own, where otherwise its values are `int`s.
  bool strong_enums = false;
  QueryLimits limits{};
};

/// A value together with what its evaluation made. It may still refer to the record and variables.
class QueryResult : public QueryValue {
 private:
  QueryArena arena_;
  std::shared_ptr<const detail::cel::Plan> plan_;

  friend class Query;
};

/// An expression that is parsed, checked and planned. It is immutable, cheap to copy and safe to
/// share between threads, and keeps its schema alive.
///
/// Evaluation fails as CEL says, such as on an absent key or an overflow, with the line and column
/// in the expression. It throws if the record is not of the query's type, or unless there is a
/// value for each of `QueryOptions::variables`, in their order.
class DYNMSG_API Query {
 public:
  /// An expression in which `this` is a record of `type`, and each of its fields is a variable.
  /// The error has a line and a column, and suggests the nearest name.
  [[nodiscard]] static Result<Query> compile(const MessageType& type, std::string_view text,
                                             const QueryOptions& options = {});
  /// An expression without a record, over the host's variables and the schema's types.
  [[nodiscard]] static Result<Query> compile(const Schema& schema, std::string_view text,
                                             const QueryOptions& options = {});

  // Moving copies, so that no query is ever hollow.
  Query(const Query& other) noexcept;
  Query& operator=(const Query& other) noexcept;
  ~Query();

  /// Whether the expression is true. Fails if it gives no bool.
  [[nodiscard]] Result<bool> matches(MessageArg record) const;
  /// The same, with room to work in, which it leaves as it was. For loops: it stops allocating.
  [[nodiscard]] Result<bool> matches(MessageArg record, QueryArena& arena,
                                     std::span<const QueryValue> variables = {}) const;

  [[nodiscard]] Result<QueryResult> evaluate(MessageArg record) const;
  /// The value is valid while the query, the record and the variables are, until `arena` is
  /// cleared.
  [[nodiscard]] Result<QueryValue> evaluate(MessageArg record, QueryArena& arena,
                                            std::span<const QueryValue> variables = {}) const;
  /// For a query without a record.
  [[nodiscard]] Result<QueryValue> evaluate(QueryArena& arena,
                                            std::span<const QueryValue> variables = {}) const;

  /// The type that checking found. This and the next two live as long as the query or a copy of it.
  [[nodiscard]] const std::string& result_type() const noexcept;
  [[nodiscard]] const std::string& text() const noexcept;
  /// The parts of a record that the expression reads, for `Projection::compile`. Join those of
  /// several queries to parse once for all of them.
  [[nodiscard]] const std::vector<std::string>& paths() const noexcept;
  /// How many `QueryOptions::variables` it was compiled with.
  [[nodiscard]] std::size_t variable_count() const noexcept;
  /// Parses only those parts. Each call compiles it anew. Throws if the query has no record.
  [[nodiscard]] Projection projection() const;

 private:
  explicit Query(std::shared_ptr<const detail::cel::Plan> plan) noexcept;
  std::shared_ptr<const detail::cel::Plan> plan_;

  friend detail::cel::Plan;
};

/// Two lines for a terminal: the line of `expression` that an error of `Query` names, and a caret
/// under its column. Empty if the error has no line.
[[nodiscard]] DYNMSG_API std::string caret_lines(std::string_view expression, const Error& error);

}  // namespace dynmsg

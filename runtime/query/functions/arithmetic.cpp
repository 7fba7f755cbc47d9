#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <type_traits>

#include <fmt/format.h>

#include "runtime/query/functions/overload.hpp"
#include "runtime/query/value/time.hpp"

namespace dynmsg::detail::cel {
namespace {

QueryValue overflow(Frame& frame) {
  return frame.fail(ErrorCode::out_of_range, "integer overflow");
}

template <class T, char Operator>
QueryValue integer_arithmetic(Frame& frame, Arguments arguments) {
  const auto left = arguments[0].as<T>();
  const auto right = arguments[1].as<T>();
  T result = 0;
  if constexpr (Operator == '+') {
    if (__builtin_add_overflow(left, right, &result)) return overflow(frame);
  } else if constexpr (Operator == '-') {
    if (__builtin_sub_overflow(left, right, &result)) return overflow(frame);
  } else if constexpr (Operator == '*') {
    if (__builtin_mul_overflow(left, right, &result)) return overflow(frame);
  } else {
    if (right == 0) return frame.fail(ErrorCode::invalid_argument, "division by zero");
    if constexpr (std::is_signed_v<T>) {
      if (left == std::numeric_limits<T>::min() && right == -1) {
        return Operator == '/' ? overflow(frame) : result;
      }
    }
    result = Operator == '/' ? left / right : left % right;
  }
  return result;
}

template <class Operation>
QueryValue double_arithmetic(Frame&, Arguments arguments) {
  return Operation()(arguments[0].as<double>(), arguments[1].as<double>());
}

template <QueryKind Kind, int Sign>
QueryValue time_arithmetic(Frame& frame, Arguments arguments) {
  const auto result =
      time_from(Kind, nanoseconds_of(arguments[0]) + Sign * nanoseconds_of(arguments[1]));
  if (result) return *result;
  return frame.fail(ErrorCode::out_of_range, fmt::format("the {} is out of range", name_of(Kind)));
}

QueryValue negate_int(Frame& frame, Arguments arguments) {
  const std::int64_t number = int_of(arguments[0]);
  return number == std::numeric_limits<std::int64_t>::min() ? overflow(frame) : -number;
}

QueryValue concatenate_text(Frame& frame, Arguments arguments) {
  const std::string_view left = text_of(arguments[0]);
  const std::string_view right = text_of(arguments[1]);
  char* joined = frame.allocate<char>(left.size() + right.size());
  right.copy(joined + left.copy(joined, left.size()), right.size());
  return Values::span(arguments[0].kind(), joined, left.size() + right.size());
}

QueryValue concatenate_lists(Frame& frame, Arguments arguments) {
  auto* const joined = frame.allocate<QueryValue>(arguments[0].size() + arguments[1].size());
  std::size_t count = 0;
  for (const QueryValue& list : arguments) {
    for (std::size_t index = 0, size = list.size(); index < size; ++index) {
      std::construct_at(joined + count++, element_at(list, index));
    }
  }
  return Values::span(QueryKind::list, joined, count);
}

}  // namespace

std::span<const Overload> arithmetic_overloads() {
  using enum CallStyle;
  using enum QueryKind;
  using std::int64_t;
  using std::uint64_t;
  static constexpr Overload overloads[] = {
      {"+", global, "int, int", "int", integer_arithmetic<int64_t, '+'>},
      {"-", global, "int, int", "int", integer_arithmetic<int64_t, '-'>},
      {"*", global, "int, int", "int", integer_arithmetic<int64_t, '*'>},
      {"/", global, "int, int", "int", integer_arithmetic<int64_t, '/'>},
      {"%", global, "int, int", "int", integer_arithmetic<int64_t, '%'>},
      {"+", global, "uint, uint", "uint", integer_arithmetic<uint64_t, '+'>},
      {"-", global, "uint, uint", "uint", integer_arithmetic<uint64_t, '-'>},
      {"*", global, "uint, uint", "uint", integer_arithmetic<uint64_t, '*'>},
      {"/", global, "uint, uint", "uint", integer_arithmetic<uint64_t, '/'>},
      {"%", global, "uint, uint", "uint", integer_arithmetic<uint64_t, '%'>},
      {"+", global, "double, double", "double", double_arithmetic<std::plus<>>},
      {"-", global, "double, double", "double", double_arithmetic<std::minus<>>},
      {"*", global, "double, double", "double", double_arithmetic<std::multiplies<>>},
      {"/", global, "double, double", "double", double_arithmetic<std::divides<>>},
      {"+", global, "string, string", "string", concatenate_text},
      {"+", global, "bytes, bytes", "bytes", concatenate_text},
      {"+", global, "list(A), list(A)", "list(A)", concatenate_lists},
      {"+", global, "timestamp, duration", "timestamp", time_arithmetic<timestamp, 1>},
      {"+", global, "duration, timestamp", "timestamp", time_arithmetic<timestamp, 1>},
      {"+", global, "duration, duration", "duration", time_arithmetic<duration, 1>},
      {"-", global, "timestamp, duration", "timestamp", time_arithmetic<timestamp, -1>},
      {"-", global, "timestamp, timestamp", "duration", time_arithmetic<duration, -1>},
      {"-", global, "duration, duration", "duration", time_arithmetic<duration, -1>},
      {"-", global, "int", "int", negate_int},
      {"-", global, "double", "double",
       [](Frame&, Arguments arguments) { return QueryValue(-arguments[0].as<double>()); }},
      {"!", global, "bool", "bool",
       [](Frame&, Arguments arguments) { return QueryValue(!arguments[0].as<bool>()); }},
  };
  return overloads;
}

}  // namespace dynmsg::detail::cel

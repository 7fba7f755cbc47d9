#include "runtime/rules/functions.hpp"

#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "runtime/query/functions/overload.hpp"
#include "runtime/rules/addresses.hpp"
#include "runtime/rules/native_check.hpp"

namespace dynmsg::detail::rules {
namespace {

using cel::Arguments;
using cel::text_of;

/// The optional argument of type `T`, or zero.
template <class T>
T optional_argument(Arguments arguments) {
  for (const QueryValue& argument : arguments.subspan(1)) {
    if (argument.kind() == QueryValue(T{}).kind()) return argument.as<T>();
  }
  return {};
}

bool call_is_inf(Arguments arguments) {
  const auto number = arguments[0].as<double>();
  const auto sign = optional_argument<std::int64_t>(arguments);
  return std::isinf(number) && (sign == 0 || (sign > 0) == (number > 0));
}

bool call_is_ip(Arguments arguments) {
  return is_ip(text_of(arguments[0]), optional_argument<std::int64_t>(arguments));
}

bool call_is_ip_prefix(Arguments arguments) {
  return is_ip_prefix(text_of(arguments[0]), optional_argument<std::int64_t>(arguments),
                      optional_argument<bool>(arguments));
}

Result<QueryValue> call_unique(Arguments arguments, QueryArena& arena) {
  if (const auto verdict = is_unique(arguments[0], arena)) return QueryValue(*verdict);
  return Error(ErrorCode::type_mismatch, "unique() cannot compare messages, lists or maps");
}

Result<QueryValue> call_get_field(Arguments arguments, QueryArena& /*arena*/) {
  if (arguments[0].kind() != QueryKind::message) {
    return Error(ErrorCode::type_mismatch, "getField() takes a message");
  }
  const auto message = arguments[0].as<MessageView>();
  const MessageType type = message.type();
  if (const auto field = type.find_field(text_of(arguments[1]))) {
    return cel::FieldReader(*field).read(message);
  }
  return Error(ErrorCode::not_found,
               fmt::format("{} has no field \"{}\"", type.full_name(), text_of(arguments[1])));
}

}  // namespace

std::vector<QueryFunction> rule_functions() {
  std::vector<QueryFunction> all;
  const auto add = [&](const char* name, std::vector<std::string> types, bool (*test)(Arguments)) {
    const auto call = [test](Arguments arguments, QueryArena&) -> Result<QueryValue> {
      return QueryValue(test(arguments));
    };
    all.push_back({name, std::move(types), "bool", call, true});
  };
  add("isNan", {"double"}, [](Arguments given) { return std::isnan(given[0].as<double>()); });
  add("isInf", {"double"}, call_is_inf);
  add("isInf", {"double", "int"}, call_is_inf);
  add("isHostname", {"string"}, [](Arguments given) { return is_hostname(text_of(given[0])); });
  add("isEmail", {"string"}, [](Arguments given) { return is_email(text_of(given[0])); });
  add("isUri", {"string"}, [](Arguments given) { return is_uri(text_of(given[0])); });
  add("isUriRef", {"string"}, [](Arguments given) { return is_uri_reference(text_of(given[0])); });
  add("isHostAndPort", {"string", "bool"},
      [](Arguments given) { return is_host_and_port(text_of(given[0]), given[1].as<bool>()); });
  add("isIp", {"string"}, call_is_ip);
  add("isIp", {"string", "int"}, call_is_ip);
  add("isIpPrefix", {"string"}, call_is_ip_prefix);
  add("isIpPrefix", {"string", "int"}, call_is_ip_prefix);
  add("isIpPrefix", {"string", "bool"}, call_is_ip_prefix);
  add("isIpPrefix", {"string", "int", "bool"}, call_is_ip_prefix);
  add("contains", {"bytes", "bytes"},
      [](Arguments given) { return contains_text(text_of(given[0]), text_of(given[1])); });
  add("startsWith", {"bytes", "bytes"},
      [](Arguments given) { return text_of(given[0]).starts_with(text_of(given[1])); });
  add("endsWith", {"bytes", "bytes"},
      [](Arguments given) { return text_of(given[0]).ends_with(text_of(given[1])); });
  for (const char* element : {"bool", "int", "uint", "double", "string", "bytes",
                              "google.protobuf.Timestamp", "google.protobuf.Duration"}) {
    all.push_back({"unique", {fmt::format("list({})", element)}, "bool", call_unique, true});
  }
  all.push_back({"getField", {"dyn", "string"}, "dyn", call_get_field, false});
  return all;
}

}  // namespace dynmsg::detail::rules

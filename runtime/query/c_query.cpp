#include <string>
#include <string_view>

#include <fmt/format.h>

#include <dynmsg/query.h>
#include <dynmsg/c_bridge.hpp>
#include <dynmsg/query.hpp>

#include "runtime/query/c_limits.hpp"
#include "runtime/query/value/print.hpp"

struct dynmsg_query {
  dynmsg::Query query;
  dynmsg::Projection projection;
};

struct dynmsg_query_result {
  dynmsg::QueryResult value;
  std::string json;
};

namespace dynmsg::detail::cel {
namespace {

dynmsg_value value_for_c(const QueryValue& value) {
  switch (value.kind()) {
    case QueryKind::null: return {};
    case QueryKind::boolean: return dynmsg_bool(value.as<bool>());
    case QueryKind::signed_integer: return dynmsg_int(value.as<std::int64_t>());
    case QueryKind::unsigned_integer: return dynmsg_uint(value.as<std::uint64_t>());
    case QueryKind::float64: return dynmsg_double(value.as<double>());
    case QueryKind::message: return dynmsg_submessage(lend_to_c(value.as<MessageView>()));
    case QueryKind::string:
    case QueryKind::bytes: {
      const auto content = value.as<std::string_view>();
      dynmsg_value text = dynmsg_bytes(content.data(), content.size());
      if (value.kind() == QueryKind::string) text.kind = DYNMSG_STRING;
      return text;
    }
    default:
      raise({ErrorCode::type_mismatch,
             fmt::format("a dynmsg_value cannot hold a value of type {}", type_name(value)),
             {},
             "use dynmsg_query_result_json"});
  }
}

}  // namespace
}  // namespace dynmsg::detail::cel

using dynmsg::borrow_from_c;
using dynmsg::detail::not_null;
using dynmsg::detail::produce;

dynmsg_error* dynmsg_query_compile(const dynmsg_type* type, const char* expression,
                                   const dynmsg_query_options* options, dynmsg_query** query) {
  return produce(query, [&] {
    const dynmsg::QueryOptions chosen{.limits = dynmsg::detail::cel::limits_from_c(options)};
    const dynmsg::Query compiled =
        dynmsg::Query::compile(borrow_from_c(type), not_null(expression, "the expression"), chosen)
            .value();
    return new dynmsg_query{compiled, compiled.projection()};
  });
}

void dynmsg_query_free(dynmsg_query* query) { delete query; }

const char* dynmsg_query_type(const dynmsg_query* query) {
  return query != nullptr ? query->query.result_type().c_str() : "";
}

dynmsg_error* dynmsg_query_parse(const dynmsg_query* query, dynmsg_message* record,
                                 const void* data, size_t size,
                                 const dynmsg_decode_options* options) {
  using namespace dynmsg::detail;
  return guarded([&] {
    const dynmsg::Projection& projection = not_null(query, "the query")->projection;
    const dynmsg::DecodeOptions chosen = decode_options_at(options);
    const dynmsg::ParseOptions parsing{.allow_partial = chosen.allow_partial,
                                       .limits = chosen.limits};
    projection.parse(bytes_at(data, size), borrow_from_c(record), parsing).value();
    drop_unknown_if_asked(borrow_from_c(record), dynmsg::Format::binpb, chosen);
  });
}

dynmsg_error* dynmsg_query_matches(const dynmsg_query* query, dynmsg_view record, bool* matches) {
  return produce(matches, [&] {
    return not_null(query, "the query")->query.matches(borrow_from_c(record)).value();
  });
}

dynmsg_error* dynmsg_query_evaluate(const dynmsg_query* query, dynmsg_view record,
                                    dynmsg_query_result** result) {
  return produce(result, [&] {
    return new dynmsg_query_result{
        not_null(query, "the query")->query.evaluate(borrow_from_c(record)).value(), ""};
  });
}

dynmsg_error* dynmsg_query_result_value(const dynmsg_query_result* result, dynmsg_value* value) {
  return produce(value, [&] {
    return dynmsg::detail::cel::value_for_c(not_null(result, "the result")->value);
  });
}

dynmsg_error* dynmsg_query_result_json(dynmsg_query_result* result, const char** json) {
  return produce(json, [&] {
    if (not_null(result, "the result")->json.empty())
      dynmsg::append_json(result->json, result->value).value();
    return result->json.c_str();
  });
}

void dynmsg_query_result_free(dynmsg_query_result* result) { delete result; }

#ifndef DYNMSG_QUERY_H
#define DYNMSG_QUERY_H

// Expressions in CEL, for C. Part of the library `dynmsg-query`. The rules at the top of `dynmsg.h`
// hold here too.

#include <dynmsg/dynmsg.h>

#ifdef __cplusplus
extern "C" {
#endif

/// A compiled expression. It holds its schema, and any number of threads may use it.
typedef struct dynmsg_query dynmsg_query;
/// The value of one evaluation. It may refer to the record, which must stay unchanged while the
/// result is read. It may outlive the query. One thread may use it at a time.
typedef struct dynmsg_query_result dynmsg_query_result;

/// The limits of an expression, as in `dynmsg::QueryLimits`.
typedef struct dynmsg_query_options {
  size_t struct_size;
  size_t max_length;  ///< Bytes of text.
  size_t max_depth;   ///< Levels of nesting.
  uint64_t max_cost;  ///< Steps of one evaluation.
  size_t max_memory;  ///< Bytes that one evaluation may make.
} dynmsg_query_options;

/// Compiles an expression in which `this` is a record of `type`, and each of its fields is a
/// variable. The error has a line and a column, and suggests the nearest name.
DYNMSG_C_RESULT dynmsg_error* dynmsg_query_compile(const dynmsg_type* type, const char* expression,
                                                   const dynmsg_query_options* options,
                                                   dynmsg_query** query);
/// Does nothing to null.
DYNMSG_C_API void dynmsg_query_free(dynmsg_query* query);
/// The type that checking found, such as `list(int)`; empty for null. Lives as long as the query.
DYNMSG_C_API const char* dynmsg_query_type(const dynmsg_query* query);

/// As `dynmsg_decode` of the wire format, but it reads only the fields that the expression needs.
/// What is skipped is not checked. Fails unless `record` is of the query's type.
DYNMSG_C_RESULT dynmsg_error* dynmsg_query_parse(const dynmsg_query* query, dynmsg_message* record,
                                                 const void* data, size_t size,
                                                 const dynmsg_decode_options* options);

/// Whether the expression is true. Fails if it gives no bool, or as `dynmsg_query_evaluate` does.
DYNMSG_C_RESULT dynmsg_error* dynmsg_query_matches(const dynmsg_query* query, dynmsg_view record,
                                                   bool* matches);
/// Fails as CEL says, such as on an absent key or an overflow, or on passing a limit.
DYNMSG_C_RESULT dynmsg_error* dynmsg_query_evaluate(const dynmsg_query* query, dynmsg_view record,
                                                    dynmsg_query_result** result);

/// A bool, number, string, bytes or message, which lives as long as the result. Null has the kind
/// `DYNMSG_NONE`. Fails on a list, map, timestamp, duration or type: read those as JSON.
DYNMSG_C_RESULT dynmsg_error* dynmsg_query_result_value(const dynmsg_query_result* result,
                                                        dynmsg_value* value);
/// Any value, as one line of JSON that lives as long as the result.
DYNMSG_C_RESULT dynmsg_error* dynmsg_query_result_json(dynmsg_query_result* result,
                                                       const char** json);
/// Does nothing to null.
DYNMSG_C_API void dynmsg_query_result_free(dynmsg_query_result* result);

#ifdef __cplusplus
}
#endif

#endif

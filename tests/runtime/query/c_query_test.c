#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <dynmsg/query.h>

#define CHECK(condition) check(condition, #condition, __LINE__)
#define SUCCEEDS(call) CHECK(code_of(call) == DYNMSG_OK)

static void check(bool holds, const char* text, int line) {
  if (holds) return;
  fprintf(stderr, "line %d: %s\n", line, text);
  exit(1);
}

static int code_of(dynmsg_error* error) {
  const int code = dynmsg_error_code(error);
  dynmsg_error_free(error);
  return code;
}

// A library.Book with the title "Emma" and the year 1815.
static const char book_bytes[] =
    "\x0a\x04"
    "Emma"
    "\x18\x97\x0e";

static void filter_on_a_projection(const dynmsg_type* type) {
  dynmsg_query* query = NULL;
  dynmsg_query* has_title = NULL;
  dynmsg_message* book = NULL;
  bool matches = false;
  SUCCEEDS(dynmsg_query_compile(type, "year < 1900", NULL, &query));
  SUCCEEDS(dynmsg_query_compile(type, "title != ''", NULL, &has_title));
  SUCCEEDS(dynmsg_message_new(type, &book));
  SUCCEEDS(dynmsg_query_parse(query, book, book_bytes, sizeof book_bytes - 1, NULL));
  SUCCEEDS(dynmsg_query_matches(query, dynmsg_message_view(book), &matches));
  CHECK(matches);
  SUCCEEDS(dynmsg_query_matches(has_title, dynmsg_message_view(book), &matches));
  CHECK(!matches);
  CHECK(code_of(dynmsg_query_parse(query, book, "\x18", 1, NULL)) == DYNMSG_TRUNCATED);
  const dynmsg_decode_options small = {.struct_size = sizeof small, .max_size = 8};
  CHECK(code_of(dynmsg_query_parse(query, book, book_bytes, 9, &small)) == DYNMSG_LIMIT_EXCEEDED);
  CHECK(code_of(dynmsg_query_parse(query, NULL, "", 0, NULL)) == DYNMSG_INVALID_ARGUMENT);
  dynmsg_message_free(book);
  dynmsg_query_free(has_title);
  dynmsg_query_free(query);
}

static dynmsg_query_result* result_of(const dynmsg_type* type, const char* expression,
                                      dynmsg_message** book) {
  dynmsg_query* query = NULL;
  dynmsg_query_result* result = NULL;
  SUCCEEDS(dynmsg_query_compile(type, expression, NULL, &query));
  SUCCEEDS(dynmsg_message_new(type, book));
  SUCCEEDS(dynmsg_query_parse(query, *book, book_bytes, sizeof book_bytes - 1, NULL));
  SUCCEEDS(dynmsg_query_evaluate(query, dynmsg_message_view(*book), &result));
  dynmsg_query_free(query);
  return result;
}

static void read_results(const dynmsg_type* type) {
  dynmsg_message* book = NULL;
  dynmsg_value value;
  dynmsg_query_result* result = result_of(type, "title + '!'", &book);
  SUCCEEDS(dynmsg_query_result_value(result, &value));
  CHECK(value.kind == DYNMSG_STRING && value.as.text.size == 5);
  CHECK(memcmp(value.as.text.data, "Emma!", 5) == 0);
  dynmsg_query_result_free(result);
  dynmsg_message_free(book);

  const char* json = NULL;
  result = result_of(type, "[year, Genre.FICTION]", &book);
  CHECK(code_of(dynmsg_query_result_value(result, &value)) == DYNMSG_TYPE_MISMATCH);
  SUCCEEDS(dynmsg_query_result_json(result, &json));
  CHECK(strcmp(json, "[1815,\"FICTION\"]") == 0);
  dynmsg_query_result_free(result);
  dynmsg_message_free(book);
}

static void refuse_mistakes(const dynmsg_type* type) {
  dynmsg_query* query = NULL;
  dynmsg_error* error = dynmsg_query_compile(type, "yaer > 1", NULL, &query);
  CHECK(query == NULL && strstr(dynmsg_error_text(error), "did you mean year?") != NULL);
  dynmsg_error_free(error);

  const dynmsg_query_options limits = {.struct_size = sizeof limits, .max_length = 4};
  CHECK(code_of(dynmsg_query_compile(type, "title", &limits, &query)) == DYNMSG_LIMIT_EXCEEDED);
  CHECK(code_of(dynmsg_query_compile(type, NULL, NULL, &query)) == DYNMSG_INVALID_ARGUMENT);
  CHECK(code_of(dynmsg_query_compile(NULL, "1", NULL, &query)) == DYNMSG_INVALID_ARGUMENT);
  SUCCEEDS(dynmsg_query_compile(type, "year", &limits, &query));
  CHECK(strcmp(dynmsg_query_type(query), "int") == 0);

  bool matches = true;
  const dynmsg_view none = {{NULL, NULL}};
  CHECK(code_of(dynmsg_query_matches(query, none, &matches)) == DYNMSG_INVALID_ARGUMENT &&
        !matches);
  dynmsg_query_free(query);
}

int main(int argc, char** argv) {
  dynmsg_schema* schema = NULL;
  const dynmsg_type* type = NULL;
  CHECK(argc == 2);
  SUCCEEDS(dynmsg_schema_load(argv[1], &schema));
  SUCCEEDS(dynmsg_schema_type(schema, "Book", &type));
  filter_on_a_projection(type);
  read_results(type);
  refuse_mistakes(type);
  dynmsg_schema_release(schema);
  return 0;
}

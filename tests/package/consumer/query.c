// Uses dynmsg-query from C.

#include <stdio.h>
#include <stdlib.h>

#include <dynmsg/query.h>

static void check(dynmsg_error* error) {
  if (error == NULL) return;
  fprintf(stderr, "error: %s\n", dynmsg_error_text(error));
  exit(1);
}

int main(void) {
  const char bytes[] = "\x0a\x04perm";
  dynmsg_schema* schema = NULL;
  const dynmsg_type* type = NULL;
  dynmsg_query* query = NULL;
  dynmsg_message* record = NULL;
  bool matches = false;

  check(dynmsg_schema_bundled(&schema));
  check(dynmsg_schema_type(schema, "TransformerArgs", &type));
  check(dynmsg_query_compile(type, "key.startsWith('pe')", NULL, &query));
  check(dynmsg_message_new(type, &record));
  check(dynmsg_query_parse(query, record, bytes, sizeof bytes - 1, NULL));
  check(dynmsg_query_matches(query, dynmsg_message_view(record), &matches));
  puts(matches ? "matches" : "differs");

  dynmsg_message_free(record);
  dynmsg_query_free(query);
  dynmsg_schema_release(schema);
  return 0;
}

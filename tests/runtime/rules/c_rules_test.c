#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <dynmsg/rules.h>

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

static dynmsg_message* signup(const dynmsg_type* type, const char* email, uint64_t age) {
  dynmsg_message* message = NULL;
  const dynmsg_field* field = NULL;
  SUCCEEDS(dynmsg_message_new(type, &message));
  SUCCEEDS(dynmsg_type_field(type, "email", &field));
  SUCCEEDS(dynmsg_set(dynmsg_message_ref(message), field, dynmsg_string(email)));
  SUCCEEDS(dynmsg_type_field(type, "age", &field));
  SUCCEEDS(dynmsg_set(dynmsg_message_ref(message), field, dynmsg_uint(age)));
  return message;
}

static void violations_outlive_the_validator_and_the_message(const dynmsg_type* type) {
  dynmsg_message* message = signup(type, "ada", 200);
  dynmsg_validator* validator = NULL;
  dynmsg_violations* violations = NULL;
  const dynmsg_violation* first = NULL;
  SUCCEEDS(dynmsg_validator_compile(type, NULL, &validator));
  SUCCEEDS(dynmsg_validate(validator, dynmsg_message_view(message), NULL, &violations));
  SUCCEEDS(dynmsg_violations_get(violations, 0, &first));
  CHECK(dynmsg_validator_has_rules(validator));
  dynmsg_validator_free(validator);
  dynmsg_message_free(message);
  CHECK(dynmsg_violations_size(violations) == 2);
  CHECK(strcmp(first->path, "email") == 0 && strcmp(first->rule_id, "string.email") == 0);
  CHECK(strcmp(first->message, "must be a valid email address") == 0 && !first->for_key);
  CHECK(code_of(dynmsg_violations_get(violations, 2, &first)) == DYNMSG_OUT_OF_RANGE);
  dynmsg_violations_free(violations);
}

/// How many violations there are, or else the error's code, negated. Frees the message.
static int outcome(const dynmsg_validator* validator, dynmsg_message* message, size_t most) {
  dynmsg_violations* violations = NULL;
  const dynmsg_validate_options options = {.struct_size = sizeof options, .max_violations = most};
  const int code =
      code_of(dynmsg_validate(validator, dynmsg_message_view(message), &options, &violations));
  const int count = (int)dynmsg_violations_size(violations);
  CHECK((violations == NULL) == (count == 0));
  dynmsg_violations_free(violations);
  dynmsg_message_free(message);
  return code == DYNMSG_OK ? count : -code;
}

static dynmsg_message* chain(const dynmsg_type* type, int depth) {
  const dynmsg_field* guardian = NULL;
  SUCCEEDS(dynmsg_type_field(type, "guardian", &guardian));
  dynmsg_message* top = signup(type, "a@b", 30);
  dynmsg_message* link = signup(type, "a@b", 30);
  dynmsg_ref last = dynmsg_message_ref(top);
  for (; depth > 0; --depth) {
    SUCCEEDS(dynmsg_set(last, guardian, dynmsg_submessage(dynmsg_message_view(link))));
    SUCCEEDS(dynmsg_mutable_message(last, guardian, &last));
  }
  dynmsg_message_free(link);
  return top;
}

static void limits_and_misuse(const dynmsg_schema* schema, const dynmsg_type* type) {
  dynmsg_validator* validator = NULL;
  SUCCEEDS(dynmsg_validator_compile(type, NULL, &validator));
  CHECK(outcome(validator, signup(type, "ada", 200), 1) == 1);
  CHECK(outcome(validator, chain(type, 1000), 0) == 0);
  CHECK(outcome(validator, chain(type, 1001), 0) == -DYNMSG_LIMIT_EXCEEDED);
  CHECK(outcome(NULL, chain(type, 0), 0) == -DYNMSG_INVALID_ARGUMENT);

  const dynmsg_type* other_type = NULL;
  dynmsg_message* other = NULL;
  SUCCEEDS(dynmsg_schema_type(schema, "google.protobuf.Duration", &other_type));
  SUCCEEDS(dynmsg_message_new(other_type, &other));
  CHECK(outcome(validator, other, 0) == -DYNMSG_TYPE_MISMATCH);
  dynmsg_validator_free(validator);
  SUCCEEDS(dynmsg_validator_compile(other_type, NULL, &validator));
  CHECK(!dynmsg_validator_has_rules(validator));
  dynmsg_validator_free(validator);

  // The cost is that of all expressions together.
  const dynmsg_query_options limits = {.struct_size = sizeof limits, .max_cost = 100};
  SUCCEEDS(dynmsg_validator_compile(type, &limits, &validator));
  CHECK(outcome(validator, chain(type, 1), 0) == 0);
  CHECK(outcome(validator, chain(type, 100), 0) == -DYNMSG_LIMIT_EXCEEDED);
  dynmsg_validator_free(validator);
}

static void a_subtree_without_rules_is_not_entered(const dynmsg_schema* schema) {
  const dynmsg_type* type = NULL;
  const dynmsg_field* nested = NULL;
  dynmsg_message* message = NULL;
  dynmsg_validator* validator = NULL;
  SUCCEEDS(dynmsg_schema_type(schema, "Upload", &type));
  SUCCEEDS(dynmsg_validator_compile(type, NULL, &validator));
  SUCCEEDS(dynmsg_message_new(type, &message));
  dynmsg_ref last = dynmsg_message_ref(message);
  // Entering it would pass the limit on depth.
  for (int depth = 0; depth < 1100; ++depth) {
    SUCCEEDS(dynmsg_type_of(last.view, &type));
    SUCCEEDS(dynmsg_type_field(type, "folder", &nested));
    SUCCEEDS(dynmsg_mutable_message(last, nested, &last));
  }
  CHECK(outcome(validator, message, 0) == 0);
  dynmsg_validator_free(validator);
}

int main(int argc, char** argv) {
  CHECK(argc == 2);
  dynmsg_schema* schema = NULL;
  const dynmsg_type* type = NULL;
  SUCCEEDS(dynmsg_schema_load(argv[1], &schema));
  SUCCEEDS(dynmsg_schema_type(schema, "Signup", &type));
  violations_outlive_the_validator_and_the_message(type);
  limits_and_misuse(schema, type);
  a_subtree_without_rules_is_not_entered(schema);
  dynmsg_schema_release(schema);
  return 0;
}

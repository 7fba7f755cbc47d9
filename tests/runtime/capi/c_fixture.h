#pragma once

// What the tests in C share. Each program is given the path of orders.proto.

#include <dynmsg/dynmsg.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline void check(bool holds, const char* what, int line) {
  if (holds) return;
  fprintf(stderr, "line %d: failed: %s\n", line, what);
  exit(1);
}

static inline void expect(dynmsg_error* error, int code, const char* part, int line) {
  const char* text = dynmsg_error_text(error);
  check(dynmsg_error_code(error) == code && strstr(text, part), error ? text : "no error", line);
  dynmsg_error_free(error);
}

#define CHECK(condition) check(condition, #condition, __LINE__)
#define OK(call) expect(call, DYNMSG_OK, "", __LINE__)
#define FAILS(call, code, part) expect(call, code, part, __LINE__)
#define REFUSES_NULL(call) FAILS(call, DYNMSG_INVALID_ARGUMENT, " is null")
#define IS_TEXT(actual, literal) \
  CHECK((actual).size == sizeof(literal) - 1 && memcmp((actual).data, literal, (actual).size) == 0)

// Each test gets an empty `Order`.
static dynmsg_schema* schema;
static const dynmsg_type* order_type;
static dynmsg_message* owner;
static dynmsg_ref order;

static inline const dynmsg_type* type_named(const char* name) {
  const dynmsg_type* type;
  OK(dynmsg_schema_type(schema, name, &type));
  return type;
}

static inline const dynmsg_field* field(const char* name) {
  const dynmsg_field* found;
  OK(dynmsg_type_field(order_type, name, &found));
  return found;
}

static inline dynmsg_value get(dynmsg_view message, const char* name) {
  dynmsg_value value;
  OK(dynmsg_get(message, field(name), &value));
  return value;
}

static inline dynmsg_message* from_json(const char* text) {
  dynmsg_message* message;
  OK(dynmsg_from_json(order_type, text, strlen(text), 0, &message));
  return message;
}

static inline bool prints_as(dynmsg_view message, uint32_t flags, const char* expected) {
  dynmsg_buffer json;
  OK(dynmsg_to_json(message, flags, &json));
  const bool same = strcmp(json.data, expected) == 0 && json.size == strlen(expected);
  if (!same) fprintf(stderr, "printed %s\n", json.data);
  dynmsg_buffer_free(&json);
  dynmsg_buffer_free(&json);
  return same;
}

static inline int run_tests(const char* orders, void (*const tests[])(void), size_t count) {
  OK(dynmsg_schema_load(orders, &schema));
  order_type = type_named("Order");
  for (size_t i = 0; i < count; ++i) {
    OK(dynmsg_message_new(order_type, &owner));
    order = dynmsg_message_ref(owner);
    tests[i]();
    dynmsg_message_free(owner);
  }
  dynmsg_schema_release(schema);
  return 0;
}

// Paths and differences, from C.

#include <dynmsg/diff.h>
#include <dynmsg/path.h>

#include "c_fixture.h"

static dynmsg_matches* selected(dynmsg_view message, const char* text, uint32_t flags) {
  dynmsg_path* path;
  dynmsg_matches* matches;
  OK(dynmsg_path_compile(order_type, text, NULL, &path));
  OK(dynmsg_path_select(path, message, flags, &matches));
  dynmsg_path_free(path);
  return matches;
}

static const dynmsg_match* match_at(const dynmsg_matches* matches, size_t index) {
  const dynmsg_match* match;
  OK(dynmsg_matches_get(matches, index, &match));
  return match;
}

static void a_path_selects_values_with_their_places(void) {
  dynmsg_message* message = from_json("{\"name\": \"a\", \"parts\": [{}, {\"name\": \"b\"}]}");
  const dynmsg_view view = dynmsg_message_view(message);
  dynmsg_matches* matches = selected(view, "..name", DYNMSG_WITH_PATHS);
  CHECK(dynmsg_matches_size(matches) == 2 && !strcmp(match_at(matches, 1)->path, "parts[1].name"));
  IS_TEXT(match_at(matches, 1)->value.as.text, "b");
  const dynmsg_match* match;
  FAILS(dynmsg_matches_get(matches, 2, &match), DYNMSG_OUT_OF_RANGE, "index 2");
  dynmsg_matches_free(matches);

  CHECK(selected(view, "parts[0].state", 0) == NULL);
  FAILS(dynmsg_matches_get(NULL, 0, &match), DYNMSG_OUT_OF_RANGE, "index 0");
  matches = selected(view, "parts[0].state", DYNMSG_SELECT_DEFAULTS);
  match = match_at(matches, 0);
  CHECK(match->value.kind == DYNMSG_ENUM && match->value.as.integer == 1);
  CHECK(!*match->path && !match->container);
  dynmsg_matches_free(matches);
  dynmsg_message_free(message);

  dynmsg_path* path;
  dynmsg_error* error = dynmsg_path_compile(order_type, "gift.nmae", NULL, &path);
  CHECK(!path && dynmsg_error_place(error)->column == 6);
  FAILS(error, DYNMSG_NOT_FOUND, "did you mean name");
  REFUSES_NULL(dynmsg_path_compile(order_type, NULL, NULL, &path));
}

static void a_whole_list_or_map_comes_with_its_message_and_field(void) {
  dynmsg_message* message = from_json("{\"gift\": {\"sizes\": [4, 5], \"stock\": {\"a\": 6}}}");
  dynmsg_value value;
  dynmsg_matches* matches = selected(dynmsg_message_view(message), "gift.sizes", 0);
  const dynmsg_match* match = match_at(matches, 0);
  OK(dynmsg_list_get(match->value.as.message, match->container, 1, &value));
  CHECK(match->value.kind == DYNMSG_LIST && value.as.integer == 5);
  FAILS(dynmsg_set(order, field("gift"), match->value), DYNMSG_TYPE_MISMATCH, "whole list");
  dynmsg_matches_free(matches);

  matches = selected(dynmsg_message_view(message), "gift.stock", 0);
  match = match_at(matches, 0);
  OK(dynmsg_map_get(match->value.as.message, match->container, dynmsg_string("a"), &value));
  CHECK(match->value.kind == DYNMSG_MAP && value.as.integer == 6);
  dynmsg_matches_free(matches);
  dynmsg_message_free(message);
}

static void a_path_edits_and_counts(void) {
  dynmsg_path* last;
  dynmsg_path* serials;
  size_t count;
  OK(dynmsg_path_compile(order_type, "parts[+]", NULL, &last));
  OK(dynmsg_path_compile(order_type, "parts[*].serial", NULL, &serials));
  OK(dynmsg_path_set_text(last, order, "paid: true", &count));
  OK(dynmsg_path_set_text(last, order, "{}", &count));
  OK(dynmsg_path_set(serials, order, dynmsg_int(3), &count));
  CHECK(count == 2);
  FAILS(dynmsg_path_set(serials, order, dynmsg_int(-1), &count), DYNMSG_OUT_OF_RANGE, "-1");
  CHECK(count == 0);
  CHECK(prints_as(order.view, 0,
                  "{\"parts\":[{\"serial\":\"3\",\"paid\":true},{\"serial\":\"3\"}]}"));
  OK(dynmsg_path_clear(serials, order, &count));
  CHECK(count == 2 && prints_as(order.view, 0, "{\"parts\":[{\"paid\":true},{}]}"));

  dynmsg_message* receipt;
  OK(dynmsg_message_new(type_named("Receipt"), &receipt));
  FAILS(dynmsg_path_clear(serials, dynmsg_message_ref(receipt), &count), DYNMSG_TYPE_MISMATCH, "");
  dynmsg_message_free(receipt);
  dynmsg_path_free(serials);
  dynmsg_path_free(last);
}

#define PACKED(name) "{\"extra\": {\"@type\": \"x/shop.Receipt\", \"name\": \"" name "\"}}"

static void a_path_goes_into_a_payload_on_request(void) {
  dynmsg_message* message = from_json(PACKED("inner"));
  dynmsg_path_options options = {.struct_size = sizeof options, .flags = DYNMSG_UNPACK_ANY};
  dynmsg_path* path;
  dynmsg_matches* matches;
  CHECK(selected(dynmsg_message_view(message), "..name", 0) == NULL);
  OK(dynmsg_path_compile(order_type, "..name", &options, &path));
  OK(dynmsg_path_select(path, dynmsg_message_view(message), 0, &matches));
  dynmsg_path_free(path);
  IS_TEXT(match_at(matches, 0)->value.as.text, "inner");
  dynmsg_matches_free(matches);

  options.max_size = 3;
  OK(dynmsg_path_compile(order_type, "..name", &options, &path));
  FAILS(dynmsg_path_select(path, dynmsg_message_view(message), 0, &matches), DYNMSG_LIMIT_EXCEEDED,
        "");
  dynmsg_path_free(path);
  dynmsg_message_free(message);
}

static const dynmsg_difference* difference_at(const dynmsg_differences* all, size_t index) {
  const dynmsg_difference* difference;
  OK(dynmsg_differences_get(all, index, &difference));
  return difference;
}

static void a_difference_has_its_place_and_both_values(void) {
  dynmsg_message* old = from_json("{\"name\": \"a\", \"gift\": {\"serial\": 1}}");
  dynmsg_message* changed = from_json("{\"gift\": {\"serial\": 2}, \"sizes\": [7]}");
  const dynmsg_view before = dynmsg_message_view(old);
  const dynmsg_view after = dynmsg_message_view(changed);
  dynmsg_differences* all;
  dynmsg_buffer line;
  OK(dynmsg_diff(before, after, NULL, &all));
  OK(dynmsg_differences_text(all, 1, &line));
  IS_TEXT(line, "~ gift.serial: 1 -> 2");
  dynmsg_buffer_free(&line);
  CHECK(dynmsg_differences_size(all) == 3);
  FAILS(dynmsg_differences_text(all, 3, &line), DYNMSG_OUT_OF_RANGE, "index 3");

  const dynmsg_difference* one = difference_at(all, 0);
  CHECK(one->change == DYNMSG_REMOVED && one->after.kind == DYNMSG_NONE && !one->payload_path);
  IS_TEXT(one->before.as.text, "a");
  one = difference_at(all, 1);
  CHECK(one->change == DYNMSG_CHANGED && one->after.as.unsigned_integer == 2 && !*one->old_path);
  one = difference_at(all, 2);
  CHECK(one->change == DYNMSG_ADDED && !strcmp(one->path, "sizes[0]") && !one->before.kind);
  dynmsg_differences_free(all);

  OK(dynmsg_diff(before, before, NULL, &all));
  CHECK(all == NULL && dynmsg_differences_size(all) == 0);
  REFUSES_NULL(dynmsg_diff(before, dynmsg_message_view(NULL), NULL, &all));

  OK(dynmsg_decode(changed, DYNMSG_FORMAT_BINPB, "\xa0\x01\x09", 3, NULL));
  OK(dynmsg_diff(order.view, dynmsg_message_view(changed), NULL, &all));
  CHECK(difference_at(all, 0)->unknown_number == 20);
  CHECK(difference_at(all, 0)->after.as.unsigned_integer == 9);
  dynmsg_differences_free(all);
  dynmsg_message_free(changed);
  dynmsg_message_free(old);
}

static void a_difference_inside_a_payload_keeps_its_values(void) {
  dynmsg_message* old = from_json(PACKED("one"));
  dynmsg_message* changed = from_json(PACKED("two"));
  const dynmsg_diff_options options = {.struct_size = sizeof options, .flags = DYNMSG_UNPACK_ANY};
  dynmsg_differences* all;
  OK(dynmsg_diff(dynmsg_message_view(old), dynmsg_message_view(changed), &options, &all));
  CHECK(!strcmp(difference_at(all, 0)->payload_path, "name"));
  IS_TEXT(difference_at(all, 0)->after.as.text, "two");
  dynmsg_differences_free(all);
  dynmsg_message_free(changed);
  dynmsg_message_free(old);
}

/// How many differences there are, or else the error's code, negated.
static int count_under(dynmsg_diff_options options) {
  dynmsg_message* old = from_json(
      "{\"serial\": 1, \"price\": 100, \"sizes\": [1, 2],"
      " \"parts\": [{\"name\": \"a\"}, {\"name\": \"b\"}]}");
  dynmsg_message* changed = from_json(
      "{\"serial\": 2, \"price\": 101, \"sizes\": [2, 1],"
      " \"parts\": [{\"name\": \"b\"}, {\"name\": \"a\"}]}");
  dynmsg_differences* all;
  options.struct_size = sizeof options;
  dynmsg_error* error =
      dynmsg_diff(dynmsg_message_view(old), dynmsg_message_view(changed), &options, &all);
  const int count = error ? -dynmsg_error_code(error) : (int)dynmsg_differences_size(all);
  dynmsg_error_free(error);
  dynmsg_differences_free(all);
  dynmsg_message_free(changed);
  dynmsg_message_free(old);
  return count;
}

static void options_say_what_is_no_difference(void) {
  typedef dynmsg_diff_options with;
  const char* const paths[] = {"sizes", "serial", "nothing", NULL};
  const dynmsg_list_key by_name = {"parts", "name"};
  // Each swap is a removal and an addition.
  CHECK(count_under((with){0}) == 6);
  CHECK(count_under((with){.max_differences = 2}) == 2);
  CHECK(count_under((with){.ignore = paths, .ignore_count = 2}) == 3);
  CHECK(count_under((with){.sets = paths, .set_count = 1}) == 4);
  CHECK(count_under((with){.keys = &by_name, .key_count = 1}) == 4);
  CHECK(count_under((with){.tolerance = 0.02}) == 6 && count_under((with){.tolerance = 1}) == 5);
  CHECK(count_under((with){.relative_tolerance = 0.02}) == 5);
  CHECK(count_under((with){.ignore = paths, .ignore_count = 3}) == -DYNMSG_NOT_FOUND);
  CHECK(count_under((with){.sets = paths + 3, .set_count = 1}) == -DYNMSG_INVALID_ARGUMENT);
  CHECK(count_under((with){.key_count = 1}) == -DYNMSG_INVALID_ARGUMENT);
}

int main(int argc, char** argv) {
  CHECK(argc == 2);
  void (*const tests[])(void) = {
      a_path_selects_values_with_their_places,
      a_whole_list_or_map_comes_with_its_message_and_field,
      a_path_edits_and_counts,
      a_path_goes_into_a_payload_on_request,
      a_difference_has_its_place_and_both_values,
      a_difference_inside_a_payload_keeps_its_values,
      options_say_what_is_no_difference,
  };
  return run_tests(argv[1], tests, sizeof tests / sizeof *tests);
}

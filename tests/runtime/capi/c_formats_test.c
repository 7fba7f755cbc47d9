// Formats, limits, option structs, errors, arrays and the options of a schema, from C.

#include "c_fixture.h"

static const dynmsg_type* sample_type;
static const char* project_version;

static dynmsg_error* decode(int format, const char* text, const dynmsg_decode_options* options) {
  dynmsg_error* error = dynmsg_decode(owner, format, text, strlen(text), options);
  order = dynmsg_message_ref(owner);
  return error;
}

static bool encodes_as(int format, uint64_t flags, size_t indent, const char* expected) {
  const dynmsg_encode_options options = {
      .struct_size = sizeof options, .flags = flags, .indent = indent};
  dynmsg_buffer bytes;
  OK(dynmsg_encode(order.view, format, &options, &bytes));
  const bool same = bytes.size == strlen(expected) && strcmp(bytes.data, expected) == 0;
  dynmsg_buffer_free(&bytes);
  return same;
}

static void headers_library_and_build_have_one_version(void) {
  char text[40];
  snprintf(text, sizeof text, "%d.%d.%d", DYNMSG_VERSION_MAJOR, DYNMSG_VERSION_MINOR,
           DYNMSG_VERSION_PATCH);
  CHECK(!strcmp(text, project_version) && !strcmp(DYNMSG_VERSION_STRING, project_version));
  CHECK(!strcmp(dynmsg_version_string(), project_version));
  CHECK(dynmsg_version_number() == DYNMSG_VERSION_NUMBER);
#if DYNMSG_VERSION_NUMBER < 2000
#error "0.2.0 has these macros"
#endif
}

static void the_text_format_is_read_and_written(void) {
  dynmsg_message* message;
  dynmsg_buffer text;
  OK(dynmsg_from_text(order_type, "gift <paid: true>", 17, 0, &message));
  OK(dynmsg_to_text(dynmsg_message_view(message), 0, &text));
  IS_TEXT(text, "gift {\n  paid: true\n}\n");
  dynmsg_buffer_free(&text);
  OK(dynmsg_to_text(dynmsg_message_view(message), DYNMSG_SINGLE_LINE, &text));
  IS_TEXT(text, "gift { paid: true }");
  dynmsg_buffer_free(&text);
  dynmsg_message_free(message);
  FAILS(dynmsg_from_text(type_named("Receipt"), "", 0, 0, &message), DYNMSG_MISSING_REQUIRED, "");
  OK(dynmsg_from_text(type_named("Receipt"), NULL, 0, DYNMSG_ALLOW_PARTIAL, &message));
  dynmsg_message_free(message);
}

static void decoding_replaces_the_content_and_bad_data_empties_it(void) {
  OK(decode(DYNMSG_FORMAT_BINPB, "\x50\x07", NULL));
  OK(decode(DYNMSG_FORMAT_BINPB, "\x50\x08", NULL));
  CHECK(prints_as(order.view, 0, "{\"sizes\":[8]}"));
  OK(decode(DYNMSG_FORMAT_JSON, "{\"paid\": true}", NULL));
  CHECK(encodes_as(DYNMSG_FORMAT_BINPB, 0, 0, "\x20\x01"));
  OK(decode(DYNMSG_FORMAT_TXTPB, "seal: '\\x18\\x05'", NULL));

  FAILS(decode(0, "", NULL), DYNMSG_INVALID_ARGUMENT, "0 is no dynmsg_format");
  FAILS(decode(4, "", NULL), DYNMSG_INVALID_ARGUMENT, "4 is no dynmsg_format");
  REFUSES_NULL(dynmsg_decode(owner, DYNMSG_FORMAT_BINPB, NULL, 1, NULL));
  REFUSES_NULL(dynmsg_decode(NULL, DYNMSG_FORMAT_BINPB, "", 0, NULL));
  // The input may lie in the message itself.
  const dynmsg_text seal = get(order.view, "seal").as.text;
  OK(dynmsg_decode(owner, DYNMSG_FORMAT_BINPB, seal.data, seal.size, NULL));
  CHECK(prints_as(dynmsg_message_view(owner), 0, "{\"serial\":\"5\"}"));

  FAILS(decode(DYNMSG_FORMAT_BINPB, "\x20\x01\x18", NULL), DYNMSG_TRUNCATED, "serial");
  CHECK(prints_as(order.view, 0, "{}"));
}

static void flags_shape_what_is_read_and_written(void) {
  const dynmsg_decode_options lenient = {.struct_size = sizeof lenient,
                                         .flags = DYNMSG_IGNORE_UNKNOWN};
  OK(decode(DYNMSG_FORMAT_JSON, "{\"colour\": 1}", &lenient));
  OK(decode(DYNMSG_FORMAT_BINPB, "\xa0\x01\x01\x10\x02", &lenient));
  CHECK(encodes_as(DYNMSG_FORMAT_BINPB, 0, 0, "\x10\x02"));
  CHECK(encodes_as(DYNMSG_FORMAT_JSON, DYNMSG_PROTO_NAMES, 1, "{\n \"item_count\": 1\n}"));
  CHECK(encodes_as(DYNMSG_FORMAT_JSON, DYNMSG_SINGLE_LINE, 1, "{\"itemCount\":1}"));
  CHECK(encodes_as(DYNMSG_FORMAT_TXTPB, DYNMSG_SINGLE_LINE, 0, "item_count: 1"));

  // The keys z and y of `stock`, and the unknown field 20.
  OK(decode(DYNMSG_FORMAT_BINPB, "\x62\x05\x0a\x01z\x10\x01\x62\x05\x0a\x01y\x10\x02\xa0\x01\x01",
            NULL));
  CHECK(encodes_as(DYNMSG_FORMAT_BINPB, DYNMSG_CANONICAL | DYNMSG_IGNORE_UNKNOWN, 0,
                   "\x62\x05\x0a\x01y\x10\x02\x62\x05\x0a\x01z\x10\x01"));
  dynmsg_buffer bytes;
  dynmsg_encode_options wrong = {.struct_size = sizeof wrong, .flags = DYNMSG_IGNORE_UNKNOWN};
  FAILS(dynmsg_encode(order.view, DYNMSG_FORMAT_BINPB, &wrong, &bytes), DYNMSG_INVALID_ARGUMENT,
        "flags 2");
  wrong = (dynmsg_encode_options){.struct_size = sizeof wrong, .indent = SIZE_MAX};
  FAILS(dynmsg_encode(order.view, DYNMSG_FORMAT_JSON, &wrong, &bytes), DYNMSG_OUT_OF_RANGE,
        "indent");
}

static void limits_hold_in_every_format(void) {
  const char* const two_deep[] = {"\x4a\x04\x4a\x02\x20\x01", "{\"gift\":{\"gift\":{}}}",
                                  "gift { gift {} }"};
  for (int format = DYNMSG_FORMAT_BINPB; format <= DYNMSG_FORMAT_TXTPB; ++format) {
    const char* input = two_deep[format - 1];
    dynmsg_decode_options in = {.struct_size = sizeof in, .max_depth = 1};
    FAILS(decode(format, input, &in), DYNMSG_LIMIT_EXCEEDED, "");
    in.max_depth = 2;
    in.max_size = strlen(input) - 1;
    FAILS(decode(format, input, &in), DYNMSG_LIMIT_EXCEEDED, "");
    in.max_size = strlen(input);
    OK(decode(format, input, &in));

    dynmsg_buffer bytes;
    dynmsg_encode_options out = {.struct_size = sizeof out, .max_depth = 1};
    FAILS(dynmsg_encode(order.view, format, &out, &bytes), DYNMSG_LIMIT_EXCEEDED, "");
    out = (dynmsg_encode_options){.struct_size = sizeof out, .max_size = 3};
    FAILS(dynmsg_encode(order.view, format, &out, &bytes), DYNMSG_LIMIT_EXCEEDED, "");
    CHECK(bytes.data == NULL);
  }

  static char parts[20000];
  for (size_t i = 0; i < sizeof parts; i += 2) parts[i] = 0x5a;
  const dynmsg_decode_options small = {.struct_size = sizeof small, .max_memory = 100000};
  FAILS(dynmsg_decode(owner, DYNMSG_FORMAT_BINPB, parts, sizeof parts, &small),
        DYNMSG_LIMIT_EXCEEDED, "memory");
  OK(dynmsg_decode(owner, DYNMSG_FORMAT_BINPB, parts, sizeof parts, NULL));
}

static void options_of_earlier_and_later_releases_are_understood(void) {
  struct {
    dynmsg_decode_options known;
    size_t added;
  } later = {{.struct_size = sizeof later, .max_size = 1}, 0};
  FAILS(decode(DYNMSG_FORMAT_JSON, "{}", &later.known), DYNMSG_LIMIT_EXCEEDED, "");
  later.added = 1;
  FAILS(decode(DYNMSG_FORMAT_JSON, "{}", &later.known), DYNMSG_UNSUPPORTED, "does not have");
  // What lies past the end of a shorter struct is not read.
  later.known.struct_size = offsetof(dynmsg_decode_options, max_size);
  OK(decode(DYNMSG_FORMAT_JSON, "{}", &later.known));

  const size_t wrong[] = {0, 9, SIZE_MAX - 7};
  for (size_t i = 0; i < 3; ++i) {
    later.known.struct_size = wrong[i];
    FAILS(decode(DYNMSG_FORMAT_JSON, "{}", &later.known), DYNMSG_INVALID_ARGUMENT, "struct_size");
  }
}

static void an_error_comes_in_parts(void) {
  dynmsg_error* error = decode(DYNMSG_FORMAT_TXTPB, "gift {\n  nmae: 1 }", NULL);
  const dynmsg_place* place = dynmsg_error_place(error);
  CHECK(place->line == 2 && place->column == 3 && place->record == -1 && !*place->file);
  CHECK(!strcmp(place->path, "gift") && strstr(dynmsg_error_hint(error), "name"));
  CHECK(strstr(dynmsg_error_message(error), "nmae") && !strchr(dynmsg_error_message(error), '\n'));
  dynmsg_error_free(error);

  error = decode(DYNMSG_FORMAT_BINPB, "\x0f", NULL);
  CHECK(dynmsg_error_place(error)->offset == 0 && dynmsg_error_place(error)->line == -1);
  dynmsg_error_free(error);

  error = dynmsg_error_new(DYNMSG_OUT_OF_MEMORY, "");
  CHECK(!strcmp(dynmsg_error_message(error), "out of memory") && !*dynmsg_error_hint(error));
  CHECK(dynmsg_error_place(error)->offset == -1 && !*dynmsg_error_place(NULL)->path);
  CHECK(!*dynmsg_error_message(NULL) && !*dynmsg_error_hint(NULL));
  dynmsg_error_free(error);
}

static const dynmsg_field* sample_field(const char* name) {
  const dynmsg_field* found;
  OK(dynmsg_type_field(sample_type, name, &found));
  return found;
}

static void numbers_go_in_and_out_as_arrays(void) {
  const struct {
    const char* list;
    int type;
    const void* two;
    size_t width;
  } arrays[] = {
      {"bools", DYNMSG_ARRAY_BOOL, (bool[]){true, false}, 1},
      {"ints", DYNMSG_ARRAY_INT32, (int32_t[]){-1, 2}, 4},
      {"longs", DYNMSG_ARRAY_INT64, (int64_t[]){-3, 4}, 8},
      {"unsigned_ints", DYNMSG_ARRAY_UINT32, (uint32_t[]){UINT32_MAX, 5}, 4},
      {"unsigned_longs", DYNMSG_ARRAY_UINT64, (uint64_t[]){6, 7}, 8},
      {"floats", DYNMSG_ARRAY_FLOAT, (float[]){0.5F, 8}, 4},
      {"doubles", DYNMSG_ARRAY_DOUBLE, (double[]){-1.5, 9}, 8},
      {"grades", DYNMSG_ARRAY_INT32, (int32_t[]){2, 1}, 4},
  };
  dynmsg_message* message;
  const void* numbers;
  size_t count;
  OK(dynmsg_message_new(sample_type, &message));
  const dynmsg_ref sample = dynmsg_message_ref(message);
  for (size_t i = 0; i < sizeof arrays / sizeof *arrays; ++i) {
    const dynmsg_field* list = sample_field(arrays[i].list);
    OK(dynmsg_list_add_numbers(sample, list, arrays[i].type, NULL, 0));
    OK(dynmsg_list_numbers(sample.view, list, arrays[i].type, &numbers, &count));
    CHECK(numbers == NULL && count == 0);
    OK(dynmsg_list_add_numbers(sample, list, arrays[i].type, arrays[i].two, 2));
    OK(dynmsg_list_numbers(sample.view, list, arrays[i].type, &numbers, &count));
    CHECK(count == 2 && !memcmp(numbers, arrays[i].two, 2 * arrays[i].width));
    // The array may be the list's own.
    OK(dynmsg_list_add_numbers(sample, list, arrays[i].type, numbers, 1));
    const int other = arrays[i].type % DYNMSG_ARRAY_DOUBLE + 1;
    FAILS(dynmsg_list_numbers(sample.view, list, other, &numbers, &count), DYNMSG_TYPE_MISMATCH,
          arrays[i].list);
    CHECK(numbers == NULL && count == 0);
  }
  const dynmsg_field* grades = sample_field("grades");
  FAILS(dynmsg_list_add_numbers(sample, grades, DYNMSG_ARRAY_INT32, (int32_t[]){1, 3}, 2),
        DYNMSG_OUT_OF_RANGE, "3");
  FAILS(dynmsg_list_add_numbers(sample, grades, 0, NULL, 0), DYNMSG_INVALID_ARGUMENT, "array_type");
  CHECK(prints_as(sample.view, 0,
                  "{\"bools\":[true,false,true],\"ints\":[-1,2,-1],\"longs\":[\"-3\",\"4\",\"-3\"],"
                  "\"unsignedInts\":[4294967295,5,4294967295],"
                  "\"unsignedLongs\":[\"6\",\"7\",\"6\"],\"floats\":[0.5,8,0.5],"
                  "\"doubles\":[-1.5,9,-1.5],\"grades\":[\"HIGH\",\"LOW\",\"HIGH\"]}"));
  dynmsg_message_free(message);
}

/// Frees the options.
static bool option_is(dynmsg_message* options, const char* name, const char* expected) {
  const dynmsg_type* type;
  const dynmsg_field* option;
  dynmsg_value value;
  OK(dynmsg_type_of(dynmsg_message_view(options), &type));
  OK(dynmsg_type_field(type, name, &option));
  OK(dynmsg_get(dynmsg_message_view(options), option, &value));
  const dynmsg_text text = value.as.text;
  const bool same = text.size == strlen(expected) && !memcmp(text.data, expected, text.size);
  dynmsg_message_free(options);
  return same;
}

static void each_element_of_a_schema_has_its_options(void) {
  const dynmsg_field* grades = sample_field("grades");
  dynmsg_message* options;
  OK(dynmsg_file_options(sample_type, &options));
  CHECK(option_is(options, "java_package", "of the file"));
  OK(dynmsg_type_options(sample_type, &options));
  CHECK(option_is(options, "lab.type_label", "of the type"));
  OK(dynmsg_field_options(grades, &options));
  CHECK(option_is(options, "lab.field_label", "of the field"));
  OK(dynmsg_oneof_options(sample_field("site"), &options));
  CHECK(option_is(options, "lab.oneof_label", "of the oneof"));
  OK(dynmsg_enum_options(grades, &options));
  CHECK(option_is(options, "lab.enum_label", "of the enum"));
  OK(dynmsg_enum_value_options(grades, 2, &options));
  CHECK(option_is(options, "lab.value_label", "of the value"));
  OK(dynmsg_enum_value_options(grades, 1, &options));
  CHECK(option_is(options, "lab.value_label", ""));
  FAILS(dynmsg_enum_value_options(grades, 3, &options), DYNMSG_NOT_FOUND, "no value 3");
  FAILS(dynmsg_oneof_options(grades, &options), DYNMSG_NOT_FOUND, "in no oneof");
  FAILS(dynmsg_enum_options(sample_field("site"), &options), DYNMSG_TYPE_MISMATCH, "site");
}

int main(int argc, char** argv) {
  CHECK(argc == 4);
  dynmsg_schema* labelled;
  OK(dynmsg_schema_load(argv[2], &labelled));
  OK(dynmsg_schema_type(labelled, "Sample", &sample_type));
  project_version = argv[3];
  void (*const tests[])(void) = {
      headers_library_and_build_have_one_version,
      the_text_format_is_read_and_written,
      decoding_replaces_the_content_and_bad_data_empties_it,
      flags_shape_what_is_read_and_written,
      limits_hold_in_every_format,
      options_of_earlier_and_later_releases_are_understood,
      an_error_comes_in_parts,
      numbers_go_in_and_out_as_arrays,
      each_element_of_a_schema_has_its_options,
  };
  const int status = run_tests(argv[1], tests, sizeof tests / sizeof *tests);
  dynmsg_schema_release(labelled);
  return status;
}

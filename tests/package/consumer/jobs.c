// Limits, arrays, a stream, a path and a diff, through the installed C headers.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <dynmsg/diff.h>
#include <dynmsg/path.h>
#include <dynmsg/stream.h>

static const dynmsg_field* values;

static void check(dynmsg_error* error) {
  if (!error) return;
  fprintf(stderr, "error: %s\n", dynmsg_error_text(error));
  dynmsg_error_free(error);
  exit(2);
}

static void use(dynmsg_view record) {
  size_t size = 0;
  check(dynmsg_size(record, values, &size));
  printf("a record of %zu numbers\n", size);
}

int main(void) {
  dynmsg_schema* schema = NULL;
  const dynmsg_type* type = NULL;
  check(dynmsg_schema_bundled(&schema));
  check(dynmsg_schema_type(schema, "tensorflow.FloatList", &type));
  check(dynmsg_type_field(type, "value", &values));

  const char* text = "value: [1, 2]";
  dynmsg_message* list = NULL;
  const dynmsg_decode_options limits = {.struct_size = sizeof limits, .max_size = 1 << 20};
  check(dynmsg_message_new(type, &list));
  check(dynmsg_decode(list, DYNMSG_FORMAT_TXTPB, text, strlen(text), &limits));
  const dynmsg_view view = dynmsg_message_view(list);

  const float more[] = {3, 4};
  const void* numbers = NULL;
  size_t count = 0;
  check(dynmsg_list_add_numbers(dynmsg_message_ref(list), values, DYNMSG_ARRAY_FLOAT, more, 2));
  check(dynmsg_list_numbers(view, values, DYNMSG_ARRAY_FLOAT, &numbers, &count));
  if (count != 4 || ((const float*)numbers)[2] != 3) return 1;

  dynmsg_writer* writer = NULL;
  dynmsg_reader* reader = NULL;
  dynmsg_message* record = NULL;
  check(dynmsg_message_new(type, &record));
  check(dynmsg_writer_create("lists.tfrecord.gz", NULL, &writer));
  check(dynmsg_writer_write(writer, view, NULL));
  check(dynmsg_writer_finish(writer));
  dynmsg_writer_free(writer);

  check(dynmsg_reader_open("lists.tfrecord.gz", NULL, &reader));
  for (bool found;;) {
    check(dynmsg_reader_read(reader, record, NULL, &found));
    if (!found) break;
    use(dynmsg_message_view(record));
  }
  dynmsg_reader_free(reader);

  dynmsg_path* last = NULL;
  dynmsg_differences* differences = NULL;
  check(dynmsg_path_compile(type, "value[-1]", NULL, &last));
  check(dynmsg_path_set(last, dynmsg_message_ref(list), dynmsg_double(0.5), &count));
  check(dynmsg_diff(dynmsg_message_view(record), view, NULL, &differences));
  for (size_t i = 0; i < dynmsg_differences_size(differences); ++i) {
    dynmsg_buffer line;
    check(dynmsg_differences_text(differences, i, &line));
    puts(line.data);  // ~ value[3]: 4 -> 0.5
    dynmsg_buffer_free(&line);
  }
  dynmsg_differences_free(differences);

  dynmsg_path_free(last);
  dynmsg_message_free(record);
  dynmsg_message_free(list);
  dynmsg_schema_release(schema);
  return 0;
}

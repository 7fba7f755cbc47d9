// Streams of records, from C. Expected bytes are worked out from each framing's rules.

#define _POSIX_C_SOURCE 200809L  // NOLINT(bugprone-reserved-identifier)

#include <unistd.h>

#include <dynmsg/stream.h>

#include "c_fixture.h"

static const char* log_path;

/// Orders with the serials 1 to `count`.
static void write_orders(dynmsg_writer* writer, int count) {
  for (int serial = 1; serial <= count; ++serial) {
    OK(dynmsg_set(dynmsg_message_ref(owner), field("serial"), dynmsg_int(serial)));
    OK(dynmsg_writer_write(writer, dynmsg_message_view(owner), NULL));
  }
}

/// Frees the reader.
static uint64_t sum_of_serials(dynmsg_reader* reader) {
  uint64_t sum = 0;
  for (bool found;;) {
    OK(dynmsg_reader_read(reader, owner, NULL, &found));
    if (!found) break;
    sum += get(dynmsg_message_view(owner), "serial").as.unsigned_integer;
  }
  dynmsg_reader_free(reader);
  return sum;
}

static void each_framing_has_its_number(void) {
#define CASE(framing, bytes) \
  { framing, bytes, sizeof(bytes) - 1 }
  const struct {
    int framing;
    const char* bytes;
    size_t size;
  } cases[] = {
      CASE(0, "\x18\x01"),
      CASE(DYNMSG_FRAMING_SINGLE, "\x18\x01"),
      CASE(DYNMSG_FRAMING_DELIMITED, "\x02\x18\x01"),
      CASE(DYNMSG_FRAMING_GRPC, "\0\0\0\0\x02\x18\x01"),
      CASE(DYNMSG_FRAMING_LINES, "{\"serial\":\"1\"}\n"),
      CASE(DYNMSG_FRAMING_BE32, "\0\0\0\x02\x18\x01"),
      CASE(DYNMSG_FRAMING_BASE64, "GAE=\n"),
      CASE(DYNMSG_FRAMING_HEX, "1801\n"),
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; ++i) {
    const dynmsg_writer_options out = {.struct_size = sizeof out, .framing = cases[i].framing};
    const dynmsg_reader_options in = {.struct_size = sizeof in, .framing = cases[i].framing};
    dynmsg_writer* writer;
    dynmsg_reader* reader;
    dynmsg_buffer bytes;
    OK(dynmsg_writer_to_bytes(&out, &writer));
    write_orders(writer, 1);
    OK(dynmsg_writer_finish(writer));
    OK(dynmsg_writer_take_bytes(writer, &bytes));
    dynmsg_writer_free(writer);
    CHECK(bytes.size == cases[i].size && !memcmp(bytes.data, cases[i].bytes, bytes.size));
    OK(dynmsg_reader_from_bytes(bytes.data, bytes.size, &in, &reader));
    CHECK(sum_of_serials(reader) == 1);
    dynmsg_buffer_free(&bytes);
  }
}

static void compressed_bytes_are_taken_piece_by_piece(void) {
  const char* const starts[] = {"\x02", "\x1f\x8b", "\x28\xb5\x2f\xfd", "\x78"};
  for (int kind = DYNMSG_COMPRESSION_NONE; kind <= DYNMSG_COMPRESSION_ZLIB; ++kind) {
    const dynmsg_writer_options out = {
        .struct_size = sizeof out, .framing = DYNMSG_FRAMING_DELIMITED, .compression = kind};
    dynmsg_writer* writer;
    char all[200];
    size_t size = 0;
    OK(dynmsg_writer_to_bytes(&out, &writer));
    for (int piece = 0; piece < 2; ++piece) {
      dynmsg_buffer bytes;
      write_orders(writer, 2);
      OK(piece == 0 ? dynmsg_writer_flush(writer) : dynmsg_writer_finish(writer));
      OK(dynmsg_writer_take_bytes(writer, &bytes));
      CHECK(bytes.size > 0 && size + bytes.size <= sizeof all);
      memcpy(all + size, bytes.data, bytes.size);
      size += bytes.size;
      dynmsg_buffer_free(&bytes);
    }
    FAILS(dynmsg_writer_write_record(writer, "", 0), DYNMSG_INVALID_ARGUMENT, "finished");
    dynmsg_writer_free(writer);
    CHECK(!memcmp(all, starts[kind - 1], strlen(starts[kind - 1])));

    const dynmsg_reader_options in = {
        .struct_size = sizeof in, .framing = DYNMSG_FRAMING_DELIMITED, .compression = kind};
    dynmsg_reader* reader;
    OK(dynmsg_reader_from_bytes(all, size, &in, &reader));
    CHECK(sum_of_serials(reader) == 6);
  }
}

static void a_file_appears_when_it_is_finished_and_reading_resumes(void) {
  char folder[] = "/tmp/dynmsg-XXXXXX";
  char path[64];
  CHECK(mkdtemp(folder) != NULL);
  snprintf(path, sizeof path, "%s/orders.tfrecord.gz", folder);
  dynmsg_writer* writer;
  dynmsg_reader* reader;
  dynmsg_buffer token;
  OK(dynmsg_writer_create(path, NULL, &writer));
  write_orders(writer, 1);
  dynmsg_writer_free(writer);
  FAILS(dynmsg_reader_open(path, NULL, &reader), DYNMSG_IO, path);

  OK(dynmsg_writer_create(path, NULL, &writer));
  write_orders(writer, 4);
  OK(dynmsg_writer_finish(writer));
  FAILS(dynmsg_writer_take_bytes(writer, &token), DYNMSG_INVALID_ARGUMENT, "memory");
  dynmsg_writer_free(writer);

  const dynmsg_record* record;
  OK(dynmsg_reader_open(path, NULL, &reader));
  OK(dynmsg_reader_next(reader, &record));
  OK(dynmsg_reader_next(reader, &record));
  IS_TEXT(record->bytes, "\x18\x02");
  CHECK(record->number == 2 && record->offset == 18 && !record->line && !record->topic.size);
  OK(dynmsg_reader_token(reader, &token));
  dynmsg_reader_free(reader);

  const dynmsg_reader_options options = {.struct_size = sizeof options, .resume_token = token.data};
  OK(dynmsg_reader_open(path, &options, &reader));
  dynmsg_buffer_free(&token);
  CHECK(sum_of_serials(reader) == 3 + 4);
  CHECK(unlink(path) == 0 && rmdir(folder) == 0);
}

static void a_flushed_record_arrives_through_a_pipe(void) {
  const dynmsg_writer_options out = {
      .struct_size = sizeof out, .format = DYNMSG_FORMAT_TXTPB, .framing = DYNMSG_FRAMING_LINES};
  const dynmsg_reader_options in = {
      .struct_size = sizeof in, .format = DYNMSG_FORMAT_TXTPB, .framing = DYNMSG_FRAMING_LINES};
  int ends[2];
  dynmsg_writer* writer;
  dynmsg_reader* reader;
  const dynmsg_record* record;
  CHECK(pipe(ends) == 0);
  OK(dynmsg_writer_to_descriptor(ends[1], &out, &writer));
  write_orders(writer, 1);
  OK(dynmsg_writer_flush(writer));
  OK(dynmsg_reader_from_descriptor(ends[0], &in, &reader));
  OK(dynmsg_reader_next(reader, &record));
  IS_TEXT(record->bytes, "serial: 1");
  CHECK(record->line == 1);
  OK(dynmsg_writer_write_record(writer, "serial: 5", 9));
  OK(dynmsg_writer_finish(writer));
  dynmsg_writer_free(writer);
  CHECK(close(ends[1]) == 0 && sum_of_serials(reader) == 5 && close(ends[0]) == 0);
}

static void reading_goes_on_after_a_faulty_record(void) {
  // A cut field, a record that is too large, and one with an unknown field.
  static const char bytes[] = "\x01\x18\x06\x18\x01\x18\x01\x18\x01\x05\x18\x07\xa0\x01\x01";
  const dynmsg_reader_options options = {.struct_size = sizeof options,
                                         .framing = DYNMSG_FRAMING_DELIMITED,
                                         .max_record_size = 5,
                                         .name = "orders"};
  dynmsg_reader* reader;
  bool truth;
  OK(dynmsg_reader_from_bytes(bytes, sizeof bytes - 1, &options, &reader));
  FAILS(dynmsg_reader_read(reader, owner, NULL, &truth), DYNMSG_TRUNCATED, "serial");
  dynmsg_error* error = dynmsg_reader_read(reader, owner, NULL, &truth);
  const dynmsg_place* place = dynmsg_error_place(error);
  CHECK(!strcmp(place->file, "orders") && place->record == 2 && place->offset == 2);
  FAILS(error, DYNMSG_LIMIT_EXCEEDED, "");
  OK(dynmsg_reader_skip_faulty(reader, &truth));
  CHECK(truth);

  const dynmsg_decode_options known = {.struct_size = sizeof known, .flags = DYNMSG_IGNORE_UNKNOWN};
  dynmsg_buffer kept;
  OK(dynmsg_reader_read(reader, owner, &known, &truth));
  OK(dynmsg_serialize(dynmsg_message_view(owner), 0, &kept));
  IS_TEXT(kept, "\x18\x07");
  dynmsg_buffer_free(&kept);
  CHECK(sum_of_serials(reader) == 0);
}

/// Frees the reader.
static int count_of_records(dynmsg_reader* reader) {
  int count = 0;
  for (const dynmsg_record* record;; ++count) {
    OK(dynmsg_reader_next(reader, &record));
    if (!record) break;
  }
  dynmsg_reader_free(reader);
  return count;
}

static void arrays_tombstones_and_topics_are_understood(void) {
  dynmsg_reader* reader;
  dynmsg_reader_options options = {.struct_size = sizeof options, .format = DYNMSG_FORMAT_JSON};
  OK(dynmsg_reader_from_bytes("[{}, {}]", 8, &options, &reader));
  CHECK(count_of_records(reader) == 2);

  options.framing = DYNMSG_FRAMING_BE32;
  options.flags = DYNMSG_ACCEPT_NULL;
  OK(dynmsg_reader_from_bytes(NULL, 0, &options, &reader));
  CHECK(count_of_records(reader) == 0);
  OK(dynmsg_reader_from_bytes("\xff\xff\xff\xff", 4, &options, &reader));
  CHECK(count_of_records(reader) == 1);

  const char* const topics[] = {"/returned"};
  const dynmsg_record* record;
  options = (dynmsg_reader_options){.struct_size = sizeof options, .topics = topics};
  options.topic_count = 1;
  OK(dynmsg_reader_open(log_path, &options, &reader));
  OK(dynmsg_reader_next(reader, &record));
  IS_TEXT(record->topic, "/returned");
  CHECK(record->log_time == 1740823200000000000);
  dynmsg_reader_free(reader);
}

static void misuse_is_an_error(void) {
  dynmsg_reader* reader;
  dynmsg_writer* writer;
  const dynmsg_record* record;
  bool found;
  dynmsg_reader_options in = {.struct_size = sizeof in, .framing = 11};
  FAILS(dynmsg_reader_from_bytes("", 0, &in, &reader), DYNMSG_INVALID_ARGUMENT, "dynmsg_framing");
  in = (dynmsg_reader_options){.struct_size = sizeof in, .topic_count = 1};
  REFUSES_NULL(dynmsg_reader_open(log_path, &in, &reader));
  dynmsg_writer_options out = {.struct_size = sizeof out, .compression = -1};
  FAILS(dynmsg_writer_to_bytes(&out, &writer), DYNMSG_INVALID_ARGUMENT, "dynmsg_compression");
  out = (dynmsg_writer_options){.struct_size = sizeof out, .flags = DYNMSG_ACCEPT_NULL};
  FAILS(dynmsg_writer_to_bytes(&out, &writer), DYNMSG_INVALID_ARGUMENT, "flags");
  REFUSES_NULL(dynmsg_reader_open(NULL, NULL, &reader));
  REFUSES_NULL(dynmsg_reader_next(NULL, &record));
  REFUSES_NULL(dynmsg_reader_read(NULL, owner, NULL, &found));
  REFUSES_NULL(dynmsg_reader_skip_faulty(NULL, &found));
  REFUSES_NULL(dynmsg_writer_create(NULL, NULL, &writer));
  REFUSES_NULL(dynmsg_writer_write(NULL, order.view, NULL));
  REFUSES_NULL(dynmsg_writer_finish(NULL));
  CHECK(reader == NULL && writer == NULL);
  dynmsg_reader_free(NULL);
  dynmsg_writer_free(NULL);
}

int main(int argc, char** argv) {
  CHECK(argc == 3);
  log_path = argv[2];
  void (*const tests[])(void) = {
      each_framing_has_its_number,
      compressed_bytes_are_taken_piece_by_piece,
      a_file_appears_when_it_is_finished_and_reading_resumes,
      a_flushed_record_arrives_through_a_pipe,
      reading_goes_on_after_a_faulty_record,
      arrays_tombstones_and_topics_are_understood,
      misuse_is_an_error,
  };
  return run_tests(argv[1], tests, sizeof tests / sizeof *tests);
}

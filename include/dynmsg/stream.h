#ifndef DYNMSG_STREAM_H
#define DYNMSG_STREAM_H

// Streams of records, for C. The rules at the top of `dynmsg.h` hold here too.

#include <dynmsg/dynmsg.h>

#ifdef __cplusplus
extern "C" {
#endif

/// How the records of a stream are told apart.
enum dynmsg_framing {
  DYNMSG_FRAMING_SINGLE = 1,     ///< All of the input is one record.
  DYNMSG_FRAMING_DELIMITED = 2,  ///< A varint length before each.
  DYNMSG_FRAMING_TFRECORD = 3,   ///< A length and two checksums around each.
  DYNMSG_FRAMING_GRPC = 4,       ///< A flag and a big-endian length before each.
  DYNMSG_FRAMING_LINES = 5,      ///< One on each line that is not blank.
  DYNMSG_FRAMING_ARRAY = 6,      ///< The elements of a JSON array.
  DYNMSG_FRAMING_BE32 = 7,       ///< A big-endian length of four bytes before each.
  DYNMSG_FRAMING_BASE64 = 8,     ///< One on each line, in base64.
  DYNMSG_FRAMING_HEX = 9,        ///< One on each line, in hexadecimal.
  DYNMSG_FRAMING_MCAP = 10,      ///< The protobuf messages of an MCAP log. It can only be read.
};

/// How a whole stream is compressed.
enum dynmsg_compression {
  DYNMSG_COMPRESSION_NONE = 1,
  DYNMSG_COMPRESSION_GZIP = 2,
  DYNMSG_COMPRESSION_ZSTD = 3,
  DYNMSG_COMPRESSION_ZLIB = 4,
};

// Reading

/// Reads records one at a time, in memory bounded by the largest. For one thread at a time.
typedef struct dynmsg_reader dynmsg_reader;

/// How to read a stream. The format, framing and compression default to what a file's name says.
typedef struct dynmsg_reader_options {
  size_t struct_size;
  uint32_t flags;   ///< `DYNMSG_ACCEPT_NULL`.
  int format;       ///< A `dynmsg_format`. Otherwise JSON for lines and arrays, and else binary.
  int framing;      ///< A `dynmsg_framing`. Otherwise single, or a JSON array of records.
  int compression;  ///< A `dynmsg_compression`. Otherwise told by the first bytes.
  size_t max_record_size;     ///< A larger record is an error, found before it is held in memory.
  const char* resume_token;   ///< Go on after the record that this token came with.
  const char* name;           ///< What errors call the input. Otherwise the file's path.
  const char* const* topics;  ///< Of an MCAP log, read only these.
  size_t topic_count;
} dynmsg_reader_options;

/// One record. It and its texts are valid until the reader's next read.
typedef struct dynmsg_record {
  dynmsg_text bytes;  ///< Without framing.
  uint64_t number;    ///< Counted from 1 at the start of the stream, also after resuming.
  uint64_t offset;    ///< Of its frame, in the decompressed stream.
  uint64_t line;      ///< Counted from 1 in framings of text, and otherwise 0.
  dynmsg_text topic;  ///< These two are empty and 0 outside an MCAP log.
  uint64_t log_time;  ///< In nanoseconds.
} dynmsg_record;

/// Each fails if the input cannot be opened, or if the resumption token does not fit it.
DYNMSG_C_RESULT dynmsg_error* dynmsg_reader_open(const char* path,
                                                 const dynmsg_reader_options* options,
                                                 dynmsg_reader** reader);
/// The source of these two must outlive the reader, which may read ahead and never closes it.
DYNMSG_C_RESULT dynmsg_error* dynmsg_reader_from_bytes(const void* data, size_t size,
                                                       const dynmsg_reader_options* options,
                                                       dynmsg_reader** reader);
DYNMSG_C_RESULT dynmsg_error* dynmsg_reader_from_descriptor(int descriptor,
                                                            const dynmsg_reader_options* options,
                                                            dynmsg_reader** reader);
/// Does nothing to null.
DYNMSG_C_API void dynmsg_reader_free(dynmsg_reader* reader);

/// The next record, or null at the end. A cut or damaged stream gives every record before the
/// fault, and then on each call the same error, with the record's number and offset.
DYNMSG_C_RESULT dynmsg_error* dynmsg_reader_next(dynmsg_reader* reader,
                                                 const dynmsg_record** record);
/// Reads the next record into `message`, as `dynmsg_decode` does. `*found` is false at the end.
/// After a record that does not decode, the next call goes on with the one after it.
DYNMSG_C_RESULT dynmsg_error* dynmsg_reader_read(dynmsg_reader* reader, dynmsg_message* message,
                                                 const dynmsg_decode_options* options, bool* found);
/// After an error of either, steps over the faulty record if its end is known, as it is for one
/// that is too large or fails its data checksum. Tells whether reading can go on.
DYNMSG_C_RESULT dynmsg_error* dynmsg_reader_skip_faulty(dynmsg_reader* reader, bool* can_go_on);
/// Short ASCII that resumes after the last record delivered. Later releases accept it too.
DYNMSG_C_RESULT dynmsg_error* dynmsg_reader_token(const dynmsg_reader* reader,
                                                  dynmsg_buffer* token);

// Writing

/// Writes records, buffered, until it is finished. Once the destination has failed, every call
/// returns that error. For one thread at a time.
typedef struct dynmsg_writer dynmsg_writer;

/// How to write a stream. The format, framing and compression default to what a file's name says.
typedef struct dynmsg_writer_options {
  size_t struct_size;
  uint32_t flags;    ///< There are none yet.
  int format;        ///< A `dynmsg_format`. Otherwise JSON for lines and arrays, and else binary.
  int framing;       ///< A `dynmsg_framing`. Otherwise single.
  int compression;   ///< A `dynmsg_compression`. Otherwise none.
  const char* name;  ///< What errors call the output. Otherwise the file's path.
} dynmsg_writer_options;

/// Nothing appears under `path` until `dynmsg_writer_finish` replaces it atomically, so it may
/// name a file that is being read.
DYNMSG_C_RESULT dynmsg_error* dynmsg_writer_create(const char* path,
                                                   const dynmsg_writer_options* options,
                                                   dynmsg_writer** writer);
/// The descriptor must outlive the writer, which never closes it.
DYNMSG_C_RESULT dynmsg_error* dynmsg_writer_to_descriptor(int descriptor,
                                                          const dynmsg_writer_options* options,
                                                          dynmsg_writer** writer);
/// Writes to memory, for `dynmsg_writer_take_bytes`.
DYNMSG_C_RESULT dynmsg_error* dynmsg_writer_to_bytes(const dynmsg_writer_options* options,
                                                     dynmsg_writer** writer);
/// Unless it was finished, this drops what is buffered, and all of a file from
/// `dynmsg_writer_create`. Does nothing to null.
DYNMSG_C_API void dynmsg_writer_free(dynmsg_writer* writer);

/// Encodes the message in the writer's format, as one record.
DYNMSG_C_RESULT dynmsg_error* dynmsg_writer_write(dynmsg_writer* writer, dynmsg_view message,
                                                  const dynmsg_encode_options* options);
/// Writes encoded bytes as one record. It refuses a record that the framing cannot carry.
DYNMSG_C_RESULT dynmsg_error* dynmsg_writer_write_record(dynmsg_writer* writer, const void* data,
                                                         size_t size);
/// Hands all that was written to the destination, so that the reader of a pipe has it.
DYNMSG_C_RESULT dynmsg_error* dynmsg_writer_flush(dynmsg_writer* writer);
/// Ends the stream, flushes, and gives a file its name. Nothing can be written afterwards.
DYNMSG_C_RESULT dynmsg_error* dynmsg_writer_finish(dynmsg_writer* writer);
/// What has reached memory since the last call, which after a flush or the finish is all that was
/// written. Fails unless the writer came from `dynmsg_writer_to_bytes`.
DYNMSG_C_RESULT dynmsg_error* dynmsg_writer_take_bytes(dynmsg_writer* writer, dynmsg_buffer* bytes);

#ifdef __cplusplus
}
#endif

#endif

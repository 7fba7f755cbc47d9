#ifndef DYNMSG_H
#define DYNMSG_H

// The C interface, valid as C11 and as C++. These rules hold for every declaration:
//
// Errors     A function that can fail returns null on success, or else an error that the caller
//            frees. Bad data, misuse, a null argument and lack of memory all come back that way;
//            no exception leaves a function. Results, which go to the last parameters, are zero
//            after a failure. A failed edit has changed nothing, unless memory ran out: the
//            message is then valid, but may hold part of the edit.
// Ownership  A result that is a pointer to non-const, or a buffer, is the caller's to free. All
//            else is borrowed. No function keeps a pointer to the caller's memory, unless it says.
// Options    A struct of options starts with `struct_size`, which must be set to its `sizeof`. A
//            member that is zero keeps its default, and a null pointer keeps all. Later releases
//            add members at the end. A library that is older than the caller refuses only those
//            that are not zero, with `DYNMSG_UNSUPPORTED`. A struct that the library hands out by
//            pointer may grow at its end too.
// Threads    Any number may use a schema, type, field or error, and read a message. While one edits
//            a message, no other may use any part of it.

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define DYNMSG_C_API __attribute__((visibility("default")))
#define DYNMSG_C_RESULT DYNMSG_C_API __attribute__((warn_unused_result))

/// The version of these headers.
#define DYNMSG_VERSION_MAJOR 0
#define DYNMSG_VERSION_MINOR 2
#define DYNMSG_VERSION_PATCH 0
#define DYNMSG_VERSION_STRING "0.2.0"
/// One number to compare, also in `#if`: 1.2.3 is 1002003.
#define DYNMSG_VERSION_NUMBER \
  (DYNMSG_VERSION_MAJOR * 1000000 + DYNMSG_VERSION_MINOR * 1000 + DYNMSG_VERSION_PATCH)

#ifdef __cplusplus
extern "C" {
#endif

/// The same two for the library that is running. The text lives as long as that is loaded.
DYNMSG_C_API int dynmsg_version_number(void);
DYNMSG_C_API const char* dynmsg_version_string(void);

/// What went wrong, where, and a way out if one is known.
typedef struct dynmsg_error dynmsg_error;
/// A counted, immutable set of types. Each message holds its own schema.
typedef struct dynmsg_schema dynmsg_schema;
/// A message type. It and its texts are valid while anything holds the schema.
typedef struct dynmsg_type dynmsg_type;
/// A field or extension, valid as its type is. It works on messages of any equal type.
typedef struct dynmsg_field dynmsg_field;
/// The owner of a message and all that is in it.
typedef struct dynmsg_message dynmsg_message;

/// Reads a message or submessage. It survives edits to its siblings and growth of its container,
/// and ends when it or an ancestor is removed, replaced or freed. All zeros is the null view.
typedef struct dynmsg_view {
  const void* opaque[2];
} dynmsg_view;

/// Edits a message or submessage, and lives as a view does. All zeros is the null ref.
typedef struct dynmsg_ref {
  dynmsg_view view;  ///< For reading the same message.
  void* opaque;
} dynmsg_ref;

/// Bytes that the caller owns. A zero byte follows them, which `size` does not count.
typedef struct dynmsg_buffer {
  const char* data;
  size_t size;
  void* opaque;
} dynmsg_buffer;

/// Frees the bytes and zeroes the buffer. Does nothing to a null or zeroed one.
DYNMSG_C_API void dynmsg_buffer_free(dynmsg_buffer* buffer);

/// Bits for `flags` parameters. One that a function does not list is an error.
enum dynmsg_flag {
  DYNMSG_ALLOW_PARTIAL = 1,      ///< Accept a message that lacks required fields.
  DYNMSG_IGNORE_UNKNOWN = 2,     ///< Skip unknown fields, or unknown keys and enum names in JSON.
  DYNMSG_UNPACK_ANY = 4,         ///< Take an `Any` by the message in it, not by its bytes.
  DYNMSG_PROTO_NAMES = 8,        ///< JSON keys as the schema spells them.
  DYNMSG_ENUMS_AS_NUMBERS = 16,  ///< JSON enum values by number.
  DYNMSG_PRINT_DEFAULTS = 32,    ///< Also print zeros, and empty strings, lists and maps.
  DYNMSG_SINGLE_LINE = 64,       ///< The text format on one line.
  DYNMSG_CANONICAL = 128,        ///< The one wire-format encoding that all equal messages share.
  DYNMSG_SELECT_DEFAULTS = 256,  ///< A path selects an unset field with presence, as its default.
  DYNMSG_WITH_PATHS = 512,       ///< Give each match its concrete path.
  DYNMSG_ACCEPT_NULL = 1024,     ///< In `be32` framing, a length of -1 is an empty record.
};

// Errors

/// Those below 100 are `dynmsg::ErrorCode`'s. Later releases may add codes.
enum dynmsg_code {
  DYNMSG_OK = 0,
  DYNMSG_MALFORMED = 1,          ///< The input breaks the rules of its format.
  DYNMSG_TRUNCATED = 2,          ///< The input ends in the middle of something.
  DYNMSG_INVALID_UTF8 = 3,       ///< Text that must be UTF-8 is not.
  DYNMSG_MISSING_REQUIRED = 4,   ///< Required fields are unset.
  DYNMSG_LIMIT_EXCEEDED = 5,     ///< A limit on size, depth or memory was passed.
  DYNMSG_INVALID_SCHEMA = 6,     ///< A schema is faulty, incomplete or in conflict.
  DYNMSG_NOT_FOUND = 7,          ///< Nothing has that name or number.
  DYNMSG_AMBIGUOUS = 8,          ///< Several things have that name.
  DYNMSG_TYPE_MISMATCH = 9,      ///< A value, field or message is of the wrong type.
  DYNMSG_OUT_OF_RANGE = 10,      ///< A number or index does not fit.
  DYNMSG_INVALID_ARGUMENT = 11,  ///< A null handle, or another argument that cannot be used.
  DYNMSG_UNSUPPORTED = 12,       ///< Valid, but beyond this build or the target format.
  DYNMSG_IO = 13,                ///< The operating system refused a read or write.
  DYNMSG_OUT_OF_MEMORY = 100,    ///< An allocation failed.
};

/// A `dynmsg_code`; `DYNMSG_OK` for null.
DYNMSG_C_API int dynmsg_error_code(const dynmsg_error* error);
/// Place, cause and hint, safe for a terminal; empty for null. Lives as long as the error.
DYNMSG_C_API const char* dynmsg_error_text(const dynmsg_error* error);
/// The cause alone and the hint alone, with nothing escaped. They are empty for null, and live as
/// long as the error.
DYNMSG_C_API const char* dynmsg_error_message(const dynmsg_error* error);
DYNMSG_C_API const char* dynmsg_error_hint(const dynmsg_error* error);

/// Where an error was found. A text that does not apply is empty, and such a number is -1.
typedef struct dynmsg_place {
  const char* file;
  const char* path;  ///< A field path, or an element of a schema.
  int64_t record;    ///< Counted from 1.
  int64_t offset;    ///< In bytes, counted from 0.
  int64_t line;      ///< Counted from 1.
  int64_t column;    ///< Counted from 1.
} dynmsg_place;

/// Never null, even for null. Lives as long as the error.
DYNMSG_C_API const dynmsg_place* dynmsg_error_place(const dynmsg_error* error);
/// An error of the caller's own, as a plugin returns to its host. Never null: for a null `text`,
/// or a `code` that is no error's, the error says that instead.
DYNMSG_C_RESULT dynmsg_error* dynmsg_error_new(int code, const char* text);
/// Does nothing to null.
DYNMSG_C_API void dynmsg_error_free(dynmsg_error* error);

// Schemas

/// Loads a descriptor set, a `.proto` file or a folder.
DYNMSG_C_RESULT dynmsg_error* dynmsg_schema_load(const char* path, dynmsg_schema** schema);
/// Loads a serialized `FileDescriptorSet`. If `base` is not null, the set may import its files and
/// extend its messages, and the result has the types of both.
DYNMSG_C_RESULT dynmsg_error* dynmsg_schema_from_bytes(const dynmsg_schema* base, const void* data,
                                                       size_t size, dynmsg_schema** schema);
/// Loads the schemas that are installed with the library.
DYNMSG_C_RESULT dynmsg_error* dynmsg_schema_bundled(dynmsg_schema** schema);
/// A self-contained `FileDescriptorSet` that loads to equal types.
DYNMSG_C_RESULT dynmsg_error* dynmsg_schema_to_bytes(const dynmsg_schema* schema,
                                                     dynmsg_buffer* bytes);
/// A schema with equal types, which parse and serialize by machine code where there can be any.
DYNMSG_C_RESULT dynmsg_error* dynmsg_schema_specialized(const dynmsg_schema* schema,
                                                        dynmsg_schema** specialized);
/// Takes a hold of the caller's own on a schema. Gives null for null.
DYNMSG_C_RESULT dynmsg_schema* dynmsg_schema_retain(const dynmsg_schema* schema);
/// Gives up a hold; the last one frees the schema. Does nothing to null.
DYNMSG_C_API void dynmsg_schema_release(dynmsg_schema* schema);

/// Finds a message type by its full name, or by a dotted suffix that only one has.
DYNMSG_C_RESULT dynmsg_error* dynmsg_schema_type(const dynmsg_schema* schema, const char* name,
                                                 const dynmsg_type** type);
/// Steps through the message types, map entries aside. `*cursor` starts at 0, and `*type` is null
/// after the last.
DYNMSG_C_RESULT dynmsg_error* dynmsg_schema_next_type(const dynmsg_schema* schema, size_t* cursor,
                                                      const dynmsg_type** type);

// Types and fields

/// What a type is. The pointers are valid as the type is.
typedef struct dynmsg_type_info {
  const char* full_name;
  const dynmsg_schema* schema;
  size_t field_count;  ///< Extensions included.
} dynmsg_type_info;

/// What a field is. The pointers are valid as the field is.
typedef struct dynmsg_field_info {
  const char* name;
  const char* full_name;
  const char* json_name;
  const char* kind_name;            ///< Such as `sint32`, `bytes`, `enum` or `message`.
  const char* oneof;                ///< The name of its oneof, or null.
  const dynmsg_type* message_type;  ///< Null unless it holds messages; a map's entry type.
  const dynmsg_field* map_key;      ///< These two are null unless it is a map.
  const dynmsg_field* map_value;
  int32_t number;
  int kind;  ///< The `dynmsg_kind` that the field, or an element of the list, reads as.
  bool is_list;
  bool is_map;
  bool is_required;
  bool is_extension;
  bool has_presence;  ///< Whether being set to the default differs from being unset.
} dynmsg_field_info;

/// These two fail only on null.
DYNMSG_C_RESULT dynmsg_error* dynmsg_type_describe(const dynmsg_type* type, dynmsg_type_info* info);
DYNMSG_C_RESULT dynmsg_error* dynmsg_field_describe(const dynmsg_field* field,
                                                    dynmsg_field_info* info);
/// Finds a field by name, or an extension by full name. The error suggests the nearest.
DYNMSG_C_RESULT dynmsg_error* dynmsg_type_field(const dynmsg_type* type, const char* name,
                                                const dynmsg_field** field);
/// The fields in ascending number. Fails unless `index` is below the type's `field_count`.
DYNMSG_C_RESULT dynmsg_error* dynmsg_type_field_at(const dynmsg_type* type, size_t index,
                                                   const dynmsg_field** field);
/// The name of a number in the field's enum. Fails if the field has no enum, or that lacks it.
DYNMSG_C_RESULT dynmsg_error* dynmsg_enum_name(const dynmsg_field* field, int32_t number,
                                               const char** name);

/// Each gives the options that the schema declares, as a `google.protobuf.MessageOptions` or the
/// like. A custom option is an extension field of it.
DYNMSG_C_RESULT dynmsg_error* dynmsg_type_options(const dynmsg_type* type,
                                                  dynmsg_message** options);
DYNMSG_C_RESULT dynmsg_error* dynmsg_field_options(const dynmsg_field* field,
                                                   dynmsg_message** options);
/// Of the file that declares the type.
DYNMSG_C_RESULT dynmsg_error* dynmsg_file_options(const dynmsg_type* type,
                                                  dynmsg_message** options);
/// Of the field's oneof, of its enum, and of a value of that. Each fails if there is none.
DYNMSG_C_RESULT dynmsg_error* dynmsg_oneof_options(const dynmsg_field* field,
                                                   dynmsg_message** options);
DYNMSG_C_RESULT dynmsg_error* dynmsg_enum_options(const dynmsg_field* field,
                                                  dynmsg_message** options);
DYNMSG_C_RESULT dynmsg_error* dynmsg_enum_value_options(const dynmsg_field* field, int32_t number,
                                                        dynmsg_message** options);

// Values

/// Which member of a `dynmsg_value` holds it.
enum dynmsg_kind {
  DYNMSG_NONE = 0,     ///< No value: an absent key, or the end of a map.
  DYNMSG_BOOL = 1,     ///< `boolean`
  DYNMSG_INT = 2,      ///< `integer`
  DYNMSG_UINT = 3,     ///< `unsigned_integer`
  DYNMSG_FLOAT = 4,    ///< `float32`
  DYNMSG_DOUBLE = 5,   ///< `float64`
  DYNMSG_STRING = 6,   ///< `text`
  DYNMSG_BYTES = 7,    ///< `text`
  DYNMSG_ENUM = 8,     ///< `integer`
  DYNMSG_MESSAGE = 9,  ///< `message`
  DYNMSG_LIST = 10,    ///< Only a path selects these two. `message` is the message that has it.
  DYNMSG_MAP = 11,
};

/// Borrowed bytes, with no zero byte after them. `data` may be null if `size` is 0.
typedef struct dynmsg_text {
  const char* data;
  size_t size;
} dynmsg_text;

/// One value, which owns nothing. Text that was read is valid until its field is changed.
typedef struct dynmsg_value {
  int kind;  ///< A `dynmsg_kind`.
  union {
    bool boolean;
    int64_t integer;
    uint64_t unsigned_integer;
    float float32;
    double float64;
    dynmsg_text text;
    dynmsg_view message;
  } as;
} dynmsg_value;

/// Each makes a value to pass on, and copies nothing. `dynmsg_string` measures `text` up to its
/// zero byte, and gives a value of kind `DYNMSG_NONE` for null.
DYNMSG_C_API dynmsg_value dynmsg_bool(bool boolean);
DYNMSG_C_API dynmsg_value dynmsg_int(int64_t number);
DYNMSG_C_API dynmsg_value dynmsg_uint(uint64_t number);
DYNMSG_C_API dynmsg_value dynmsg_double(double number);
DYNMSG_C_API dynmsg_value dynmsg_string(const char* text);
DYNMSG_C_API dynmsg_value dynmsg_bytes(const void* data, size_t size);
DYNMSG_C_API dynmsg_value dynmsg_submessage(dynmsg_view message);

// Whole messages

/// A message with nothing set.
DYNMSG_C_RESULT dynmsg_error* dynmsg_message_new(const dynmsg_type* type, dynmsg_message** message);
/// A deep copy.
DYNMSG_C_RESULT dynmsg_error* dynmsg_message_copy(dynmsg_view source, dynmsg_message** message);
/// Ends all views and refs of the message. Does nothing to null.
DYNMSG_C_API void dynmsg_message_free(dynmsg_message* message);
/// These two give the null view or ref for null.
DYNMSG_C_API dynmsg_view dynmsg_message_view(const dynmsg_message* message);
DYNMSG_C_API dynmsg_ref dynmsg_message_ref(dynmsg_message* message);

/// Reads the wire format, keeping unknown fields. Flags: `DYNMSG_ALLOW_PARTIAL`.
DYNMSG_C_RESULT dynmsg_error* dynmsg_parse(const dynmsg_type* type, const void* data, size_t size,
                                           uint32_t flags, dynmsg_message** message);
/// Writes the wire format. Flags: `DYNMSG_ALLOW_PARTIAL`.
DYNMSG_C_RESULT dynmsg_error* dynmsg_serialize(dynmsg_view message, uint32_t flags,
                                               dynmsg_buffer* bytes);
/// Reads ProtoJSON. Flags: `DYNMSG_ALLOW_PARTIAL`, `DYNMSG_IGNORE_UNKNOWN`.
DYNMSG_C_RESULT dynmsg_error* dynmsg_from_json(const dynmsg_type* type, const char* text,
                                               size_t size, uint32_t flags,
                                               dynmsg_message** message);
/// Writes ProtoJSON on one line, without unknown fields. Flags: `DYNMSG_PROTO_NAMES`,
/// `DYNMSG_ENUMS_AS_NUMBERS`, `DYNMSG_PRINT_DEFAULTS`.
DYNMSG_C_RESULT dynmsg_error* dynmsg_to_json(dynmsg_view message, uint32_t flags,
                                             dynmsg_buffer* text);
/// Reads the text format. Flags: `DYNMSG_ALLOW_PARTIAL`.
DYNMSG_C_RESULT dynmsg_error* dynmsg_from_text(const dynmsg_type* type, const char* text,
                                               size_t size, uint32_t flags,
                                               dynmsg_message** message);
/// Writes the text format, with unknown fields. Flags: `DYNMSG_SINGLE_LINE`.
DYNMSG_C_RESULT dynmsg_error* dynmsg_to_text(dynmsg_view message, uint32_t flags,
                                             dynmsg_buffer* text);
/// A copy as another version of its type, carried over by field number. What that type does not
/// know becomes unknown fields. Flags: `DYNMSG_ALLOW_PARTIAL`.
DYNMSG_C_RESULT dynmsg_error* dynmsg_convert(dynmsg_view source, const dynmsg_type* type,
                                             uint32_t flags, dynmsg_message** message);

/// Whether the types and the canonical bytes are equal. This and the next two agree under the same
/// flags: `DYNMSG_IGNORE_UNKNOWN`, `DYNMSG_UNPACK_ANY`.
DYNMSG_C_RESULT dynmsg_error* dynmsg_equal(dynmsg_view left, dynmsg_view right, uint32_t flags,
                                           bool* equal);
/// For hash tables. It differs from process to process.
DYNMSG_C_RESULT dynmsg_error* dynmsg_hash(dynmsg_view message, uint32_t flags, size_t* hash);
/// XXH3-128 of the canonical bytes, big-endian. It never changes, so it can be stored.
DYNMSG_C_RESULT dynmsg_error* dynmsg_fingerprint(dynmsg_view message, uint32_t flags,
                                                 uint8_t fingerprint[16]);

// Any format, under limits. Passing a limit gives `DYNMSG_LIMIT_EXCEEDED`.

/// How one message is written.
enum dynmsg_format {
  DYNMSG_FORMAT_BINPB = 1,  ///< The wire format.
  DYNMSG_FORMAT_JSON = 2,
  DYNMSG_FORMAT_TXTPB = 3,  ///< The text format.
};

/// How to read a message.
typedef struct dynmsg_decode_options {
  size_t struct_size;
  /// `DYNMSG_ALLOW_PARTIAL`; and `DYNMSG_IGNORE_UNKNOWN`, which does nothing to the text format.
  uint64_t flags;
  size_t max_depth;   ///< Levels of nesting: 100 by default, and 1,000 at most.
  size_t max_size;    ///< Bytes read: just under 2 GiB by default and at most.
  size_t max_memory;  ///< Bytes of the message: by default 256 MiB and 64 times the input's size.
} dynmsg_decode_options;

/// How to write a message. An option of one format does nothing to the others.
typedef struct dynmsg_encode_options {
  size_t struct_size;
  /// `DYNMSG_ALLOW_PARTIAL`, without which missing required fields fail in every format; those of
  /// `dynmsg_to_json` and `dynmsg_to_text`; and `DYNMSG_CANONICAL`, with those of `dynmsg_equal`.
  uint64_t flags;
  size_t max_depth;  ///< These two are as for reading.
  size_t max_size;
  size_t indent;  ///< Spaces for each level of JSON, up to 100. With 0 it is one line.
} dynmsg_encode_options;

/// Replaces the message's content, and ends its views and refs. The wire format reuses its memory.
/// Bad data leaves the message empty and usable. `format` is a `dynmsg_format`.
DYNMSG_C_RESULT dynmsg_error* dynmsg_decode(dynmsg_message* message, int format, const void* data,
                                            size_t size, const dynmsg_decode_options* options);
/// Fails past a limit, or on a value that JSON has no form for.
DYNMSG_C_RESULT dynmsg_error* dynmsg_encode(dynmsg_view message, int format,
                                            const dynmsg_encode_options* options,
                                            dynmsg_buffer* bytes);

// Reading fields. Each fails on a field of another type, or of the wrong shape for the function.

/// The message's type. Fails only on null.
DYNMSG_C_RESULT dynmsg_error* dynmsg_type_of(dynmsg_view message, const dynmsg_type** type);
/// A list or map is set while it is not empty, and a field without presence while it is not zero.
DYNMSG_C_RESULT dynmsg_error* dynmsg_has(dynmsg_view message, const dynmsg_field* field, bool* has);
/// The value of a field that is no list or map, or its default when it is unset.
DYNMSG_C_RESULT dynmsg_error* dynmsg_get(dynmsg_view message, const dynmsg_field* field,
                                         dynmsg_value* value);
/// The member of the named oneof that is set, or null.
DYNMSG_C_RESULT dynmsg_error* dynmsg_which(dynmsg_view message, const char* oneof,
                                           const dynmsg_field** field);
/// Steps through the set fields in ascending number. `*cursor` starts at 0, and `*field` is null
/// after the last. The message may be edited between steps.
DYNMSG_C_RESULT dynmsg_error* dynmsg_next_field(dynmsg_view message, size_t* cursor,
                                                const dynmsg_field** field);
/// The number of elements of a list, or of entries of a map.
DYNMSG_C_RESULT dynmsg_error* dynmsg_size(dynmsg_view message, const dynmsg_field* field,
                                          size_t* size);
/// Fails if `index` is past the end, as do the other functions that take one.
DYNMSG_C_RESULT dynmsg_error* dynmsg_list_get(dynmsg_view message, const dynmsg_field* list,
                                              size_t index, dynmsg_value* value);

/// The C type of a list's numbers: `bool`, `float`, `double`, or the integer of the field's width
/// and sign, which is `int32_t` for an enum.
enum dynmsg_array_type {
  DYNMSG_ARRAY_BOOL = 1,
  DYNMSG_ARRAY_INT32 = 2,
  DYNMSG_ARRAY_INT64 = 3,
  DYNMSG_ARRAY_UINT32 = 4,
  DYNMSG_ARRAY_UINT64 = 5,
  DYNMSG_ARRAY_FLOAT = 6,
  DYNMSG_ARRAY_DOUBLE = 7,
};

/// A list's numbers in place, aligned, and valid until it is edited. `*numbers` is null if there
/// are none. Fails unless `array_type` is the list's `dynmsg_array_type`.
DYNMSG_C_RESULT dynmsg_error* dynmsg_list_numbers(dynmsg_view message, const dynmsg_field* list,
                                                  int array_type, const void** numbers,
                                                  size_t* count);
/// An absent key is no error, and gives a value of kind `DYNMSG_NONE`.
DYNMSG_C_RESULT dynmsg_error* dynmsg_map_get(dynmsg_view message, const dynmsg_field* map,
                                             dynmsg_value key, dynmsg_value* value);
/// Steps through the entries in the order read or added. `*cursor` starts at 0, and both kinds are
/// `DYNMSG_NONE` after the last. An edit of the map between steps may skip or repeat entries.
DYNMSG_C_RESULT dynmsg_error* dynmsg_map_next(dynmsg_view message, const dynmsg_field* map,
                                              size_t* cursor, dynmsg_value* key,
                                              dynmsg_value* value);

// Editing fields. Values are copied, and may point into the message that is changed. A field takes
// any number that it holds exactly (a float field rounds a double), text, an enum's name or number,
// or a message of an equal type. What parsing would not store, such as invalid UTF-8, is an error.

/// Sets a field that is no list or map, and unsets the others of its oneof.
DYNMSG_C_RESULT dynmsg_error* dynmsg_set(dynmsg_ref message, const dynmsg_field* field,
                                         dynmsg_value value);
/// Unsets a field, or empties a list or map.
DYNMSG_C_RESULT dynmsg_error* dynmsg_clear(dynmsg_ref message, const dynmsg_field* field);
/// The submessage, which this makes present.
DYNMSG_C_RESULT dynmsg_error* dynmsg_mutable_message(dynmsg_ref message, const dynmsg_field* field,
                                                     dynmsg_ref* submessage);
/// Takes over what `source`, of an equal type, has set: submessages merge, lists and unknown fields
/// are appended, and scalars and map entries replace.
DYNMSG_C_RESULT dynmsg_error* dynmsg_merge(dynmsg_ref message, dynmsg_view source);

/// Appends an element.
DYNMSG_C_RESULT dynmsg_error* dynmsg_list_add(dynmsg_ref message, const dynmsg_field* list,
                                              dynmsg_value value);
/// Appends an array of numbers with one copy. `array_type` is as for `dynmsg_list_numbers`.
DYNMSG_C_RESULT dynmsg_error* dynmsg_list_add_numbers(dynmsg_ref message, const dynmsg_field* list,
                                                      int array_type, const void* numbers,
                                                      size_t count);
/// Replaces an element.
DYNMSG_C_RESULT dynmsg_error* dynmsg_list_set(dynmsg_ref message, const dynmsg_field* list,
                                              size_t index, dynmsg_value value);
/// Removes `count` elements from `index` on, and keeps the order of the rest.
DYNMSG_C_RESULT dynmsg_error* dynmsg_list_erase(dynmsg_ref message, const dynmsg_field* list,
                                                size_t index, size_t count);
/// Appends an empty message to a list of messages.
DYNMSG_C_RESULT dynmsg_error* dynmsg_list_add_message(dynmsg_ref message, const dynmsg_field* list,
                                                      dynmsg_ref* element);
/// An element of a list of messages, to edit.
DYNMSG_C_RESULT dynmsg_error* dynmsg_list_mutable_message(dynmsg_ref message,
                                                          const dynmsg_field* list, size_t index,
                                                          dynmsg_ref* element);

/// Adds the entry, or replaces its value.
DYNMSG_C_RESULT dynmsg_error* dynmsg_map_set(dynmsg_ref message, const dynmsg_field* map,
                                             dynmsg_value key, dynmsg_value value);
/// Removes the entry. An absent key is no error.
DYNMSG_C_RESULT dynmsg_error* dynmsg_map_erase(dynmsg_ref message, const dynmsg_field* map,
                                               dynmsg_value key);
/// The message under `key`, added empty if absent.
DYNMSG_C_RESULT dynmsg_error* dynmsg_map_mutable_message(dynmsg_ref message,
                                                         const dynmsg_field* map, dynmsg_value key,
                                                         dynmsg_ref* value);

#ifdef __cplusplus
}
#endif

#endif

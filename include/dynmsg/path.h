#ifndef DYNMSG_PATH_H
#define DYNMSG_PATH_H

// Paths such as `books[*].title`, for C. `path.hpp` lists their syntax. The rules at the top of
// `dynmsg.h` hold here too.

#include <dynmsg/dynmsg.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Names parts of the messages of one type, and fails on those of another. It holds its schema,
/// and any number of threads may use it.
typedef struct dynmsg_path dynmsg_path;
/// What a path selected. It may outlive the path. Its values are valid until the message changes.
typedef struct dynmsg_matches dynmsg_matches;

/// How to compile a path.
typedef struct dynmsg_path_options {
  size_t struct_size;
  uint64_t flags;    ///< `DYNMSG_UNPACK_ANY`: go into the payload of each `Any`.
  size_t max_depth;  ///< As in `dynmsg_decode_options`, for the payloads of one message together.
  size_t max_size;
  size_t max_memory;
} dynmsg_path_options;

/// One selected value. It lives as long as the `dynmsg_matches`.
typedef struct dynmsg_match {
  const char* path;  ///< The path that selects it alone. Empty without `DYNMSG_WITH_PATHS`.
  dynmsg_value value;
  /// For a `DYNMSG_LIST` or `DYNMSG_MAP`, its field in `value.as.message`. Otherwise null.
  const dynmsg_field* container;
} dynmsg_match;

/// Fails, with the column and the nearest name, on a path that no message of the type can have.
DYNMSG_C_RESULT dynmsg_error* dynmsg_path_compile(const dynmsg_type* type, const char* text,
                                                  const dynmsg_path_options* options,
                                                  dynmsg_path** path);
/// Does nothing to null.
DYNMSG_C_API void dynmsg_path_free(dynmsg_path* path);

/// The values in the order in which they would be serialized. `*matches` is null if there are
/// none, as for an absent index or key. Flags: `DYNMSG_SELECT_DEFAULTS`, `DYNMSG_WITH_PATHS`.
DYNMSG_C_RESULT dynmsg_error* dynmsg_path_select(const dynmsg_path* path, dynmsg_view message,
                                                 uint32_t flags, dynmsg_matches** matches);
/// 0 for null.
DYNMSG_C_API size_t dynmsg_matches_size(const dynmsg_matches* matches);
/// Fails if `index` is past the end.
DYNMSG_C_RESULT dynmsg_error* dynmsg_matches_get(const dynmsg_matches* matches, size_t index,
                                                 const dynmsg_match** match);
/// Does nothing to null.
DYNMSG_C_API void dynmsg_matches_free(dynmsg_matches* matches);

/// Puts a copy of `value` in every place that the path names, and counts those. It adds missing
/// submessages and map entries on the way, but `*` and `..` go only where something is.
DYNMSG_C_RESULT dynmsg_error* dynmsg_path_set(const dynmsg_path* path, dynmsg_ref message,
                                              dynmsg_value value, size_t* count);
/// The same, with the value in the text format: `-1.5`, `RED`, `{ a: 1 }`, `[1, 2]`. A string is
/// taken as it stands unless it starts with a double quote.
DYNMSG_C_RESULT dynmsg_error* dynmsg_path_set_text(const dynmsg_path* path, dynmsg_ref message,
                                                   const char* text, size_t* count);
/// Unsets the fields, and removes the elements and entries, that the path names, and counts those.
DYNMSG_C_RESULT dynmsg_error* dynmsg_path_clear(const dynmsg_path* path, dynmsg_ref message,
                                                size_t* count);

#ifdef __cplusplus
}
#endif

#endif

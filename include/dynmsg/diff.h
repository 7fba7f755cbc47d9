#ifndef DYNMSG_DIFF_H
#define DYNMSG_DIFF_H

// What differs between two messages, for C. The rules at the top of `dynmsg.h` hold here too.

#include <dynmsg/dynmsg.h>

#ifdef __cplusplus
extern "C" {
#endif

/// What one comparison found. It is valid until either message changes, and can always be freed.
typedef struct dynmsg_differences dynmsg_differences;

/// Pairs the elements of the lists that the path `list` names by their field `key`.
typedef struct dynmsg_list_key {
  const char* list;
  const char* key;
} dynmsg_list_key;

/// What does not count as a difference.
typedef struct dynmsg_diff_options {
  size_t struct_size;
  uint64_t flags;             ///< Those of `dynmsg_equal`.
  size_t max_differences;     ///< Stop when this many are found. By default, never.
  const char* const* ignore;  ///< Paths of fields, elements and map entries to leave out.
  size_t ignore_count;
  const char* const* sets;  ///< Paths of lists whose order does not count.
  size_t set_count;
  const dynmsg_list_key* keys;
  size_t key_count;
  /// Finite floats are the same if they differ by at most `tolerance`, or by at most
  /// `relative_tolerance` times the larger magnitude.
  double tolerance;
  double relative_tolerance;
} dynmsg_diff_options;

/// A field counts as added or removed when it is set on one side only.
enum dynmsg_change { DYNMSG_ADDED = 1, DYNMSG_REMOVED = 2, DYNMSG_CHANGED = 3 };

/// A single field, element or map value that differs. It lives as long as the `dynmsg_differences`.
typedef struct dynmsg_difference {
  int change;  ///< A `dynmsg_change`.
  /// For an unknown field of the message at the path: its number, and otherwise 0. Its values are
  /// unsigned integers or text.
  int32_t unknown_number;
  /// Its indexes are those of the old message for what was removed, and else those of the new one.
  const char* path;
  /// Where a changed value was in the old message, if that is somewhere else. Otherwise empty.
  const char* old_path;
  /// If `path` ends at the payload of an `Any` that was unpacked: the path inside it. Else null.
  const char* payload_path;
  dynmsg_value before;  ///< Of kind `DYNMSG_NONE` for what was added.
  dynmsg_value after;   ///< Of kind `DYNMSG_NONE` for what was removed.
} dynmsg_difference;

/// The differences in field order. `*differences` is null if there are none. Fails if the types
/// differ, if an option does not suit them, or past 1,000 levels of nesting.
DYNMSG_C_RESULT dynmsg_error* dynmsg_diff(dynmsg_view before, dynmsg_view after,
                                          const dynmsg_diff_options* options,
                                          dynmsg_differences** differences);
/// 0 for null.
DYNMSG_C_API size_t dynmsg_differences_size(const dynmsg_differences* differences);
/// This and the next fail if `index` is past the end.
DYNMSG_C_RESULT dynmsg_error* dynmsg_differences_get(const dynmsg_differences* differences,
                                                     size_t index,
                                                     const dynmsg_difference** difference);
/// One line that is safe for a terminal, such as `~ books[0].year: 1818 -> 1831`.
DYNMSG_C_RESULT dynmsg_error* dynmsg_differences_text(const dynmsg_differences* differences,
                                                      size_t index, dynmsg_buffer* text);
/// Does nothing to null.
DYNMSG_C_API void dynmsg_differences_free(dynmsg_differences* differences);

#ifdef __cplusplus
}
#endif

#endif

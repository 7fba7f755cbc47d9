#ifndef DYNMSG_RULES_H
#define DYNMSG_RULES_H

// Validation by the `buf.validate` options of a schema, for C. Part of the library `dynmsg-query`.
// The rules at the top of `dynmsg.h` hold here too.

#include <dynmsg/dynmsg.h>
#include <dynmsg/query.h>

#ifdef __cplusplus
extern "C" {
#endif

/// The compiled rules of a type. It holds its schema, and any number of threads may use it.
typedef struct dynmsg_validator dynmsg_validator;
/// What one validation found. It may outlive the validator and the message.
typedef struct dynmsg_violations dynmsg_violations;

/// As `dynmsg::Violation`. It and its strings live as long as the `dynmsg_violations`.
typedef struct dynmsg_violation {
  const char* path;
  const char* rule_id;
  const char* message;
  bool for_key;
} dynmsg_violation;

/// How to validate one message.
typedef struct dynmsg_validate_options {
  size_t struct_size;
  size_t max_violations;  ///< Validation stops when it has found this many: 1,000 by default.
} dynmsg_validate_options;

/// Fails on a rule that is wrong or cannot be applied. `max_cost` bounds one whole validation.
DYNMSG_C_RESULT dynmsg_error* dynmsg_validator_compile(const dynmsg_type* type,
                                                       const dynmsg_query_options* options,
                                                       dynmsg_validator** validator);
/// Does nothing to null.
DYNMSG_C_API void dynmsg_validator_free(dynmsg_validator* validator);
/// If false, every message is valid. False for null.
DYNMSG_C_API bool dynmsg_validator_has_rules(const dynmsg_validator* validator);

/// `*violations` is null if the message is valid. An error means that there is no verdict: an
/// expression failed, or a limit was passed.
DYNMSG_C_RESULT dynmsg_error* dynmsg_validate(const dynmsg_validator* validator,
                                              dynmsg_view message,
                                              const dynmsg_validate_options* options,
                                              dynmsg_violations** violations);

/// 0 for null.
DYNMSG_C_API size_t dynmsg_violations_size(const dynmsg_violations* violations);
/// Fails if `index` is past the end.
DYNMSG_C_RESULT dynmsg_error* dynmsg_violations_get(const dynmsg_violations* violations,
                                                    size_t index,
                                                    const dynmsg_violation** violation);
/// Does nothing to null.
DYNMSG_C_API void dynmsg_violations_free(dynmsg_violations* violations);

#ifdef __cplusplus
}
#endif

#endif

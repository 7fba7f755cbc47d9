#pragma once

#include "runtime/base/tables.hpp"
#include "runtime/wire/output.hpp"

namespace dynmsg::detail {

/// Writes a list's elements as varints without tags, before `at`, and returns where they start.
/// The field's encoding must come before `Encoding::boolean`.
[[nodiscard]] char* write_varints(BackwardOutput& output, char* at, const FieldTable& field,
                                  const Cell& list);

}  // namespace dynmsg::detail

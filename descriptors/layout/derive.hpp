#pragma once

#include "runtime/base/definitions.hpp"

namespace dynmsg::detail {

/// Fills in all that definitions.hpp marks as derived: indexes, message layouts and flat tables.
/// The schema must be linked and valid, with at most `max_fields_per_type` fields in a type.
void derive_tables(SchemaData& schema);

}  // namespace dynmsg::detail

#pragma once

#include "runtime/base/definitions.hpp"

namespace dynmsg::detail {

/// Sets the digest of every message type of a linked schema, whose fields are sorted.
void compute_digests(SchemaData& schema);

}  // namespace dynmsg::detail

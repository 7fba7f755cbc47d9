#pragma once

#include "runtime/base/definitions.hpp"

namespace dynmsg::detail {

/// Gives a schema that was just compiled machine code, if the environment asks for it always.
void specialize_if_asked(const SchemaData& schema);

}  // namespace dynmsg::detail

#pragma once

#include "runtime/base/definitions.hpp"

namespace dynmsg::detail {

/// Which well-known type this is, by its name and by the shape of its linked, sorted fields.
[[nodiscard]] WellKnown recognize_well_known(const MessageDef& message);

}  // namespace dynmsg::detail

#pragma once

#include <vector>

#include "runtime/base/definitions.hpp"

// The message types that a new version of a schema lacks.

namespace dynmsg::detail {

/// Leaves out those that another finding accounts for: a change to the field or method that held
/// them, or the removal of their holder.
[[nodiscard]] std::vector<const MessageDef*> removed_types(const SchemaData& before,
                                                           const SchemaData& after);

/// All of them, since an `Any` finds its payload's type by name. One type stands for each of
/// protobuf's own files that is gone.
[[nodiscard]] std::vector<const MessageDef*> removed_payload_types(const SchemaData& before,
                                                                   const SchemaData& after);

}  // namespace dynmsg::detail

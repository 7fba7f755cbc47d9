#pragma once

#include "runtime/base/definitions.hpp"

namespace dynmsg::detail {

/// Whether this build and this processor can have machine code.
[[nodiscard]] bool can_make_machine_code() noexcept;

/// Makes code for `root` and the types that it reaches, or for all types if it is null, as far as
/// the cap on its size allows. No other thread may know the schema yet.
/// Returns false, and changes nothing, if there can be no code.
bool add_machine_code(SchemaData& schema, const MessageDef* root);

}  // namespace dynmsg::detail

// For other processors than x86-64, and builds without an assembler.

#include "runtime/specialize/machine_code.hpp"

namespace dynmsg::detail {

bool can_make_machine_code() noexcept { return false; }

bool add_machine_code(SchemaData&, const MessageDef*) { return false; }

}  // namespace dynmsg::detail

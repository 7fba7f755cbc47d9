// For other processors than x86-64, and builds without an assembler.

#include "runtime/specialize/machine_code.hpp"
#include "runtime/specialize/skipper.hpp"

namespace dynmsg::detail {

bool can_make_machine_code() noexcept { return false; }

bool add_machine_code(SchemaData&, const MessageDef*) { return false; }

Skipper compile_skipper(std::span<const SimpleField>) { return {}; }

}  // namespace dynmsg::detail

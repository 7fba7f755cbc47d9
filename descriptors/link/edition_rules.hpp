#pragma once

#include "descriptors/link/features.hpp"
#include "descriptors/link/link_field.hpp"
#include "runtime/base/definitions.hpp"

// What protoc asks of source that uses an edition, beyond the rules that bear on a message's
// meaning. Each check fails at its site.

namespace dynmsg::detail {

/// Checks the name at the site, or a file's package, against the naming style in force.
void check_style(ElementKind kind, const Features& features, const Site& site);

/// Whether other files may not use the type. `holder` is the message that it is nested in, or null.
template <class Proto>
[[nodiscard]] bool is_local(const Proto& proto, const MessageProto* holder,
                            const Features& features, const Site& site);

void check_edition_field(const FieldDef& field, const FieldInput& input);
void check_edition_message(const MessageProto& proto, const StatedOptions& stated,
                           const Features& features, const Site& site);
void check_edition_enum(const EnumProto& proto, const StatedOptions& stated,
                        const Features& features, const Site& site);

}  // namespace dynmsg::detail

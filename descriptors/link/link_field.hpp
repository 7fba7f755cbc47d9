#pragma once

#include "descriptors/input/input_file.hpp"
#include "descriptors/link/features.hpp"
#include "descriptors/link/symbols.hpp"
#include "runtime/base/definitions.hpp"

namespace dynmsg::detail {

/// Fills in the type, cardinality, encoding, default and other names of a field that has its own
/// name, options, parent and oneof. Makes the type's name in `proto` absolute.
void link_field(FieldDef& field, pb::FieldDescriptorProto& proto, const Features& inherited,
                Symbols& symbols, SchemaMemory& memory, const Site& site);

}  // namespace dynmsg::detail

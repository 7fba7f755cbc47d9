#pragma once

#include "descriptors/link/features.hpp"
#include "descriptors/link/symbols.hpp"
#include "runtime/base/definitions.hpp"

namespace dynmsg::detail {

/// A field's descriptor, and what is in force at it.
struct FieldInput {
  const FieldProto& proto;
  const StatedOptions& stated;
  const Features& features;
  const Site& site;
};

/// Fills in the kind, cardinality, encoding, default and other names of a field that has its own
/// name, parent and oneof, and its message or enum if it names one.
void link_field(FieldDef& field, const FieldInput& input, const Symbols& symbols,
                SchemaMemory& memory);

}  // namespace dynmsg::detail

#pragma once

#include <cstddef>

#include "runtime/message/tree.hpp"

namespace dynmsg::detail {

/// Whether `message_passes(source)` holds for every message of the tree, and
/// `field_passes(field, cell)` for every set field. It allocates nothing, so it can rule out the
/// need for a walk that builds paths. It recurses, and so says false of a tree that is too deep.
template <class MessageTest, class FieldTest>
[[nodiscard]] bool surely_passes(Source source, const MessageTest& message_passes,
                                 const FieldTest& field_passes, std::size_t levels = 64) {
  if (levels == 0 || !message_passes(source)) return false;
  bool passes = true;
  for_each_set_field(source, [&](const FieldDef& field) {
    const Cell& cell = cell_at(source.data, field.offset);
    passes = passes && field_passes(field, cell);
    for_each_child(field, cell, [&](Source child, std::size_t) {
      passes = passes && surely_passes(child, message_passes, field_passes, levels - 1);
    });
  });
  return passes;
}

}  // namespace dynmsg::detail

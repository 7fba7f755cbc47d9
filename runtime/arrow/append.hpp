#pragma once

#include <cstddef>

#include "runtime/arrow/columns.hpp"

namespace dynmsg::detail::arrow {

/// Copies `count` rows of `from`, starting at `first`, to the end of `to`, which has `rows` so far.
/// The columns must come from the same plan. The content of `from` stays the same.
void append_rows(Column& to, std::size_t rows, Column& from, std::size_t first, std::size_t count);

/// Empties the column, and keeps its memory.
void clear_rows(Column& column) noexcept;

}  // namespace dynmsg::detail::arrow

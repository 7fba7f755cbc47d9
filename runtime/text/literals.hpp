#pragma once

#include <string_view>

#include "runtime/base/output_buffer.hpp"
#include "runtime/message/storage.hpp"

// Writing single values of the text format. The output is UTF-8 and safe for a terminal.

namespace dynmsg::detail {

/// In quotes, with all but printable ASCII escaped.
void write_bytes(OutputBuffer& out, std::string_view bytes);
/// In quotes, keeping the characters beyond ASCII that cannot disturb a display.
void write_string(OutputBuffer& out, std::string_view text);

/// A value that is no message, list or map; `enumeration` may be null for other kinds.
/// Returns false if the text reads back to other bits, as it does for all NaNs but one.
bool write_scalar(OutputBuffer& out, ValueKind kind, const EnumDef* enumeration, const Cell& value);

/// The value of a varint in decimal, and that of a fixed-width field in 8 or 16 hex digits.
void write_wire_number(OutputBuffer& out, const UnknownField& field);

}  // namespace dynmsg::detail

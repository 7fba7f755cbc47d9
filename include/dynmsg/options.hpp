#pragma once

#include <cstddef>

namespace dynmsg {

/// Bounds on one parse, serialization or printing. Passing one gives `ErrorCode::limit_exceeded`.
struct Limits {
  /// Levels of nesting below the top message, counted as on the wire, where a map entry is a
  /// level. Values above 1,000 count as 1,000.
  std::size_t max_depth = 100;
  /// Bytes read or written. The default is also the most that the wire format allows.
  std::size_t max_size = 0x7fff'ffff;
  /// Bytes that a parsed message may occupy. 0 means 256 MiB plus 64 times the input's size.
  std::size_t max_memory = 0;
};

/// How to read the wire format.
struct ParseOptions {
  /// Accept a message that lacks required fields.
  bool allow_partial = false;
  /// Let large strings and bytes point into the input, which must then stay alive and unchanged
  /// until the message is cleared, parsed again or destroyed. A copy of the message borrows
  /// nothing, and `parse` borrows nothing from a temporary `std::string`.
  bool borrow = false;
  Limits limits{};
};

namespace detail {
[[nodiscard]] constexpr ParseOptions without_borrowing(ParseOptions options) noexcept {
  options.borrow = false;
  return options;
}
}  // namespace detail

/// How to write the wire format.
struct SerializeOptions {
  /// Write a message that lacks required fields.
  bool allow_partial = false;
  Limits limits{};
};

/// What counts in equality, hash, canonical bytes and fingerprint. With the same options, the
/// four agree. Either option costs a copy of the message.
struct CompareOptions {
  /// Leave out unknown fields at every depth.
  bool ignore_unknown_fields = false;
  /// Judge an `Any` by the message inside it, where this schema has its type and it parses. Past
  /// 100 `Any`s within each other, payloads count as bytes.
  bool unpack_any = false;
};

}  // namespace dynmsg

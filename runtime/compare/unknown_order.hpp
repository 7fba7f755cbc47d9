#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <dynmsg/wire.hpp>

#include "runtime/message/storage.hpp"

// The canonical form of unknown fields.

namespace dynmsg::detail {

struct RankedField {
  std::uint32_t rank;  ///< The field number, or the type id of a MessageSet's item.
  UnknownField field;
};

/// By rank, then by wire type, and otherwise as read. The bytes must be well-formed.
[[nodiscard]] std::vector<RankedField> in_canonical_order(std::string_view unknown,
                                                          bool message_set);
void append_canonical(std::string& out, const UnknownField& field);
/// All of a message's own unknown fields.
[[nodiscard]] std::string canonical_unknown(const MessageTable& table, const Cell& cell);

}  // namespace dynmsg::detail

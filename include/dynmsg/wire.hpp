#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include <dynmsg/export.hpp>
#include <dynmsg/result.hpp>

namespace dynmsg {

/// How a field is laid out on the wire. The numbers are the format's own.
enum class WireType : std::uint8_t {
  varint = 0,
  fixed64 = 1,
  length_delimited = 2,
  group = 3,
  fixed32 = 5,
};

/// One field of the wire format, read without a type. It points into the bytes that it came from.
struct UnknownField {
  std::int32_t number = 0;
  WireType wire_type = WireType::varint;
  std::uint64_t value = 0;   ///< Of a varint, or the bits of a fixed-width value.
  std::string_view bytes{};  ///< A length-delimited value, or the fields inside a group.
};

/// Splits wire-format bytes, such as those of an unknown group, into their fields.
/// The error of damaged input has its byte offset. Safe to call from any thread.
[[nodiscard]] DYNMSG_API Result<std::vector<UnknownField>> split_fields(std::string_view bytes);
/// Whether `split_fields` would succeed. Its memory does not grow with the number of fields.
[[nodiscard]] DYNMSG_API bool is_wire_format(std::string_view bytes);

}  // namespace dynmsg

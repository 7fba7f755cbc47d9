#pragma once

#include <cstdint>

#include <dynmsg/error.hpp>

namespace dynmsg::detail {

/// Tells apart errors that share a public `ErrorCode`. An error keeps it through `with_place`,
/// `with_file` and `with_hint`.
enum class ErrorSubcode : std::uint8_t { none, unknown_enum_value };

struct ErrorAccess {
  [[nodiscard]] static Error with_subcode(const Error& error, ErrorSubcode subcode);
  [[nodiscard]] static ErrorSubcode subcode(const Error& error) noexcept;
};

}  // namespace dynmsg::detail

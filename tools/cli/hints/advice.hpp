#pragma once

#include <string_view>

#include <dynmsg/file_format.hpp>

namespace dynmsg::cli {

/// The hint of last resort for binary input.
inline constexpr std::string_view vague_hint = "the type may be wrong, or the data damaged";

/// The error about a record, with a hint at the flag that would help, if one is likely to.
[[nodiscard]] Error with_advice(const Error& error, std::string_view record, Format format,
                                Framing framing);

}  // namespace dynmsg::cli

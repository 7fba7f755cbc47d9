#pragma once

#include <optional>
#include <string_view>

#include <dynmsg/file_format.hpp>

namespace dynmsg::cli {

/// The hint of last resort for binary input.
inline constexpr std::string_view vague_hint = "the type may be wrong, or the data damaged";

/// The error about a record, with a hint at the flag that would help, if one is likely to.
[[nodiscard]] Error with_advice(const Error& error, std::string_view record, Format format,
                                Framing framing);

/// A warning, with no place, if what is taken as one record seems to be a stream or a container.
[[nodiscard]] std::optional<Error> doubt_about_framing(std::string_view record, Format format,
                                                       Framing framing);
/// The same for binary bytes that did parse, as `message`.
[[nodiscard]] std::optional<Error> doubt_about_framing(MessageArg message, std::string_view record,
                                                       Framing framing, const Limits& limits);

}  // namespace dynmsg::cli

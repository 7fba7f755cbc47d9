#pragma once

#include <optional>
#include <string_view>

#include <dynmsg/file_format.hpp>
#include <dynmsg/message.hpp>

namespace dynmsg::cli {

/// A guess up to this score says little: a lone field of bytes earns about as much.
inline constexpr double weak_score = 0.65;

/// A warning without a place, if most of the wire-format `bytes` parsed into unknown fields,
/// or if some did and another type of the schema fits them all.
[[nodiscard]] std::optional<Error> doubt_about_type(MessageArg message, std::string_view bytes);

/// The error of reading `bytes` as `type`, with a hint at another type of the schema if one fits
/// them without objection.
[[nodiscard]] Error with_better_type(const Error& error, const MessageType& type,
                                     std::string_view bytes, Format format);

}  // namespace dynmsg::cli

#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <dynmsg/export.hpp>
#include <dynmsg/fwd.hpp>

// For programs that word their own messages as the library words its errors.
// All are safe to call from any thread.

namespace dynmsg {

/// The text with control characters, and bytes that are not UTF-8, escaped by backslashes.
[[nodiscard]] DYNMSG_API std::string terminal_safe(std::string_view text);

/// The hint "did you mean X?" for the candidate nearest to `name`; empty if none is near.
[[nodiscard]] DYNMSG_API std::string spelling_hint(std::string_view name,
                                                   const std::vector<std::string_view>& candidates);

/// The positions of the full names that `name` can mean, by the rule of every look-up of a type:
/// the first that equals it, or else all that end in a dot and `name`. After a leading dot, `name`
/// must be a full name.
[[nodiscard]] DYNMSG_API std::vector<std::size_t> find_by_suffix(
    std::string_view name, const std::vector<std::string_view>& full_names);
/// The same, given the file of each name. A type of the bundled `tensorflow/extras` gives way if
/// that leaves one match.
[[nodiscard]] DYNMSG_API std::vector<std::size_t> find_by_suffix(
    std::string_view name, const std::vector<std::string_view>& full_names,
    const std::vector<SchemaFile>& files);

/// Whether the bytes are UTF-8 with no ASCII control characters but tabs and line ends.
/// Only the characters that start in the first `sample_size` bytes are examined.
[[nodiscard]] DYNMSG_API bool looks_like_text(
    std::string_view bytes, std::size_t sample_size = std::string_view::npos) noexcept;

}  // namespace dynmsg

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "runtime/io/byte_source.hpp"
#include "runtime/stream/mcap/catalog.hpp"

namespace dynmsg::detail::mcap {

/// What the end of a finished log says about the rest.
struct Summary {
  /// Whether it indexes chunks, and defines all their channels: then any chunk can be skipped.
  bool is_index = false;
  /// The offsets of chunks with no message on a chosen topic, in ascending order.
  std::vector<std::uint64_t> unwanted_chunks{};
  /// By channel, if it counts them and defines them all.
  std::optional<std::map<std::uint16_t, std::uint64_t>> message_counts{};
};

/// Adds the summary's schemas and channels to the catalog, and consumes no input. It says nothing
/// if the input cannot seek, or the summary is missing or damaged: reading on will find that.
[[nodiscard]] Summary read_summary(InputBuffer& input, Catalog& catalog);

}  // namespace dynmsg::detail::mcap

#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <dynmsg/export.hpp>
#include <dynmsg/result.hpp>

// What an MCAP log holds. A `Scan` or `RecordReader` reads its messages, under `Framing::mcap`.

namespace dynmsg {

/// The messages of one type on one topic.
struct McapChannel {
  std::string topic;
  std::string encoding;   ///< Such as `protobuf`, `json` or `cdr`.
  std::string type_name;  ///< Empty if the channel has no schema.
  std::uint64_t message_count = 0;
};

/// A plain value.
struct McapContents {
  std::vector<McapChannel> channels{};  ///< By topic.
  /// Those of the protobuf channels, each once, for `SchemaBuilder::add_bytes`.
  std::vector<std::string> descriptor_sets{};
  /// Set if the log is cut or damaged. The rest then tells of the part before the fault.
  std::optional<Error> fault{};
};

/// Reads the log's summary, or all of the log if that does not count the messages. Fails if there
/// is a fault before the first channel. Safe to call from any thread.
[[nodiscard]] DYNMSG_API Result<McapContents> read_mcap_contents(const std::filesystem::path& path);

}  // namespace dynmsg

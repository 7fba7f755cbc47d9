#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include <dynmsg/record_reader.hpp>

#include "runtime/stream/frames.hpp"

// Reading for the scan, which moves records in batches and makes its own tokens.

namespace dynmsg::detail {

struct FramedRecord {
  std::string_view bytes;
  FramePlace place;
};

struct ReaderAccess {
  /// As `RecordReader::next`, but `token` and `locate` do not follow.
  [[nodiscard]] static Result<bool> next(RecordReader& reader, FramedRecord& record);
  /// After `next`, takes further records that are in memory already: see `copy_delimited`.
  /// Other framings give none.
  static std::size_t copy_buffered(RecordReader& reader, std::span<char> room, std::size_t most,
                                   std::vector<FramedRecord>& records);
  /// Of the last record taken.
  [[nodiscard]] static std::uint64_t number(const RecordReader& reader);
  /// The start of the stream, as tokens need it.
  [[nodiscard]] static std::string_view head(const RecordReader& reader);
};

/// Moves at most `most` whole frames from the window of `input` to `room`, in one copy, and
/// appends their records. Returns the bytes used. It stops before a frame that is cut, faulty or
/// larger than `limit`, and leaves that to `FrameReader`.
std::size_t copy_delimited(InputBuffer& input, std::size_t limit, std::span<char> room,
                           std::size_t most, std::vector<FramedRecord>& records);

}  // namespace dynmsg::detail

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

struct RecordLabel;

struct FramedRecord {
  std::string_view bytes;
  FramePlace place;
  const RecordLabel* label = nullptr;  ///< The scan's, for a record that brings its own type.
};

/// How many frames to take at most, and where to.
struct FrameRoom {
  char* copy;  ///< Null: they stay in the reader, until its next read.
  std::size_t bytes;
  std::size_t records;
};

struct ReaderAccess {
  /// As `RecordReader::next`, but `token` and `locate` do not follow.
  [[nodiscard]] static Result<bool> next(RecordReader& reader, FramedRecord& record);
  /// After `next`, takes further records that are in memory already: see `take_buffered_frames`.
  /// Of a log it takes messages on the channels that have a label.
  static std::size_t take_buffered(RecordReader& reader, std::span<const RecordLabel* const> labels,
                                   const FrameRoom& room, std::vector<FramedRecord>& records);
  /// Null unless the reader has begun to read MCAP.
  [[nodiscard]] static const mcap::Reader* log(const RecordReader& reader);
  /// Of the last record taken.
  [[nodiscard]] static std::uint64_t number(const RecordReader& reader);
  /// The start of the stream, as tokens need it.
  [[nodiscard]] static std::string_view head(const RecordReader& reader);
};

[[nodiscard]] constexpr bool has_buffered_frames(Framing framing) noexcept {
  return framing == Framing::delimited || framing == Framing::tfrecord || framing == Framing::mcap;
}

/// Takes whole frames from the window of `input`, in one copy or none, and appends their records.
/// Returns their bytes. It stops before a frame that is cut, faulty or larger than `limit`, and
/// leaves that to `FrameReader`, as it does all frames unless `has_buffered_frames`. MCAP has a
/// reader of its own.
std::size_t take_buffered_frames(InputBuffer& input, Framing framing, std::size_t limit,
                                 const FrameRoom& room, std::vector<FramedRecord>& records);

}  // namespace dynmsg::detail

#include <algorithm>
#include <cstring>

#include "runtime/io/byte_order.hpp"
#include "runtime/stream/reader_access.hpp"

namespace dynmsg::detail {
namespace {

constexpr std::size_t prefetch_distance = 512;

/// The sizes of a sound frame that is all in memory.
struct WholeFrame {
  std::size_t header = 0;  ///< 0 if there is no such frame.
  std::size_t record = 0;
  std::size_t trailer = 0;
};

inline WholeFrame whole_delimited(std::string_view bytes) {
  if (bytes.size() < 2) return {};
  const std::size_t low = static_cast<std::uint8_t>(bytes[0]);
  const std::size_t high = static_cast<std::uint8_t>(bytes[1]);
  // A record with a longer length is large enough to go by itself.
  if (low >= 0x80 && high >= 0x80) return {};
  const WholeFrame frame{low < 0x80 ? 1U : 2U, low < 0x80 ? low : (low & 0x7f) | high << 7};
  return frame.record <= bytes.size() - frame.header ? frame : WholeFrame{};
}

inline WholeFrame whole_tfrecord(std::string_view bytes) {
  constexpr std::size_t overhead = tfrecord_header_size + checksum_size;
  if (bytes.size() < overhead || !has_tfrecord_header(bytes)) return {};
  const std::uint64_t size = little_endian({bytes.data(), tfrecord_length_size});
  if (size > bytes.size() - overhead) return {};
  const char* const record = bytes.data() + tfrecord_header_size;
  if (masked_checksum({record, size}) != little_endian({record + size, checksum_size})) return {};
  return {tfrecord_header_size, size, checksum_size};
}

template <auto WholeFrameAt>
std::size_t take_frames(InputBuffer& input, std::size_t limit, const FrameRoom& room,
                        std::vector<FramedRecord>& records) {
  const std::string_view window = input.window().substr(0, room.bytes);
  const char* const base = room.copy != nullptr ? room.copy : window.data();
  const std::uint64_t offset = input.offset();
  std::size_t used = 0;
  for (std::size_t most = room.records; most != 0; --most) {
    // Each length tells where the next is, so a miss in the cache would hold up all.
    __builtin_prefetch(window.data() + std::min(used + prefetch_distance, window.size()));
    const WholeFrame frame = WholeFrameAt({window.data() + used, window.size() - used});
    if (frame.header == 0 || frame.record > limit) break;
    const std::size_t start = used + frame.header;
    FramedRecord& record = records.emplace_back();
    record.bytes = {base + start, frame.record};
    record.place.offset = offset + used;
    record.place.content_offset = offset + start;
    record.place.size = frame.record;
    used = start + frame.record + frame.trailer;
  }
  if (room.copy != nullptr && used != 0) std::memcpy(room.copy, window.data(), used);
  input.consume(used);
  return used;
}

}  // namespace

std::size_t take_buffered_frames(InputBuffer& input, Framing framing, std::size_t limit,
                                 const FrameRoom& room, std::vector<FramedRecord>& records) {
  if (!has_buffered_frames(framing)) return 0;
  return framing == Framing::delimited ? take_frames<whole_delimited>(input, limit, room, records)
                                       : take_frames<whole_tfrecord>(input, limit, room, records);
}

}  // namespace dynmsg::detail

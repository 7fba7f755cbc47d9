#include <cstring>

#include "runtime/stream/reader_access.hpp"

namespace dynmsg::detail {

std::size_t copy_delimited(InputBuffer& input, std::size_t limit, std::span<char> room,
                           std::size_t most, std::vector<FramedRecord>& records) {
  const std::string_view window = input.window().substr(0, room.size());
  const std::uint64_t offset = input.offset();
  std::size_t used = 0;
  for (; most != 0 && window.size() - used >= 2; --most) {
    std::size_t size = static_cast<std::uint8_t>(window[used]);
    std::size_t start = used + 1;
    if (size >= 0x80) {
      // A record with a longer length is large enough to go by itself.
      const std::size_t high = static_cast<std::uint8_t>(window[start++]);
      if (high >= 0x80) break;
      size = (size & 0x7f) | high << 7;
    }
    if (size > limit || size > window.size() - start) break;
    FramedRecord& record = records.emplace_back();
    record.bytes = {room.data() + start, size};
    record.place.offset = offset + used;
    record.place.content_offset = offset + start;
    record.place.size = size;
    used = start + size;
  }
  if (used != 0) std::memcpy(room.data(), window.data(), used);
  input.consume(used);
  return used;
}

}  // namespace dynmsg::detail

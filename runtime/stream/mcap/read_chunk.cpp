#include <zlib.h>

#include <algorithm>

#include <fmt/format.h>

#include "runtime/stream/mcap/reader.hpp"

namespace dynmsg::detail::mcap {
namespace {

// How much larger than the largest record a chunk may be.
constexpr std::size_t chunk_allowance = std::size_t{64} << 20;

Error chunk_too_large(std::size_t most) {
  return {ErrorCode::limit_exceeded,
          fmt::format("a chunk is larger than the limit of {} bytes", most),
          {},
          "that is 64 MiB more than the limit on a record's size"};
}

}  // namespace

Result<void> Reader::read_chunk(std::uint64_t size, std::size_t limit) {
  chunk_offset_ = input_.offset();
  chunk_position_ = 0;
  const bool is_unwanted = (chunk_offset_ < first_wanted_.first && summary().is_index) ||
                           (!catalog_.chooses_all() &&
                            std::ranges::binary_search(summary().unwanted_chunks, chunk_offset_));
  if (is_unwanted) {
    crc_.reset();
    return pass(record_header_size + size);
  }
  const Result<void> unpacked = unpack_chunk(size, limit);
  if (unpacked) return {};
  chunk_ = {};
  const ErrorCode code = unpacked.error().code();
  if (code == ErrorCode::truncated || code == ErrorCode::io) return unpacked.error();
  summary();  // It repeats the channels that are lost with the chunk.
  crc_.reset();
  return skippable(unpacked.error(), record_header_size + size);
}

Result<void> Reader::unpack_chunk(std::uint64_t size, std::size_t limit) {
  constexpr std::size_t fixed_size = 32;  // Up to the name of the compression.
  constexpr std::size_t longest_name = 256;
  Result<std::string_view> header = load_content(std::min<std::uint64_t>(size, fixed_size));
  if (!header) return header.error();
  Fields fields(*header);
  fields.take(2 * sizeof(std::uint64_t));  // The first and last log time.
  const auto plain_size = fields.number<std::uint64_t>();
  const auto crc = fields.number<std::uint32_t>();
  const std::size_t name_size = fields.number<std::uint32_t>();
  const std::size_t header_size = fixed_size + name_size + sizeof(std::uint64_t);
  if (name_size > longest_name || header_size > size) return damage("a chunk's header is faulty");
  if (header = load_content(header_size); !header) return header.error();
  const std::string method(header->substr(fixed_size, name_size));

  // A writer may fill in the sizes once the chunk is done, so that a crash leaves them all ones.
  const auto stated_size = load<std::uint64_t>(header->data() + fixed_size + name_size);
  const bool is_unfinished = size == endless && stated_size == UINT64_MAX;
  const std::size_t most = limit + chunk_allowance;
  const std::uint64_t packed_size = is_unfinished ? most : stated_size;
  if (packed_size > size - header_size) return damage("a chunk runs past the end of its record");
  if (!is_unfinished && std::max(packed_size, plain_size) > most) return chunk_too_large(most);

  const std::size_t start = record_header_size + header_size;
  const Result<bool> is_whole = input_.fill(start + packed_size);
  if (is_unfinished && is_whole && *is_whole) return chunk_too_large(most);
  chunk_ = input_.window().substr(start, packed_size);
  records_offset_ = chunk_offset_ + start;
  Result<void> decoded;
  if (!method.empty()) {
    decoded = decoder_.decode(method, chunk_, std::min<std::uint64_t>(plain_size, most));
    chunk_ = decoder_.output();
    records_offset_.reset();
  }
  if (!is_whole || !*is_whole) {
    cut_ = is_whole ? log_cut_short("inside a chunk") : is_whole.error();
    return {};
  }
  if (!decoded) return decoded;
  if (chunk_.size() != plain_size) return damage("a chunk does not have the size that it states");
  if (crc != 0 && extend_crc(0, chunk_) != crc)
    return damage("a chunk does not match its checksum");
  if (crc_ && crc != 0 && method.empty()) {
    consume(start);  // The records need no second pass for the checksum of all data.
    crc_ = static_cast<std::uint32_t>(crc32_combine(*crc_, crc, static_cast<z_off_t>(packed_size)));
    input_.consume(packed_size);
  } else {
    consume(start + packed_size);
  }
  unread_fields_ = size - header_size - packed_size;
  return {};
}

}  // namespace dynmsg::detail::mcap

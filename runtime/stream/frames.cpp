#include "runtime/stream/frames.hpp"

#include <isa-l/crc.h>

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <utility>

#include <fmt/format.h>

#include "runtime/io/byte_order.hpp"
#include "runtime/io/compression.hpp"
#include "runtime/stream/grpc_web.hpp"
#include "runtime/stream/mcap/reader.hpp"

namespace dynmsg::detail {
namespace {

constexpr std::size_t max_varint_size = 10;
// No stream is this long, and below it sums of sizes cannot overflow.
constexpr std::uint64_t absurd_size = std::uint64_t{1} << 60;
constexpr std::string_view cut_hint = "the file may be cut short, or have another framing";

// What each byte of a length adds to its CRC32C. The library's routine is slow to start.
constexpr auto length_crc_table = [] {
  constexpr std::uint32_t polynomial = 0x82f6'3b78;
  std::array<std::array<std::uint32_t, 256>, tfrecord_length_size> table{};
  for (std::uint32_t byte = 0; byte < 256; ++byte) {
    std::uint32_t crc = byte;
    for (std::size_t at = table.size(); at-- > 0;) {
      for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ ((crc & 1) != 0 ? polynomial : 0);
      table[at][byte] = crc;
    }
  }
  return table;
}();

std::uint32_t masked_crc(std::uint32_t crc) { return std::rotr(~crc, 15) + 0xa282'ead8U; }

}  // namespace

std::uint32_t masked_checksum(std::string_view bytes) {
  constexpr std::size_t step = std::numeric_limits<int>::max();
  std::uint32_t crc = 0xffff'ffff;
  for (std::size_t at = 0; at < bytes.size(); at += step) {
    const std::string_view part = bytes.substr(at, step);
    auto* data = reinterpret_cast<unsigned char*>(const_cast<char*>(part.data()));
    crc = crc32_iscsi(data, static_cast<int>(part.size()), crc);
  }
  return masked_crc(crc);
}

bool has_tfrecord_header(std::string_view bytes) {
  if (bytes.size() < tfrecord_header_size) return false;
  std::uint32_t crc = 0;
  for (std::size_t at = 0; at < tfrecord_length_size; ++at) {
    const unsigned initial = at < sizeof crc ? 0xff : 0;
    crc ^= length_crc_table[at][static_cast<std::uint8_t>(bytes[at]) ^ initial];
  }
  return masked_crc(crc) == little_endian({bytes.data() + tfrecord_length_size, checksum_size});
}

Result<std::optional<std::uint64_t>> read_length_prefix(std::string_view bytes) {
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    const auto byte = static_cast<std::uint8_t>(bytes[i]);
    if (i == max_varint_size - 1 && byte > 1) {
      return Error(ErrorCode::malformed, "the record's length is not a varint", {},
                   "the file may be damaged, or have another framing");
    }
    value |= std::uint64_t{byte & 0x7fU} << (7 * i);
    if (byte < 0x80) return value;
  }
  return std::nullopt;
}

Error record_too_large(std::optional<std::uint64_t> size, std::size_t limit) {
  return {ErrorCode::limit_exceeded,
          size ? fmt::format("record of {} bytes, but the limit is {}", *size, limit)
               : fmt::format("record is larger than the limit of {} bytes", limit)};
}

Error record_cut_short(std::uint64_t size, std::uint64_t present) {
  return {ErrorCode::truncated,
          present < size ? fmt::format("record of {} bytes, but only {} remain", size, present)
                         : "the input ends inside the record's checksum",
          {},
          std::string(cut_hint)};
}

Error header_cut_short() {
  return {
      ErrorCode::truncated, "the input ends inside the record's header", {}, std::string(cut_hint)};
}

Error mcap_is_read_only() {
  return {ErrorCode::unsupported,
          "MCAP can be read, but not written",
          {},
          "choose another name or framing, such as delimited"};
}

FrameReader::FrameReader(InputBuffer& input, Framing framing, const RecordReaderOptions& options)
    : input_(input),
      framing_(framing),
      accepts_null_(options.accept_null),
      log_(framing == Framing::mcap ? std::make_unique<mcap::Reader>(input, options.topics)
                                    : nullptr) {}

FrameReader::~FrameReader() = default;

Result<bool> FrameReader::next(std::size_t limit) {
  limit = std::min<std::uint64_t>(limit, absurd_size);
  place_ = {.offset = input_.offset()};
  frame_size_.reset();
  switch (framing_) {
    case Framing::single: return next_single(limit);
    case Framing::lines: return next_line(limit);
    case Framing::array: return next_element(limit);
    case Framing::base64:
    case Framing::hex: return next_encoded_line(limit);
    case Framing::grpc: return next_grpc(limit);
    case Framing::mcap: return next_logged(limit);
    case Framing::delimited:
    case Framing::tfrecord:
    case Framing::be32: break;
  }
  if (auto more = input_.fill(1); !more || !*more) return more;
  if (framing_ == Framing::delimited) return next_delimited(limit);
  return framing_ == Framing::tfrecord ? next_tfrecord(limit) : next_be32(limit);
}

Result<bool> FrameReader::next_single(std::size_t limit) {
  if (std::exchange(single_was_read_, true)) return false;
  const auto size = input_.remaining();
  if (size && *size > limit) return record_too_large(size, limit);
  const auto too_large = input_.fill(limit + 1);
  if (!too_large) return too_large.error();
  if (*too_large) return record_too_large(std::nullopt, limit);
  record_ = input_.window();
  place_.content_offset = 0;
  place_.size = record_.size();
  return true;
}

Result<bool> FrameReader::next_delimited(std::size_t limit) {
  for (std::size_t header = 1;; ++header) {
    if (auto loaded = load_header(header); !loaded) return loaded.error();
    const auto size = read_length_prefix(input_.window().substr(0, header));
    if (!size) return size.error();
    if (const std::optional<std::uint64_t> complete = *size) {
      if (auto loaded = load_frame(header, *complete, 0, limit); !loaded) return loaded.error();
      return accept_frame();
    }
  }
}

Result<bool> FrameReader::next_tfrecord(std::size_t limit) {
  if (auto loaded = load_header(tfrecord_header_size); !loaded) return loaded.error();
  if (!has_tfrecord_header(input_.window())) {
    return Error(ErrorCode::malformed, "the record's length does not match its checksum", {},
                 place_.offset == 0 ? "this may not be a TFRecord file" : "the file is damaged");
  }
  const std::uint64_t size = little_endian(input_.window().substr(0, tfrecord_length_size));
  if (auto loaded = load_frame(tfrecord_header_size, size, checksum_size, limit); !loaded) {
    return loaded.error();
  }
  const std::string_view checksum =
      input_.window().substr(tfrecord_header_size + size, checksum_size);
  if (masked_checksum(record_) != little_endian(checksum)) {
    return Error(ErrorCode::malformed, "the record's data does not match its checksum", {},
                 "the file is damaged");
  }
  return accept_frame();
}

Result<bool> FrameReader::next_be32(std::size_t limit) {
  if (auto loaded = load_header(be32_header_size); !loaded) return loaded.error();
  const std::uint64_t size = big_endian(input_.window().substr(0, be32_header_size));
  const bool is_null = size == UINT32_MAX;
  const auto loaded = load_frame(be32_header_size, is_null && accepts_null_ ? 0 : size, 0, limit);
  if (loaded) return accept_frame();
  if (!is_null) return loaded.error();
  return loaded.error().with_hint(
      "a length of -1 is how kcat writes a tombstone: give --envelope confluent");
}

Result<bool> FrameReader::next_logged(std::size_t limit) {
  Result<bool> found = log_->next(limit);
  record_ = log_->message().bytes;
  place_ = log_->message().place;
  return found;
}

Result<bool> FrameReader::next_grpc(std::size_t limit) {
  constexpr unsigned compressed = 0x01;
  constexpr unsigned trailer = 0x80;
  constexpr std::size_t largest_trailer = std::size_t{1} << 20;
  while (true) {
    place_ = {.offset = input_.offset()};
    if (auto more = input_.fill(1); !more || !*more) return more;
    const unsigned flags = static_cast<std::uint8_t>(input_.window().front());
    if ((flags & ~(compressed | trailer)) != 0) {
      return Error(ErrorCode::malformed,
                   fmt::format("a gRPC frame starts with 0 or 1, not with {}", flags), {},
                   "the file may be damaged, or have another framing");
    }
    const bool is_trailer = (flags & trailer) != 0;
    const std::size_t most = is_trailer ? largest_trailer : limit;
    if (auto loaded = load_header(grpc_header_size); !loaded) return loaded.error();
    const std::uint64_t size = big_endian(input_.window().substr(1, grpc_header_size - 1));
    if (auto loaded = load_frame(grpc_header_size, size, 0, most); !loaded) return loaded.error();
    if ((flags & compressed) != 0) {
      if (auto inflated = inflate_record(most); !inflated) return inflated.error();
    }
    if (!is_trailer) return accept_frame();
    saw_grpc_trailer_ = true;
    if (auto status = check_grpc_trailer(record_); !status) return status.error();
    accept_frame();
  }
}

Result<void> FrameReader::load_header(std::size_t size) {
  const auto filled = input_.fill(size);
  if (!filled) return filled.error();
  if (!*filled) return header_cut_short();
  return {};
}

Result<void> FrameReader::load_frame(std::size_t header, std::uint64_t size, std::size_t trailer,
                                     std::size_t limit) {
  const std::uint64_t frame_size = header + std::min(size, absurd_size) + trailer;
  frame_size_ = frame_size;
  if (size > limit) return record_too_large(size, limit);
  // A damaged length must not draw the rest of a large file into memory.
  if (constexpr std::size_t large = 1 << 20; size > large) {
    const auto left = input_.remaining();
    if (left && *left < frame_size) return record_cut_short(size, *left - header);
  }
  const auto filled = input_.fill(frame_size);
  if (!filled || !*filled) frame_size_.reset();
  if (!filled) return filled.error();
  if (!*filled) return record_cut_short(size, input_.window().size() - header);
  record_ = input_.window().substr(header, size);
  place_.content_offset = place_.offset + header;
  place_.size = size;
  return {};
}

// gRPC names a frame's compression in an HTTP header, which a stored stream no longer has.
Result<void> FrameReader::inflate_record(std::size_t limit) {
  InputBuffer packed(memory_source(record_));
  const auto found = detect_compression(packed);
  if (!found) return found.error();
  // gRPC calls the zlib format "deflate".
  InputBuffer plain(
      decompressing(packed, *found == Compression::none ? Compression::zlib : *found));
  const auto too_large = plain.fill(limit + 1);
  if (!too_large) return too_large.error();
  if (*too_large) return record_too_large(std::nullopt, limit);
  decoded_ = plain.window();
  record_ = decoded_;
  place_.content_offset.reset();
  place_.size = std::max<std::uint64_t>(place_.size, record_.size());
  return {};
}

bool FrameReader::accept_frame() noexcept {
  input_.consume(std::exchange(frame_size_, std::nullopt).value_or(0));
  return true;
}

Result<bool> FrameReader::skip_faulty() {
  if (log_) return log_->skip_faulty();
  if (const auto size = std::exchange(frame_size_, std::nullopt)) return input_.skip(*size);
  if (!std::exchange(in_long_record_, false)) return false;
  return framing_ == Framing::array ? skip_element() : skip_line();
}

Result<bool> FrameReader::jump_to(const FramePlace& place) {
  if (log_) {
    log_->jump_to(place);
    return true;
  }
  lines_read_ = place.line - (place.line > 0 ? 1 : 0);
  array_state_ = ArrayState::after_comma;
  return input_.skip(place.offset);
}

}  // namespace dynmsg::detail

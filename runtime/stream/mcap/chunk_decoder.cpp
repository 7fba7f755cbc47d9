#include "runtime/stream/mcap/chunk_decoder.hpp"

#include <algorithm>
#include <new>

#include <fmt/format.h>

#include "runtime/base/wording.hpp"
#include "runtime/stream/mcap/records.hpp"

namespace dynmsg::detail::mcap {

void ChunkDecoder::start(bool is_zstd) {
  if (is_zstd) {
    if (!zstd_) zstd_.reset(ZSTD_createDCtx());
    if (!zstd_) throw std::bad_alloc();
    ZSTD_DCtx_reset(zstd_.get(), ZSTD_reset_session_only);
    return;
  }
  // A context that is reset in mid-frame keeps that frame's size in some versions of LZ4.
  LZ4F_dctx* context = nullptr;
  if (LZ4F_isError(LZ4F_createDecompressionContext(&context, LZ4F_VERSION)) != 0) {
    throw std::bad_alloc();
  }
  lz4_.reset(context);
}

Result<std::size_t> ChunkDecoder::zstd_step(std::string_view& packed, std::span<char> room) {
  ZSTD_inBuffer in{packed.data(), packed.size(), 0};
  ZSTD_outBuffer out{room.data(), room.size(), 0};
  const std::size_t status = ZSTD_decompressStream(zstd_.get(), &out, &in);
  if (ZSTD_isError(status) != 0) {
    return damage(fmt::format("a chunk's zstd data is faulty: {}", ZSTD_getErrorName(status)));
  }
  packed.remove_prefix(in.pos);
  return out.pos;
}

Result<std::size_t> ChunkDecoder::lz4_step(std::string_view& packed, std::span<char> room) {
  std::size_t taken = packed.size();
  std::size_t written = room.size();
  const std::size_t status =
      LZ4F_decompress(lz4_.get(), room.data(), &written, packed.data(), &taken, nullptr);
  if (LZ4F_isError(status) != 0) {
    return damage(fmt::format("a chunk's LZ4 data is faulty: {}", LZ4F_getErrorName(status)));
  }
  packed.remove_prefix(taken);
  return written;
}

Result<void> ChunkDecoder::decode(std::string_view method, std::string_view packed,
                                  std::size_t most) {
  constexpr std::size_t least_room = std::size_t{64} << 10;
  size_ = 0;
  const bool is_zstd = method == "zstd";
  if (!is_zstd && method != "lz4") {
    return Error(ErrorCode::unsupported,
                 fmt::format("a chunk is compressed with {}", quote_excerpt(method)), {},
                 "only zstd and lz4 can be read");
  }
  start(is_zstd);
  while (size_ <= most) {
    if (size_ == buffer_.size()) {
      buffer_.resize(std::min(most + 1, std::max(least_room, 2 * size_)));
    }
    const std::span<char> room = std::span(buffer_).first(std::min(buffer_.size(), most + 1));
    const std::size_t before = packed.size();
    const Result<std::size_t> written =
        is_zstd ? zstd_step(packed, room.subspan(size_)) : lz4_step(packed, room.subspan(size_));
    if (!written) return written.error();
    if (*written == 0 && packed.size() == before) break;
    size_ += *written;
  }
  return {};
}

}  // namespace dynmsg::detail::mcap

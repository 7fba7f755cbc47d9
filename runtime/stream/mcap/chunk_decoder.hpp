#pragma once

#include <lz4frame.h>
#include <zstd.h>

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include <dynmsg/result.hpp>

namespace dynmsg::detail::mcap {

/// Decompresses one chunk after another, and keeps its memory for the next.
class ChunkDecoder {
 public:
  /// `method` is as the chunk names it. It stops once there are more than `most` bytes, and memory
  /// grows only as they really come. Input that merely ends early is no error.
  [[nodiscard]] Result<void> decode(std::string_view method, std::string_view packed,
                                    std::size_t most);
  /// What the last call has made, also if it failed.
  [[nodiscard]] std::string_view output() const noexcept { return {buffer_.data(), size_}; }

 private:
  /// Each takes bytes off `packed`, and returns how many it wrote.
  [[nodiscard]] Result<std::size_t> zstd_step(std::string_view& packed, std::span<char> room);
  [[nodiscard]] Result<std::size_t> lz4_step(std::string_view& packed, std::span<char> room);
  void start(bool is_zstd);

  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> zstd_{nullptr, ZSTD_freeDCtx};
  std::unique_ptr<LZ4F_dctx, decltype(&LZ4F_freeDecompressionContext)> lz4_{
      nullptr, LZ4F_freeDecompressionContext};
  std::string buffer_;
  std::size_t size_ = 0;
};

}  // namespace dynmsg::detail::mcap

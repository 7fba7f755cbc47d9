#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include <array>
#include <new>
#include <utility>

#include <fmt/format.h>

#include "runtime/io/compression.hpp"

namespace dynmsg::detail {
namespace {

// zlib counts bytes in 32 bits.
constexpr std::size_t deflate_step = std::size_t{1} << 30;

using CompressedBlock = std::array<char, std::size_t{64} << 10>;

class DeflateSink final : public ByteSink {
 public:
  DeflateSink(std::unique_ptr<ByteSink> sink, Compression wrapper) : sink_(std::move(sink)) {
    constexpr int default_memory_level = 8;
    // zlib writes a gzip header if 16 is added to the size of the window.
    const int window_bits = wrapper == Compression::gzip ? MAX_WBITS + 16 : MAX_WBITS;
    if (deflateInit2(&stream_, Z_DEFAULT_COMPRESSION, Z_DEFLATED, window_bits, default_memory_level,
                     Z_DEFAULT_STRATEGY) != Z_OK) {
      throw std::bad_alloc();
    }
  }
  DeflateSink(const DeflateSink&) = delete;
  DeflateSink& operator=(const DeflateSink&) = delete;
  ~DeflateSink() override { deflateEnd(&stream_); }

  Result<void> write(std::string_view bytes) override {
    for (std::size_t at = 0; at < bytes.size(); at += deflate_step) {
      if (auto done = compress(bytes.substr(at, deflate_step), Z_NO_FLUSH); !done) return done;
    }
    return {};
  }
  Result<void> flush() override {
    const auto done = compress({}, Z_SYNC_FLUSH);
    return done ? sink_->flush() : done;
  }
  Result<void> finish() override {
    const auto done = compress({}, Z_FINISH);
    return done ? sink_->finish() : done;
  }

 private:
  Result<void> compress(std::string_view bytes, int mode) {
    stream_.next_in = reinterpret_cast<const Bytef*>(bytes.data());
    stream_.avail_in = static_cast<uInt>(bytes.size());
    do {
      stream_.next_out = reinterpret_cast<Bytef*>(block_.data());
      stream_.avail_out = static_cast<uInt>(block_.size());
      deflate(&stream_, mode);  // Cannot fail on a valid stream that has room for output.
      if (auto done = sink_->write({block_.data(), block_.size() - stream_.avail_out}); !done) {
        return done;
      }
    } while (stream_.avail_out == 0);
    return {};
  }

  std::unique_ptr<ByteSink> sink_;
  z_stream stream_{};
  CompressedBlock block_{};
};

class ZstdSink final : public ByteSink {
 public:
  explicit ZstdSink(std::unique_ptr<ByteSink> sink) : sink_(std::move(sink)) {
    if (!context_) throw std::bad_alloc();
    ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_checksumFlag, 1);
  }

  Result<void> write(std::string_view bytes) override { return compress(bytes, ZSTD_e_continue); }
  Result<void> flush() override {
    const auto done = compress({}, ZSTD_e_flush);
    return done ? sink_->flush() : done;
  }
  Result<void> finish() override {
    const auto done = compress({}, ZSTD_e_end);
    return done ? sink_->finish() : done;
  }

 private:
  Result<void> compress(std::string_view bytes, ZSTD_EndDirective mode) {
    ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
    while (true) {
      ZSTD_outBuffer out{block_.data(), block_.size(), 0};
      const std::size_t left = ZSTD_compressStream2(context_.get(), &out, &in, mode);
      if (ZSTD_isError(left) != 0) {
        return Error(ErrorCode::io, fmt::format("cannot compress: {}", ZSTD_getErrorName(left)));
      }
      if (auto done = sink_->write({block_.data(), out.pos}); !done) return done;
      if (mode == ZSTD_e_continue ? in.pos == in.size : left == 0) return {};
    }
  }

  std::unique_ptr<ByteSink> sink_;
  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context_{ZSTD_createCCtx(), ZSTD_freeCCtx};
  CompressedBlock block_{};
};

}  // namespace

std::unique_ptr<ByteSink> compressing(std::unique_ptr<ByteSink> sink, Compression compression) {
  if (compression == Compression::none) return sink;
  if (compression == Compression::zstd) return std::make_unique<ZstdSink>(std::move(sink));
  return std::make_unique<DeflateSink>(std::move(sink), compression);
}

}  // namespace dynmsg::detail

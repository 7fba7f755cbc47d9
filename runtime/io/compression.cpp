#include "runtime/io/compression.hpp"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <new>

#include <fmt/format.h>

namespace dynmsg::detail {
namespace {

// zlib counts bytes in 32 bits.
constexpr std::size_t zlib_step = std::size_t{1} << 30;
// Added to the window size, these make zlib write a gzip header, and read a gzip or zlib one.
constexpr int write_gzip_header = 16;
constexpr int read_either_header = 32;

using Block = std::array<char, std::size_t{64} << 10>;

Error damaged(Compression compression, std::string_view reason) {
  return {ErrorCode::malformed, fmt::format("damaged {} data: {}", to_string(compression), reason)};
}

Error cut_short(Compression compression) {
  return {ErrorCode::truncated,
          fmt::format("the {} data ends too early", to_string(compression)),
          {},
          "the file may be cut short"};
}

class GzipSource final : public ByteSource {
 public:
  explicit GzipSource(InputBuffer& input) : input_(input) {
    if (inflateInit2(&stream_, MAX_WBITS + read_either_header) != Z_OK) throw std::bad_alloc();
  }
  GzipSource(const GzipSource&) = delete;
  GzipSource& operator=(const GzipSource&) = delete;
  ~GzipSource() override { inflateEnd(&stream_); }

  Result<std::size_t> read(std::span<char> into, std::size_t /*needed*/) override {
    while (!fault_) {
      if (const std::size_t count = inflate_window(into); count > 0) return count;
      if (fault_) break;
      const auto more = input_.fill(1);
      if (!more) return more.error();
      if (!*more) return between_members_ ? Result<std::size_t>(0) : cut_short(Compression::gzip);
    }
    return *fault_;
  }

 private:
  std::size_t inflate_window(std::span<char> into) {
    const std::string_view window = input_.window().substr(0, zlib_step);
    const std::size_t room = std::min(into.size(), zlib_step);
    stream_.next_in = reinterpret_cast<const Bytef*>(window.data());
    stream_.avail_in = static_cast<uInt>(window.size());
    stream_.next_out = reinterpret_cast<Bytef*>(into.data());
    stream_.avail_out = static_cast<uInt>(room);
    const int status = inflate(&stream_, Z_SYNC_FLUSH);
    input_.consume(window.size() - stream_.avail_in);
    if (status == Z_MEM_ERROR) throw std::bad_alloc();
    if (status == Z_STREAM_END) {
      between_members_ = true;
      inflateReset(&stream_);
    } else if (status == Z_OK) {
      between_members_ = false;
    } else if (status != Z_BUF_ERROR) {
      fault_ = damaged(Compression::gzip, stream_.msg != nullptr ? stream_.msg : zError(status));
    }
    return room - stream_.avail_out;
  }

  InputBuffer& input_;
  z_stream stream_{};
  bool between_members_ = false;
  std::optional<Error> fault_;
};

class ZstdSource final : public ByteSource {
 public:
  explicit ZstdSource(InputBuffer& input) : input_(input) {
    if (!context_) throw std::bad_alloc();
  }

  // A call of zstd that fails does not say how much it wrote. So each call either drains what is
  // decoded or takes input, never both.
  Result<std::size_t> read(std::span<char> into, std::size_t /*needed*/) override {
    while (true) {
      auto count = step({}, into);
      if (!count || *count > 0) return count;
      const auto more = input_.fill(1);
      if (!more) return more.error();
      if (!*more) return between_frames_ ? Result<std::size_t>(0) : cut_short(Compression::zstd);
      if (auto fed = step(input_.window(), into.first(0)); !fed) return fed;
    }
  }

 private:
  Result<std::size_t> step(std::string_view from, std::span<char> into) {
    ZSTD_inBuffer in{from.empty() ? "" : from.data(), from.size(), 0};
    ZSTD_outBuffer out{into.data(), into.size(), 0};
    const std::size_t status = ZSTD_decompressStream(context_.get(), &out, &in);
    if (ZSTD_isError(status) != 0) return damaged(Compression::zstd, ZSTD_getErrorName(status));
    input_.consume(in.pos);
    if (in.pos > 0 || out.pos > 0) between_frames_ = status == 0;
    return out.pos;
  }

  InputBuffer& input_;
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  bool between_frames_ = false;
};

class GzipSink final : public ByteSink {
 public:
  explicit GzipSink(std::unique_ptr<ByteSink> sink) : sink_(std::move(sink)) {
    constexpr int default_memory_level = 8;
    if (deflateInit2(&stream_, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + write_gzip_header,
                     default_memory_level, Z_DEFAULT_STRATEGY) != Z_OK) {
      throw std::bad_alloc();
    }
  }
  GzipSink(const GzipSink&) = delete;
  GzipSink& operator=(const GzipSink&) = delete;
  ~GzipSink() override { deflateEnd(&stream_); }

  Result<void> write(std::string_view bytes) override {
    for (std::size_t at = 0; at < bytes.size(); at += zlib_step) {
      if (auto done = compress(bytes.substr(at, zlib_step), Z_NO_FLUSH); !done) return done;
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
  Block block_{};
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
  Block block_{};
};

}  // namespace

Result<Compression> detect_compression(InputBuffer& input) {
  constexpr std::array<std::pair<std::string_view, Compression>, 2> magic_numbers{{
      {"\x1f\x8b\x08", Compression::gzip},
      {"\x28\xb5\x2f\xfd", Compression::zstd},
  }};
  if (const auto filled = input.fill(1); !filled) return filled.error();
  for (const auto& [magic, compression] : magic_numbers) {
    if (!input.window().starts_with(magic.front())) continue;
    if (const auto filled = input.fill(magic.size()); !filled) return filled.error();
    if (input.window().starts_with(magic)) return compression;
  }
  return Compression::none;
}

std::unique_ptr<ByteSource> decompressing(InputBuffer& input, Compression compression) {
  if (compression == Compression::gzip) return std::make_unique<GzipSource>(input);
  return std::make_unique<ZstdSource>(input);
}

std::unique_ptr<ByteSink> compressing(std::unique_ptr<ByteSink> sink, Compression compression) {
  if (compression == Compression::gzip) return std::make_unique<GzipSink>(std::move(sink));
  if (compression == Compression::zstd) return std::make_unique<ZstdSink>(std::move(sink));
  return sink;
}

}  // namespace dynmsg::detail

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <new>
#include <optional>

#include <fmt/format.h>

#include "runtime/io/byte_order.hpp"
#include "runtime/io/compression.hpp"

namespace dynmsg::detail {
namespace {

constexpr std::string_view gzip_magic = "\x1f\x8b\x08";
constexpr std::string_view zstd_magic = "\x28\xb5\x2f\xfd";
// What follows the first byte, 0x50 to 0x5f, of a frame that zstd skips.
constexpr std::string_view skippable_magic = "\x2a\x4d\x18";
constexpr int largest_zstd_window_log = 27;  // As in the zstd program.

Error damaged(Compression compression, std::string_view reason) {
  return {ErrorCode::malformed, fmt::format("damaged {} data: {}", to_string(compression), reason)};
}

Error cut_short(Compression compression) {
  return {ErrorCode::truncated,
          fmt::format("the {} data ends too early", to_string(compression)),
          {},
          "the file may be cut short"};
}

Error trailing_bytes(Compression compression, std::uint64_t offset) {
  return {ErrorCode::malformed,
          fmt::format("the {} data ends after {} bytes, but other bytes follow it",
                      to_string(compression), offset),
          {},
          "something may have been appended to the file"};
}

// It waits for a further byte only while all so far agree.
Result<bool> has_bytes_at(InputBuffer& input, std::size_t offset, std::string_view bytes) {
  for (const char byte : bytes) {
    if (auto filled = input.fill(offset + 1); !filled || !*filled) return filled;
    if (input.window()[offset++] != byte) return false;
  }
  return true;
}

// Tapes and block devices pad with zeros. False at the end of the input.
Result<bool> skip_padding(InputBuffer& input) {
  while (true) {
    if (auto filled = input.fill(1); !filled || !*filled) return filled;
    const std::size_t zeros = input.window().find_first_not_of('\0');
    input.consume(std::min(zeros, input.window().size()));
    if (zeros != std::string_view::npos) return true;
  }
}

// A message can start as a skippable frame does, so zstd's own frame or the end must follow.
Result<bool> starts_as_zstd(InputBuffer& input) {
  constexpr std::size_t header_size = 8;
  constexpr std::size_t farthest = std::size_t{16} << 20;
  for (std::size_t at = 0; at <= farthest;) {
    auto filled = input.fill(at + 1);
    if (!filled) return filled;
    if (!*filled) return at > 0 && input.window().size() == at;
    if ((input.window()[at] & 0xf0) != 0x50) return has_bytes_at(input, at, zstd_magic);
    if (auto found = has_bytes_at(input, at + 1, skippable_magic); !found || !*found) return found;
    if (filled = input.fill(at + header_size); !filled || !*filled) return filled;
    at += header_size + little_endian(input.window().substr(at + 4, 4));
  }
  return false;
}

/// Reads gzip members and zlib streams alike.
class InflateSource final : public ByteSource {
 public:
  InflateSource(InputBuffer& input, Compression wrapper) : input_(input), wrapper_(wrapper) {
    constexpr int read_either_header = 32;
    if (inflateInit2(&stream_, MAX_WBITS + read_either_header) != Z_OK) throw std::bad_alloc();
  }
  InflateSource(const InflateSource&) = delete;
  InflateSource& operator=(const InflateSource&) = delete;
  ~InflateSource() override { inflateEnd(&stream_); }

  Result<std::size_t> read(std::span<char> into, std::size_t /*needed*/) override {
    while (!fault_) {
      if (between_members_) {
        const auto more = skip_padding(input_);
        if (!more) return more.error();
        if (!*more) return 0;
        if (wrapper_ == Compression::gzip && input_.window().front() != gzip_magic.front()) {
          return trailing_bytes(wrapper_, input_.offset());
        }
      }
      if (const std::size_t count = inflate_window(into); count > 0) return count;
      if (fault_ || between_members_) continue;
      const auto more = input_.fill(1);
      if (!more) return more.error();
      if (!*more) return cut_short(wrapper_);
    }
    return *fault_;
  }

 private:
  std::size_t inflate_window(std::span<char> into) {
    constexpr std::size_t step = std::size_t{1} << 30;  // zlib counts bytes in 32 bits.
    const std::string_view window = input_.window().substr(0, step);
    const std::size_t room = std::min(into.size(), step);
    stream_.next_in = reinterpret_cast<const Bytef*>(window.data());
    stream_.avail_in = static_cast<uInt>(window.size());
    stream_.next_out = reinterpret_cast<Bytef*>(into.data());
    stream_.avail_out = static_cast<uInt>(room);
    const int status = inflate(&stream_, Z_SYNC_FLUSH);
    input_.consume(window.size() - stream_.avail_in);
    if (status == Z_MEM_ERROR) throw std::bad_alloc();
    between_members_ = status == Z_STREAM_END;
    if (between_members_) {
      inflateReset(&stream_);
    } else if (status == Z_NEED_DICT) {
      fault_ = Error(ErrorCode::unsupported, "the zlib data needs a preset dictionary", {},
                     "decompress it first, with that dictionary");
    } else if (status != Z_OK && status != Z_BUF_ERROR) {
      fault_ = damaged(wrapper_, stream_.msg != nullptr ? stream_.msg : zError(status));
    }
    return room - stream_.avail_out;
  }

  InputBuffer& input_;
  Compression wrapper_;
  z_stream stream_{};
  bool between_members_ = false;
  std::optional<Error> fault_;
};

class ZstdSource final : public ByteSource {
 public:
  explicit ZstdSource(InputBuffer& input) : input_(input) {
    if (!context_) throw std::bad_alloc();
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, largest_zstd_window_log);
  }

  // A call of zstd that fails does not say how much it wrote. So each call either drains what is
  // decoded or takes input, never both.
  Result<std::size_t> read(std::span<char> into, std::size_t /*needed*/) override {
    while (true) {
      auto count = step({}, into);
      if (!count || *count > 0) return count;
      const auto more = between_frames_ ? skip_padding(input_) : input_.fill(1);
      if (!more) return more.error();
      if (!*more) return between_frames_ ? Result<std::size_t>(0) : cut_short(Compression::zstd);
      if (between_frames_) frame_offset_ = input_.offset();
      if (auto fed = step(input_.window(), into.first(0)); !fed) return fed;
    }
  }

 private:
  Result<std::size_t> step(std::string_view from, std::span<char> into) {
    ZSTD_inBuffer in{from.empty() ? "" : from.data(), from.size(), 0};
    ZSTD_outBuffer out{into.data(), into.size(), 0};
    const std::size_t status = ZSTD_decompressStream(context_.get(), &out, &in);
    if (ZSTD_isError(status) != 0) return explain(status);
    input_.consume(in.pos);
    if (in.pos > 0 || out.pos > 0) between_frames_ = status == 0;
    return out.pos;
  }

  [[nodiscard]] Error explain(std::size_t status) const {
    const ZSTD_ErrorCode code = ZSTD_getErrorCode(status);
    if (code == ZSTD_error_memory_allocation) throw std::bad_alloc();
    if (code == ZSTD_error_frameParameter_windowTooLarge) {
      return {ErrorCode::unsupported,
              fmt::format("the zstd data needs a window of more than {} MiB",
                          1 << (largest_zstd_window_log - 20)),
              {},
              "pipe it through zstd -dc --long=31"};
    }
    if (code == ZSTD_error_dictionary_wrong) {
      return {ErrorCode::unsupported,
              "the zstd data needs the dictionary that it was compressed with",
              {},
              "pipe it through zstd -dc -D DICTIONARY"};
    }
    // A frame need not say that it has a dictionary, and one from --patch-from does not.
    if (code == ZSTD_error_corruption_detected) {
      return {ErrorCode::malformed,
              "the zstd data is damaged, or needs a dictionary that it does not name",
              {},
              "if it was made with zstd -D or --patch-from, decompress it with the same option"};
    }
    if (code == ZSTD_error_prefix_unknown && frame_offset_ > 0) {
      return trailing_bytes(Compression::zstd, frame_offset_);
    }
    return damaged(Compression::zstd, ZSTD_getErrorName(status));
  }

  InputBuffer& input_;
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  bool between_frames_ = false;
  std::uint64_t frame_offset_ = 0;
};

}  // namespace

Result<Compression> detect_compression(InputBuffer& input) {
  const auto is_gzip = has_bytes_at(input, 0, gzip_magic);
  if (!is_gzip) return is_gzip.error();
  if (*is_gzip) return Compression::gzip;
  const auto is_zstd = starts_as_zstd(input);
  if (!is_zstd) return is_zstd.error();
  return *is_zstd ? Compression::zstd : Compression::none;
}

bool starts_as_zlib(std::string_view bytes) noexcept {
  // RFC 1950: method 8, a window of at most 32 KiB, and a check on both bytes.
  return bytes.size() >= 2 && (bytes[0] & 0x8f) == 0x08 && big_endian(bytes.substr(0, 2)) % 31 == 0;
}

std::unique_ptr<ByteSource> decompressing(InputBuffer& input, Compression compression) {
  if (compression == Compression::zstd) return std::make_unique<ZstdSource>(input);
  return std::make_unique<InflateSource>(input, compression);
}

}  // namespace dynmsg::detail

#include "runtime/stream/content.hpp"

#include <string>

#include "runtime/io/compression.hpp"
#include "runtime/stream/frames.hpp"
#include "runtime/stream/grpc_web.hpp"

namespace dynmsg::detail {

Result<Compression> StreamContent::find_compression(Framing framing,
                                                    std::optional<Compression> given) {
  if (given == Compression::none) return Compression::none;
  if (!given && framing == Framing::tfrecord) {
    // A record's length can look like a magic number; its checksum settles that.
    if (auto filled = raw_.fill(tfrecord_header_size); !filled) return filled.error();
    if (has_tfrecord_header(raw_.window())) return Compression::none;
  }
  auto found = detect_compression(raw_);
  if (!found || *found != Compression::none) return found;
  // Under other framings, plain data often starts as zlib's does.
  if (!given && framing != Framing::tfrecord) return Compression::none;
  if (auto filled = raw_.fill(2); !filled) return filled.error();
  return starts_as_zlib(raw_.window()) ? Compression::zlib : given.value_or(Compression::none);
}

Result<void> StreamContent::open(Framing framing, std::optional<Compression> compression) {
  const auto found = find_compression(framing, compression);
  if (!found) return found.error();
  compression_ = *found;
  if (compression_ != Compression::none) {
    decompressed_ = std::make_unique<InputBuffer>(decompressing(raw_, compression_));
    input_ = decompressed_.get();
  }
  if (framing != Framing::grpc) return {};
  const auto is_text = starts_as_grpc_web_text(*input_);
  if (!is_text) return is_text.error();
  if (*is_text) {
    decoded_ = std::make_unique<InputBuffer>(decoding_grpc_web_text(*input_));
    input_ = decoded_.get();
  }
  return {};
}

Error StreamContent::with_container_hint(const Error& fault) const {
  if (fault.code() == ErrorCode::io) return fault;
  const std::string hint = container_hint(input_->taken() > 0 ? input_->head() : raw_.head());
  if (!hint.empty()) return fault.with_hint(hint);
  // 0x78 stands for the window that nearly every writer of zlib uses.
  const bool may_be_zlib = compression_ == Compression::none && raw_.head().starts_with('\x78') &&
                           starts_as_zlib(raw_.head());
  return may_be_zlib ? fault.with_hint("this may be zlib data: give zlib as its compression")
                     : fault;
}

}  // namespace dynmsg::detail

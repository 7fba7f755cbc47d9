#pragma once

#include <memory>
#include <string_view>

#include <dynmsg/file_format.hpp>

#include "runtime/io/byte_sink.hpp"
#include "runtime/io/byte_source.hpp"

namespace dynmsg::detail {

/// The compression whose magic number the input starts with. It consumes nothing, and waits for
/// more than one byte only if that byte could begin a magic number.
[[nodiscard]] Result<Compression> detect_compression(InputBuffer& input);

/// Whether the bytes start with a zlib header. Many messages do, so this alone proves nothing.
[[nodiscard]] bool starts_as_zlib(std::string_view bytes) noexcept;

/// Reads any number of gzip members, zlib streams or zstd frames, each perhaps padded with zeros,
/// from `input`, which must outlive the source. All that decompresses before a fault is delivered
/// before the error.
[[nodiscard]] std::unique_ptr<ByteSource> decompressing(InputBuffer& input,
                                                        Compression compression);

/// `sink` itself for `Compression::none`.
[[nodiscard]] std::unique_ptr<ByteSink> compressing(std::unique_ptr<ByteSink> sink,
                                                    Compression compression);

}  // namespace dynmsg::detail

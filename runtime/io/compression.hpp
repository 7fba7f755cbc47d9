#pragma once

#include <memory>

#include <dynmsg/file_format.hpp>

#include "runtime/io/byte_sink.hpp"
#include "runtime/io/byte_source.hpp"

namespace dynmsg::detail {

/// The compression whose magic number the input starts with. It consumes nothing, and waits for
/// more than one byte only if that byte could begin a magic number.
[[nodiscard]] Result<Compression> detect_compression(InputBuffer& input);

/// Reads any number of gzip members or zstd frames from `input`, which must outlive the source.
/// All that decompresses before a fault is delivered before the error.
[[nodiscard]] std::unique_ptr<ByteSource> decompressing(InputBuffer& input,
                                                        Compression compression);

/// `sink` itself for `Compression::none`.
[[nodiscard]] std::unique_ptr<ByteSink> compressing(std::unique_ptr<ByteSink> sink,
                                                    Compression compression);

}  // namespace dynmsg::detail

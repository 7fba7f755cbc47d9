#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include <dynmsg/file_format.hpp>

#include "runtime/io/byte_source.hpp"

namespace dynmsg::detail {

/// The bytes that a framing cuts: a source's, decompressed, and decoded if they are gRPC-Web text.
class StreamContent {
 public:
  explicit StreamContent(std::unique_ptr<ByteSource> source, std::function<void()> before_read = {})
      : raw_(std::move(source), std::move(before_read)) {}
  StreamContent(const StreamContent&) = delete;
  StreamContent& operator=(const StreamContent&) = delete;

  /// Looks at the first bytes, for which it may wait. Call it once, before reading from `input`.
  /// Unless `compression` is `none`, a magic number decides which compression it is.
  [[nodiscard]] Result<void> open(Framing framing, std::optional<Compression> compression);

  [[nodiscard]] InputBuffer& input() noexcept { return *input_; }
  [[nodiscard]] const InputBuffer& input() const noexcept { return *input_; }
  [[nodiscard]] Compression compression() const noexcept { return compression_; }
  [[nodiscard]] bool is_grpc_web_text() const noexcept { return decoded_ != nullptr; }
  /// Taken from the source, before decompression.
  [[nodiscard]] std::uint64_t bytes_read() const noexcept { return raw_.taken(); }

  /// The fault of a stream that has given no record, with a hint if it is a well-known container.
  [[nodiscard]] Error with_container_hint(const Error& fault) const;

 private:
  [[nodiscard]] Result<Compression> find_compression(Framing framing,
                                                     std::optional<Compression> given);

  InputBuffer raw_;
  std::unique_ptr<InputBuffer> decompressed_;
  std::unique_ptr<InputBuffer> decoded_;
  InputBuffer* input_ = &raw_;  // The last of the three that there is.
  Compression compression_ = Compression::none;
};

}  // namespace dynmsg::detail

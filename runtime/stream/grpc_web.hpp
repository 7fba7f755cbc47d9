#pragma once

#include <memory>
#include <string_view>

#include <dynmsg/result.hpp>

#include "runtime/io/byte_source.hpp"

// What gRPC-Web adds to gRPC's frames: a trailer with the call's status, and a form in base64.

namespace dynmsg::detail {

/// Fails unless the content of a trailer frame is header lines whose status, if any, is OK.
[[nodiscard]] Result<void> check_grpc_trailer(std::string_view trailer);

/// Whether the input starts as gRPC frames do in base64. It consumes nothing.
[[nodiscard]] Result<bool> starts_as_grpc_web_text(InputBuffer& input);

/// Decodes base64 that may be padded after any piece. `input` must outlive the source.
[[nodiscard]] std::unique_ptr<ByteSource> decoding_grpc_web_text(InputBuffer& input);

}  // namespace dynmsg::detail

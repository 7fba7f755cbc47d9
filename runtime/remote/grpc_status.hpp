#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <dynmsg/remote.hpp>

#include "runtime/remote/transfer.hpp"

namespace dynmsg::remote {

/// The codes that a client gives by itself.
namespace grpc_code {
inline constexpr int cancelled = 1;
inline constexpr int unknown = 2;
inline constexpr int deadline_exceeded = 4;
inline constexpr int permission_denied = 7;
inline constexpr int resource_exhausted = 8;
inline constexpr int unimplemented = 12;
inline constexpr int internal = 13;
inline constexpr int unavailable = 14;
inline constexpr int unauthenticated = 16;
}  // namespace grpc_code

/// What the trailers say, or for a reply that is not gRPC, what its HTTP status stands for.
/// Nothing while the call may go on.
[[nodiscard]] std::optional<GrpcStatus> status_in(const Response& response);

/// As `GrpcCall::describe_details`.
[[nodiscard]] std::vector<std::string> details_as_text(
    std::string_view details,
    const std::function<Result<MessageType>(std::string_view)>& find_type);

}  // namespace dynmsg::remote

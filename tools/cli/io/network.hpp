#pragma once

#include <memory>
#include <string_view>

#include <dynmsg/remote.hpp>

#include "args/arguments.hpp"

// Schemas from servers. Whatever fails throws, as all does in a build without dynmsg-remote.

namespace dynmsg::cli {

[[nodiscard]] inline bool is_server_address(std::string_view schema) {
  return schema.starts_with("grpc://") || schema.starts_with("grpcs://");
}

/// What the flags and the environment say about gRPC servers.
[[nodiscard]] RemoteOptions grpc_options(const Arguments& arguments);
[[nodiscard]] Schema load_server_schema(std::string_view address, const Arguments& arguments);
/// Null without `--registry`.
[[nodiscard]] std::shared_ptr<SchemaStore> open_schema_registry(const Arguments& arguments);

}  // namespace dynmsg::cli

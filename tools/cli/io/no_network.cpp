// Stands in for network.cpp in a build without dynmsg-remote.

#include "io/network.hpp"

#ifndef DYNMSG_HAS_REMOTE

namespace dynmsg::cli {
namespace {

[[noreturn]] void refuse_network() {
  throw Exception({ErrorCode::unsupported,
                   "this build of dynmsg cannot use the network",
                   {},
                   "build it with libcurl's headers and -Dremote=enabled"});
}

}  // namespace

Schema load_server_schema(std::string_view /*address*/, const Arguments& /*arguments*/) {
  refuse_network();
}

std::shared_ptr<SchemaStore> open_schema_registry(const Arguments& arguments) {
  if (arguments.has("registry")) refuse_network();
  return nullptr;
}

}  // namespace dynmsg::cli

#endif

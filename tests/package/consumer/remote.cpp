// Uses dynmsg-remote: asks the gRPC server at the given address for a book.

#include <cstdio>
#include <string>

#include <dynmsg/message.hpp>
#include <dynmsg/remote.hpp>

int main(int argc, char** argv) try {
  const std::string address = argc > 1 ? argv[1] : "";
  const dynmsg::Schema schema = dynmsg::reflect_schema(address).value();
  const dynmsg::Method find = schema.service("library.Desk")->methods()[0];
  dynmsg::DynamicMessage request(find.input_type());
  dynmsg::DynamicMessage reply(find.output_type());
  request.set("title", "Emma");

  dynmsg::GrpcCall call = dynmsg::GrpcCall::start(address, find).value();
  call.send(request.serialize().value());
  call.finish_sending();
  while (const auto bytes = call.receive()) {
    reply.parse(*bytes).value();
    std::printf("%d\n", reply.get<int>("year"));
  }
  std::puts(std::string(call.status().code_name()).c_str());
} catch (const dynmsg::Exception& exception) {
  std::puts(exception.what());
}

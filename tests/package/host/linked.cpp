// A program that links both its own protobuf and dynmsg, and passes a message between them.

#include <cstdio>
#include <exception>

#include <fmt/format.h>
#include <orders.pb.h>

#include <dynmsg/protobuf.hpp>

int main() try {
  shop::Order order;
  order.set_name("tea");
  order.set_item_count(-3);

  dynmsg::DynamicMessage message = dynmsg::from_generated(order).value();
  message.set("name", "coffee");
  dynmsg::to_generated(message, order).value();

  fmt::print("{} {} {}\n", GOOGLE_PROTOBUF_VERSION, order.name(), order.item_count());
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "error: {}\n", error.what());
  return 2;
}

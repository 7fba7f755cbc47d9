// A plugin that links dynmsg, and is built once for hosts with any protobuf.

#include "plugin.hpp"

#include <string>

#include <dynmsg/message.hpp>
#include <dynmsg/schema.hpp>

void rename_order(const std::string& descriptor_set, std::string& order) {
  const dynmsg::Schema schema = dynmsg::Schema::from_bytes(descriptor_set).value();
  dynmsg::DynamicMessage message = schema.message("shop.Order").value().parse(order).value();
  message.set("name", "coffee");
  order = message.serialize().value();
}

// A program's own generated classes beside dynmsg. docs/generated-code.md quotes this file.

#include <set>

#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/util/message_differencer.h>
#include <orders.pb.h>

#include <dynmsg/builder.hpp>
#include <dynmsg/message.hpp>

#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"

namespace {

namespace protobuf = google::protobuf;

/// The types of these files, and of all that they import.
dynmsg::Schema schema_of(std::vector<const protobuf::FileDescriptor*> files) {
  protobuf::FileDescriptorSet set;
  std::set<const protobuf::FileDescriptor*> seen;
  while (!files.empty()) {
    const protobuf::FileDescriptor* file = files.back();
    files.pop_back();
    if (!seen.insert(file).second) continue;
    file->CopyTo(set.add_file());
    for (int i = 0; i < file->dependency_count(); ++i) files.push_back(file->dependency(i));
  }
  return dynmsg::Schema::from_bytes(set.SerializeAsString()).value();
}

dynmsg::MessageType order_type() {
  dynmsg::Schema schema = schema_of({shop::Order::descriptor()->file()});
  dynmsg::MessageType type = schema.message(shop::Order::descriptor()->full_name()).value();
  return type;
}

shop::Order full_order() {
  shop::Order order;
  order.set_name("tea");
  order.set_item_count(-3);
  order.set_weight(0.5F);
  order.set_state(shop::SENT);
  order.set_cash(0);
  order.add_sizes(7);
  order.add_parts()->mutable_gift()->set_paid(true);
  (*order.mutable_stock())["green"] = 4;
  (*order.mutable_shelves())[2].set_seal(std::string("\0\xff", 2));
  order.SetExtension(shop::note, "fragile");
  shop::Receipt receipt;
  receipt.set_name("till");
  static_cast<void>(order.mutable_extra()->PackFrom(receipt));
  return order;
}

}  // namespace

TEST_CASE("generated descriptors load to the same types as their source") {
  const auto source = dynmsg::test::source_path("tests/runtime/capi/orders.proto");
  CHECK(order_type() == dynmsg::Schema::load(source)->message("shop.Order").value());
}

TEST_CASE("a message goes from a generated class to dynmsg and back") {
  const dynmsg::MessageType type = order_type();
  shop::Order order = full_order();

  dynmsg::DynamicMessage message = type.parse(order.SerializeAsString()).value();
  message.set("name", "coffee");
  const bool parsed = order.ParseFromString(message.serialize().value());

  REQUIRE(parsed);
  CHECK(message.get<int>("item_count") == -3);
  CHECK(message.get<std::string>("state") == "SENT");
  CHECK(message.get<std::string>("shop.note") == "fragile");
  CHECK(message.map("stock").get<int>("green") == 4);
  CHECK(message.which("payment")->name() == "cash");
  CHECK(message.unknown_fields().empty());
  shop::Order expected = full_order();
  expected.set_name("coffee");
  CHECK(protobuf::util::MessageDifferencer::Equals(order, expected));
}

TEST_CASE("fields that one side lacks survive a trip through it") {
  const auto type = dynmsg::test::schema_of(R"(
      syntax = "proto2";
      package shop;
      message Order { optional string name = 1; optional string courier = 50; })")
                        .message("Order")
                        .value();
  dynmsg::DynamicMessage message = type.parse(full_order().SerializeAsString()).value();
  message.set("courier", "bicycle");

  shop::Order order;
  REQUIRE(order.ParseFromString(message.serialize().value()));
  CHECK(type.parse(order.SerializeAsString())->get<std::string>("courier") == "bicycle");
  order.DiscardUnknownFields();
  CHECK(protobuf::util::MessageDifferencer::Equals(order, full_order()));
}

TEST_CASE("loading another version of a generated file leaves protobuf's own pool alone") {
  const auto schema =
      dynmsg::SchemaBuilder()
          .add_source("orders.proto", "syntax = 'proto3'; package shop; message Order {}")
          .build();
  CHECK(schema->message("shop.Order")->fields().empty());
  const protobuf::DescriptorPool& pool = *protobuf::DescriptorPool::generated_pool();
  CHECK(pool.FindMessageTypeByName("shop.Order")->field_count() == 16);
}

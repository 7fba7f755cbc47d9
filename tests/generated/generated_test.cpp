// A program's own generated classes beside dynmsg. docs/generated-code.md quotes this file.

#include <dynmsg/protobuf.hpp>

#include <string>

#include <google/protobuf/util/message_differencer.h>
#include <orders.pb.h>

#include <dynmsg/builder.hpp>

#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"

namespace {

namespace protobuf = google::protobuf;
using dynmsg::ErrorCode;

dynmsg::MessageType other_version(std::string_view name, std::string_view fields) {
  return dynmsg::test::schema_of(
             fmt::format("syntax = 'proto2'; package shop; message {} {{ {} }}", name, fields))
      .message(name)
      .value();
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
  const dynmsg::MessageType type = dynmsg::Schema::load(source)->message("shop.Order").value();
  CHECK(dynmsg::type_of(shop::Order::descriptor()).value() == type);
  CHECK(dynmsg::schema_of(shop::Order::descriptor()->file())->message("Order").value() == type);
  CHECK(dynmsg::from_generated(full_order())->type() == type);
  CHECK(dynmsg::type_of(nullptr).error().code() == ErrorCode::invalid_argument);
  CHECK(dynmsg::schema_of(nullptr).error().code() == ErrorCode::invalid_argument);
}

TEST_CASE("a pool's files bring their comments, and their extensions if they are named") {
  protobuf::FileDescriptorProto file;
  file.set_name("more.proto");
  file.add_dependency("orders.proto");
  protobuf::FieldDescriptorProto& field = *file.add_extension();
  field.set_name("more");
  field.set_number(101);
  field.set_type(protobuf::FieldDescriptorProto::TYPE_INT32);
  field.set_extendee(".shop.Order");
  protobuf::SourceCodeInfo::Location& place = *file.mutable_source_code_info()->add_location();
  for (const int step : {7, 0}) place.add_path(step);
  for (const int bound : {0, 0, 1}) place.add_span(bound);
  place.set_leading_comments("Hello");
  const protobuf::FileDescriptor* orders = shop::Order::descriptor()->file();
  protobuf::DescriptorPool pool(protobuf::DescriptorPool::generated_pool());
  const protobuf::FileDescriptor* more = pool.BuildFile(file);

  CHECK_FALSE(dynmsg::schema_of(orders)->message("Order")->find_field(101));
  const dynmsg::MessageType type = dynmsg::schema_of({orders, more})->message("Order").value();
  CHECK(type.field("more").comments().leading == "Hello");
}

TEST_CASE("a message goes from a generated class to dynmsg and back") {
  shop::Order order = full_order();

  const dynmsg::MessageType type = dynmsg::type_of(shop::Order::descriptor()).value();
  dynmsg::DynamicMessage message = dynmsg::from_generated(order, type).value();
  message.set("name", "coffee");
  dynmsg::to_generated(message, order).value();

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
  const auto type =
      other_version("Order", "optional string name = 1; optional string courier = 50;");
  dynmsg::DynamicMessage message = dynmsg::from_generated(full_order(), type).value();
  message.set("courier", "bicycle");

  shop::Order order;
  dynmsg::to_generated(message, order).value();
  CHECK(dynmsg::from_generated(order, type)->get<std::string>("courier") == "bicycle");
  order.DiscardUnknownFields();
  CHECK(protobuf::util::MessageDifferencer::Equals(order, full_order()));
}

TEST_CASE("a message does not cross to a type of another name") {
  shop::Order order = full_order();
  const dynmsg::DynamicMessage receipt(other_version("Receipt", ""));
  CHECK(dynmsg::from_generated(order, receipt.type()).error().code() == ErrorCode::type_mismatch);
  CHECK(dynmsg::to_generated(receipt, order).error().message() ==
        "the generated message is a shop.Order, not a shop.Receipt");
  CHECK(order.name() == "tea");
}

TEST_CASE("required fields are checked in both directions, unless partial messages are allowed") {
  shop::Receipt receipt;
  const dynmsg::MessageType type = dynmsg::type_of(shop::Receipt::descriptor()).value();
  CHECK(dynmsg::from_generated(receipt).error().code() == ErrorCode::missing_required);
  const dynmsg::DynamicMessage partial =
      dynmsg::from_generated(receipt, type, {.allow_partial = true}).value();
  for (const auto& source : {partial, dynmsg::DynamicMessage(other_version("Receipt", ""))}) {
    CHECK(dynmsg::to_generated(source, receipt).error().code() == ErrorCode::missing_required);
    CHECK(dynmsg::to_generated(source, receipt, {.allow_partial = true}));
  }
}

TEST_CASE("bytes that the generated class refuses leave it empty") {
  dynmsg::DynamicMessage message(
      other_version("Order", "optional string name = 1; optional bytes gift = 9;"));
  message.set("name", "tea");
  message.set("gift", "\xff");
  shop::Order order = full_order();
  CHECK(dynmsg::to_generated(message, order).error().code() == ErrorCode::malformed);
  CHECK(order.ByteSizeLong() == 0);
}

TEST_CASE("a copy of a generated message borrows nothing") {
  shop::Order order;
  order.set_seal(std::string(10'000, 's'));
  const dynmsg::MessageType type = dynmsg::type_of(shop::Order::descriptor()).value();
  const dynmsg::DynamicMessage copy = dynmsg::from_generated(order, type, {.borrow = true}).value();
  CHECK(copy.get<std::string>("seal") == order.seal());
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

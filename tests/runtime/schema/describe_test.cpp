#include <dynmsg/builder.hpp>
#include <dynmsg/describe.hpp>
#include <dynmsg/message.hpp>

#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"

namespace dynmsg::test {
namespace {

// In the layout that the printer uses, so that it must come back letter for letter.
constexpr std::string_view shop = R"(// About the file.
syntax = "proto2";

package shop.v1;

import "google/protobuf/descriptor.proto";
import public "google/protobuf/any.proto";

option java_package = "com.\"shop\"";
option optimize_for = CODE_SIZE;

// An order,
//	indented.
message Order {  // After the brace.
  option deprecated = true;
  option (.shop.v1.rule) = { least: -3 tags: "a" tags: "b" };
  required sint64 id = 2 [default = -5, json_name = "ID"];  // On the line.
  optional string note = 1 [default = "a\"b\n\\é", (.shop.v1.marks) = 1, (.shop.v1.marks) = 2];
  // On two
  // lines.

  // Before.
  optional bytes blob = 3 [default = "\000\377\""];
  optional double ratio = 4 [default = -inf];
  repeated State states = 5 [packed = true];
  map<string, .shop.v1.Item> items = 6;

  // A group.
  repeated group Line = 7 {
    optional Item inner = 1;
  }

  oneof payment {
    google.protobuf.Any card = 8;

    group Cash = 9 {
    }
  }

  extensions 100 to 199;
  extensions 1000 to max;
  reserved 10, 20 to 29;
  reserved "old", "older";

  message Item {
  }

  message shop {
  }

  message v1 {
  }

  enum State {
    option allow_alias = true;
    NEW = 0;
    FRESH = 0 [deprecated = true];
    LOST = -1;
    reserved 5 to max;
  }
}

message Item {
  optional Order.State state = 1 [default = LOST];
  optional v1.string text = 2;
}

message string {
}

message Rule {
  optional int32 least = 1;
  repeated string tags = 2;
}

message Set {
  option message_set_wire_format = true;
  extensions 4 to max;
}

message Member {
  extend Set {
    optional Member member = 2000000000;
  }
}

service Till {
  // Pays.
  rpc Pay(stream Order) returns (Item);

  rpc Look(Item) returns (stream Order) {
    option idempotency_level = NO_SIDE_EFFECTS;
  }
}

extend google.protobuf.MessageOptions {
  optional Rule rule = 50000;
}

extend google.protobuf.FieldOptions {
  repeated int32 marks = 50000;
}

extend Order {
  optional group Gift = 100 {
    optional bool wrapped = 1;
  }
}
)";

Schema compiled(std::string_view source) {
  return SchemaBuilder().add_source("copy.proto", source).build().value();
}

TEST_CASE("a file is printed as it was written") {
  CHECK(to_proto_source(compiled(shop).files().back()) == shop);
  constexpr std::string_view modern = R"(syntax = "proto3";

message A {
  optional int32 maybe = 1;
  int32 plain_name = 2;
  repeated int32 loose = 3 [packed = false];
}
)";
  CHECK(to_proto_source(compiled(modern).files().back()) == modern);
}

TEST_CASE("the source of each type compiles to an equal type with the same comments and options") {
  const Schema schema = compiled(shop);
  for (const MessageType& type : schema.messages()) {
    if (type.file().package() != "shop.v1") continue;
    const std::string source = to_proto_source(type);
    CAPTURE(source);
    const MessageType again = compiled(source).message(type.full_name()).value();
    CHECK(again == type);
    CHECK(again.comments().leading == type.comments().leading);
    CHECK(again.options().canonical_bytes() == type.options().canonical_bytes());
  }
  CHECK(compiled(to_proto_source(schema.service("Till").value())).services().size() == 1);
  CHECK(compiled(to_proto_source(schema.enum_type("State").value()))
            .enum_type("State")
            ->values()
            .size() == 3);
}

TEST_CASE("a type's file holds only what the type needs") {
  const std::string source = to_proto_source(compiled(shop).message("Rule").value());
  CHECK_FALSE(contains(source, "import"));
  CHECK(compiled(source).messages().size() == 1);
}

TEST_CASE("all bundled files compile again to equal types") {
  const Schema schema = Schema::bundled().value();
  SchemaBuilder builder;
  for (const SchemaFile file : schema.files())
    builder.add_source(file.name(), to_proto_source(file));
  CHECK(builder.build().value().messages() == schema.messages());
}

TEST_CASE("a nested definition is printed by itself") {
  const Schema schema = compiled(shop);
  CHECK(to_proto_source(schema.message("Order.Item").value(), SourceExtent::definition) ==
        "message Item {\n}\n");
  const MessageType order = schema.message("Order").value();
  CHECK(to_proto_source(order.field("items").message_type()) == to_proto_source(order));
}

TEST_CASE("features are printed even where descriptor.proto predates them") {
  const Schema schema = Schema::load(source_path("tests/cases/cases.binpb")).value();
  const std::string source = to_proto_source(schema.message("cases.Edition").value());
  CHECK(contains(source, "edition = \"2023\";\n"));
  CHECK(contains(source, "option features.message_encoding = DELIMITED;\n"));
  CHECK(contains(source, "  Part part = 1;\n"));
}

TEST_CASE("an option that the schema lacks is named in a comment") {
  // A file `a` with a message `M` whose options hold field 50000.
  const Schema schema =
      Schema::from_bytes(from_hex("0a0e 0a0161 2209 0a014d 3a04 80b51801")).value();
  const std::string source = to_proto_source(schema.message("M").value());
  CHECK(contains(source, "// Option 50000 is left out"));
  CHECK(compiled(source).message("M").value() == schema.message("M").value());
}

TEST_CASE("uses are found in fields, maps, extensions and methods") {
  const Schema schema = compiled(shop);
  const auto names = [](const TypeUses& uses) {
    std::string all;
    for (const Field field : uses.fields) all += std::string(field.full_name()) + ' ';
    for (const Method method : uses.methods) all += std::string(method.name()) + ' ';
    return all;
  };
  CHECK(names(uses_of(schema.message("shop.v1.Item").value())) == "shop.v1.Order.items Look Pay ");
  CHECK(names(uses_of(schema.message("Rule").value())) == "shop.v1.rule ");
  CHECK(names(uses_of(schema.enum_type("State").value())) ==
        "shop.v1.Item.state shop.v1.Order.states ");
  CHECK(names(uses_of(schema.message("Set").value())).empty());
}

}  // namespace
}  // namespace dynmsg::test

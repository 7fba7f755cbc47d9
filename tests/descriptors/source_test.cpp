#include <array>
#include <cmath>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <dynmsg/dynmsg.hpp>

#include "runtime/base/access.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"

namespace dynmsg::test {
namespace {

const std::string proto2 = "syntax = \"proto2\";\n";
const std::string proto3 = "syntax = \"proto3\";\n";

Result<Schema> compile(const std::string& source) {
  return SchemaBuilder().add_source("a.proto", source).build();
}

MessageType type_m(const std::string& source) { return compile(source)->message("M").value(); }

TEST_CASE("proto2 and proto3 differ in presence, packing, UTF-8 checks and enums") {
  const std::string body = R"(
    enum E { A = 0; }
    message M {
      repeated int32 list = 1;
      repeated int32 packed = 2 [packed = true];
      repeated int32 expanded = 3 [packed = false];
      optional string text = 4;
    })";
  for (const bool is_proto3 : {false, true}) {
    const MessageType type = type_m((is_proto3 ? proto3 : proto2) + body);
    CHECK(type.field("list").is_packed() == is_proto3);
    CHECK(type.field("packed").is_packed());
    CHECK_FALSE(type.field("expanded").is_packed());
    CHECK(type.field("text").checks_utf8() == is_proto3);
    CHECK(type.field("text").has_presence());
    CHECK(type.oneofs().empty());
    CHECK(type.schema().enum_type("E")->is_closed() != is_proto3);
  }
  CHECK_FALSE(type_m(proto3 + "message M { int32 n = 1; }").field("n").has_presence());
}

TEST_CASE("each scalar type has its own kind") {
  for (const std::string name :
       {"double", "float", "int64", "uint64", "int32", "fixed64", "fixed32", "bool", "string",
        "bytes", "uint32", "sfixed32", "sfixed64", "sint32", "sint64"}) {
    const MessageType type = type_m(fmt::format("{}message M {{ {} f = 1; }}", proto3, name));
    CHECK(to_string(type.field("f").kind()) == name);
  }
}

TEST_CASE("defaults read as written") {
  const MessageType type = type_m(proto2 + R"(
    enum E { FIRST = 5; NEGATIVE = -2; }
    message M {
      optional sint32 low = 1 [default = -0x80000000];
      optional uint64 high = 2 [default = 18446744073709551615];
      optional float tenth = 3 [default = 0.1];
      optional double bottom = 4 [default = -inf];
      optional bytes raw = 5 [default = "\0\xff\"\\\n"];
      optional string text = 6 [default = "\\n\u00e9"];
      optional E stated = 7 [default = NEGATIVE];
      optional E unstated = 8;
      optional bool flag = 9 [default = true];
    })");
  const MessageView empty = type.default_instance();
  CHECK(empty.get<std::int32_t>("low") == INT32_MIN);
  CHECK(empty.get<std::uint64_t>("high") == UINT64_MAX);
  CHECK(empty.get<float>("tenth") == 0.1F);
  CHECK(empty.get<double>("bottom") == -HUGE_VAL);
  CHECK(to_hex(empty.get<std::string_view>("raw")) == "00ff225c0a");
  CHECK(empty.get<std::string_view>("text") == "\\n\u00e9");
  CHECK(empty.get<std::int32_t>("stated") == -2);
  CHECK(empty.get<std::int32_t>("unstated") == 5);
  CHECK(empty.get<bool>("flag"));
}

TEST_CASE("a relative name means the innermost type") {
  const MessageType type = type_m(proto3 + R"(
    package a.b;
    message T {}
    message M { message T {} T inner = 1; b.T outer = 2; .a.b.T full = 3; int32 b = 4; })");
  CHECK(type.field("inner").message_type().full_name() == "a.b.M.T");
  CHECK(type.field("outer").message_type().full_name() == "a.b.T");
  CHECK(type.field("full").message_type().full_name() == "a.b.T");
}

TEST_CASE("extensions are fields of their extendee, in order of number") {
  const MessageType type = type_m(proto2 + R"(
    package p;
    message M { optional group Part = 9 {} extensions 1 to 8; }
    message Scope { extend M { optional int32 first_one = 1; } })");
  REQUIRE(type.fields().size() == 2);
  CHECK(type.fields()[0].full_name() == "p.Scope.first_one");
  CHECK(type.fields()[0].is_extension());
  CHECK(type.fields()[1].is_delimited());
  CHECK(detail::Access::def(type.fields()[1]).text_name == "Part");
}

TEST_CASE("a MessageSet takes numbers up to 2^31 - 2, and names an item by its type") {
  const MessageType type = type_m(proto2 + R"(
    message M { option message_set_wire_format = true; extensions 4 to max; }
    message Item { extend M { optional Item item = 2147483646; } }
    extend M { optional Item plain = 4; })");
  CHECK(detail::Access::def(type.field("Item.item")).text_name == "Item");
  CHECK(detail::Access::def(type.field("plain")).text_name == "plain");
  CHECK(type.field("Item.item").number() == 2147483646);
}

TEST_CASE("services and comments are kept, with or without a syntax line, BOM or CRLF") {
  const std::string body =
      "// Of M.\nmessage M {\n  optional int32 f = 1;  // Of f.\n}\n"
      "service S {\n  // Of Call.\n  rpc Call(M) returns (stream M);\n}\n";
  std::string windows = "\xef\xbb\xbf";
  for (const char letter : proto2 + body + "\n\n") {
    windows += letter == '\n' ? "\r\n" : std::string(1, letter);
  }
  for (const std::string& source : {proto2 + body, body, windows}) {
    const MessageType type = type_m(source);
    CHECK(type.comments().leading == " Of M.\n");
    CHECK(type.field("f").comments().trailing == " Of f.\n");
    const Method method = type.schema().service("S")->methods().at(0);
    CHECK(method.comments().leading == " Of Call.\n");
    CHECK(method.input_type() == type);
    CHECK_FALSE(method.client_streams());
    CHECK(method.server_streams());
  }
}

TEST_CASE("an error in source has its line, its column in characters, and its element") {
  const Error unknown =
      compile(proto3 + "message Book {}\nmessage M {\n\t/* \u00e9 */ Boook b = 1;\n}").error();
  CHECK(unknown.place().file == "a.proto");
  CHECK(unknown.place().line == 4);
  CHECK(unknown.place().column == 10);
  CHECK(unknown.place().path == "M.b");
  CHECK(contains(unknown.hint(), "Book"));

  const Error unparsed = compile("message M {\n  optional int32 f 1;\n}").error();
  CHECK(unparsed.place().line == 2);
  CHECK(unparsed.place().column == 20);
  CHECK(compile("message M {\n  optional N f = 1;\n}").error().place().line == 2);
  CHECK(contains(compile(from_hex("fffe 7300 7900")).error().message(), "UTF-16"));
}

TEST_CASE("source nested too deeply is refused before it is parsed") {
  const auto nested = [](std::size_t depth) {
    std::string source = proto3;
    for (std::size_t level = 0; level < depth; ++level) source += "message M {";
    return source + std::string(depth, '}');
  };
  CHECK(Schema::from_bytes(compile(nested(30))->to_bytes()));
  CHECK(compile(nested(200'000)).error().code() == ErrorCode::limit_exceeded);
  CHECK(compile(proto3 + "// " + std::string(1000, '{')));
}

TEST_CASE("source can use each edition") {
  for (const std::string edition : {"2023", "2024", "2026"}) {
    const MessageType type = type_m("edition = '" + edition + R"(';
      message M { int32 a = 1 [features.field_presence = IMPLICIT]; int32 b = 2; })");
    CHECK_FALSE(type.field("a").has_presence());
    CHECK(type.field("b").has_presence());
    CHECK(type.file().edition() == edition);
  }
}

TEST_CASE("source with an edition must keep the rules that protoc adds for it") {
  const std::string json = "import option 'google/protobuf/json_options.proto';";
  const std::string name = " [(pb.enumvalue.json).string = ";
  const std::vector<std::array<std::string, 3>> cases{
      {"2023", "message M { repeated int32 a = 1 [packed = true]; }", "no option packed"},
      {"2023", "message M { option features.enum_type = OPEN; }", "not meant for any message"},
      {"2023", "option features.enforce_naming_style = STYLE2024;", "cannot be used in edition"},
      {"2023", "message M { int32 a = 1 [features.utf8_validation = NONE]; }", "only a string"},
      {"2024", "message m {}", "not in TitleCase"},
      {"2024", "option java_multiple_files = true;", "cannot be used in edition"},
      {"2024", json + "enum E { A = 0" + name + "'a']; }", "cannot be used in edition"},
      {"2026", json + "enum E { A = 0" + name + "'B']; B = 1; }", "already used by B"},
      {"2026", "message M { int32 a = 1; bool has_a = 2; }", "would clash"},
      {"2026", "message M { export message N {} }", "cannot be exported"},
  };
  for (const auto& [edition, body, cause] : cases) {
    CAPTURE(body);
    CHECK(contains(compile(fmt::format("edition = '{}'; {}", edition, body)).error().message(),
                   cause));
  }
}

TEST_CASE("another file can use only the types that are exported and imported") {
  const auto use = [](const std::string& import, const std::string& type) {
    return SchemaBuilder()
        .add_source("a.proto", "edition = '2024'; message A { message In {} } local message L {}")
        .add_source("b.proto", "edition = '2024'; " + import + " message B { " + type + " f = 1; }")
        .build();
  };
  CHECK(use("import 'a.proto';", "A"));
  CHECK(contains(use("import 'a.proto';", "A.In").error().message(), "is local to a.proto"));
  CHECK(contains(use("import 'a.proto';", "L").error().message(), "is local to a.proto"));
  CHECK(contains(use("import option 'a.proto';", "A").error().message(), "defined in a.proto"));
}

TEST_CASE("an error names the file that has a type, even if that comes later") {
  const Result<Schema> schema =
      SchemaBuilder()
          .add_source("a.proto", proto3 + "package p; message A { B.C c = 1; }")
          .add_source("b.proto", proto3 + "package p; message B { message C {} }")
          .build();
  CHECK(contains(schema.error().message(), "p.B.C is defined in b.proto"));
}

TEST_CASE("a number that two files give to an option stays unknown") {
  const std::string extend = proto3 +
                             "import 'google/protobuf/descriptor.proto';"
                             "extend google.protobuf.FieldOptions ";
  const Schema schema =
      SchemaBuilder()
          .add_source("a.proto",
                      extend + "{ string a = 50000; } message M { bool f = 1 [(a) = 'x']; }")
          .add_source("b.proto", extend + "{ int32 b = 50000; }")
          .build()
          .value();
  CHECK(schema.message("M")->field("f").options().serialize().value() == from_hex("82b5180178"));
}

TEST_CASE("without an edition, an option's value may use all of the text format") {
  const MessageType type = type_m(proto3 + R"(import "google/protobuf/descriptor.proto";
    extend google.protobuf.MessageOptions { M m = 1000; }
    message M { option deprecated = 1; option (m) = { 7: 5 }; })");
  CHECK(type.options().serialize().value() == from_hex("1801 c23e02 3805"));
}

TEST_CASE("a builder gives all errors of a run, in the order of their lines") {
  std::vector<SchemaError> errors;
  const Result<Schema> schema =
      SchemaBuilder()
          .add_source("a.proto", proto3 + "message M { Nope a = 1; }\nenum E { A = 1; }")
          .build(errors);
  REQUIRE(errors.size() == 2);
  CHECK(errors[0].error.message() == schema.error().message());
  CHECK(errors[0].excerpt == "  2 | message M { Nope a = 1; }\n    |             ^");
  CHECK(errors[1].error.place().line == 3U);
  CHECK(SchemaBuilder().add_source("a.proto", proto3).build(errors));
  CHECK(errors.empty());
}

TEST_CASE("source that breaks a rule of the language is refused") {
  const std::string set = "message M { option message_set_wire_format = true; ";
  const std::vector<std::pair<std::string, std::string>> cases{
      {proto3 + "message M {} message M {}", "M is already defined in this file"},
      {proto3 + "enum A { X = 0; } enum B { X = 0; }", "X is already defined"},
      {proto3 + "message M { int32 a = 1; int32 b = 1; }", "already used by M.a"},
      {proto3 + "message M { int32 a = 0; }", "not within 1 to"},
      {proto3 + "message M { int32 a = 536870912; }", "not within 1 to"},
      {proto3 + "message M { int32 a = 19000; }", "protobuf reserves"},
      {proto3 + "message M { reserved 1 to max; int32 a = 7; }", "7 is reserved"},
      {proto3 + "message M { reserved 'a'; int32 a = 1; }", "\"a\" is reserved"},
      {proto3 + "message M { reserved 1 to 5, 5; }", "overlaps"},
      {proto3 + "message M { int32 a_b = 1; int32 aB = 2; }", "JSON name \"aB\""},
      {proto3 + "message M { int32 a = 1 [default = 1]; }", "no explicit defaults"},
      {proto3 + "message M { extensions 5; }", "cannot be extended"},
      {proto3 + "message M { map<float, int32> m = 1; }", "not float"},
      {proto3 + "message M { repeated string s = 1 [packed = true]; }", "can be packed"},
      {proto3 + "message T { message U {} } message M { message T {} T.U u = 1; }", "write .T.U"},
      {proto3 + "enum E { A = 1; }", "must be 0"},
      {proto3 + "enum E { A = 0; B = 0; }", "allow_alias"},
      {proto3 + "enum E { reserved 1 to max; A = 0; B = 9; }", "9 is reserved"},
      {proto3 + "enum E { A = 0; } service S { rpc C(E) returns (E); }", "not a message type"},
      {proto2 + "enum E { A = 1; } message M { map<int32, E> m = 1; }", "must be 0"},
      {proto2 + "enum E { A = 1; } enum F { B = 1; } message M { optional E e = 1 [default = B]; }",
       "not a value of E"},
      {proto2 + "message M { extensions 1 to 5; optional bool b = 3; }", "in an extension range"},
      {proto2 + "message M {} extend M { optional bool b = 3; }", "not in an extension range"},
      {proto2 + "message M { extensions 3; } extend M { required bool b = 3; }", "be required"},
      {proto2 + set + "optional bool b = 1; }", "only have extensions"},
      {proto2 + set + "extensions 4; } extend M { optional bool b = 4; }", "optional message"},
      {proto3 + "option java_pakage = 'x';", "did you mean java_package"},
      {proto3 + "option java_package = 1;", "option java_package"},
      {proto3 + "option java_package = 'a'; option java_package = 'b';", "set twice"},
      {proto3 + "option (mine) = 1;", "no option named (mine)"},
      {proto3 + "import '../b.proto';", "\"..\""},
  };
  for (const auto& [source, cause] : cases) {
    INFO(source);
    const Error error = compile(source).error();
    INFO(error.to_string());
    CHECK(error.code() == ErrorCode::invalid_schema);
    CHECK(error.place().line == 2);
    CHECK(contains(error.to_string(), cause));
  }
}

const std::string custom_options = proto2 + R"(
  package p;
  import "google/protobuf/descriptor.proto";
  message Rule { optional sint32 least = 1; optional double most = 2; repeated string tags = 3; }
  extend google.protobuf.FieldOptions {
    optional Rule rule = 5000;
    repeated int32 marks = 5001;
  }
  extend google.protobuf.FileOptions { optional string on_file = 5000; }
  extend google.protobuf.MessageOptions { optional bytes on_message = 5000; }
  extend google.protobuf.OneofOptions { optional bool on_oneof = 5000; }
  extend google.protobuf.EnumOptions { optional int32 on_enum = 5000; }
  extend google.protobuf.EnumValueOptions { optional int32 on_value = 5000; }
  extend google.protobuf.ServiceOptions { optional int32 on_service = 5000; }
  extend google.protobuf.MethodOptions { optional int32 on_method = 5000; }
)";

TEST_CASE("custom options are extension fields of every kind of element's options") {
  const MessageType type = type_m(custom_options + R"(
    option (on_file) = "file";
    message M {
      option (.p.on_message) = "\xff\0";
      optional int32 parts = 1 [(rule).least = -3, (p.rule).most = 0.1, deprecated = true,
                                (marks) = 1, (marks) = 2];
      oneof o {
        option (on_oneof) = true;
        int32 whole = 2 [(rule) = { least: -3, most: 1e-1 }];
      }
    }
    enum E { option (on_enum) = 1; A = 0 [(on_value) = 2]; }
    service S { option (on_service) = 3; rpc C(M) returns (M) { option (on_method) = 4; } })");
  const Schema schema = type.schema();
  const DynamicMessage parts = type.field("parts").options();
  const DynamicMessage whole = type.field("whole").options();
  CHECK(parts.get<bool>("deprecated"));
  CHECK(parts.list("p.marks").size() == 2);
  CHECK(parts.get<MessageView>("p.rule").get<int>("least") == -3);
  CHECK(parts.get<MessageView>("p.rule").get<double>("most") == 0.1);
  CHECK(parts.get<MessageView>("p.rule") == whole.get<MessageView>("p.rule"));

  const auto hex = [](const auto& element) {
    return to_hex(element.options().serialize().value());
  };
  CHECK(hex(type.file()) == "c2b8020466696c65");
  CHECK(hex(type) == "c2b80202ff00");
  CHECK(hex(type.oneofs().at(0)) == "c0b80201");
  CHECK(hex(schema.enum_type("E").value()) == "c0b80201");
  CHECK(hex(schema.enum_type("E")->values().at(0)) == "c0b80202");
  CHECK(hex(schema.service("S").value()) == "c0b80203");
  CHECK(hex(schema.service("S")->methods().at(0)) == "c0b80204");
}

TEST_CASE("a faulty custom option is an error at its element") {
  for (const std::string option : {"(rule).least = 'x'", "(rule).last = 1", "(rule) = { x: 1 }",
                                   "(marks) = 1.5", "(on_file) = 'x'", "(marks).x = 1"}) {
    INFO(option);
    const auto source =
        fmt::format("{}message M {{ optional bool f = 1 [{}]; }}", custom_options, option);
    CHECK(compile(source).error().place().path == "p.M.f");
  }
}

TEST_CASE("standard options are readable without descriptor.proto, however new they are") {
  const MessageType type =
      type_m(proto3 + "message M { int32 f = 1 [deprecated = true, debug_redact = true]; }");
  const DynamicMessage options = type.field("f").options();
  CHECK(options.type().full_name() == "google.protobuf.FieldOptions");
  CHECK(options.get<bool>("deprecated"));
  CHECK(options.get<bool>("debug_redact"));
  CHECK(type.options().serialize().value().empty());
}

const std::string cycle = R"(
  message M { optional N n = 1; oneof o { int32 a = 2; int32 b = 3; } extensions 9; }
  message N { optional M m = 1; optional Leaf leaf = 2; }
  message Leaf { optional E e = 1 [default = X]; repeated int32 list = 2; }
  enum E { X = 0; Y = 1; })";

TEST_CASE("types are equal whatever their order, comments, file and other options") {
  const Schema other = SchemaBuilder()
                           .add_source("other.proto", proto2 + R"(
    enum E { Y = 1; X = 0; }
    message Leaf { repeated int32 list = 2 [deprecated = true]; optional E e = 1 [default = X]; }
    // A comment.
    message N { optional Leaf leaf = 2 [json_name = "other"]; optional M m = 1; }
    message Unrelated { optional M m = 1; }
    message M { oneof o { int32 b = 3; int32 a = 2; } optional N n = 1; extensions 9 to 20; })")
                           .build()
                           .value();
  for (const MessageType& type : compile(proto2 + cycle)->messages()) {
    CHECK(type == other.message(type.full_name()).value());
    CHECK((type == other.message("M").value()) == (type.name() == "M"));
  }
}

TEST_CASE("types differ when any definition below them does") {
  const std::vector<std::pair<std::string, std::string>> changes{
      {"list = 2", "other = 2"},
      {"list = 2", "list = 3"},
      {"list = 2", "list = 2 [packed = true]"},
      {"repeated int32", "repeated sint32"},
      {"repeated int32", "optional int32"},
      {"optional Leaf", "required Leaf"},
      {"optional M m", "optional N m"},
      {"default = X", "default = Y"},
      {"Y = 1", "Y = 2"},
      {"Y = 1", "Z = 1"},
      {"oneof o", "oneof p"},
      {"int32 b = 3; }", "} optional int32 b = 3;"},
      {"enum E", "extend M { optional bool x = 9; } enum E"},
      {"message M", "package p; message M"},
  };
  const MessageType original = type_m(proto2 + cycle);
  for (const auto& [from, to] : changes) {
    INFO(to);
    std::string source = proto2 + cycle;
    CHECK_FALSE(type_m(source.replace(source.find(from), from.size(), to)) == original);
  }
  const std::string text = "message M { optional string s = 1; }";
  CHECK_FALSE(type_m(proto2 + text) == type_m(proto3 + text));
  CHECK_FALSE(type_m(proto3 + text) == type_m(proto3 + "message M { string s = 1; }"));
  CHECK_FALSE(type_m(proto2 + "message M { option message_set_wire_format = true; }") ==
              type_m(proto2 + "message M {}"));
}

}  // namespace
}  // namespace dynmsg::test

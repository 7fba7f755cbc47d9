#include <algorithm>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/text_format.h>
#include <google/protobuf/unknown_field_set.h>

#include <dynmsg/dynmsg.hpp>

#include "runtime/base/access.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"

namespace dynmsg::test {
namespace {

namespace pb = google::protobuf;
using Files = std::vector<pb::FileDescriptorProto>;

pb::FileDescriptorProto file_of(const std::string& text) {
  pb::FileDescriptorProto file;
  REQUIRE(pb::TextFormat::ParseFromString(text, &file));
  return file;
}

std::string set_of(const Files& files) {
  pb::FileDescriptorSet set;
  for (const auto& file : files) *set.add_file() = file;
  return set.SerializeAsString();
}

Result<Schema> load(const Files& files) { return Schema::from_bytes(set_of(files)); }

Error error_of(const Files& files) { return load(files).error(); }

void set_edition(pb::FileDescriptorProto& file, std::uint64_t number) {
  file.set_syntax("editions");
  file.mutable_unknown_fields()->AddVarint(14, number);
}

template <class Proto>
void add_option(Proto& proto, int number, std::string_view hex) {
  // Named, since clang and g++ give the overload for temporaries different symbols.
  const std::string bytes = from_hex(hex);
  proto.mutable_options()->mutable_unknown_fields()->AddLengthDelimited(number, bytes);
}

const std::string base = "name: 'base.proto' package: 'p' message_type { name: 'Base' }";
const std::string user = R"(
  name: 'user.proto' package: 'p.q' dependency: 'base.proto'
  message_type { name: 'User' field { name: 'my_base' number: 1 type_name: 'Base' } })";

TEST_CASE("files load in any order, and are listed after their imports") {
  const Schema schema = load({file_of(user), file_of(base)}).value();
  const std::vector<SchemaFile> files = schema.files();
  REQUIRE(files.size() == 2);
  CHECK(files[0].name() == "base.proto");
  CHECK(files[1].imports().at(0).name() == "base.proto");
  const Field field = schema.message("User")->field("my_base");
  CHECK(field.kind() == FieldKind::message);
  CHECK(field.message_type().full_name() == "p.Base");
}

TEST_CASE("copies of a file may differ in source info, default JSON names and buf's notes") {
  auto copy = file_of(user);
  auto& field = *copy.mutable_message_type(0)->mutable_field(0);
  field.set_json_name("myBase");
  field.set_type_name(".p.Base");
  field.set_type(pb::FieldDescriptorProto::TYPE_MESSAGE);
  const std::string note_of_buf = from_hex("0800 1800");
  copy.mutable_unknown_fields()->AddLengthDelimited(8042, note_of_buf);
  auto& location = *copy.mutable_source_code_info()->add_location();
  location.add_path(4);
  location.add_path(0);
  location.set_leading_comments(" Kept.\n");

  const std::string first = set_of({file_of(base), file_of(user), file_of(base)});
  const Schema schema = Schema::from_bytes(first + set_of({copy})).value();
  CHECK(schema.files().size() == 2);
  CHECK(schema.message("User")->comments().leading == " Kept.\n");
}

TEST_CASE("source agrees with a set that spells its defaults as protoc does") {
  const auto compiled = file_of(R"(name: 'a.proto' message_type { name: 'M'
      field { name: 'f' number: 1 type: TYPE_FLOAT default_value: '1e+10' }
      field { name: 'n' number: 2 type: TYPE_INT32 default_value: '0' } })");
  CHECK(SchemaBuilder()
            .add_bytes(set_of({compiled}))
            .add_source("a.proto", R"(message M {
      optional float f = 1 [default = 10000000000];
      optional int32 n = 2 [default = -0]; })")
            .build());
}

TEST_CASE("copies that disagree are an error that names the element") {
  auto copy = file_of(user);
  auto& type = *copy.mutable_message_type(0);
  SECTION("a number") { type.mutable_field(0)->set_number(2); }
  SECTION("a JSON name") { type.mutable_field(0)->set_json_name("other"); }
  SECTION("a type that does not exist") { type.mutable_field(0)->set_type_name("Gone"); }
  SECTION("a missing field") { type.clear_field(); }
  const Error error = error_of({file_of(base), file_of(user), copy});
  CHECK(error.code() == ErrorCode::invalid_schema);
  CHECK(error.place().file == "user.proto");
  CHECK(error.place().path == "p.q.User.my_base");
  CHECK(contains(error.message(), "another copy"));
}

TEST_CASE("well-known files that are left out come from protobuf") {
  const Schema schema =
      load({file_of("name: 'a.proto' dependency: 'google/protobuf/api.proto'")}).value();
  CHECK(schema.message("google.protobuf.Api"));
  CHECK(schema.message("google.protobuf.Any"));
  CHECK(Schema::from_bytes(schema.to_bytes())->files().size() == schema.files().size());
}

TEST_CASE("of two versions of a well-known file, the fuller wins") {
  const std::string start = "name: 'google/protobuf/empty.proto' package: 'google.protobuf'";
  const auto older = file_of(start + "message_type { name: 'Empty' }");
  const auto newer = file_of(start + "message_type { name: 'Empty' } message_type { name: 'New' }");
  CHECK(load({older, newer})->message("New"));
  CHECK(load({newer, older})->message("New"));
}

TEST_CASE("a type is well known only with the real one's fields") {
  using detail::WellKnown;
  const auto kind = [](const Schema& schema, std::string_view name) {
    return detail::Access::def(schema.message(name).value()).well_known;
  };
  const Schema real = load({file_of(R"(name: 'a.proto' dependency: [
      'google/protobuf/struct.proto', 'google/protobuf/any.proto', 'google/protobuf/duration.proto',
      'google/protobuf/timestamp.proto', 'google/protobuf/wrappers.proto',
      'google/protobuf/field_mask.proto'])")})
                          .value();
  CHECK(kind(real, "Struct") == WellKnown::structure);
  CHECK(kind(real, "Value") == WellKnown::value);
  CHECK(kind(real, "ListValue") == WellKnown::list_value);
  CHECK(kind(real, "Any") == WellKnown::any);
  CHECK(kind(real, "Duration") == WellKnown::duration);
  CHECK(kind(real, "Timestamp") == WellKnown::timestamp);
  CHECK(kind(real, "FieldMask") == WellKnown::field_mask);
  CHECK(kind(real, "UInt32Value") == WellKnown::wrapper);

  const Schema fake = schema_of(R"(
    syntax = "proto3"; package google.protobuf;
    message Timestamp { string seconds = 1; int32 nanos = 2; }
    message BoolValue { repeated bool value = 1; }
    message Value { int32 other = 1; }
    message Struct { map<string, Value> fields = 1; }
    message ListValue { repeated Value values = 1; })");
  for (const MessageType& type : fake.messages()) {
    CHECK(kind(fake, type.full_name()) == WellKnown::none);
  }
}

TEST_CASE("a missing import or a cycle names the file") {
  const Error missing = error_of({file_of(user)});
  CHECK(missing.place().file == "user.proto");
  CHECK(contains(missing.message(), "\"base.proto\""));
  CHECK(contains(missing.hint(), "--include_imports"));
  const Error cycle = error_of({file_of(base + "dependency: 'user.proto'"), file_of(user)});
  CHECK(contains(cycle.message(), "base.proto -> user.proto -> base.proto"));
}

TEST_CASE("a type is visible through public imports only") {
  auto last = file_of(user);
  last.set_dependency(0, "middle.proto");
  auto middle = file_of("name: 'middle.proto' dependency: 'base.proto'");
  CHECK(error_of({file_of(base), middle, last}).hint() == "add: import \"base.proto\";");
  middle.add_public_dependency(0);
  CHECK(load({file_of(base), middle, last}));
}

TEST_CASE("long chains of imports and of types need no deep stack") {
  constexpr int count = 20'000;
  Files files(count);
  for (int index = 0; index < count; ++index) {
    auto& file = files[static_cast<std::size_t>(index)];
    file.set_name(std::to_string(index));
    auto& type = *file.add_message_type();
    type.set_name(fmt::format("T{}", index));
    if (index + 1 == count) break;
    file.add_dependency(std::to_string(index + 1));
    file.add_public_dependency(0);
    auto& field = *type.add_field();
    field.set_name("next");
    field.set_number(1);
    field.set_type_name(fmt::format("T{}", index + 1));
  }
  CHECK(load(files)->files().size() == count);
}

TEST_CASE("a type may have 65,535 fields and no more") {
  auto file = file_of(base);
  const auto add_field = [&](int index) {
    auto& field = *file.mutable_message_type(0)->add_field();
    field.set_name(fmt::format("f{}", index));
    field.set_number(20'000 + index);
    field.set_type(pb::FieldDescriptorProto::TYPE_BOOL);
  };
  for (int index = 0; index < 65'535; ++index) add_field(index);
  CHECK(load({file})->message("Base")->fields().size() == 65'535);
  add_field(65'535);
  CHECK(error_of({file}).code() == ErrorCode::limit_exceeded);
}

TEST_CASE("an invalid descriptor is an error that names the file and the element") {
  struct Case {
    std::string members;  ///< Of the message M.
    std::string element;
    std::string cause;
  };
  const std::string f = "field { name: 'f' number: 1 ";
  const std::string key = "field { name: 'key' number: 1 type: TYPE_INT32 }";
  const std::string value = "field { name: 'value' number: 2 type: TYPE_INT32 }";
  const std::string entry = "nested_type { name: 'E' options { map_entry: true } ";
  const std::string map = "label: LABEL_REPEATED type_name: 'E' }";
  const std::vector<Case> cases{
      {f + "}", "M.f", "has no type"},
      {f + "type: TYPE_MESSAGE }", "M.f", "does not name its type"},
      {f + "type: TYPE_ENUM type_name: 'M' }", "M.f", "of kind enum"},
      {f + "type: TYPE_INT32 type_name: 'M' }", "M.f", "of kind int32"},
      {f + "type_name: '.M.f' }", "M.f", "is not a type"},
      {f + "type: TYPE_INT32 oneof_index: 0 }", "M.f", "no oneof of index 0"},
      {f + "type: TYPE_INT32 oneof_index: -1 } oneof_decl { name: 'o' }", "M.f", "index -1"},
      {f + "type: TYPE_INT32 oneof_index: 0 label: LABEL_REPEATED } oneof_decl { name: 'o' }",
       "M.f", "cannot be repeated"},
      {"oneof_decl { name: 'o' }", "M.o", "has no fields"},
      {f + "type: TYPE_INT32 extendee: 'M' }", "M.f", "only an extension"},
      {"extension { name: 'x' number: 1 type: TYPE_INT32 }", "M.x", "what it extends"},
      {f + "type: TYPE_INT32 default_value: '2147483648' }", "M.f", "not a value of int32"},
      {f + "type: TYPE_UINT64 default_value: '-1' }", "M.f", "not a value of uint64"},
      {f + "type: TYPE_DOUBLE default_value: '1x' }", "M.f", "not a value of double"},
      {f + "type: TYPE_BOOL default_value: 'yes' }", "M.f", "not a value of bool"},
      {f + "type_name: 'M' default_value: '' }", "M.f", "can have a default"},
      {"field { name: 'a b' number: 1 type: TYPE_BOOL }", "M.a b", "not a valid name"},
      {"field { name: 'f' number: -1 type: TYPE_BOOL }", "M.f", "not within 1 to 536870911"},
      {"enum_type { name: 'E' }", "M.E", "has no values"},
      {"extension_range { start: 5 end: 5 }", "M", "must ascend"},
      {entry + key + "}", "M.E", "a key, a value and nothing else"},
      {entry + key + "field { name: 'value' number: 3 type: TYPE_BOOL } }", "M.E.value", "= 2"},
      {entry + key + "field { name: 'value' number: 2 type: TYPE_GROUP type_name: 'M' } }",
       "M.E.value", "cannot be a group"},
      {entry + key + value + "}" + f + "type_name: 'E' }", "M.f", "only its own map field"},
      {entry + key + value + "}" + f + map + "field { name: 'g' number: 2 " + map, "M.g",
       "entry type of another map"},
      {entry + key + value + "} nested_type { name: 'N' " + f + map + "}", "M.N.f",
       "only its own map field"},
  };
  for (const Case& each : cases) {
    INFO(each.members);
    const Error error =
        error_of({file_of("name: 'a.proto' message_type { name: 'M' " + each.members + "}")});
    INFO(error.to_string());
    CHECK(error.code() == ErrorCode::invalid_schema);
    CHECK(error.place().file == "a.proto");
    CHECK(error.place().path == each.element);
    CHECK(contains(error.message(), each.cause));
  }
  CHECK(contains(error_of({file_of(base + "public_dependency: 0")}).message(), "public import 0"));
  CHECK(contains(error_of({file_of("name: 'a' package: 'p..q'")}).message(), "package name"));
  CHECK(contains(error_of({file_of(base + "syntax: 'proto4'")}).message(), "unknown syntax"));
}

TEST_CASE("bytes that are not a descriptor set are an error with advice") {
  CHECK(contains(Schema::from_bytes("").error().message(), "empty"));
  CHECK(contains(Schema::from_bytes("syntax = \"proto3\";").error().hint(), "looks like text"));
  CHECK(contains(Schema::from_bytes(from_hex("1f8b0800")).error().message(), "gzip"));
  CHECK(contains(Schema::from_bytes(from_hex("0801")).error().message(), "not a descriptor set"));
  CHECK(contains(Schema::from_bytes(from_hex("0a00")).error().message(), "has no name"));
}

TEST_CASE("damage in a set has its byte offset") {
  // A file "a" with a message whose name claims 9 bytes, from byte 7 on.
  const Error error = Schema::from_bytes(from_hex("0a080a016122030a094d")).error();
  CHECK(error.place().offset == 7U);
}

TEST_CASE("a set keeps the fields that the reader does not know") {
  // Field 99 = 1 is in a field, its message, its file and the set. The first file is unchanged,
  // and the second is written anew, since its type's name "N" is relative.
  const std::string unchanged =
      from_hex("0a1a0a016122120a014d120a0a016618012805980601980601980601");
  const std::string relative =
      from_hex("0a1b0a016222130a014e120b0a0166180132014e980601980601980601");
  const std::string absolute =
      from_hex("0a1e0a016222160a014e120e0a01661801280b32022e4e980601980601980601");
  const std::string own = from_hex("980601");
  CHECK(Schema::from_bytes(unchanged + relative + own)->to_bytes() == unchanged + absolute + own);
}

TEST_CASE("a set with any one byte damaged loads to usable types or gives an error") {
  const std::string set = schema_of(R"(
    syntax = "proto2";
    enum E { A = 0; B = 1; }
    message M {
      map<string, E> m = 1;
      oneof o { M self = 2; bytes b = 3 [default = "x"]; }
      repeated group G = 4 { repeated int32 n = 1 [packed = true]; }
      extensions 9;
    }
    extend M { optional E e = 9 [default = B]; })")
                              .to_bytes();
  pb::FileDescriptorSet bare;
  REQUIRE(bare.ParseFromString(set));
  bare.mutable_file(0)->clear_source_code_info();
  const std::string intact = bare.SerializeAsString();
  std::size_t refused = 0;
  for (std::size_t at = 0; at < intact.size(); ++at) {
    for (const int flip : {1, 2, 8}) {
      std::string damaged = intact;
      damaged[at] = static_cast<char>(damaged[at] ^ flip);
      const Result<Schema> schema = Schema::from_bytes(damaged);
      refused += schema ? 0 : 1;
      for (const MessageType& type : schema ? schema->messages() : std::vector<MessageType>()) {
        const auto message = type.parse(from_hex("0a05 0a0161 1001 1a0179 23 0a0105 24 4801"));
        if (message) CHECK(type.parse(message->serialize().value()).value() == *message);
      }
    }
  }
  CHECK(refused > intact.size());
}

const std::string edition_file = R"(
  name: 'e.proto'
  enum_type { name: 'E' value { name: 'A' number: 0 } }
  message_type {
    name: 'M'
    field { name: 'number' number: 1 type: TYPE_INT32 }
    field { name: 'numbers' number: 2 type: TYPE_INT32 label: LABEL_REPEATED }
    field { name: 'text' number: 3 type: TYPE_STRING }
    field { name: 'part' number: 4 type: TYPE_MESSAGE type_name: '.M.Part' }
    field { name: 'other' number: 5 type: TYPE_MESSAGE type_name: '.M.Part' }
    field { name: 'parts' number: 6 type_name: '.M.PartsEntry' label: LABEL_REPEATED }
    field { name: 'choice' number: 7 type: TYPE_INT32 oneof_index: 0 }
    oneof_decl { name: 'o' }
    nested_type { name: 'Part' }
    nested_type {
      name: 'PartsEntry' options { map_entry: true }
      field { name: 'key' number: 1 type: TYPE_STRING }
      field { name: 'value' number: 2 type_name: '.M.Part' }
    }
  })";

TEST_CASE("editions 2023 and 2024 have their default features") {
  for (const int year : {2023, 2024}) {
    auto file = file_of(edition_file);
    set_edition(file, static_cast<std::uint64_t>(year - 1023));
    const Schema schema = load({file}).value();
    const MessageType type = schema.message("M").value();
    CHECK(schema.files()[0].edition() == std::to_string(year));
    CHECK(type.field("number").has_presence());
    CHECK(type.field("numbers").is_packed());
    CHECK(type.field("text").checks_utf8());
    CHECK_FALSE(type.field("part").is_delimited());
    CHECK_FALSE(schema.enum_type("E")->is_closed());
  }
}

TEST_CASE("features are inherited from the file, and overridden by an element") {
  auto file = file_of(edition_file);
  set_edition(file, 1000);
  // Implicit presence, closed enums, expanded lists, no UTF-8 check, delimited messages.
  add_option(file, 50, "0802 1002 1802 2003 2802");
  const Schema schema = load({file}).value();
  const MessageType type = schema.message("M").value();
  CHECK_FALSE(type.field("number").has_presence());
  CHECK(type.field("choice").has_presence());
  CHECK(type.field("part").has_presence());
  CHECK_FALSE(type.field("numbers").is_packed());
  CHECK_FALSE(type.field("text").checks_utf8());
  CHECK_FALSE(type.field("parts").map_key().checks_utf8());
  CHECK(schema.enum_type("E")->is_closed());
  CHECK(type.field("part").is_delimited());
  CHECK_FALSE(type.field("parts").is_delimited());
  CHECK_FALSE(type.field("parts").map_value().is_delimited());
  CHECK(detail::Access::def(type.field("part")).text_name == "Part");
  CHECK(detail::Access::def(type.field("other")).text_name == "other");
  CHECK(Schema::from_bytes(schema.to_bytes())->message("M").value() == type);
  CHECK(to_text(schema.files()[0].options())
            .value()
            .starts_with("features {\n  field_presence: IMPLICIT\n"));

  auto& fields = *file.mutable_message_type(0)->mutable_field();
  add_option(fields[0], 21, "0803");
  add_option(fields[1], 21, "1801");
  add_option(fields[2], 21, "2002");
  add_option(fields[3], 21, "2801");
  add_option(*file.mutable_enum_type(0), 7, "1001");
  const MessageType changed = load({file})->message("M").value();
  CHECK(changed.field("number").is_required());
  CHECK(changed.field("numbers").is_packed());
  CHECK(changed.field("text").checks_utf8());
  CHECK_FALSE(changed.field("part").is_delimited());
  CHECK_FALSE(changed.schema().enum_type("E")->is_closed());
}

TEST_CASE("other editions and unknown feature values are refused") {
  auto file = file_of(edition_file);
  SECTION("a later edition") {
    set_edition(file, 1003);
    CHECK(error_of({file}).code() == ErrorCode::unsupported);
  }
  SECTION("no edition") {
    file.set_syntax("editions");
    CHECK(contains(error_of({file}).message(), "does not say which"));
  }
  SECTION("a value") {
    set_edition(file, 1000);
    add_option(file, 50, "2809");
    CHECK(contains(error_of({file}).message(), "message_encoding"));
  }
  SECTION("features in proto2") {
    add_option(file, 50, "0802");
    CHECK(contains(error_of({file}).message(), "only files that use editions"));
  }
}

TEST_CASE("damaged bytes in a custom option are an error of the load") {
  auto file = file_of(R"(
    name: 'a.proto' dependency: 'google/protobuf/descriptor.proto' message_type { name: 'M' }
    extension { name: 'x' number: 5000 type_name: 'M' extendee: 'google.protobuf.MessageOptions' })");
  add_option(*file.mutable_message_type(0), 5000, "0a05");
  const Error error = error_of({file});
  CHECK(error.place().path == "M");
  CHECK(contains(error.message(), "is damaged"));
}

}  // namespace
}  // namespace dynmsg::test

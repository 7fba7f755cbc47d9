#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include <dynmsg/builder.hpp>
#include <dynmsg/compat.hpp>
#include <dynmsg/message.hpp>
#include <dynmsg/registry.hpp>

#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"

using namespace dynmsg;
using namespace dynmsg::test;

namespace {

/// What was bundled when TensorFlow's definitions were those of 2.8.
SchemaBuilder frozen() {
  SchemaBuilder builder;
  builder.add_path(source_path("descriptors/frozen/tensorflow-2.8"));
  return builder.add_path(source_path("descriptors/bundled/nd4j"));
}

Schema beside_bundled(const std::string& source) {
  return SchemaBuilder()
      .add_bundled()
      .add_source("mine.proto", "syntax = 'proto3';" + source)
      .build()
      .value();
}

std::vector<std::string> suffixes_of(std::string_view name) {
  std::vector<std::string> suffixes{std::string(name)};
  for (std::size_t at = 0; at < name.size(); ++at) {
    if (name[at] == '.') suffixes.emplace_back(name.substr(at + 1));
  }
  return suffixes;
}

template <class Type>
std::string found(const Result<Type>& type) {
  return type ? std::string(type->full_name()) : type.error().message();
}

/// Returns how many names it checked.
std::size_t check_names_keep_their_types(const Schema& before, const Schema& after) {
  std::size_t count = 0;
  const auto check = [&](const auto& types, auto look_up) {
    for (const auto& type : types) {
      for (const std::string& name : suffixes_of(type.full_name())) {
        const auto expected = std::invoke(look_up, before, name);
        if (!expected) continue;
        CAPTURE(name);
        CHECK(found(std::invoke(look_up, after, name)) == found(expected));
        ++count;
      }
    }
  };
  check(before.messages(), &Schema::message);
  check(before.enums(), &Schema::enum_type);
  return count;
}

/// A file in `package` with a type named like each of those that `schema` has and `known` lacks.
std::string namesakes(const Schema& schema, const Schema& known, std::string_view package) {
  std::string source = fmt::format("syntax = 'proto3'; package {};", package);
  std::size_t count = 0;
  for (const MessageType& type : schema.messages()) {
    if (known.message(fmt::format(".{}", type.full_name()))) continue;
    source += fmt::format("message M{} {{ message {} {{}} }}", ++count, type.name());
  }
  for (const EnumType type : schema.enums()) {
    if (known.enum_type(fmt::format(".{}", type.full_name()))) continue;
    source += fmt::format("message M{} {{ enum {} {{ ZERO = 0; }} }}", ++count, type.name());
  }
  return source;
}

}  // namespace

TEST_CASE(
    "every name that the frozen definitions resolve means the same type in the bundled ones") {
  const Schema before = frozen().build().value();
  const Schema bundled = Schema::bundled().value();
  CHECK(check_names_keep_their_types(before, bundled) > 150);
  CHECK(found(bundled.message("BytesList")) == "tensorflow.BytesList");
  CHECK(found(bundled.message("ListValue")) == "tensorflow.AttrValue.ListValue");

  SECTION("however they are loaded") {
    check_names_keep_their_types(before, Schema::from_bytes(bundled.to_bytes()).value());
    check_names_keep_their_types(before, Schema::load(source_path("descriptors/bundled")).value());
    CHECK(
        found(Schema::load(source_path("descriptors/bundled/tensorflow"))->message("FloatList")) ==
        "tensorflow.FloatList");
  }
  SECTION("with protobuf's own types") {
    const Schema searched = SchemaBuilder().add_search_path().build().value();
    SchemaBuilder standard = frozen();
    std::string imports = "syntax = 'proto3';";
    for (const SchemaFile file : searched.files()) {
      if (file.package() == "google.protobuf") imports += fmt::format("import '{}';", file.name());
    }
    check_names_keep_their_types(standard.add_source("all.proto", imports).build().value(),
                                 searched);
    CHECK(found(searched.message("Value")) == "google.protobuf.Value");
    CHECK(found(searched.message("Any")) == "google.protobuf.Any");
  }
  SECTION("with a user's type named like each of the extras") {
    const std::string source = namesakes(bundled, before, "acme");
    const Schema after =
        SchemaBuilder().add_bundled().add_source("mine.proto", source).build().value();
    check_names_keep_their_types(frozen().add_source("mine.proto", source).build().value(), after);
    for (const char* name : {"Event", "Any", "SavedModel"}) {
      CHECK(after.message(name)->file().name() == "mine.proto");
    }
    CHECK(after.enum_type("Level")->file().name() == "mine.proto");
    CHECK(found(after.message("tensorflow.Event")) == "tensorflow.Event");
  }
}

TEST_CASE("the extras go by short names that nothing else has") {
  const Schema schema = Schema::bundled().value();
  for (const std::string name : {"SequenceExample", "Event", "MetaGraphDef", "SavedModel"}) {
    CHECK(found(schema.message(name)) == "tensorflow." + name);
  }
  CHECK(found(schema.message("Summary.Value")) == "tensorflow.Summary.Value");
  CHECK(found(schema.message("tensorflow.ListValue")) == "tensorflow.ListValue");
}

TEST_CASE("in a registry too, the extras give up their short names") {
  Registry registry;
  REQUIRE(registry.put("bundled", Schema::bundled().value()));
  CHECK(found(registry.snapshot().message("BytesList")) == "tensorflow.BytesList");
  CHECK(found(registry.snapshot().message("Event")) == "tensorflow.Event");
}

TEST_CASE("a name that two other types share stays ambiguous") {
  const auto type =
      beside_bundled("package acme; message Event {} message Log { message Event {} }")
          .message("Event");
  REQUIRE_FALSE(type);
  CHECK(type.error().code() == ErrorCode::ambiguous);
  CHECK_FALSE(beside_bundled("package acme; import 'google/protobuf/any.proto'; message Any {}")
                  .message("Any"));
}

TEST_CASE("each frozen file has a bundled one of its name, with all its types") {
  const Schema before = Schema::load(source_path("descriptors/frozen/tensorflow-2.8")).value();
  const Schema bundled = Schema::bundled().value();
  for (const MessageType& type : before.messages()) {
    CHECK(bundled.message(type.full_name())->file().name() == type.file().name());
  }
  for (const EnumType type : before.enums()) {
    CHECK(bundled.enum_type(type.full_name())->file().name() == type.file().name());
  }
  CHECK(incompatibilities(before, bundled).empty());
}

TEST_CASE("a user's file that imports bundled ones may define the extras itself") {
  const Schema schema = beside_bundled(R"(
      package tensorflow;
      import "tensorflow/example.proto";
      import "tensorflow/graph.proto";
      message SequenceExample { Features mine = 1; }
      message SavedModel { GraphDef mine = 1; }
      message Summary { string mine = 1; })");
  for (const char* name : {"SequenceExample", "SavedModel", "Summary"}) {
    CHECK(schema.message(name)->find_field("mine"));
  }
  CHECK(schema.message("GraphDef")->find_field("debug_info"));
}

#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

#include <dynmsg/dynmsg.hpp>

#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"

namespace dynmsg::test {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;

const std::string proto3 = "syntax = \"proto3\";\n";
const std::string base = proto3 + "package shop; message Money { int64 cents = 1; }";
const std::string order = proto3 + R"(
  package shop; import "shop/base.proto"; message Order { Money total_due = 1; })";

class Tree {
 public:
  fs::path add(std::string_view name, std::string_view content) const {
    fs::create_directories((folder / name).parent_path());
    write_file(folder / name, content);
    return folder / name;
  }

  TempFolder folder;
};

Names file_names(const Result<Schema>& schema) {
  Names names;
  for (const SchemaFile& file : schema->files()) names.emplace_back(file.name());
  return names;
}

const Names shop_files{"shop/base.proto", "shop/order.proto"};

TEST_CASE("a tree loads the same by every route, and each file once") {
  const Tree tree;
  const fs::path base_path = tree.add("protos/shop/base.proto", base);
  const fs::path order_path = tree.add("protos/shop/order.proto", order);
  const fs::path root = tree.folder / "protos";
  fs::create_directory_symlink(root, tree.folder / "link");
  fs::create_directory_symlink(root, root / "shop/loop");

  CHECK(file_names(Schema::load(root)) == shop_files);
  CHECK(file_names(Schema::load(root / "")) == shop_files);
  CHECK(file_names(Schema::load(order_path)) == shop_files);
  CHECK(file_names(Schema::load(fs::relative(order_path))) == shop_files);
  CHECK(file_names(SchemaBuilder().add_import_path(root).add_path(order_path).build()) ==
        shop_files);
  CHECK(file_names(SchemaBuilder().add_path(base_path).add_path(order_path).build()) == shop_files);
  CHECK(file_names(SchemaBuilder()
                       .add_path(order_path)
                       .add_path(root)
                       .add_path(tree.folder / "link")
                       .build()) == shop_files);
  CHECK(Schema::load(root / "shop")->files().size() == 2);
  CHECK(Schema::load(tree.folder.path())->files().size() == 2);
}

TEST_CASE("a file that is imported by two names is loaded once") {
  const Tree tree;
  tree.add("shop/base.proto", base);
  tree.add("shop/order.proto", order);
  tree.add("shop/tip.proto", proto3 + "import 'base.proto'; message Tip { shop.Money sum = 1; }");
  const Result<Schema> schema = Schema::load(tree.folder.path());
  CHECK(schema->files().size() == 3);
  CHECK(Schema::from_bytes(schema->to_bytes()));
}

TEST_CASE("files of one name in two folders are different files, unless they define the same") {
  const Tree tree;
  SchemaBuilder builder;
  builder.add_path(tree.add("a/types.proto", proto3 + "message A {}"));
  SECTION("different") {
    builder.add_path(tree.add("b/types.proto", proto3 + "message B {}"));
    CHECK(file_names(builder.build()) == Names{"types.proto", "b/types.proto"});
  }
  SECTION("the same") {
    builder.add_path(tree.add("b/types.proto", proto3 + "// A copy.\nmessage A {}"));
    CHECK(builder.build()->files().size() == 1);
  }
  SECTION("in conflict") {
    const fs::path second = tree.add("b/types.proto", proto3 + "message A { bool b = 1; }");
    const Error error = builder.add_path(second).build().error();
    CHECK(error.place().file == second.string());
    CHECK(error.place().line == 2);
    CHECK(error.place().path == "A.b");
  }
}

TEST_CASE("an import path supplies only the files that are imported") {
  const Tree tree;
  tree.add("shop/base.proto", base);
  tree.add("faulty.proto", "not source");
  SchemaBuilder builder;
  builder.add_source("shop/order.proto", order);
  CHECK(contains(builder.build().error().hint(), "import path"));
  CHECK(file_names(builder.add_import_path(tree.folder.path()).build()) == shop_files);
}

TEST_CASE("source can import files of a set or another schema") {
  const Tree tree;
  const Schema first = SchemaBuilder().add_source("shop/base.proto", base).build().value();
  const fs::path path = tree.add("order.proto", order);
  const Schema second = SchemaBuilder().add_path(path).add_schema(first).build().value();
  CHECK(second.message("Order")->field("total_due").message_type() ==
        first.message("Money").value());
}

TEST_CASE("source and its compiled set are the same files") {
  const Tree tree;
  const fs::path base_path = tree.add("shop/base.proto", base);
  const fs::path order_path = tree.add("shop/order.proto", order);
  const fs::path set = tree.add("shop.binpb", Schema::load(order_path)->to_bytes());
  CHECK(
      file_names(SchemaBuilder().add_path(order_path).add_path(set).add_path(base_path).build()) ==
      shop_files);
}

TEST_CASE("a folder gives its source files in any case of letters, or else its sets") {
  const Tree tree;
  CHECK(Schema::load(tree.folder.path()).error().code() == ErrorCode::not_found);
  tree.add("sets/one.binpb", schema_of(base).to_bytes());
  CHECK(Schema::load(tree.folder.path())->message("Money"));
  const fs::path upper = tree.add("UPPER.PROTO", proto3 + "message Upper {}");
  tree.add(".hidden/faulty.proto", "not source");
  tree.add("._UPPER.proto", "not source");
  CHECK(file_names(Schema::load(tree.folder.path())) == Names{"UPPER.PROTO"});
  CHECK(Schema::load(upper)->message("Upper"));
}

TEST_CASE("a path that cannot be read is an error that names it") {
  const Tree tree;
  for (const char* name : {"gone.proto", "gone.binpb", "gone.json", "gone"}) {
    const Error error = Schema::load(tree.folder / name).error();
    CHECK(error.code() == ErrorCode::io);
    CHECK(error.place().file == (tree.folder / name).string());
  }
  CHECK(SchemaBuilder().add_import_path(tree.folder / "gone").build().error().code() ==
        ErrorCode::io);
  CHECK(SchemaBuilder().build().error().code() == ErrorCode::invalid_argument);
}

TEST_CASE("a name finds a type in full or by a suffix that only one has") {
  const Schema schema = schema_of(proto3 + R"(
    package a.b;
    message Left { message Part {} map<int32, int32> map = 1; }
    message Right { message Part {} enum Side { NONE = 0; } })");
  for (const char* name : {"a.b.Left.Part", ".a.b.Left.Part", "Left.Part", "b.Left.Part"}) {
    CHECK(schema.message(name)->full_name() == "a.b.Left.Part");
  }
  CHECK(schema.enum_type("Side")->full_name() == "a.b.Right.Side");
  CHECK(schema.message("Part").error().code() == ErrorCode::ambiguous);
  CHECK(schema.message("Part").error().hint() == "use one of a.b.Left.Part, a.b.Right.Part");
  for (const char* name : {"eft", ".Left", "", "Side"}) {
    CHECK(schema.message(name).error().code() == ErrorCode::not_found);
  }
  CHECK(schema.message("Rihgt").error().hint() == "did you mean a.b.Right?");
  CHECK(schema.service("Left").error().code() == ErrorCode::not_found);

  Names names;
  for (const MessageType& type : schema.messages()) names.emplace_back(type.full_name());
  CHECK(names == Names{"a.b.Left", "a.b.Left.Part", "a.b.Right", "a.b.Right.Part"});
}

TEST_CASE("a type outlives its schema, and a schema survives assignment to itself") {
  Schema schema = schema_of(base);
  const MessageType type = schema.message("Money").value();
  const Schema& same = schema;
  schema = same;
  CHECK(schema.message("Money"));
  schema = schema_of(proto3);
  CHECK(type.parse(from_hex("0805"))->get<int>("cents") == 5);
}

TEST_CASE("bundled files can be imported, and give way to the user's definitions") {
  CHECK(Schema::bundled()->message("org.nd4j.ir.TransformerArgs"));
  const auto with_bundled = [](const std::string& source) {
    return SchemaBuilder().add_bundled().add_source("mine.proto", proto3 + source).build().value();
  };
  CHECK(with_bundled("import 'tensorflow/graph.proto'; message M { tensorflow.GraphDef g = 1; }")
            .message("M"));
  const Schema own = with_bundled("package tensorflow; message TensorProto { bool mine = 1; }");
  CHECK(own.message("tensorflow.TensorProto")->find_field("mine"));
  CHECK(own.message("tensorflow.Example"));
  CHECK_FALSE(own.message("tensorflow.GraphDef"));
  CHECK(with_bundled("message tensorflow {}").message("org.nd4j.ir.TransformerArgs"));
}

TEST_CASE("the search path is DYNMSG_SCHEMA_PATH, then the bundled files") {
  const Tree tree;
  tree.add("one/shop/base.proto", base);
  const std::string list =
      (tree.folder / "one").string() + "::" + tree.add("order.proto", order).string();
  const auto search = [](const std::string& value) {
    setenv("DYNMSG_SCHEMA_PATH", value.c_str(), 1);
    Result<Schema> schema = SchemaBuilder().add_search_path().build();
    unsetenv("DYNMSG_SCHEMA_PATH");
    return schema;
  };
  CHECK(search(list)->message("shop.Order"));
  CHECK(search(list)->message("tensorflow.GraphDef"));
  CHECK(search(source_path("descriptors/bundled").string())->files().size() ==
        search("")->files().size());
  CHECK(contains(search(list + ":gone").error().hint(), "DYNMSG_SCHEMA_PATH"));
}

TEST_CASE("the search path has protobuf's own types, unless an input defines them") {
  const Schema schema = SchemaBuilder().add_search_path().build().value();
  for (const std::string name :
       {"Any", "Api", "Duration", "Empty", "FieldMask", "FileDescriptorSet", "Int32Value",
        "SourceContext", "Struct", "Timestamp", "Type"}) {
    CHECK(schema.message("google.protobuf." + name));
  }
  CHECK(schema.message("FileDescriptorProto")->find_field("edition"));

  const std::string own = proto3 + "package google.protobuf; message Duration { bool mine = 1; }";
  const Schema mixed = SchemaBuilder().add_search_path().add_source("d.proto", own).build().value();
  CHECK(mixed.message("Duration")->find_field("mine"));
  CHECK(mixed.message("Timestamp"));
}

const std::string json_set = R"({"file": [{
  "name": "a.proto", "syntax": "editions", "edition": "EDITION_2023",
  "dependency": ["google/protobuf/descriptor.proto"],
  "messageType": [{"name": "M", "field": [{
    "name": "f", "number": 1, "type": "TYPE_INT32",
    "options": {"features": {"fieldPresence": "IMPLICIT"}, "[unit]": "kg", "[more]": {"f": -1}}}]}],
  "extension": [
    {"name": "unit", "number": 5000, "type": "TYPE_STRING",
     "extendee": ".google.protobuf.FieldOptions"},
    {"name": "more", "number": 5001, "typeName": ".M", "extendee": ".google.protobuf.FieldOptions"}],
  "bufExtension": {"isImport": false, "isSyntaxUnspecified": false, "moduleInfo": {"commit": "1"}}
}]})";

const std::string text_set = R"(# A [comment].
file {
  name: "a.proto" syntax: "editions" edition: EDITION_2023
  dependency: ["google/protobuf/descriptor.proto"]
  message_type [{ name: "M" field {
    name: "f" number: 1 type: TYPE_INT32
    options { [unit]: "k" "g", [more] < f: -1 > features { field_presence: IMPLICIT } } } }]
  extension { name: "unit" number: 5000 type: TYPE_STRING extendee: ".google.protobuf.FieldOptions" }
  extension { name: "more" number: 5001 type_name: ".M" extendee: ".google.protobuf.FieldOptions" }
})";

TEST_CASE("sets in JSON and text keep their edition, features and custom options") {
  const Tree tree;
  for (const fs::path& path : {tree.add("image.JSON", "\xef\xbb\xbf" + json_set + "\r\n\r\n"),
                               tree.add("set.txtpb", "\xef\xbb\xbf" + text_set + "\r\n\r\n")}) {
    INFO(path);
    const Schema schema = Schema::load(path).value();
    const Field field = schema.message("M")->field("f");
    const DynamicMessage options = field.options();
    CHECK(field.file().edition() == "2023");
    CHECK_FALSE(field.has_presence());
    CHECK(options.get<std::string_view>("(unit)") == "kg");
    CHECK(options.get<MessageView>("(more)").get<int>("f") == -1);
    CHECK(SchemaBuilder().add_path(path).add_schema(schema).build());
  }
}

TEST_CASE("a mistyped key or option in a written set is an error with its line") {
  const Tree tree;
  for (const auto& [name, set] : {std::pair{"set.json", json_set}, {"set.pbtxt", text_set}}) {
    for (const std::string word : {"[unit]", "features"}) {
      std::string text = set;
      const fs::path path = tree.add(name, text.insert(text.find(word) + 1, "x"));
      const Error error = Schema::load(path).error();
      CHECK(error.place().file == path.string());
      CHECK(error.place().line == (set == json_set ? 6 : 7));
    }
  }
}

}  // namespace
}  // namespace dynmsg::test

#include <string>
#include <vector>

#include <dynmsg/dynmsg.hpp>

#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"

namespace dynmsg {
namespace {

constexpr const char* source = R"(
  syntax = "proto2";
  package pkg;
  enum Shade { DARK = 0; LIGHT = 1; }
  message Leaf {
    optional int32 size = 1 [default = 7];
    optional string name = 2;
  }
  message Node {
    optional string name = 1;
    optional Node child = 2;
    repeated Node nodes = 3;
    repeated int32 numbers = 4;
    map<string, Leaf> leaves = 5;
    map<sint32, string> labels = 6;
    map<bool, Shade> flags = 7;
    oneof either { Node left = 8; Node right = 9; }
    optional group Box = 10 { optional bytes size = 1; }
    repeated string words = 11;
    extensions 100 to 199;
  }
  extend Node { optional Leaf ext = 100; }
  message Apart {}
)";

constexpr const char* sample = R"(
  name: "top"
  child { name: "kid" child { name: "grandkid" } }
  nodes { name: "a" numbers: [1, 2] }
  nodes { nodes { name: "b" } }
  numbers: [10, 20, 30]
  leaves { key: "x" value { size: 1 } }
  leaves { key: "a]\"=\n.é" value { name: "odd" } }
  labels { key: -5 value: "minus" }
  flags { key: true value: LIGHT }
  Box { size: "big" }
  [pkg.ext] { size: 2 }
)";

const MessageType& node_type() {
  static const MessageType type = test::schema_of(source).message("Node").value();
  return type;
}

DynamicMessage node(std::string_view text) { return from_text(node_type(), text).value(); }

Path path(std::string_view text) { return Path::compile(node_type(), text).value(); }

std::string listed(const std::vector<Value>& values) {
  std::string text;
  for (const Value value : values) text += (text.empty() ? "" : " ") + to_string(value);
  return text;
}

TEST_CASE("a path selects each value once, in document order") {
  const DynamicMessage message = node(sample);
  const std::vector<std::pair<const char*, const char*>> cases = {
      {"name", R"("top")"},
      {" .child.child.name ", R"("grandkid")"},
      {"child.child.child.name", ""},
      {"numbers", "[10, 20, 30]"},
      {"words", "[]"},
      {"numbers[*]", "10 20 30"},
      {"numbers[ 1 ]", "20"},
      {"numbers[-1]", "30"},
      {"numbers[3]", ""},
      {"numbers[-4]", ""},
      {"numbers[-9223372036854775808]", ""},
      {"numbers[+]", ""},
      {"nodes[*].name", R"("a")"},
      {R"(leaves["x"].size)", "1"},
      {R"(leaves['\x78'].size)", "1"},
      {R"(leaves["a]\"=\n.\303\251"].name)", R"("odd")"},
      {R"(leaves["absent"].size)", ""},
      {"leaves[*].size", "1"},
      {"labels[-5]", R"("minus")"},
      {"flags[true]", "LIGHT"},
      {"flags[false]", ""},
      {"(pkg.ext).size", "2"},
      {"..(pkg.ext).size", "2"},
      {"..name", R"("top" "kid" "grandkid" "a" "b" "odd")"},
      {"..size", R"(1 "big" 2)"},
      {"nodes..name", R"("a" "b")"},
      {"..child..name", R"("kid" "grandkid")"},
      {"..nodes[0]..name", R"("a" "b")"},
      {"..numbers[-1]", "2 30"},
      {R"(..leaves["x"].size)", "1"},
      {"..<Leaf>.size", "1 2"},
      {"..<pkg.Node>.name", R"("kid" "grandkid" "a" "b")"},
  };
  for (const auto& [text, expected] : cases) {
    CAPTURE(text);
    CHECK(listed(path(text).select(message)) == expected);
    std::vector<Value> reused{message};
    path(text).select_into(reused, message);
    CHECK(listed(reused) == expected);
  }
  CHECK(path("").select(message) == std::vector<Value>{message});
  CHECK(path(".").select(message) == std::vector<Value>{message});
}

TEST_CASE("a singular path names one value at most") {
  for (const char* text : {".", "child.name", "nodes[0]", R"(leaves["*.."].size)"}) {
    CHECK(path(text).is_singular());
  }
  for (const char* text : {"nodes", "leaves", "nodes[*].name", "child..name"}) {
    CHECK_FALSE(path(text).is_singular());
  }
}

TEST_CASE("an unset field selects its default if it has no presence, or on request") {
  const DynamicMessage empty(node_type());
  CHECK(path("child.(pkg.ext).size").select(empty).empty());
  CHECK(listed(path("child.(pkg.ext).size").select(empty, {.defaults = true})) == "7");
  CHECK(path("child..size").select(empty, {.defaults = true}).empty());

  const auto plain = test::schema_of("syntax = 'proto3'; message M { int32 n = 1; }").message("M");
  DynamicMessage zero(*plain);
  CHECK(listed(Path::compile(*plain, "n")->select(zero)) == "0");
  CHECK(Path::compile(*plain, "..n")->select(zero).empty());
  CHECK(Path::compile(*plain, "n")->clear(zero) == 0);
}

TEST_CASE("the concrete path of a match selects that value alone, and the path matches it") {
  const DynamicMessage message = node(sample);
  std::vector<std::string> spelled;
  for (const PathMatch& match : path("..size").select_with_paths(message)) {
    spelled.push_back(match.path);
  }
  CHECK(spelled == std::vector<std::string>{R"(leaves["x"].size)", "box.size", "(pkg.ext).size"});

  for (const char* text : {"..name", "..<Node>", "..<Leaf>", "..numbers[*]", "..numbers",
                           "labels[*]", "flags[*]", R"(leaves['a]"=\n.é'])", "."}) {
    const std::vector<PathMatch> matches = path(text).select_with_paths(message);
    CAPTURE(text);
    CHECK_FALSE(matches.empty());
    for (const PathMatch& match : matches) {
      CAPTURE(match.path);
      CHECK(path(match.path).select(message) == std::vector<Value>{match.value});
      CHECK(path(text).matches(match.path));
    }
  }
}

TEST_CASE("a path that no message can have is refused with its column") {
  struct Case {
    const char* text;
    ErrorCode code;
    std::uint64_t column;
    const char* says;
  };
  const std::vector<Case> cases = {
      {"child.nmae", ErrorCode::not_found, 7, "did you mean name?"},
      {"..sise", ErrorCode::not_found, 3, "did you mean size?"},
      {"(pkg.ex)", ErrorCode::not_found, 1, "pkg.ext"},
      {"..<Laef>", ErrorCode::not_found, 4, "pkg.Leaf"},
      {"..<Apart>", ErrorCode::not_found, 4, "holds no message"},
      {"..key", ErrorCode::not_found, 3, "at any depth"},
      {R"(leaves["é"].x)", ErrorCode::not_found, 13, "pkg.Leaf"},
      {"nodes.name", ErrorCode::type_mismatch, 7, "nodes[*]"},
      {"name.size", ErrorCode::type_mismatch, 6, "has no fields"},
      {"name[0]", ErrorCode::type_mismatch, 6, "neither a list nor a map"},
      {R"(nodes["a"])", ErrorCode::type_mismatch, 7, "is no index"},
      {"leaves[x]", ErrorCode::type_mismatch, 8, R"(["x"])"},
      {"nodes[99999999999999999999]", ErrorCode::out_of_range, 7, "too large"},
      {"nodes[0", ErrorCode::malformed, 7, "is missing"},
      {R"(leaves["x])", ErrorCode::malformed, 8, "closing quote"},
      {"nodes[]", ErrorCode::malformed, 7, "an index"},
      {"nodes[0][1]", ErrorCode::malformed, 9, "a dot"},
      {"child.", ErrorCode::malformed, 7, "the path ends"},
      {"...name", ErrorCode::malformed, 3, "a field's name"},
      {"(pkg.ext", ErrorCode::malformed, 9, "\")\""},
  };
  for (const Case& each : cases) {
    CAPTURE(each.text);
    const auto compiled = Path::compile(node_type(), each.text);
    REQUIRE_FALSE(compiled);
    CAPTURE(compiled.error().to_string());
    CHECK(compiled.error().code() == each.code);
    CHECK(compiled.error().place().column == each.column);
    CHECK(test::contains(compiled.error().to_string(), each.says));
  }
  for (const char* text :
       {"labels[2147483648]", R"(labels["a"])", "flags[2]", "labels[1 value:'']"}) {
    CAPTURE(text);
    CHECK_FALSE(Path::compile(node_type(), text));
  }
}

TEST_CASE("set makes what is missing, but wildcards go only where something is") {
  struct Case {
    const char* before;
    const char* path;
    const char* value;
    const char* after;
    std::size_t places;
  };
  const std::vector<Case> cases = {
      {"", "child.child.name", "it's bare", R"(child { child { name: "it's bare" } })", 1},
      {"", "name", R"("a\tb")", R"(name: "a\tb")", 1},
      {"", "name", "", "name: ''", 1},
      {"", R"(leaves["k"].size)", "-0x10", "leaves { key: 'k' value { size: -16 } }", 1},
      {"", R"(leaves["k"])", "size: 3", "leaves { key: 'k' value { size: 3 } }", 1},
      {"", "flags[false]", "LIGHT", "flags { key: false value: LIGHT }", 1},
      {"", "(pkg.ext)", "{ size: 3 }", "[pkg.ext] { size: 3 }", 1},
      {"", "box", "size: 'x'", "Box { size: 'x' }", 1},
      {"", "words", "one", "words: 'one'", 1},
      {"", "words[+]", "[one]", "words: '[one]'", 1},
      {"", "nodes[+].numbers[+]", "4", "nodes { numbers: 4 }", 1},
      {"", "child.nodes[*].name", "x", "", 0},
      {"", "child..name", "x", "", 0},
      {"name: 'x'", ".", "numbers: 1", "numbers: 1", 1},
      {"numbers: [1, 2]", "numbers", "[3]", "numbers: 3", 1},
      {"numbers: [1, 2]", "numbers[-1]", "9", "numbers: [1, 9]", 1},
      {"numbers: [1, 2]", "numbers[*]", "9", "numbers: [9, 9]", 2},
      {"labels { key: 1 } labels { key: 2 }", "labels[*]", "x",
       "labels { key: 1 value: 'x' } labels { key: 2 value: 'x' }", 2},
      {"labels { key: 1 }", "labels", "[{ key: 2 value: 'x' }]", "labels { key: 2 value: 'x' }", 1},
      {"nodes {} nodes {}", "nodes[*].name", "x", "nodes { name: 'x' } nodes { name: 'x' }", 2},
      {"child { name: 'a' } nodes {}", "..name", "x", "child { name: 'x' } nodes {}", 1},
      {"child { child { name: 'a' } }", "..child", "name: 'x'", "child { name: 'x' }", 2},
      {"left { name: 'a' }", "right.name", "x", "right { name: 'x' }", 1},
      // Making `right` removes `left`, in which the path has another place.
      {"child { left { child {} } }", "..child.right.name", "x", "child { right { name: 'x' } }",
       2},
  };
  for (const Case& each : cases) {
    CAPTURE(each.before, each.path, each.value);
    DynamicMessage message = node(each.before);
    CHECK(path(each.path).set_text(message, each.value).value() == each.places);
    CAPTURE(to_line(message));
    CHECK((message == node(each.after)));
  }
}

TEST_CASE("a failed set changes nothing, and says where it failed") {
  const std::vector<std::array<const char*, 3>> cases = {
      {"left.left.numbers[0]", "1", "left.left.numbers[0]"},
      {"nodes[*].numbers[1]", "5", "nodes[1].numbers[1]"},
      {"nodes[2].name", "x", "nodes[2]"},
      {"left.(pkg.ext).size", "2147483648", "left.(pkg.ext).size"},
      {R"(leaves["new"].size)", "", R"(leaves["new"].size)"},
      {"..size", "text", R"(leaves["x"].size)"},
      {"flags[false]", "5", "flags[false]"},
      {"numbers[0]", "[1, 2]", "numbers[0]"},
      {"numbers[0]", "1 name: 'x'", "numbers[0]"},
      {"child", "nmae: 'x'", "child"},
  };
  const DynamicMessage original = node(sample);
  for (const auto& [text, value, place] : cases) {
    CAPTURE(text, value);
    DynamicMessage message = original;
    const auto result = path(text).set_text(message, value);
    REQUIRE_FALSE(result);
    CHECK(result.error().place().path == place);
    CHECK((message == original));
  }

  DynamicMessage message = original;
  CHECK_FALSE(path("..size").set(message, 5));  // The second of the three is bytes.
  CHECK_FALSE(path(".").set(message, 5));
  CHECK((message == original));
}

TEST_CASE("the value of a set may be a part of what it replaces") {
  DynamicMessage message = node("left { name: 'kept' } nodes {} nodes {}");
  REQUIRE(path("right.name").set(message, path("left.name").select(message).front()));
  CHECK((message == node("right { name: 'kept' } nodes {} nodes {}")));

  message = node("nodes { name: 'a' } nodes {}");
  REQUIRE(path("nodes[*]").set(message, message));
  CHECK((message == node("nodes { nodes { name: 'a' } nodes {} } "
                         "nodes { nodes { name: 'a' } nodes {} }")));
}

TEST_CASE("clear removes what the path names, and makes nothing") {
  struct Case {
    const char* before;
    const char* path;
    const char* after;
    std::size_t places;
  };
  const std::vector<Case> cases = {
      {"", "child.child.name", "", 0},
      {"child { name: 'a' }", "child.name", "child {}", 1},
      {"numbers: [1, 2, 3]", "numbers[1]", "numbers: [1, 3]", 1},
      {"numbers: [1, 2, 3]", "numbers[5]", "numbers: [1, 2, 3]", 0},
      {"numbers: [1, 2, 3]", "numbers[*]", "", 3},
      {"numbers: [1, 2, 3]", "numbers", "", 1},
      {"leaves { key: 'a' } leaves { key: 'b' }", R"(leaves["a"])", "leaves { key: 'b' }", 1},
      {"leaves { key: 'a' } leaves { key: 'b' }", "leaves[*]", "", 2},
      {"name: 'a' nodes { nodes {} child {} } nodes {}", "..<Node>", "name: 'a'", 4},
      {"nodes { nodes {} } nodes { nodes {} name: 'b' }", "..nodes[0]", "nodes { name: 'b' }", 3},
      {"name: 'a'", ".", "", 1},
  };
  for (const Case& each : cases) {
    CAPTURE(each.before, each.path);
    DynamicMessage message = node(each.before);
    CHECK(path(each.path).clear(message) == each.places);
    CAPTURE(to_line(message));
    CHECK((message == node(each.after)));
  }
}

TEST_CASE("a wildcard skips the erased entries of a large map") {
  DynamicMessage message(node_type());
  for (int key = 0; key < 200; ++key) message.mutable_map("labels").set(key, "x");
  for (int key = 0; key < 200; key += 10) message.mutable_map("labels").erase(key);
  CHECK(path("labels[*]").select(message).size() == 180);
  CHECK(path("labels[*]").clear(message) == 180);
  CHECK_FALSE(message.has("labels"));
}

TEST_CASE("a path matches the concrete paths that it names, and covers those under them") {
  struct Case {
    const char* path;
    const char* concrete;
    bool matches;
    bool covers;
  };
  const std::vector<Case> cases = {
      {"child", "child", true, true},
      {"child", "child.nodes[2].name", false, true},
      {"child", "child.17", false, true},
      {"child.name", "child", false, false},
      {"child", "", false, false},
      {".", "child", false, true},
      {"nodes", "nodes[2]", false, true},
      {"nodes[*]", "nodes", false, false},
      {"nodes[*].name", "nodes[12].name", true, true},
      {"nodes[1].name", "nodes[12].name", false, false},
      {"nodes[-1]", "nodes[0]", false, false},
      {R"(leaves['\x78'])", R"(leaves["x"].size)", false, true},
      {R"(leaves["y"])", R"(leaves["x"])", false, false},
      {"..name", R"(nodes[0].leaves["x"].name)", true, true},
      {"..child", "child.child", true, true},
      {"..child.name", "child.child.left.name", false, false},
      {"..<Leaf>", "child.(pkg.ext).size", false, true},
      {"name", "no such[path", false, false},
  };
  for (const Case& each : cases) {
    CAPTURE(each.path, each.concrete);
    CHECK(path(each.path).matches(each.concrete) == each.matches);
    CHECK(path(each.path).covers(each.concrete) == each.covers);
  }
}

TEST_CASE("a path works on equal types of other schemas, and throws on any other") {
  const Schema other = test::schema_of(source);
  DynamicMessage message = from_text(other.message("Node").value(), sample).value();
  const Path leaves = Path::of_type(node_type(), other.message("Leaf").value()).value();
  CHECK(leaves.select(message).size() == 3);
  CHECK(leaves.fields() ==
        std::vector<Field>{node_type().field("leaves"), node_type().field("pkg.ext")});
  CHECK(path(R"(left.leaves["k"])").set_text(message, "size: 4").value() == 1);
  CHECK(listed(path("left..size").select(message)) == "4");

  const auto changed = test::schema_of("syntax = 'proto2'; package pkg; message Leaf {}");
  CHECK_FALSE(Path::of_type(node_type(), changed.message("Leaf").value()));
  CHECK_FALSE(Path::of_type(node_type(), other.message("Apart").value()));
  DynamicMessage apart(other.message("Apart").value());
  CHECK_THROWS_AS(leaves.select(apart), Exception);
  CHECK_THROWS_AS(leaves.set(apart, 1), Exception);
  CHECK_THROWS_AS(leaves.clear(apart), Exception);
}

TEST_CASE("paths and trees may be of any depth") {
  constexpr std::size_t depth = 50'000;
  std::string text;
  for (std::size_t level = 0; level < depth; ++level) text += "child.";
  text += "name";

  DynamicMessage message(node_type());
  REQUIRE(path(text).set(message, "deep").value() == 1);
  const std::vector<PathMatch> matches = path("..child..child..name").select_with_paths(message);
  REQUIRE(matches.size() == 1);
  CHECK((matches.front().path == text));
  CHECK(path("..name").matches(text));
  CHECK(path("..child").clear(message) == depth);
  CHECK(message.fields().empty());
}

}  // namespace
}  // namespace dynmsg

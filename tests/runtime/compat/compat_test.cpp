// The expected harms are those of "Updating A Message Type" in the protobuf language guide, and of
// "ProtoJSON Wire Safety".

#include <dynmsg/compat.hpp>

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <dynmsg/any.hpp>
#include <dynmsg/builder.hpp>
#include <dynmsg/json.hpp>
#include <dynmsg/path.hpp>
#include <dynmsg/text.hpp>

#include "tests/runtime/compat/random_versions.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/support/seeds.hpp"

namespace dynmsg {
namespace {

using Lines = std::vector<std::string>;

/// proto2, unless the source says otherwise.
Schema schema(std::string_view source) {
  return test::schema_of(source.starts_with("syntax")
                             ? std::string(source)
                             : fmt::format("syntax = 'proto2'; {}", source));
}

MessageType type_with(std::string_view body, std::string_view syntax = "proto2") {
  return schema(fmt::format("syntax = '{}'; import 'google/protobuf/timestamp.proto';"
                            "message M {{ {} }}",
                            syntax, body))
      .message("M")
      .value();
}

/// Such as `M.a wv; M.b j`.
std::string summary(const std::vector<Incompatibility>& found) {
  Lines parts;
  for (const auto& [harm, path, message] : found) {
    parts.push_back(fmt::format("{} {}{}{}", path, harm.wire ? "w" : "", harm.json ? "j" : "",
                                harm.values ? "v" : ""));
  }
  return fmt::to_string(fmt::join(parts, "; "));
}

struct Rule {
  std::string_view before;
  std::string_view after;
  std::string_view expected;
};

void check_bodies(std::string_view syntax, std::initializer_list<Rule> rules) {
  for (const Rule& rule : rules) {
    INFO(rule.before << "  ->  " << rule.after);
    CHECK(summary(incompatibilities(type_with(rule.before, syntax),
                                    type_with(rule.after, syntax))) == rule.expected);
  }
}

TEST_CASE("a change of a field's type harms as the language guide says") {
  check_bodies(
      "proto3",
      {
          {"int32 a = 1;", "int64 a = 1;", ""},
          {"uint32 a = 1;", "int64 a = 1;", ""},
          {"int64 a = 1;", "int32 a = 1;", "M.a jv"},
          {"int32 a = 1;", "uint64 a = 1;", "M.a jv"},
          {"bool a = 1;", "int32 a = 1;", "M.a j"},
          {"int32 a = 1;", "bool a = 1;", "M.a jv"},
          {"sint32 a = 1;", "sint64 a = 1;", ""},
          {"int32 a = 1;", "sint32 a = 1;", "M.a wv"},
          {"int64 a = 1;", "sfixed64 a = 1;", "M.a wv"},
          {"fixed32 a = 1;", "sfixed32 a = 1;", "M.a jv"},
          {"fixed32 a = 1;", "fixed64 a = 1;", "M.a wv"},
          {"fixed32 a = 1;", "float a = 1;", "M.a wjv"},
          {"float a = 1;", "double a = 1;", "M.a wv"},
          {"string a = 1;", "bytes a = 1;", "M.a j"},
          {"bytes a = 1;", "string a = 1;", "M.a jv"},
          {"repeated M a = 1;", "repeated bytes a = 1;", "M.a j"},
          {"bytes a = 1;", "M a = 1;", "M.a jv"},
          {"string a = 1;", "M a = 1;", "M.a wjv"},
          {"enum E { Z = 0; } E a = 1;", "int32 a = 1;", "M.a j"},
          {"int64 a = 1;", "enum E { Z = 0; } E a = 1;", "M.a jv"},
          {"string a = 1;", "repeated string a = 1;", "M.a j"},
          {"repeated string a = 1;", "string a = 1;", "M.a jv"},
          {"int32 a = 1;", "repeated int32 a = 1;", "M.a wj"},
          {"repeated int32 a = 1;", "int32 a = 1;", "M.a wjv"},
          {"repeated int32 a = 1;", "repeated int32 a = 1 [packed = false];", ""},
          {"map<int64, int64> a = 1;", "map<int32, string> a = 1;", "M.a.key jv; M.a.value wjv"},
          {"map<string, bool> a = 1;",
           "message P { string key = 1; bool value = 2; } repeated P a = 1;", "M.a j"},
          {"message P { string key = 1; bool value = 2; } repeated P a = 1;",
           "map<string, bool> a = 1;", "M.a jv"},
          {"message P { string key = 1; M value = 2; } P a = 1;", "map<string, M> a = 1;",
           "M.a jv"},
          {"google.protobuf.Timestamp a = 1;",
           "message T { int64 seconds = 1; int32 nanos = 2; } T a = 1;", "M.a j"},
          {"optional int32 a = 1;", "int32 a = 1;", "M.a jv"},
          {"int32 a = 1;", "optional int32 a = 1;", ""},
      });
}

TEST_CASE("numbers count on the wire, and names in JSON") {
  check_bodies("proto3",
               {
                   {"int32 a = 1;", "int32 a = 1; M b = 2;", ""},
                   {"int32 a = 1;", "reserved 1;", "M.a j"},
                   {"int32 a = 1;", "int32 a = 2;", "M.a wv"},
                   {"int32 a = 1; int32 b = 2;", "int32 a = 2; int32 b = 1;", "M.a wv; M.b wv"},
                   {"int32 a = 1;", "int32 b = 1;", "M.a j"},
                   {"int32 a = 1;", "int32 b = 1 [json_name = 'a'];", ""},
                   {"int32 a_b = 1;", "int32 a_b = 1 [json_name = 'x'];", "M.a_b j"},
                   {"string a = 1;", "bytes b = 1;", "M.a wjv"},
                   {"reserved 4 to 6;", "int32 a = 3; int32 b = 4; int32 c = 6; int32 d = 7;",
                    "M.b wv; M.c wv"},
                   {"reserved 'a';", "int32 a = 1;", "M.a j"},
                   {"message A { int64 x = 1; A a = 2; } A a = 1;",
                    "message B { int64 x = 1; B a = 2; } B a = 1;", ""},
                   {"message A { int64 x = 1; } A a = 1; A b = 2;",
                    "message B { int32 x = 1; } B a = 1; B b = 2;", "M.A.x jv"},
               });
}

TEST_CASE("a oneof harms when it joins fields that could be set together") {
  check_bodies(
      "proto3",
      {
          {"int32 a = 1;", "oneof o { int32 a = 1; int32 b = 2; }", ""},
          {"oneof o { int32 a = 1; }", "optional int32 a = 1;", ""},
          {"oneof o { M a = 1; M b = 2; }", "oneof p { M a = 1; M b = 2; }", ""},
          {"M a = 1; M b = 2;", "oneof o { M a = 1; M b = 2; }", "M.a jv; M.b jv"},
          {"oneof o { M a = 1; } M b = 2;", "oneof o { M a = 1; M b = 2; }", "M.b wjv"},
          {"oneof o { M a = 1; } oneof p { M b = 2; }", "oneof o { M a = 1; M b = 2; }", "M.b wjv"},
      });
}

TEST_CASE("a oneof harms when fields leave it, or it is split") {
  const std::string_view joined = "oneof o { M a = 1; M b = 2; }";
  check_bodies("proto3", {
                             {joined, "oneof o { M a = 1; } M b = 2;", "M.b wv"},
                             {joined, "oneof o { M a = 1; } oneof p { M b = 2; }", "M.b wv"},
                             {joined, "M a = 1; M b = 2;", "M.a wv; M.b wv"},
                             {joined, "oneof o { M a = 1; } reserved 2;", "M.b j"},
                             {"oneof o { int32 a = 1; }", "int32 a = 1;", "M.a jv"},
                         });
}

TEST_CASE("a required field of a closed enum needs the same numbers in both versions") {
  const std::string_view one = "enum E { A = 0; } required E e = 1;";
  const std::string_view two = "enum E { A = 0; B = 1; } required E e = 1;";
  check_bodies("proto2", {{one, two, "M.e w"}, {two, one, "M.E.B jv; M.e w"}, {two, two, ""}});
}

TEST_CASE("a field under a new number is still read from JSON, by its name") {
  check_bodies("proto3",
               {
                   {"message A { int64 x = 1; } A a = 1;", "message B { int32 x = 1; } B a = 2;",
                    "M.A.x jv; M.a wv"},
                   {"M a = 1; M b = 2;", "oneof o { M a = 1; M b = 3; }", "M.a jv; M.b wv; M.b jv"},
               });
}

TEST_CASE("an Any may hold any type of the schema, and finds it by name") {
  const auto with = [](std::string_view rest) {
    return schema(
        fmt::format("syntax = 'proto3'; import 'google/protobuf/any.proto'; {}"
                    "message M {{ google.protobuf.Any any = 1; }}",
                    rest));
  };
  const Schema before = with("message P { int64 n = 1; } message Q { P p = 1; }");
  const Schema narrowed = with("message P { int32 n = 1; } message Q { P p = 1; }");
  const Schema renamed = with("message R { int64 n = 1; } message Q { R p = 1; }");
  const auto from = [&](std::string_view root, const Schema& after) {
    return summary(incompatibilities(before.message(root).value(), after.message(root).value()));
  };
  CHECK(from("M", narrowed) == "P.n jv");
  CHECK(from("M", renamed) == "P jv");
  CHECK(from("Q", renamed).empty());
  CHECK(summary(incompatibilities(before, renamed)) == "P jv");
  CHECK(summary(incompatibilities(before, with(""))) == "P jv; Q wjv");
  CHECK(summary(incompatibilities(with("import 'google/protobuf/wrappers.proto';"), with(""))) ==
        "google.protobuf.DoubleValue jv");
}

TEST_CASE("a number that is given up without being reserved gets a warning") {
  const auto warnings = [](std::string_view before, std::string_view after) {
    Lines lines;
    for (const auto& [path, message] : compat_warnings(type_with(before), type_with(after))) {
      lines.push_back(fmt::format("{}: {}", path, message));
    }
    return lines;
  };
  const std::string unreserved = ": its number 1 is no longer used, and is not reserved";
  CHECK(warnings("optional int32 a = 1;", "") == Lines{"M.a" + unreserved});
  CHECK(warnings("optional int32 a = 1;", "optional int32 a = 2;") == Lines{"M.a" + unreserved});
  CHECK(warnings("optional int32 a = 1;", "reserved 1;").empty());
  CHECK(warnings("optional int32 a = 1;", "optional int32 b = 1;").empty());
  CHECK(warnings("extensions 1; extend M { optional int32 a = 1; }", "extensions 1;").empty());
  const std::string_view two = "enum E { A = 0; B = 1; } optional E e = 1;";
  CHECK(warnings(two, "enum E { A = 0; } optional E e = 1;") == Lines{"M.E.B" + unreserved});
  CHECK(warnings(two, "enum E { A = 0; reserved 1; } optional E e = 1;").empty());

  CHECK(warnings("reserved 2 to 9, 20; reserved 'x', 'y';",
                 "reserved 1 to 3, 8; optional int32 y = 5;") ==
        Lines{R"(M: it no longer reserves 4, 6 to 7, 9, 20, "x")"});
  CHECK(warnings("reserved 2 to 9;", "reserved 2 to 4, 5 to max;").empty());
  CHECK(warnings("enum E { A = 0; reserved 5 to max; } optional E e = 1;",
                 "enum E { A = 0; reserved 6 to max; } optional E e = 1;") ==
        Lines{"M.E: it no longer reserves 5"});
  CHECK(incompatibilities(type_with("reserved 2;"), type_with("")).empty());
}

TEST_CASE("required fields, defaults, groups, extensions and enums have their rules") {
  check_bodies(
      "proto2",
      {
          {"", "required int32 a = 1;", "M.a wjv"},
          {"optional int32 a = 1;", "required int32 a = 1;", "M.a wjv"},
          {"required int32 a = 1;", "optional int32 a = 1;", "M.a wj"},
          {"required int32 a = 1;", "", "M.a wj"},
          {"optional int32 a = 1 [default = 1];", "optional int64 a = 1 [default = 1];", ""},
          {"optional int32 a = 1 [default = 1];", "optional int32 a = 1;", "M.a jv"},
          {"optional group A = 1 {}", "message A {} optional A a = 1;", "M.a wv"},
          {"optional int32 a = 1;", "extensions 1; extend M { optional int32 a = 1; }", "M.a j"},
          {"enum E { A = 0; } optional E e = 1;", "enum E { A = 0; B = 1; } optional E e = 1;", ""},
          {"enum E { A = 0; B = 1; } optional E e = 1;", "enum E { A = 0; } optional E e = 1;",
           "M.E.B jv"},
          {"enum E { A = 0; B = 1; } optional E e = 1;",
           "enum E { A = 0; C = 1; } optional E e = 1;", "M.E.B j"},
          {"enum E { A = 0; B = 1; } optional E e = 1;",
           "enum E { A = 0; B = 2; } optional E e = 1;", "M.E.B wv"},
          {"enum E { A = 0; B = 1; } optional E e = 1;",
           "enum E { B = 1; A = 0; } optional E e = 1;", "M.e jv"},
          {"enum E { A = 0; reserved 2; } optional E e = 1;",
           "enum E { A = 0; B = 2; C = 3; } optional E e = 1;", "M.E.B wv"},
          {"optional int32 e = 1;", "enum E { A = 0; } optional E e = 1;", "M.e jv"},
      });
}

TEST_CASE("a move between proto2 and proto3 harms through its features") {
  const std::string_view body = "enum E { A = 0; } optional string s = 1; optional E e = 2;";
  CHECK(summary(incompatibilities(type_with(body), type_with(body, "proto3"))) == "M.s v");
  CHECK(summary(incompatibilities(type_with(body, "proto3"), type_with(body))) == "M.E jv");
}

TEST_CASE("whole schemas are compared by the names of their types and methods") {
  const Schema before = schema(R"(import "google/protobuf/struct.proto";
      message Gone { optional Gone next = 1; } message Part {} message M { optional Part p = 1; }
      enum E { A = 0; B = 1; }
      service S { rpc Drop(M) returns (M); rpc Flow(M) returns (M); rpc Stay(M) returns (M); })");
  const Schema after = schema(R"(message Piece {} message M { optional Piece p = 1; }
      enum E { A = 0; }
      service S { rpc Flow(M) returns (stream M); rpc Stay(M) returns (M); })");
  CHECK(summary(incompatibilities(before, after)) == "E.B jv; Gone wjv; S.Drop wj; S.Flow wj");
  CHECK(incompatibilities(before, before).empty());
  CHECK(incompatibilities(Schema::bundled().value(), Schema::bundled().value()).empty());
}

Lines changes(const MessageType& before, const MessageType& after, std::string_view text,
              Format format = Format::binpb) {
  const std::string bytes = encode(from_text(before, text).value(), format).value();
  Lines lines;
  for (const auto& [path, message] : record_changes(before, after, bytes, format).value()) {
    lines.push_back(fmt::format("{}: {}", path, message));
    CHECK((path.empty() || format != Format::binpb || Path::compile(before, path)));
  }
  return lines;
}

Lines changes(std::string_view before, std::string_view after, std::string_view text,
              Format format = Format::binpb) {
  return changes(type_with(before), type_with(after), text, format);
}

TEST_CASE("a removed type is reported once, also from a cycle, unless a change accounts for it") {
  const auto changes_of = [](std::string_view before, std::string_view after) {
    return summary(incompatibilities(schema(before), schema(after)));
  };
  CHECK(changes_of("message Node { map<string, Node> kids = 1; }", "") == "Node wjv");
  CHECK(changes_of("message A { repeated B b = 1; } message B { optional A a = 1; }", "") ==
        "A wjv");
  CHECK(changes_of("message In {} message Out { optional In in = 1; }", "") == "Out wjv");
  CHECK(changes_of("message Ask {} service S { rpc Go(Ask) returns (Ask); }",
                   "message Query {} service S { rpc Go(Query) returns (Query); }")
            .empty());
}

TEST_CASE("a change from one well-known type to another is found at each field that had it") {
  const auto with = [](std::string_view wrapper) {
    return schema(
        fmt::format("syntax = 'proto3'; import 'google/protobuf/wrappers.proto';"
                    "message M {{ google.protobuf.{0} a = 1; google.protobuf.{0} b = 2; }}",
                    wrapper));
  };
  CHECK(summary(incompatibilities(with("Int64Value"), with("Int32Value"))) ==
        "M.a.value jv; M.b.value jv");
}

TEST_CASE("a field that becomes required under a new number breaks JSON too") {
  check_bodies("proto2", {{"optional int32 a = 1;", "required int32 a = 2;", "M.a wjv"}});
}

TEST_CASE("between scalar types, a harm is reported exactly when some value suffers it") {
  const Lines kinds{"int32",  "int64",   "uint32",  "uint64",   "sint32",
                    "sint64", "fixed32", "fixed64", "sfixed32", "sfixed64",
                    "bool",   "float",   "double",  "string",   "bytes"};
  const Lines values{"1",
                     "-1",
                     "2147483647",
                     "4294967295",
                     "9223372036854775807",
                     "18446744073709551615",
                     "true",
                     "0.5",
                     "1e300",
                     "'text!'",
                     "'\\377'"};
  std::vector<MessageType> types;
  types.reserve(kinds.size());
  for (const std::string& kind : kinds) types.push_back(type_with(kind + " a = 1;", "proto3"));
  for (const MessageType& before : types) {
    for (const MessageType& after : types) {
      INFO(to_string(before.field("a").kind()) << " -> " << to_string(after.field("a").kind()));
      Harm suffered;
      for (const std::string& value : values) {
        if (!from_text(before, "a: " + value)) continue;
        suffered.values |= !changes(before, after, "a: " + value).empty();
        suffered.json |= !changes(before, after, "a: " + value, Format::json).empty();
      }
      const std::vector<Incompatibility> found = incompatibilities(before, after);
      const Harm reported = found.empty() ? Harm{} : found.front().harm;
      CHECK(reported.values == suffered.values);
      CHECK(reported.json == suffered.json);
    }
  }
}

/// What goes wrong when `after` reads the message, or nothing.
std::string damage_to(const DynamicMessage& message, const MessageType& after, Format format) {
  const Result<std::string> bytes = encode(message, format);
  if (!bytes) return {};
  for (const auto& [path, text] : record_changes(message.type(), after, *bytes, format).value()) {
    // A removed field stays as an unknown one.
    if (format == Format::binpb && text.ends_with("it is no longer read")) continue;
    return fmt::format("{}: {}", path, text);
  }
  return {};
}

/// Whether the message comes back changed from a program of the other version. This needs nothing
/// of `compat`.
bool changes_in_round_trip(const DynamicMessage& message, const MessageType& after, Format format) {
  const Result<std::string> bytes = encode(message, format);
  if (!bytes) return false;
  DynamicMessage read(after);
  if (!decode(read, *bytes, format)) return true;
  const Result<std::string> written = encode(read, format);
  DynamicMessage back(message.type());
  // That the old version reads what the new one writes is not promised for JSON.
  if (!written || !decode(back, *written, format)) return format == Format::binpb;
  return back.canonical_bytes({.unpack_any = true}) !=
         message.canonical_bytes({.unpack_any = true});
}

TEST_CASE("between random versions, whatever harms a message has a finding of that harm") {
  std::size_t harmless = 0;
  std::size_t lost_in_binary = 0;
  std::size_t lost_in_json = 0;
  for (std::uint64_t seed = 0; seed < 20 * test::random_seeds(); ++seed) {
    const test::RandomVersions versions = test::random_versions(seed);
    const auto before = SchemaBuilder().add_source("m.proto", versions.before).build();
    const auto after = SchemaBuilder().add_source("m.proto", versions.after).build();
    if (!before || !after) continue;
    INFO("seed " << seed << '\n' << versions.before << versions.after);
    const MessageType old_type = before->message("M0").value();
    const MessageType new_type = after->message("M0").value();
    const std::array findings{incompatibilities(old_type, new_type),
                              incompatibilities(*before, *after)};
    const auto is_reported = [&](const Harm& harm) {
      return std::all_of(findings.begin(), findings.end(), [&](const auto& found) {
        return std::any_of(found.begin(), found.end(),
                           [&](const auto& finding) { return finding.harm.overlaps(harm); });
      });
    };
    harmless += findings[0].empty() ? 1 : 0;
    std::string merged;
    for (const std::string& text : versions.messages) {
      const Result<DynamicMessage> message = from_text(old_type, text);
      if (!message) continue;
      const std::string in_binary = damage_to(*message, new_type, Format::binpb);
      const std::string in_json = damage_to(*message, new_type, Format::json);
      CAPTURE(text, in_binary, in_json, summary(findings[0]));
      lost_in_binary += in_binary.empty() ? 0 : 1;
      lost_in_json += in_json.empty() ? 0 : 1;
      if (!is_reported({.values = true})) REQUIRE(in_binary.empty());
      if (!is_reported({.wire = true, .values = true})) {
        REQUIRE_FALSE(changes_in_round_trip(*message, new_type, Format::binpb));
      }
      if (!is_reported({.json = true})) {
        REQUIRE(in_json.empty());
        REQUIRE_FALSE(changes_in_round_trip(*message, new_type, Format::json));
      }
      merged += message->serialize().value();
    }
    // Only joined messages hold two members of a oneof.
    if (versions.only_oneofs_differ && !merged.empty() && !is_reported({.values = true})) {
      REQUIRE(record_changes(old_type, new_type, merged).value().empty());
    }
  }
  CHECK(harmless > test::random_seeds());
  CHECK(lost_in_binary > 5 * test::random_seeds());
  CHECK(lost_in_json > 5 * test::random_seeds());
}

TEST_CASE("only the values that really change are named") {
  const std::string_view wide = "repeated int64 a = 1; map<string, M> m = 2;";
  const std::string_view narrow = "repeated int32 a = 1; map<string, M> m = 2;";
  CHECK(changes(wide, narrow, "a: [1, -2]").empty());
  CHECK(changes(wide, narrow, "m { key: 'k' value { a: [1, 4294967298] } }") ==
        Lines{R"(m["k"].a[1]: 4294967298 becomes 2)"});
  CHECK(changes("map<int64, bool> m = 1;", "map<int32, bool> m = 1;", "m { key: 4294967298 }") ==
        Lines{"m[4294967298]: its key becomes 2"});

  const std::string_view apart = "optional int32 a = 1; optional int32 b = 2;";
  const std::string_view joined = "oneof o { int32 a = 1; int32 b = 2; }";
  CHECK(changes(apart, joined, "a: 1").empty());
  CHECK(changes(apart, joined, "a: 1 b: 2") == Lines{"a: it is no longer set"});
  CHECK(changes(apart, "optional int32 a = 1;", "a: 1").empty());
  CHECK(changes(apart, "optional int32 a = 1;", "b: 1") == Lines{"b: it is no longer read"});
  CHECK(changes(apart, "optional int32 a = 2; optional int32 b = 1;", "a: 1") ==
        Lines{"a: it is now read as b"});
  CHECK(changes(apart, "optional int32 c = 1;", "a: 1").empty());
  CHECK(changes(apart, "optional int32 a = 1 [default = 7];", "") ==
        Lines{"a: unset, it read as 0 and now as 7"});
  CHECK(changes(apart, "required int32 a = 1;", "a: 1").empty());
  CHECK(test::contains(changes(apart, "required int32 a = 1;", "").at(0), "the record is refused"));
  CHECK(changes("repeated string s = 1;", "optional string s = 1;", "s: 'x'").empty());
  CHECK(changes("repeated string s = 1;", "optional string s = 1;", "s: ['x', 'y']") ==
        Lines{"s: its count of values goes from 2 to 1"});
  CHECK(changes("enum E { A = 0; B = 1; } optional E e = 1;",
                "enum E { A = 0; C = 1; B = 2; } optional E e = 1;",
                "e: B") == Lines{"e: B becomes C"});
}

TEST_CASE("a map and a list of its entries hold the same, unless a key repeats") {
  const std::string_view map = "map<int32, int32> m = 1;";
  const std::string_view list =
      "message P { optional int32 key = 1; optional int32 value = 2; } repeated P m = 1;";
  CHECK(changes(map, list, "m { key: 1 value: 2 }").empty());
  CHECK(changes(list, map, "m { key: 1 value: 2 }").empty());
  CHECK(changes(map, "repeated bytes m = 1;", "m { key: 1 value: 2 }").empty());
  CHECK(changes(list, map, "m { key: 1 } m { key: 1 }").size() == 1);
}

TEST_CASE("records in JSON and text go by names") {
  const Format format = GENERATE(Format::json, Format::txtpb);
  CHECK(changes("optional int32 a = 1;", "optional sint64 a = 2;", "a: 5", format).empty());
  CHECK(changes("optional int32 a = 1;", "optional int32 b = 1;", "a: 5", format).size() == 1);
}

TEST_CASE("an unknown field that gains a meaning is a change, and a damaged record an error") {
  const MessageType before = type_with("reserved 1;");
  const MessageType after = type_with("optional int32 a = 1;");
  CHECK(record_changes(before, after, "\x08\x01")->at(0).message ==
        "unknown field 1 is now read as a");
  CHECK(record_changes(before, after, "\x08").error().code() == ErrorCode::truncated);
}

TEST_CASE("the payload of an Any is looked into") {
  const auto with_kind = [](std::string_view kind) {
    return schema(
               fmt::format("import 'google/protobuf/any.proto'; message P {{ optional {} n = 1; }}"
                           "message M {{ optional google.protobuf.Any any = 1; }}",
                           kind))
        .message("M")
        .value();
  };
  CHECK(
      changes(with_kind("int32"), with_kind("bool"), "any { [type.googleapis.com/P] { n: 2 } }") ==
      Lines{"any.value: in the payload: n: 2 becomes true"});
}

TEST_CASE("convert_to keeps what an older version does not know, at any depth") {
  const MessageType older = type_with(
      "enum E { A = 0; } optional int32 a = 1; repeated M list = 2; map<int32, M> map = 3;"
      "optional E e = 4; extensions 100;");
  const MessageType newer = type_with(
      "enum E { A = 0; B = 1; } optional int32 a = 1; repeated M list = 2; map<int32, M> map = 3;"
      "optional E e = 4; optional string added = 5; repeated sint32 run = 6 [packed = true];"
      "optional group G = 7 { optional bool on = 1; }"
      "extensions 100; extend M { optional M more = 100; }");
  const DynamicMessage message = from_text(newer, R"(a: 1 e: B run: [-1, 2] G { on: true }
      list { added: "x" } map { key: 1 value { added: "y" } } [M.more] { a: 2 })")
                                     .value();

  DynamicMessage old_message = message.convert_to(older).value();
  CHECK(old_message.type() == older);
  CHECK_FALSE(old_message.has("e"));
  CHECK(old_message.unknown_fields().size() == 4);
  CHECK(old_message.convert_to(newer).value() == message);

  old_message.set("a", 9);
  const DynamicMessage edited = old_message.convert_to(newer).value();
  CHECK(edited.get<int>("a") == 9);
  CHECK(edited.get<MessageView>("M.more").get<int>("a") == 2);
  CHECK(edited.unknown_fields().empty());
}

TEST_CASE("convert_to keeps unknown fields that neither version knows, and checks required ones") {
  const DynamicMessage message = type_with("").parse("\x08\x01\x48\x07").value();
  const DynamicMessage newer = message.convert_to(type_with("optional int32 a = 1;")).value();
  CHECK(newer.get<int>("a") == 1);
  CHECK(newer.serialize().value() == "\x08\x01\x48\x07");

  const MessageType strict = type_with("required int32 b = 2;");
  CHECK(message.convert_to(strict).error().code() == ErrorCode::missing_required);
  CHECK(message.convert_to(strict, {.allow_partial = true}));
}

}  // namespace
}  // namespace dynmsg

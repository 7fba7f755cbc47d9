#include <initializer_list>
#include <random>

#include <dynmsg/explain.hpp>
#include <dynmsg/format.hpp>
#include <dynmsg/pasted.hpp>
#include <dynmsg/text.hpp>

#include "tests/runtime/text/types.hpp"
#include "tests/support/catch.hpp"

using namespace dynmsg;
using namespace dynmsg::test;

namespace {

using MaybeType = std::optional<MessageType>;

Result<void> explain_as(const MaybeType& type, std::string_view bytes,
                        const AnnotationVisitor& visit, const ExplainOptions& options = {}) {
  return type ? explain(bytes, *type, visit, options) : explain(bytes, visit, options);
}

/// Each field as `offset path:type=value`, with `?` for a guess and `!` for a fault.
std::string summary(const MaybeType& type, std::string_view hex,
                    const ExplainOptions& options = {}) {
  std::string text;
  const auto add = [&](const Annotation& part) {
    text += fmt::format("{}{} {}:{}{}{}{}{}", text.empty() ? "" : " | ", part.offset, part.path,
                        part.type, part.guessed ? "?" : "", part.value.empty() ? "" : "=",
                        part.value, part.fault ? "!" : "");
    return true;
  };
  const Result<void> outcome = explain_as(type, from_hex(hex), add, options);
  CHECK(outcome.has_value() == !contains(text, "!"));
  return text;
}

struct Case {
  std::string_view hex;
  std::string_view expected;
};

void check_summaries(const MaybeType& type, std::initializer_list<Case> cases) {
  for (const auto& [hex, expected] : cases) CHECK(summary(type, hex) == expected);
}

}  // namespace

TEST_CASE("a field is explained with its place, field and value") {
  std::size_t visits = 0;
  const auto check = [&](const Annotation& part) {
    if (++visits < 3) return true;
    CHECK(part.offset == 4);
    CHECK(part.value_offset == 6);
    CHECK(part.size == 4);
    CHECK(part.depth == 1);
    CHECK(part.number == 8);
    CHECK(part.wire_type == WireType::length_delimited);
    CHECK(part.content == Content::text);
    CHECK(part.field == proto3_type().field("name"));
    return false;
  };
  CHECK(explain(from_hex("0801 5a04 42026162 1001"), proto3_type(), check));
  CHECK(visits == 3);
}

TEST_CASE("paths count list elements and name map keys, wherever the key stands") {
  check_summaries(
      proto3_type(),
      {{"6202 0203 6005", "0 numbers:packed sint32=[1, -2] | 4 numbers[2]:sint32=-3"},
       {"6a00 5001 6a02 3801",
        "0 children[0]:t.All | 2 color:t.Color=RED | 4 children[1]:t.All | "
        "6 children[1].flag:bool=true"},
       {"7a06 12020801 0803",
        "0 nodes[-2]:map entry | 2 nodes[-2]:t.All | 4 nodes[-2].i32:int32=1 | "
        "6 nodes[-2]:sint32=-2"},
       {"82010d 0a07612f742e416c6c 12020801",
        R"(0 any:google.protobuf.Any | 3 any.type_url:string="a/t.All" | 12 any.value:t.All | )"
        "14 any.value.i32:int32=1"}});
}

TEST_CASE("groups, extensions and MessageSet items are explained") {
  check_summaries(proto2_type(),
                  {{"13 1801 14 a00605",
                    "0 mygroup:t.Old.MyGroup | 1 mygroup.id:int32=1 | 3 mygroup:end of group | "
                    "4 (t.extra):int32=5"}});
  CHECK(contains(summary(proto2_type("t.Set"), "0b 10e807 1a020801 0c"),
                 "6 (t.Item.message_set_extension).id:int32=1"));
}

TEST_CASE("what the parser would keep as unknown goes by number") {
  check_summaries(
      proto2_type(),
      {{"0807", "0 1:varint=7"}, {"0a0161", R"(0 1:string?="a")"}, {"f801 01", "0 31:varint=1"}});
}

TEST_CASE("without a type, messages, text and packed numbers are told apart, as guesses") {
  check_summaries(std::nullopt, {{"089601", "0 1:varint=150"},
                                 {"08ffffffffffffffffff01", "0 1:int64?=-1"},
                                 {"0d0000c03f 152a000000", "0 1:float?=1.5 | 5 2:fixed32?=42"},
                                 {"0a03 089601", "0 1:message? | 2 1.1:varint=150"},
                                 {"0a02 7831", R"(0 1:string?="x1")"},
                                 {"0a04 01034040", "0 1:packed varint?=[1, 3, 64, 64]"},
                                 {"0a08 0000803f00000040", "0 1:packed float?=[1, 2]"},
                                 {"0a08 000000000000f83f", "0 1:packed double?=[1.5]"},
                                 {"0a03 00fffe", R"(0 1:bytes?="\000\377\376")"},
                                 {"0b 0801 0c", "0 1:group | 1 1.1:varint=1 | 3 1:end of group"}});
  CHECK(contains(summary(std::nullopt, "0a22 0a20" + repeat("61", 32)), "2 1.1:string?"));
}

TEST_CASE("the values of one field are inferred together") {
  CHECK(summary(std::nullopt, "0a0141") == R"(0 1:string?="A")");
  CHECK(summary(std::nullopt, "0a0141 0a0101") ==
        "0 1:packed varint?=[65] | 3 1:packed varint?=[1]");
  CHECK(contains(summary(std::nullopt, "0a0101 0a08" + to_hex("a phrase")), "\"a phrase\""));
  CHECK(summary(std::nullopt, "0a00 0a020801") == "0 1:message? | 2 1:message? | 4 1.1:varint=1");
}

TEST_CASE("damage is pointed at, and all around it is shown") {
  check_summaries(
      proto3_type(),
      {{"0801 5a09 0802 4205 6162",
        R"(0 i32:int32=1 | 2 child:t.All! | 4 child.i32:int32=2 | 6 child.name:string="ab"!)"},
       {"5a03 0802 0f 1003", "0 child:t.All | 2 child.i32:int32=2 | 4 child:! | 5 i64:int64=3"},
       {"4201ff 0801", R"(0 name:string="\377"! | 3 i32:int32=1)"},
       {"6202 0280", "0 numbers:packed sint32=[1]!"},
       {"0880", "0 i32:!"}});
  check_summaries(std::nullopt,
                  {{"0a09 0801 1002", "0 1:message?! | 2 1.1:varint=1 | 4 1.2:varint=2"},
                   {"0b 0801", "0 1:group! | 1 1.1:varint=1"},
                   {"0b 0801 14", "0 1:group | 1 1.1:varint=1 | 3 1.2:!"}});
  const Result<void> outcome =
      explain(from_hex("5a03 0802 0f 0f"), proto3_type(), [](const Annotation&) { return true; });
  CHECK(outcome.error().place().offset == 4U);
  CHECK(outcome.error().place().path == "child");
}

TEST_CASE("a long value is shortened between characters") {
  CHECK(summary(proto3_type(), "4204 6162c3a9 6204 02040608", {.max_value_length = 3}) ==
        R"(0 name:string="ab"... | 6 numbers:packed sint32=[1, 2, 3, ...])");
}

TEST_CASE("nesting past the limit is a fault, unless it is only a guess") {
  const ExplainOptions shallow{.limits = {.max_depth = 1}};
  CHECK(summary(proto3_type(), "5a04 5a02 0801", shallow) ==
        "0 child:t.All | 2 child.child:t.All!");
  CHECK(summary(std::nullopt, "5a04 5a02 0801", shallow) ==
        "0 11:message? | 2 11.11:packed varint?=[8, 1]");
  const auto ignore = [](const Annotation&) { return true; };
  CHECK(explain(std::string(100'000, '\x0b'), ignore, {.limits = {.max_depth = SIZE_MAX}})
            .error()
            .code() == ErrorCode::limit_exceeded);
}

TEST_CASE("annotations cover any input exactly, and find a fault when the parser does") {
  std::mt19937 random(11);
  const std::string alphabet =
      from_hex("00 01 02 03 04 08 0a 0b 0c 12 13 14 1a 32 3a 42 5a 62 7a 80");
  const std::vector<MaybeType> types{proto3_type(), proto2_type(), std::nullopt};
  for (std::size_t round = 0; round < 9000; ++round) {
    std::string bytes(random() % 12, '\0');
    for (char& byte : bytes) byte = alphabet[random() % alphabet.size()];
    CAPTURE(to_hex(bytes), round);
    const MaybeType& type = types[round % types.size()];
    std::size_t covered = 0;
    bool in_order = true;
    const Result<void> outcome = explain_as(type, bytes, [&](const Annotation& part) {
      in_order = in_order && part.offset == covered;
      covered = part.content == Content::message ? part.value_offset : covered + part.size;
      return true;
    });
    const bool parses = type ? type->parse(bytes, {.allow_partial = true}).has_value()
                             : split_fields(bytes).has_value();
    REQUIRE((in_order && covered == bytes.size()));
    REQUIRE(outcome.has_value() == parses);
  }
}

TEST_CASE("a sketch marks its guesses and faults") {
  std::string text;
  CHECK(sketch(from_hex("089601 1205 0a03616263 1b 0801 1c"), text));
  CHECK(
      text ==
      "1: 150\n2 {  # guess: message\n  1: \"abc\"  # guess: string\n}\n3 {  # group\n  1: 1\n}\n");
  text.clear();
  CHECK(sketch(from_hex("0801 0f"), text).error().place().offset == 2U);
  CHECK(text.starts_with("1: 1\n# damaged at byte 2: "));
}

TEST_CASE("hex and base64 are read as people paste them") {
  for (const std::string_view hex : {"0896fb", "08 96 FB\r\n", "08:96:fb", "0x8, 0X96, 0xfb",
                                     "0x0896fb", R"(\x08\x96\xfb)", "\uFEFF0896 fb"}) {
    CHECK(bytes_from_hex(hex).value() == "\x08\x96\xfb");
  }
  for (const std::string_view hex : {"089", "8 9", "0g", "0x", "00000000: 0896"}) {
    CHECK_FALSE(bytes_from_hex(hex));
  }
  CHECK(bytes_from_hex("08\n 9z").error().place().column == 3U);
  for (const std::string_view base64 : {"CJb7/w==", "CJb7_w", "CJb7\r\n/w==\n"}) {
    CHECK(bytes_from_base64(base64).value() == "\x08\x96\xfb\xff");
  }
  for (const std::string_view base64 : {"CJb7C", "CJ.b", "CA==CA=="}) {
    CHECK(bytes_from_base64(base64).error().place().line == 1U);
  }
}

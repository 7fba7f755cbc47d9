#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <initializer_list>
#include <random>

#include <dynmsg/format.hpp>
#include <dynmsg/text.hpp>

#include "tests/runtime/text/types.hpp"
#include "tests/support/catch.hpp"

using namespace dynmsg;
using namespace dynmsg::test;

namespace {

struct Printing {
  std::string_view hex;
  std::string_view line;
};

void check_reads_back(const DynamicMessage& message) {
  for (const bool single_line : {false, true}) {
    const std::string text = to_text(message, {.single_line = single_line}).value();
    CAPTURE(text);
    CHECK(from_text(message.type(), text, {.allow_partial = true}).value() == message);
  }
}

void check_printings(const MessageType& type, std::initializer_list<Printing> printings) {
  for (const auto& [hex, line] : printings) {
    const DynamicMessage message = type.parse(from_hex(hex)).value();
    CHECK(to_line(message) == line);
    check_reads_back(message);
  }
}

DynamicMessage holding(const MessageType& type, std::string_view url, std::string_view payload) {
  DynamicMessage message(type);
  message.mutable_message("any").set("type_url", url);
  message.mutable_message("any").set("value", payload);
  return message;
}

DynamicMessage nested(std::size_t depth) {
  DynamicMessage message(proto3_type());
  MessageRef at = message;
  for (std::size_t level = 0; level < depth; ++level) at = at.mutable_message("child");
  return message;
}

}  // namespace

TEST_CASE("fields print by number, a line each, indented by two spaces") {
  const DynamicMessage message =
      from_text(proto3_type(), "numbers: [1, -2] child { child {} color: RED } i32: -1").value();
  CHECK(to_text(message).value() ==
        "i32: -1\nchild {\n  color: RED\n  child {\n  }\n}\nnumbers: 1\nnumbers: -2\n");
  CHECK(to_text(message, {.single_line = true}).value() ==
        "i32: -1 child { color: RED child { } } numbers: 1 numbers: -2");
  CHECK(to_text(DynamicMessage(proto3_type())).value().empty());
  CHECK(contains(to_text(nested(12)).value(), "{\n" + std::string(22, ' ') + "child {\n"));
}

TEST_CASE("numbers print in their shortest form") {
  check_printings(proto3_type(), {{"20 ffffffffffffffffff01", "u64: 18446744073709551615"},
                                  {"2d cdcccc3d", "f32: 0.1"},
                                  {"2d 00000080", "f32: -0"},
                                  {"2d 000080ff", "f32: -inf"},
                                  {"2d 0100c0ff", "f32: nan"},
                                  {"31 0100000000000000", "f64: 5e-324"},
                                  {"3801 502a", "flag: true color: 42"}});
}

TEST_CASE("short decimals and their neighbours print as the standard library prints them") {
  std::mt19937_64 random(1);
  const auto check = [](auto number) {
    std::array<char, 64> text{};
    std::to_chars(text.data(), text.data() + text.size(), number, std::chars_format::fixed);
    if (std::abs(number) > 1e-4 && std::abs(number) < 1e7 && to_string(number) != text.data()) {
      FAIL(to_string(number) << " is not " << text.data());
    }
  };
  for (int round = 0; round < 50'000; ++round) {
    const auto digits = static_cast<double>(random() >> (10 + random() % 54));
    const double number = (round % 2 == 0 ? digits : -digits) / std::pow(10.0, random() % 18);
    for (const double near : {number, std::nextafter(number, 0.0)}) check(near);
    const auto single = static_cast<float>(number);
    for (const float near : {single, std::nextafter(single, 0.0F)}) check(near);
  }
  CHECK(to_string(-12.05F) == "-12.05");
}

TEST_CASE("a float reads back the same when it is read through a double") {
  DynamicMessage message(proto3_type());
  const auto awkward = std::bit_cast<float>(0x15ae43fdU);
  for (const float number : {awkward, -awkward}) {
    message.set("f32", number);
    CHECK(static_cast<float>(std::strtod(to_string(message.get("f32")).c_str(), nullptr)) ==
          number);
    check_reads_back(message);
  }
}

TEST_CASE("strings print as UTF-8 that is safe for a terminal, and bytes as ASCII") {
  check_printings(proto3_type(), {{"4207 0a09225c271b7f", R"(name: "\n\t\"\\'\033\177")"},
                                  {"4206 c3a9f09090b7", "name: \"\xc3\xa9\xf0\x90\x90\xb7\""},
                                  {"4205 c29be280ae", "name: \"\\u009b\\u202e\""},
                                  {"4a04 c3a90031", R"(blob: "\303\251\0001")"}});
  check_printings(proto2_type(), {{"2204 c0c3a9e2", "loose: \"\\300\xc3\xa9\\342\""}});
}

TEST_CASE("every byte reads back from every position of a string") {
  DynamicMessage message(proto2_type());
  for (int byte = 0; byte < 256; ++byte) {
    std::string text(17, 'a');
    text[byte % 17] = static_cast<char>(byte);
    message.set("loose", text);
    check_reads_back(message);
  }
}

TEST_CASE("maps print in key order") {
  const DynamicMessage message =
      from_text(proto3_type(), "nodes { key: 3 } nodes { key: -1 } counts [{key: 'b'}, {}]")
          .value();
  CHECK(to_line(message) == R"(counts { key: "" value: 0 } counts { key: "b" value: 0 } )"
                            "nodes { key: -1 value { } } nodes { key: 3 value { } }");
}

TEST_CASE("groups, extensions and MessageSet items print by their own names") {
  check_printings(proto2_type(), {{"13 1801 14 a00605", "MyGroup { id: 1 } [t.extra]: 5"},
                                  {"3a09 0b 10e807 1a020801 0c", "set { [t.Item] { id: 1 } }"}});
}

TEST_CASE("unknown fields print by number, and read back with their wire types") {
  check_printings(proto3_type(), {{"9806 9601", "99: 150"},
                                  {"9d06 2a000000", "99: 0x0000002a"},
                                  {"9906 2a00000000000000", "99: 0x000000000000002a"},
                                  {"9a06 00", R"(99: "")"},
                                  {"9a06 02 7831", R"(99: "x1")"},
                                  {"9a06 02 0801", "99 { 1: 1 }"},
                                  {"9b06 0801 9c06", "99 < 1: 1 >"},
                                  {"9a06 03 088100", R"(99: "\010\201\000")"},
                                  {"9a06 0b 08ffffffffffffffffff03",
                                   R"(99: "\010\377\377\377\377\377\377\377\377\377\003")"},
                                  {"9a06 03 0b0801", R"(99: "\013\010\001")"},
                                  {"0a 01 61", R"(1: "a")"}});
  check_printings(proto2_type(), {{"0803", "1: 3"},
                                  {"4202 0103", "packed: SMALL 8: 3"},
                                  {"3204 0801 1003", "6 { 1: 1 2: 3 }"},
                                  {"3a08 0b 1005 1a020801 0c", "set { 1 < 2: 5 3 { 1: 1 } > }"}});
}

TEST_CASE("whatever parses from random bytes reads back equal from its text") {
  std::mt19937 random(7);
  const std::string alphabet =
      from_hex("00 01 02 03 04 08 0a 0b 0c 10 12 13 14 1a 2d 32 3a 5a 80 ff");
  std::size_t parsed = 0;
  for (int round = 0; round < 20'000; ++round) {
    std::string bytes(1 + random() % 10, '\0');
    for (char& byte : bytes) byte = alphabet[random() % alphabet.size()];
    const MessageType type = round % 2 == 0 ? proto3_type() : proto2_type();
    if (const auto message = type.parse(bytes, {.allow_partial = true})) {
      ++parsed;
      check_reads_back(*message);
      check_reads_back(
          holding(type, "type.googleapis.com/" + std::string(type.full_name()), bytes));
    }
  }
  CHECK(parsed > 200);
}

TEST_CASE("an Any is expanded exactly when that reads back to the same bytes") {
  const auto line = [](std::string_view url, std::string_view hex) {
    const DynamicMessage message =
        holding(contains(url, "Need") ? proto2_type() : proto3_type(), url, from_hex(hex));
    check_reads_back(message);
    return to_line(message);
  };
  constexpr std::string_view url = "type.googleapis.com/t.All";
  CHECK(line(url, "0801 980605") == "any { [type.googleapis.com/t.All] { i32: 1 99: 5 } }");
  CHECK(line(url, "") == "any { [type.googleapis.com/t.All] { } }");
  CHECK(
      contains(line(url, "72050a01621001 72050a01611002"), R"("b" value: 1 } counts { key: "a")"));
  CHECK(contains(line(url, "2d 0000c07f"), "f32: nan"));

  CHECK(line(url, "0800") == R"(any { type_url: "type.googleapis.com/t.All" value: "\010\000" })");
  for (const std::string_view hex : {"08", "1001 0801", "088100", "2d 0100c07f", "9806 8100"}) {
    CHECK(contains(line(url, hex), "type_url"));
  }
  for (const std::string_view other :
       {"type.googleapis.com/t.Other", "t.All", "a b/t.All", "type.googleapis.com/t.Need"}) {
    CHECK(contains(line(other, ""), "type_url"));
  }
}

TEST_CASE("what is opaque on the wire prints as a string where a block would be too deep") {
  DynamicMessage any(proto3_type());
  std::string unknown = from_hex("0801");
  for (int level = 0; level < 120; ++level) {
    any = holding(proto3_type(), "type.googleapis.com/t.All", any.serialize().value());
    DynamicMessage wrapper(proto3_type());
    wrapper.set("blob", unknown);
    unknown = wrapper.serialize().value();
  }
  check_reads_back(any);
  check_reads_back(proto2_type("t.Item").parse(unknown).value());
}

TEST_CASE("printing fails past the depth limit, and to_line leaves the rest out") {
  CHECK(to_text(nested(100)));
  CHECK(to_text(nested(101)).error().code() == ErrorCode::limit_exceeded);
  CHECK(to_text(nested(5000), {.limits = {.max_depth = SIZE_MAX}}).error().code() ==
        ErrorCode::limit_exceeded);
  CHECK(to_line(nested(5000)) == repeat("child { ", 101) + "..." + repeat(" }", 101));

  const DynamicMessage message =
      from_text(proto3_type(), "children {} children { nodes { key: 4 value { 99 <> } } }").value();
  CHECK(to_text(message, {.limits = {.max_depth = 4}}));
  CHECK(to_text(message, {.limits = {.max_depth = 3}}).error().place().path ==
        "children[1].nodes[4]");
}

TEST_CASE("printing fails exactly past the size limit") {
  const DynamicMessage message = from_text(proto3_type(), "i32: 1").value();
  CHECK(to_text(message, {.limits = {.max_size = 7}}));
  CHECK(to_text(message, {.limits = {.max_size = 6}}).error().code() == ErrorCode::limit_exceeded);
  CHECK(to_text(message, {.single_line = true, .limits = {.max_size = 6}}));
}

TEST_CASE("fmt prints messages and every kind of value") {
  const DynamicMessage message =
      from_text(proto3_type(),
                "i32: -1 f32: 0.1 blob: '\\377' color: RED child { i32: 2 } numbers: [1, 2] "
                "children [{}, {}] counts [{ key: 'b' value: 1 }, { key: 'a' }]")
          .value();
  CHECK(fmt::format("{:>3} {} {} {} {} {}", message.get("i32"), message.get("f32"),
                    message.get("blob"), message.get("color"), message.get("name"),
                    message.get("flag")) == R"( -1 0.1 "\377" RED "" false)");
  CHECK(fmt::format("{} | {}", message.get("child"), message.get<MessageView>("child")) ==
        "{ i32: 2 } | i32: 2");
  CHECK(fmt::format("{} {} {}", message.list("numbers"), message.list("children"),
                    message.list("names")) == "[1, 2] [{ }, { }] []");
  CHECK(fmt::format("{} {}", message.map("counts"), message.map("nodes")) ==
        R"([{ key: "a" value: 0 }, { key: "b" value: 1 }] [])");
}

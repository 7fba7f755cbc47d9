#include <array>
#include <charconv>
#include <cmath>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "tests/runtime/json/types.hpp"
#include "tests/support/catch.hpp"

namespace dynmsg::test {
namespace {

struct Form {
  std::string_view json;
  std::string_view wire;  ///< In hex.
};

void check_reads(const MessageType& type, const Form& form, const JsonParseOptions& options = {}) {
  INFO(form.json);
  CHECK(to_hex(from_json(type, form.json, options).value().serialize().value()) ==
        to_hex(from_hex(form.wire)));
}

void check_both_ways(const MessageType& type, const std::vector<Form>& forms) {
  for (const Form& form : forms) {
    check_reads(type, form);
    CHECK(to_json(type.parse(from_hex(form.wire)).value()).value() == form.json);
  }
}

std::string rewritten(std::string_view json, const JsonPrintOptions& options = {}) {
  return to_json(from_json(open_type(), json).value(), options).value();
}

/// The standard library gives the fewest digits that read back, and the nearest of those.
template <class T>
void check_decimal(std::string_view field, T number) {
  std::array<char, 64> text{};
  std::to_chars(text.data(), &text.back(), number, std::chars_format::fixed);
  const std::string json = fmt::format(R"({{"{}":{}}})", field, text.data());
  DynamicMessage message(open_type());
  message.set(field, number);
  REQUIRE(to_json(message).value() == json);
  REQUIRE(from_json(open_type(), json).value().get<T>(field) == number);
}

}  // namespace

TEST_CASE("each kind of field has its ProtoJSON form, both ways") {
  check_both_ways(open_type(), {
                                   {"{}", ""},
                                   {R"({"i32":-2147483648})", "08 80808080f8ffffffff01"},
                                   {R"({"i64":"-9223372036854775808"})", "10 80808080808080808001"},
                                   {R"({"u32":4294967295})", "18 ffffffff0f"},
                                   {R"({"u64":"18446744073709551615"})", "20 ffffffffffffffffff01"},
                                   {R"({"f":0.1})", "2d cdcccc3d"},
                                   {R"({"f":1e-45})", "2d 01000000"},
                                   {R"({"f":"-Infinity"})", "2d 000080ff"},
                                   {R"({"d":-0})", "31 0000000000000080"},
                                   {R"({"d":100000})", "31 00000000006af840"},
                                   {R"({"d":1.7976931348623157e+308})", "31 ffffffffffffef7f"},
                                   {R"({"d":"NaN"})", "31 000000000000f87f"},
                                   {R"({"flag":true})", "38 01"},
                                   {R"({"text":"é😀"})", "42 06 c3a9f09f9880"},
                                   {R"({"blob":"/w=="})", "4a 01 ff"},
                                   {R"({"blob":"+/8="})", "4a 02 fbff"},
                                   {R"({"blob":"Zm9vYmFy"})", "4a 06 666f6f626172"},
                                   {R"({"color":"DARK"})", "50 ffffffffffffffffff01"},
                                   {R"({"color":7})", "50 07"},
                                   {R"({"child":{}})", "5a 00"},
                                   {R"({"numbers":[1,0,2]})", "62 03 010002"},
                                   {R"({"children":[{},{"i32":1},{}]})", "6a00 6a020801 6a00"},
                                   {R"({"totals":{"":0}})", "7a 04 0a00 1000"},
                                   {R"({"byId":{"-1":{}}})", "8201 04 0801 1200"},
                                   {R"({"byFlag":{"true":"GREEN"}})", "8a01 04 0801 1001"},
                                   {R"({"level":0})", "9001 00"},
                                   {R"({"word":""})", "a201 00"},
                                   {R"({"a \"b\"":1})", "a801 01"},
                                   {R"({"aNameTooLongForOneFixedSizeCopy":1})", "b001 01"},
                                   {R"({"texts":["","a"]})", "820200 82020161"},
                               });
  check_both_ways(closed_type(), {
                                     {R"({"shade":"DARK"})", "08 00"},
                                     {R"({"part":{"size":1}})", "23 0801 24"},
                                     {R"({"[t.extra]":1})", "a006 01"},
                                     {R"({"foo_bar":1,"fooBar":2})", "3001 3802"},
                                 });
}

TEST_CASE("each well-known type has its own form, both ways") {
  check_both_ways(
      open_type(),
      {
          {R"({"time":"1970-01-01T00:00:00Z"})", "c201 00"},
          {R"({"time":"2000-02-29T00:00:01.000001Z"})", "c201 09 088198ecc503 10e807"},
          {R"({"time":"0001-01-01T00:00:00Z"})", "c201 0b 088092b8c398feffffff01"},
          {R"({"time":"9999-12-31T23:59:59.999999999Z"})", "c201 0d 08ff82d1ffaf07 10ff93ebdc03"},
          {R"({"wait":"1.500s"})", "ca01 08 0801 1080cab5ee01"},
          {R"({"wait":"-0.000000001s"})", "ca01 0b 10ffffffffffffffffff01"},
          {R"({"mask":""})", "d201 00"},
          {R"({"mask":"aB.c,d"})", "d201 0a 0a05615f622e63 0a0164"},
          {R"({"object":{"k":true}})", "da01 09 0a07 0a016b 12022001"},
          {R"({"value":null})", "e201 02 0800"},
          {R"({"value":[0,""]})", "e201 11 320f 0a09110000000000000000 0a021a00"},
          {R"({"wrapped":"0"})", "ea01 00"},
          {R"({"empty":{}})", "f201 00"},
          {R"({"values":[null]})", "fa01 02 0800"},
          {R"({"any":{}})", "ba01 00"},
          {R"({"any":{"@type":"/t.Open","i32":1}})", "ba01 0d 0a072f742e4f70656e 12020801"},
      });
}

TEST_CASE("the other spellings that ProtoJSON allows read as the same message") {
  const std::vector<Form> forms{
      {R"({"i32":"1"})", "0801"},
      {R"({"i32":1.0})", "0801"},
      {R"({"i32":100e-2})", "0801"},
      {R"({"i32":"0.01E+2"})", "0801"},
      {R"({"i32":0e999999999999999999999})", ""},
      {R"({"u32":-0})", ""},
      {R"({"u64":1.8446744073709551615e19})", "20 ffffffffffffffffff01"},
      {R"({"d":"-1e-999"})", "31 0000000000000080"},
      {R"({"f":1.00000005960464477539062501})", "2d 0100803f"},
      {R"({"\u0069\u0033\u0032":1})", "0801"},
      {R"({"text":"\ud83d\ude00\/\u0000"})", "42 06 f09f98802f00"},
      {R"({"blob":"-_8"})", "4a 02 fbff"},
      {R"({"color":1})", "5001"},
      {R"({"by_id":{"-1":{}}})", "8201 04 0801 1200"},
      {R"({"i32":null,"child":null,"numbers":null,"totals":null,"values":null})", ""},
      {R"({"i32":0,"text":"","numbers":[],"totals":{}})", ""},
      {R"({"word":null,"number":1})", "9801 01"},
      {R"({"time":"1970-01-01T01:30:00.0+01:30"})", "c201 00"},
      {R"({"any":{"i32":1,"@type":"/t.Open"}})", "ba01 0d 0a072f742e4f70656e 12020801"},
      {"\xef\xbb\xbf{\r\n\t\"i32\" : 1 ,\"text\" : \"a\" \r\n}\r\n\r\n", "0801 420161"},
  };
  for (const Form& form : forms) check_reads(open_type(), form);
}

TEST_CASE("floats have the fewest digits that read back, and do read back") {
  std::mt19937_64 random(1);
  for (int exponent = -13; exponent < 23; ++exponent) {
    for (int round = 0; round < 60; ++round) {
      const double fraction = round == 0 ? 0 : std::ldexp(static_cast<double>(random() >> 12), -52);
      const double number = std::ldexp(1 + fraction, exponent);
      for (const double near : {number, -std::ceil(number * 1000) / 1000}) {
        check_decimal("d", near);
        check_decimal("f", static_cast<float>(near));
      }
    }
  }
  // Its nearest double lies halfway between two floats, and would round to the further one.
  CHECK(from_json(open_type(), R"({"f":8.000000476837159})")->get<float>("f") ==
        8.000000476837159F);
}

TEST_CASE("integers of every length come back unchanged") {
  for (std::uint64_t power = 10, digits = 1; digits <= 19; power *= 10, ++digits) {
    for (const std::uint64_t number : {power - 1, power, power + power / 81}) {
      const std::string json = fmt::format(R"({{"i64":"-{}","u64":"{}"}})", number / 2, number);
      CHECK(from_json(open_type(), json)->get<std::uint64_t>("u64") == number);
      CHECK(rewritten(json) == json);
    }
  }
}

TEST_CASE("space may stand between any two tokens") {
  const std::string_view json =
      R"({"i32":1,"f":0.5,"flag":true,"text":"é","color":"GREEN","numbers":[1,2,3,4,5,6],)"
      R"("children":[{},{}],"totals":{"a":1,"é":2},"any":{"@type":"/t.Open","i32":1},"value":[null]})";
  std::string spaced;
  for (const char byte : json) {
    const bool is_mark = std::string_view("{}[]:,").find(byte) != std::string_view::npos;
    spaced += is_mark ? fmt::format(" \t{}\r\n", byte) : std::string(1, byte);
  }
  CHECK(rewritten(spaced) == json);
}

TEST_CASE("a well-known type can be the whole text") {
  const MessageType value = open_type().field("value").message_type();
  for (const std::string_view json : {"null", "1.5", "false", R"("a")", "[[]]", R"({"a":{}})"}) {
    CHECK(to_json(from_json(value, json).value()).value() == json);
  }
}

TEST_CASE("an Any holds a well-known type under the key value") {
  const std::string wait = R"({"any":{"@type":"/google.protobuf.Duration","value":"1s"}})";
  CHECK(rewritten(wait) == wait);
  CHECK(rewritten(R"({"any":{"value":"1s","@type":"/google.protobuf.Duration"}})") == wait);
  CHECK(rewritten(R"({"any":{"@type":"/google.protobuf.Empty","value":{}}})") ==
        R"({"any":{"@type":"/google.protobuf.Empty"}})");
}

TEST_CASE("each of several nested Anys finds its own type, wherever the key stands") {
  CHECK(rewritten(R"({"any":{"children":[{"any":{"i32":1,"@type":"a/t.Open"}},)"
                  R"({"any":{"itemCount":2,"@type":"b/t.Small"}}],"@type":"c/t.Open"}})") ==
        R"({"any":{"@type":"c/t.Open","children":[{"any":{"@type":"a/t.Open","i32":1}},)"
        R"({"any":{"@type":"b/t.Small","itemCount":2}}]}})");
}

TEST_CASE("fields print by number and map entries by key") {
  CHECK(rewritten(R"({"byId":{"10":{},"-1":{},"9":{}},"totals":{"é":1,"b":2,"B":3}})") ==
        R"({"totals":{"B":3,"b":2,"é":1},"byId":{"-1":{},"9":{},"10":{}}})");
}

TEST_CASE("what could act on a terminal is escaped, at any place in a string") {
  for (const std::string_view escape :
       {R"(\u001b)", R"(\u007f)", R"(\u009b)", R"(\u202e)", R"(\n)", R"(\")", R"(\\)"}) {
    for (const std::size_t before : {0, 1, 15, 16, 17, 31, 32, 255, 256, 5000}) {
      const std::string json = R"({"text":")" + repeat("x", before) + std::string(escape) + "\"}";
      CHECK(rewritten(json) == json);
    }
  }
}

TEST_CASE("strings and bytes of every length come back unchanged") {
  DynamicMessage message(open_type());
  std::string content;
  while (content.size() < 10'000) {
    message.set("text", content);
    message.set("blob", content);
    REQUIRE(from_json(open_type(), to_json(message).value()).value().equals(message));
    content += repeat(std::string(1, static_cast<char>('a' + content.size() % 26)),
                      1 + content.size() / 64);
  }
}

TEST_CASE("a message that was read from JSON can be edited") {
  auto message = from_json(open_type(), R"({"text":"a","numbers":[1,2,3],"texts":["b"]})").value();
  message.set("text", "longer than before");
  message.mutable_list("numbers").add(4);
  message.mutable_list("texts").add("c");
  CHECK(to_json(message).value() ==
        R"({"text":"longer than before","numbers":[1,2,3,4],"texts":["b","c"]})");
}

TEST_CASE("the options change names, enums, defaults and layout") {
  const MessageType type = open_type().schema().message("t.Small").value();
  const auto small = from_json(type, R"({"itemCount":1,"color":"GREEN"})").value();
  CHECK(to_json(small, {.proto_names = true}).value() == R"({"item_count":1,"color":"GREEN"})");
  CHECK(to_json(small, {.enums_as_numbers = true}).value() == R"({"itemCount":1,"color":1})");
  CHECK(to_json(DynamicMessage(type), {.print_defaults = true}).value() ==
        R"({"itemCount":0,"color":"RED","list":[],"map":{},"text":""})");
  CHECK(rewritten(R"({"child":{},"numbers":[1,2],"totals":{"a":1},"any":{"@type":"/t.Open"}})",
                  {.indent = 2}) == R"({
  "child": {},
  "numbers": [
    1,
    2
  ],
  "totals": {
    "a": 1
  },
  "any": {
    "@type": "/t.Open"
  }
})");
}

TEST_CASE("unknown keys and enum values can be ignored") {
  const JsonParseOptions lenient{.ignore_unknown_keys = true};
  check_reads(open_type(), {R"({"x":{"y":[1,"\n",null,{}]},"i32":1,"[z]":0})", "0801"}, lenient);
  check_reads(open_type(),
              {R"({"color":"X","colors":["X","GREEN"],"byFlag":{"true":"X"}})", "720101"}, lenient);
  check_reads(closed_type(), {R"({"shade":9})", ""}, lenient);
}

TEST_CASE("unknown fields that JSON leaves out are reported with their paths") {
  // Field 99 stands in the top message twice, and once in a list's element, a map's value, an
  // Any's payload and a duration.
  const auto message = open_type()
                           .parse(from_hex("980601 980602 6a00 6a03980601 8201 07 0802 1203980601"
                                           "ba01 0e 0a072f742e4f70656e 1203980601 ca01 03980601"))
                           .value();
  std::vector<OmittedFields> omitted;
  CHECK(to_json(message, {.omitted = &omitted}).value() ==
        R"({"children":[{},{}],"byId":{"1":{}},"any":{"@type":"/t.Open"},"wait":"0s"})");
  std::string report;
  for (const auto& [path, count] : omitted) report += fmt::format("{}={};", path, count);
  CHECK(report == "=2;children[1]=1;by_id[1]=1;any=1;wait=1;");
}

}  // namespace dynmsg::test

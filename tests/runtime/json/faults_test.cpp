#include <string>
#include <string_view>
#include <vector>

#include "tests/runtime/json/types.hpp"
#include "tests/support/catch.hpp"

namespace dynmsg::test {
namespace {

Error fault_in(std::string_view json, const JsonParseOptions& options = {}) {
  INFO(json.substr(0, 200));
  const auto result = from_json(open_type(), json, options);
  REQUIRE_FALSE(result.has_value());
  return result.error();
}

/// `depth` times `opening`, the core, then as many times `closing`.
std::string nest(std::string_view opening, std::string_view core, std::string_view closing,
                 std::size_t depth) {
  return repeat(opening, depth) + std::string(core) + repeat(closing, depth);
}

}  // namespace

TEST_CASE("a mistyped key is an error with line, column, path and the nearest name") {
  const Error error = fault_in("{\n  \"children\": [{}, {\"text\": \"é\", \"numbres\": []}]\n}");
  CHECK(error.code() == ErrorCode::not_found);
  CHECK(error.place().line == 2U);
  CHECK(error.place().column == 34U);
  CHECK(error.place().path == "children[1]");
  CHECK(error.hint() == "did you mean numbers?");
  CHECK(contains(fault_in(R"({"color":"GREN"})").hint(), "GREEN"));
  CHECK(contains(fault_in(R"({"any":{"@type":"/t.Smal"}})").hint(), "t.Small"));
}

TEST_CASE("a fault is reported at its token, with its cause and path") {
  using enum ErrorCode;
  struct Fault {
    std::string_view before;  ///< The text up to the fault.
    std::string_view rest;
    ErrorCode code;
    std::string_view path;
  };
  const std::vector<Fault> faults{
      {"", "", truncated, ""},
      {"", "null", malformed, ""},
      {"{} ", "{}", malformed, ""},
      {"{", "i32:1}", malformed, ""},
      {R"({"i32":1,)", "}", malformed, ""},
      {R"({"i32" )", "1}", malformed, "i32"},
      {R"({"child":{"i32":1)", "", truncated, "child"},
      {R"({"i32":)", "2147483648}", out_of_range, "i32"},
      {R"({"i64":)", "-9223372036854775809}", out_of_range, "i64"},
      {R"({"u32":)", "-1}", out_of_range, "u32"},
      {R"({"u64":)", "18446744073709551616}", out_of_range, "u64"},
      {R"({"i32":)", "1.0000000000000000000001}", out_of_range, "i32"},
      {R"({"i32":)", "01}", malformed, "i32"},
      {R"({"i32":)", R"(1"a"})", malformed, "i32"},
      {R"({"i32":)", R"(" 1"})", malformed, "i32"},
      {R"({"f":)", "3.5e38}", out_of_range, "f"},
      {R"({"d":)", "1e309}", out_of_range, "d"},
      {R"({"d":)", "NaN}", malformed, "d"},
      {R"({"flag":)", R"("true"})", malformed, "flag"},
      {R"({"text":)", "1}", malformed, "text"},
      {R"({"text":)", R"("\x"})", malformed, "text"},
      {R"({"text":)", R"("\ud800"})", malformed, "text"},
      {R"({"text":)", R"("\udc00"})", malformed, "text"},
      {R"({"text":)", R"("abc})", truncated, ""},
      {R"({"text":"a)", "\t\"}", malformed, ""},
      {R"({"text":"a)", "\xff\"}", invalid_utf8, ""},
      {R"({"text":"a)", "\tn\"}", malformed, ""},
      {R"({"text":"a\n)", "\xc3\"}", invalid_utf8, ""},
      {R"({"i32":x,"text":")", "\xff\"}", invalid_utf8, ""},
      {R"({"text":)", R"("\ud800\u0041"})", malformed, "text"},
      {R"({"flag":)", "truer}", malformed, "flag"},
      {R"({"d":)", "1.}", malformed, "d"},
      {R"({"blob":)", R"("a"})", malformed, "blob"},
      {R"({"blob":)", R"("a=b="})", malformed, "blob"},
      {R"({"numbers":[1,)", "null]}", malformed, "numbers[1]"},
      {R"({"numbers":[1,)", "]}", malformed, "numbers[1]"},
      {R"({"by_id":{},)", R"("byId":{}})", malformed, "by_id"},
      {R"({"i32":0,)", R"("i32":1})", malformed, "i32"},
      {R"({"number":1,"word":)", R"("a"})", malformed, "word"},
      {R"({"totals":{"a":1,)", R"("a":2}})", malformed, R"(totals["a"])"},
      {R"({"byId":{"1":{},)", R"("1":{}}})", malformed, "by_id[1]"},
      {R"({"byId":{)", R"("x":{}}})", malformed, "by_id"},
      {R"({"time":)", R"("2023-02-29T00:00:00Z"})", malformed, "time"},
      {R"({"time":)", R"("0001-01-01T00:00:00+00:01"})", out_of_range, "time"},
      {R"({"wait":)", R"("315576000001s"})", out_of_range, "wait"},
      {R"({"wait":)", R"("0.0000000001s"})", malformed, "wait"},
      {R"({"mask":)", R"("a_b"})", malformed, "mask"},
      {R"({"any":)", R"({"i32":1}})", malformed, "any"},
      {R"({"any":{"@type":)", R"("t.Open"}})", not_found, "any"},
      {R"({"any":{"@type":"/t.Open",)", R"("@type":"/t.Open"}})", not_found, "any"},
      {R"({"any":{"i32":)", R"(true,"@type":"/t.Open"}})", malformed, "any.i32"},
      {R"({"any":)", R"({"@type":"/google.protobuf.Duration"}})", malformed, "any"},
  };
  for (const Fault& fault : faults) {
    const std::string json = std::string(fault.before) + std::string(fault.rest);
    const Error error = fault_in(json);
    INFO(json << " gave " << error.to_string());
    CHECK(error.code() == fault.code);
    CHECK(error.place().column == fault.before.size() + 1);
    CHECK(error.place().path == fault.path);
  }
}

TEST_CASE("what is ignored must still be JSON") {
  for (const std::string_view value : {"tru", "nulll", "01", "1.", "-", R"("\x")", "[1,]", "[1 2]",
                                       "[}", R"({"a"})", "{1:2}", R"({"\x":1})", ""}) {
    const std::string json = fmt::format(R"({{"x":{}}})", value);
    CHECK(fault_in(json, {.ignore_unknown_keys = true}).code() == ErrorCode::malformed);
  }
}

TEST_CASE("text that is cut short anywhere is an error") {
  const std::string_view json =
      R"({"text":"a\n","numbers":[1,2],"children":[{}],"totals":{"a":1},"x":[{"y":null}],)"
      R"("value":[true,{"a":-1.5}],"any":{"any":{"i32":1,"@type":"/t.Open"},"@type":"/t.Open"}})";
  const JsonParseOptions lenient{.ignore_unknown_keys = true};
  REQUIRE(from_json(open_type(), json, lenient).has_value());
  for (std::size_t size = 0; size < json.size(); ++size) {
    CHECK(fault_in(json.substr(0, size), lenient).place().line == 1U);
  }
}

TEST_CASE("UTF-16 gets a message that names it") {
  CHECK(contains(fault_in(std::string_view("\xff\xfe{\0}\0", 6)).to_string(), "UTF-16"));
}

TEST_CASE("closed enums and required fields bind JSON as they bind the wire format") {
  CHECK(from_json(closed_type(), R"({"shade":9})").error().code() == ErrorCode::out_of_range);
  for (const std::string_view json : {R"({"needy":{}})", R"({"any":{"@type":"/t.Needy"}})"}) {
    CHECK(from_json(closed_type(), json).error().code() == ErrorCode::missing_required);
    CHECK(from_json(closed_type(), json, {.allow_partial = true}).has_value());
  }
}

TEST_CASE("a value that JSON has no form for is an error with its path") {
  struct Fault {
    std::string_view wire;
    std::string_view path;
  };
  for (const Fault& fault : std::vector<Fault>{
           {"c201 07 088083d1ffaf07", "time"},
           {"ca01 0d 0801 10ffffffffffffffffff01", "wait"},
           {"d201 05 0a03615f31", "mask"},
           {"e201 00", "value"},
           {"fa01 09 11000000000000f07f", "values[0].number_value"},
           {"ba01 05 0a032f742e", "any"},
           {"ba01 0c 0a072f742e4f70656e 120108", "any"},
           {"ba01 15 0a072f742e4f70656e 120a 820107 0802 1203e20100", "any.by_id[1].value"},
       }) {
    const auto json = to_json(open_type().parse(from_hex(fault.wire)).value());
    CHECK(json.error().place().path == fault.path);
  }
  const auto latin1 = closed_type().parse(from_hex("12 01 e9")).value();
  CHECK(to_json(latin1).error().code() == ErrorCode::invalid_utf8);
}

TEST_CASE("depth is counted as on the wire, and through Any") {
  struct Nested {
    std::string_view json;
    std::size_t depth;
  };
  for (const auto& [json, depth] : std::vector<Nested>{
           {R"({"child":{"children":[{}]}})", 2},
           {R"({"totals":{"a":1}})", 1},
           {R"({"byId":{"1":{}}})", 2},
           {R"({"wait":"1s"})", 1},
           {R"({"value":{"a":[1]}})", 6},
           {R"({"any":{"@type":"/t.Open","any":{"@type":"/t.Open","child":{}}}})", 5},
       }) {
    const Limits enough{.max_depth = depth};
    const Limits too_few{.max_depth = depth - 1};
    const auto message = from_json(open_type(), json, {.limits = enough}).value();
    CHECK(to_json(message, {.limits = enough}).value() == json);
    CHECK(fault_in(json, {.limits = too_few}).code() == ErrorCode::limit_exceeded);
    CHECK(to_json(message, {.limits = too_few}).error().code() == ErrorCode::limit_exceeded);
  }
}

TEST_CASE("no nesting overflows the stack") {
  const JsonParseOptions options{.ignore_unknown_keys = true, .limits = {.max_depth = SIZE_MAX}};
  for (const std::string& json : {
           nest(R"({"child":)", "{}", "}", 50'000),
           nest(R"({"any":{"@type":"/t.Open","child":)", "{}", "}}", 50'000),
           R"({"any":)" + nest(R"({"any":)", "{}", R"(,"@type":"/t.Open"})", 50'000) + "}",
           R"({"value":)" + nest("[", "", "]", 50'000) + "}",
           R"({"x":)" + nest("[", "", "]", 50'000) + "}",
       }) {
    CHECK(fault_in(json, options).code() == ErrorCode::limit_exceeded);
  }
  const std::string deepest = nest(R"({"child":)", "{}", "}", 1000);
  const auto message = from_json(open_type(), deepest, options).value();
  CHECK(to_json(message, {.limits = options.limits}).value() == deepest);
}

TEST_CASE("the size limit binds to the byte, both ways") {
  for (const std::size_t length : {1, 4090, 20'000}) {
    const std::string json = R"({"text":")" + repeat("x", length) + "\"}";
    const Limits enough{.max_size = json.size()};
    const Limits too_little{.max_size = json.size() - 1};
    const auto message = from_json(open_type(), json, {.limits = enough}).value();
    CHECK(to_json(message, {.limits = enough}).value() == json);
    CHECK(fault_in(json, {.limits = too_little}).code() == ErrorCode::limit_exceeded);
    CHECK(to_json(message, {.limits = too_little}).error().code() == ErrorCode::limit_exceeded);
  }
}

TEST_CASE("the memory limit binds, within Any payloads too") {
  const std::string many = R"("children":[)" + repeat("{},", 5000) + "{}]";
  const std::string text = R"({"@type":"/t.Open","text":")" + repeat("x", 20'000) + "\"}";
  for (const std::string& json : {
           "{" + many + "}",
           R"({"any":{"@type":"/t.Open",)" + many + "}}",
           R"({"any":)" + nest(R"({"@type":"/t.Open","any":)", text, "}", 30) + "}",
       }) {
    CHECK(from_json(open_type(), json).has_value());
    CHECK(fault_in(json, {.limits = {.max_memory = 300'000}}).code() == ErrorCode::limit_exceeded);
  }
}

}  // namespace dynmsg::test

#include <atomic>
#include <string>
#include <thread>
#include <vector>

#include <dynmsg/query.hpp>

#include "tests/support/kitchen.hpp"

// CEL's own rules are tested by its conformance suite. These cases are about what dynmsg adds.

namespace dynmsg::test {
namespace {

using Strings = std::vector<std::string>;

DynamicMessage sample() {
  return from_text(kitchen("Open"), R"(
    count: 7 label: "tea" blob: "\377" numbers: [1, 2, 3] words: ["a", "b"] tone: WARM gain: 0.1
    big: 18446744073709551615 child { count: 1 label: "in" } totals { key: "a\"\n" value: 4 }
    totals { key: "b" value: 5 } parts { key: -2 value { count: 3 flag: true } }
    children { count: 1 words: "x" } children { count: 2 }
    extra { [type.googleapis.com/Open] { count: 9 } })")
      .value();
}

Query compiled(std::string_view text, const QueryOptions& options = {}) {
  return Query::compile(kitchen("Open"), text, options).value();
}

Error refusal(std::string_view text, const QueryOptions& options = {}) {
  return Query::compile(kitchen("Open"), text, options).error();
}

std::string json_of(const Result<QueryResult>& result) {
  if (!result) return result.error().message();
  std::string json;
  append_json(json, *result).value();
  return json;
}

/// The value on the sample as JSON, or the error's message. The projection must give the same.
std::string answer(std::string_view text, const QueryOptions& options = {}) {
  const Query query = compiled(text, options);
  const DynamicMessage whole = sample();
  DynamicMessage few(whole.type());
  query.projection().parse(whole.serialize().value(), few).value();
  std::string json = json_of(query.evaluate(whole));
  CHECK(json_of(query.evaluate(few)) == json);
  return json;
}

std::string repeated(std::string_view part, int count) {
  std::string text;
  while (count-- > 0) text += part;
  return text;
}

TEST_CASE("each field is a variable, and this is the record") {
  CHECK(answer("count + this.child.count") == "8");
  CHECK(answer("extra.count") == "9");
  CHECK(answer("tone == Tone.WARM") == "true");
  CHECK(answer("[has(level), has(this.big), has(child.child), has(totals.b)]") ==
        "[false,true,false,true]");
  CHECK(answer("numbers.map(count, count * 2)") == "[2,4,6]");
  CHECK(answer("\xef\xbb\xbf count // a comment\r\n  + 1\r\n") == "8");
}

TEST_CASE("a field compares with a number of any type, as it does without the shortcut") {
  const std::string field = GENERATE("count", "big", "gain", "tone", "level");
  for (const char* relation : {"==", "!=", "<", "<=", ">", ">="}) {
    for (const char* number :
         {"0", "7", "7u", "7.0", "-1", "0.5", "18446744073709551615u", "double('NaN')"}) {
      CAPTURE(field, relation, number);
      CHECK(answer(fmt::format("{} {} {}", field, relation, number)) ==
            answer(fmt::format("dyn({}) {} {}", field, relation, number)));
    }
  }
  CHECK(answer("big > -1 && count < 7.5 && gain < 1") == "true");
}

TEST_CASE("values print exactly, with enums by name") {
  CHECK(answer("[big, tone, gain, blob, -9007199254740993, 1.0 / 0.0]") ==
        R"(["18446744073709551615","WARM",0.1,"/w==","-9007199254740993","Infinity"])");
  CHECK(answer("{1: child, true: timestamp(0) + duration('1.5s')}") ==
        R"({"1":{"count":1,"label":"in"},"true":"1970-01-01T00:00:01.500Z"})");
  std::string text;
  append_text(text, *compiled("big").evaluate(sample())).value();
  append_text(text, *compiled("'\"'").evaluate(sample())).value();
  CHECK(text == "18446744073709551615\"");
}

TEST_CASE("a plain path can give null for what is absent") {
  const QueryOptions cells{.null_if_absent = true};
  for (const char* path : {"level", "word", "picked.count", "child.child.numbers[0]", "numbers[3]",
                           "totals['z']", "totals.z", "parts[5].count", "this.children[9].label"}) {
    CAPTURE(path);
    CHECK(answer(path, cells) == "null");
  }
  CHECK(answer("flag", cells) == "false");
  CHECK(answer("parts[-2].count", cells) == "3");
  CHECK(answer("level + 0", cells) == "0");
  CHECK(answer("totals['z'] + 0", cells) == "no key \"z\" in the map");
  CHECK(answer("numbers[-1]", cells) == "no index -1 in a list of 3");
}

TEST_CASE("a query names the parts of a record that it reads") {
  const auto [text, paths] = GENERATE(table<std::string, Strings>({
      {"1 + 1 == 2", {}},
      {"count > 1 && this.count < 9 && child.label == ''", {"child.label", "count"}},
      {"totals['a\"\\n'] + parts[-2].count", {"parts[-2].count", R"(totals["a\042\012"])"}},
      {"'b' in totals || has(totals.c)", {R"(totals["b"])", R"(totals["c"])"}},
      {"parts[count - 9].flag", {"count", "parts[*].flag"}},
      {"parts[5000000000].flag", {"parts[*].flag"}},
      {"children.exists(c, c.count == 2)", {"children[*].count"}},
      {"children.map(c, c.words.map(w, 1))", {"children[*].words[*]"}},
      {"children.filter(c, c.count == 1)", {"children"}},
      {"children[1].label + string(size(totals))", {"children[*].label", "totals"}},
      {"extra.count", {"extra"}},
      {"dyn(this).count", {"."}},
  }));
  CAPTURE(text);
  CHECK(compiled(text).paths() == paths);
  CHECK_FALSE(answer(text).empty());
}

TEST_CASE("a mistake is refused with its column and a way out") {
  const auto [text, column, hint] = GENERATE(table<std::string, unsigned, std::string>({
      {"cuont > 1", 1, "did you mean count?"},
      {"'é' == child.lable", 14, "did you mean label?"},
      {"label.startswith('a')", 7, "did you mean startsWith?"},
      {"count = 1", 7, "did you mean ==?"},
      {"flag and flag", 6, "did you mean &&?"},
      {"tone == 'WARM'", 6, "Tone.WARM"},
      {"tone == WARM", 9, "did you mean Tone.WARM?"},
      {"tone == Tone.WARN", 9, "did you mean WARM?"},
      {"gain * 2", 6, "2.0"},
      {"children.count", 10, "[0]"},
      {"label.matches('\\d')", 16, "raw string"},
      {"label.matches('(')", 15, ""},
      {"timestamp(count).getHours('Mars/Olympus')", 27, "tzdata"},
      {"timestamp(count).getHours('../zoneinfo/UTC')", 27, "tzdata"},
      {"Open{cuont: 1}", 6, "did you mean count?"},
      {"", 1, ""},
  }));
  CAPTURE(text);
  const Error error = refusal(text);
  CHECK(error.place().column == column);
  CHECK(contains(error.hint(), hint));
}

TEST_CASE("a caret stands under the place of an error") {
  CHECK(caret_lines("flag &&\r\n\t'é' > cuont\r\n", refusal("flag &&\r\n\t'é' > cuont\r\n")) ==
        " 'é' > cuont\n       ^\n");
  CHECK(caret_lines("'\x1b' + x", refusal("'\x1b' + x")).find('\x1b') == std::string::npos);
  const Error error =
      compiled("flag ||\n totals['z'] > 1 || (1 / 0 > 1 && false)").matches(sample()).error();
  CHECK(error.code() == ErrorCode::not_found);
  CHECK(error.place().line == 2U);
  CHECK(error.place().column == 8U);
}

TEST_CASE("a filter must give a bool") {
  CHECK(refusal("count", {.result_type = "bool"}).message() ==
        "the expression is of type int, not bool");
  CHECK(compiled("extra.count", {.result_type = "bool"}).matches(sample()).error().code() ==
        ErrorCode::type_mismatch);
}

TEST_CASE("long or deep text is refused") {
  CHECK(refusal(repeated(" ", 100'000) + "1").code() == ErrorCode::limit_exceeded);
  for (const char* opening : {"(", "[", "!", "- ", "{1:", "size(", "1+", "true?1:", "child."}) {
    CAPTURE(opening);
    CHECK(refusal(repeated(opening, 5000) + "1", {.limits = {.max_depth = 1'000'000}}).code() ==
          ErrorCode::limit_exceeded);
  }
  CHECK(answer(repeated("(", 249) + "count" + repeated(")", 249)) == "7");
  CHECK(answer(repeated("count == 1 || ", 1000) + "count == 7") == "true");
}

TEST_CASE("no operator hides that a limit was passed") {
  const QueryOptions small{.limits = {.max_cost = 100'000, .max_memory = 50'000}};
  CHECK(contains(
      answer(repeated("numbers.all(x, ", 30) + "true" + repeated(")", 30) + " || true", small),
      "costs more than the limit of 100000 steps"));
  CHECK(contains(answer("[label]" + repeated(".map(x, x + x)", 40) + " == [] || true", small),
                 "more memory than the limit of 50000 bytes"));
  CHECK(contains(answer("[label]" + repeated(".map(x, [x, x])", 60), small), "more memory"));
  CHECK(contains(answer("[label]" + repeated(".map(x, [x, x])", 60) + ".all(x, x == x)", small),
                 "costs more"));
  CHECK(answer(repeated("numbers.all(x, ", 7) + "label + label != ''" + repeated(")", 7), small) ==
        "true");
}

TEST_CASE("a host declares variables and functions") {
  int calls = 0;
  const auto twice = [&](std::span<const QueryValue> given,
                         QueryArena& arena) -> Result<QueryValue> {
    ++calls;
    if (given[0].kind() == QueryKind::null) return Error(ErrorCode::invalid_argument, "no null");
    return arena.list(std::vector{given[0], given[0]});
  };
  const QueryOptions options{.variables = {{"count", "string"}, {"app.limit", "int"}},
                             .functions = {{"twice", {"A"}, "list(A)", twice, true}}};
  const Query query = compiled("count.twice() + [string(app.limit + this.count)]", options);
  CHECK(query.result_type() == "list(string)");
  QueryArena arena;
  const std::vector<QueryValue> values{"x", 10};
  const QueryValue list = query.evaluate(sample(), arena, values).value();
  CHECK(list[1].as<std::string>() + list[2].as<std::string>() == "x17");

  const Query constant = compiled("null.twice() == [] || 1.twice() == [1, 1]", options);
  CHECK(calls == 1);
  CHECK(constant.matches(sample(), arena, values).value());
  CHECK(calls == 3);
  CHECK_THROWS_AS(query.evaluate(sample()), Exception);
  CHECK(query.evaluate(sample(), arena, std::vector<QueryValue>{"x", "y"}).error().code() ==
        ErrorCode::type_mismatch);
  CHECK(refusal("1", {.variables = {{"x", "list(Opne)"}}}).hint() == "did you mean Open?");
}

TEST_CASE("a query takes records of equal types, and its result outlives it") {
  DynamicMessage twin(kitchen_schema().message("Open").value());
  twin.mutable_message("child").set("count", 4);
  twin.set("count", 2);
  CHECK(compiled("count == 2 && child.count == 4").matches(twin).value());
  CHECK_THROWS_AS(compiled("true").matches(DynamicMessage(kitchen("Closed"))), Exception);
  const QueryResult result = compiled("['constant', string(count)]").evaluate(twin).value();
  CHECK(result[0].as<std::string>() + result[1].as<std::string>() == "constant2");
}

TEST_CASE("time zones follow their rules beyond the last listed change") {
  const auto hours = [](const char* moment, const char* zone) {
    return answer(fmt::format("timestamp('{}').getHours(label == '' ? '' : '{}')", moment, zone));
  };
  // The second Sunday of March 2100 is the 14th, and the first Sunday of April the 4th.
  CHECK(hours("2100-03-14T07:59:59Z", "America/Chicago") == "1");
  CHECK(hours("2100-03-14T08:00:00Z", "America/Chicago") == "3");
  CHECK(hours("2100-04-03T15:59:59Z", "Australia/Sydney") == "2");
  CHECK(hours("2100-04-03T16:00:00Z", "Australia/Sydney") == "2");
  CHECK(hours("2100-01-01T00:00:00Z", "Asia/Tokyo") == "9");
  CHECK(hours("2100-01-01T00:00:00Z", "America") == "no time zone named \"America\"");
}

TEST_CASE("threads share a query") {
  const Query query =
      compiled("words.exists(w, (w + label).matches('^bt')) && Open{count: count}.count == 7");
  const DynamicMessage record = sample();
  std::atomic<int> matched = 0;
  std::vector<std::thread> threads(4);
  for (std::thread& thread : threads) {
    thread = std::thread([&] {
      QueryArena arena;
      for (int turn = 0; turn < 200; ++turn)
        matched += query.matches(record, arena).value() ? 1 : 0;
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(matched == 800);
}

}  // namespace
}  // namespace dynmsg::test

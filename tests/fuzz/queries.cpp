#include <algorithm>
#include <array>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include <dynmsg/query.hpp>

#include "tests/fuzz/target.hpp"

namespace dynmsg::fuzz {
namespace {

const DynamicMessage& sample_record() {
  static const DynamicMessage record = [] {
    const Schema schema = SchemaBuilder()
                              .add_source("record.proto", R"(
      syntax = "proto2";
      import "google/protobuf/any.proto";
      import "google/protobuf/duration.proto";
      import "google/protobuf/struct.proto";
      import "google/protobuf/timestamp.proto";
      import "google/protobuf/wrappers.proto";
      enum E { A = 0; B = 1; }
      message R {
        optional sint32 i = 1 [default = -3]; optional uint64 u = 2; optional float f = 3;
        optional string s = 4; optional bytes b = 5; optional E e = 6; optional R r = 7;
        repeated int64 is = 8; repeated string ss = 9; repeated R rs = 10;
        map<string, R> m = 11; map<int32, E> n = 12;
        oneof choice { bool o = 13; R p = 14; }
        optional google.protobuf.Any a = 15; optional google.protobuf.Timestamp t = 16;
        optional google.protobuf.Duration d = 17; optional google.protobuf.Value v = 18;
        optional google.protobuf.Int32Value w = 19; repeated google.protobuf.Any xs = 20;
        extensions 100;
      }
      extend R { optional int32 ext = 100; })")
                              .build()
                              .value();
    return from_text(schema.message("R").value(), R"(
      i: 2 u: 5 f: 1.5 s: "a,é" b: "\377" e: B r { i: 1 s: "b" } is: [0, 1, -9] ss: ["a", ""]
      rs { i: 1 is: 4 } rs { o: true } m { key: "a" value { i: 7 } } n { key: 1 value: B } p { u: 1 }
      a { [type.googleapis.com/R] { i: 4 } } t { seconds: 1700000000 } d { nanos: 5 } w { value: 1 }
      v { struct_value { fields { key: "a" value { list_value { values { number_value: 1 } } } } } }
      xs { [type.googleapis.com/google.protobuf.Duration] { seconds: 1 } } xs { type_url: "x/y" }
      [ext]: 3)")
        .value();
  }();
  return record;
}

/// The value as text, or nothing for an error.
std::optional<std::string> outcome(const Result<QueryResult>& result) {
  if (!result) {
    expect(!result.error().message().empty(), "an error says what is wrong");
    return std::nullopt;
  }
  std::string text = std::to_string(static_cast<int>(result->kind()));
  (void)append_json(text, *result);
  return text;
}

bool passed_a_limit(const Result<QueryResult>& result) {
  return !result && result.error().code() == ErrorCode::limit_exceeded;
}

void check_query(std::string_view text, const std::string& bytes, bool null_if_absent) {
  const MessageType type = sample_record().type();
  const Result<DynamicMessage> parsed = type.parse(bytes);
  const DynamicMessage& record = parsed ? *parsed : sample_record();
  QueryOptions options{.null_if_absent = null_if_absent,
                       .limits = {.max_cost = 200'000, .max_memory = std::size_t{4} << 20}};
  const Result<Query> checked = Query::compile(type, text, options);
  expect(checked || !caret_lines(text, checked.error()).empty(),
         "an error has a place in the text");
  options.check = false;
  const Result<Query> unchecked = Query::compile(type, text, options);
  expect(unchecked || !checked, "checking only refuses more");
  if (!unchecked) return;

  const Query& query = checked ? *checked : *unchecked;
  const Result<QueryResult> result = query.evaluate(record);
  const Result<bool> verdict = query.matches(record);
  const bool is_bool = result && result->kind() == QueryKind::boolean;
  expect(verdict.has_value() == is_bool && (!is_bool || *verdict == result->as<bool>()),
         "matching agrees with evaluating");

  DynamicMessage few(type);
  query.projection().parse(parsed ? bytes : record.serialize().value(), few).value();
  const std::array others{query.evaluate(few), unchecked->evaluate(record)};
  if (passed_a_limit(result) || std::ranges::any_of(others, passed_a_limit)) return;
  expect(outcome(others[0]) == outcome(result), "the projection gives the same result");
  expect(outcome(others[1]) == outcome(result), "checking changes no result");
}

// Each @ stands for an expression.
constexpr std::string_view query_forms[] = {"i",
                                            "u",
                                            "f",
                                            "s",
                                            "b",
                                            "e",
                                            "r",
                                            "is",
                                            "ss",
                                            "rs",
                                            "m",
                                            "n",
                                            "o",
                                            "p",
                                            "a",
                                            "t",
                                            "d",
                                            "v",
                                            "w",
                                            "xs",
                                            "this",
                                            "x",
                                            "y",
                                            "0",
                                            "1",
                                            "(-1)",
                                            "2u",
                                            "0.5",
                                            "1e308",
                                            "9223372036854775807",
                                            "null",
                                            "true",
                                            "''",
                                            "'a'",
                                            "'é,'",
                                            "b'\\xff'",
                                            "E.B",
                                            "int",
                                            "[]",
                                            "'%s %.2f %x'",
                                            "'Asia/Tehran'",
                                            "@.i",
                                            "@.s",
                                            "@.r",
                                            "@.rs",
                                            "@.is",
                                            "@.m",
                                            "@.a",
                                            "@.p",
                                            "@.`ext`",
                                            "@[@]",
                                            "@[0]",
                                            "@['a']",
                                            "has(@.i)",
                                            "has(@.a)",
                                            "has(@.p)",
                                            "(@ + @)",
                                            "(@ - @)",
                                            "(@ * @)",
                                            "(@ / @)",
                                            "(@ % @)",
                                            "(-@)",
                                            "(!@)",
                                            "(@ == @)",
                                            "(@ != @)",
                                            "(@ < @)",
                                            "(@ >= @)",
                                            "(@ in @)",
                                            "(@ && @)",
                                            "(@ || @)",
                                            "(@ ? @ : @)",
                                            "[@]",
                                            "[@, @]",
                                            "{@: @}",
                                            "{@: @, @: @}",
                                            "R{i: @}",
                                            "R{f: @, s: @}",
                                            "R{a: @}",
                                            "R{v: @}",
                                            "R{rs: @}",
                                            "R{m: @}",
                                            "R{n: @}",
                                            "R{t: @, w: @}",
                                            "R{xs: @}",
                                            "R{e: @}",
                                            "R{r: @}",
                                            "google.protobuf.Any{type_url: 'x/R', value: @}",
                                            "@.all(x, @)",
                                            "@.exists(y, @)",
                                            "@.exists_one(x, y, @)",
                                            "@.map(x, @)",
                                            "@.filter(y, @)",
                                            "@.transformMap(x, y, @, @)",
                                            "cel.bind(x, @, @)",
                                            "dyn(@)",
                                            "type(@)",
                                            "int(@)",
                                            "uint(@)",
                                            "double(@)",
                                            "string(@)",
                                            "bytes(@)",
                                            "bool(@)",
                                            "timestamp(@)",
                                            "duration(@)",
                                            "size(@)",
                                            "@.contains(@)",
                                            "@.endsWith(@)",
                                            "@.matches(@)",
                                            "@.charAt(@)",
                                            "@.indexOf(@, @)",
                                            "@.lastIndexOf(@, @)",
                                            "@.substring(@, @)",
                                            "@.replace(@, @)",
                                            "@.split(@, @)",
                                            "@.split(@)",
                                            "@.join(@)",
                                            "@.trim()",
                                            "@.reverse()",
                                            "@.upperAscii()",
                                            "strings.quote(@)",
                                            "@.format(@)",
                                            "@.getDayOfYear(@)",
                                            "@.getHours()"};

std::string take_expression(std::string_view& input, int depth = 0) {
  if (depth > 20) return "s";
  std::string text;
  for (const char letter : query_forms[take_choice(input) % std::size(query_forms)]) {
    text += letter == '@' ? take_expression(input, depth + 1) : std::string(1, letter);
  }
  return text;
}

/// What the expression leaves of the input is merged into the record.
void run_choices(std::string_view input) {
  const bool null_if_absent = take_choice(input) % 2 != 0;
  const std::string text = take_expression(input);
  check_query(text, sample_record().serialize().value().append(input), null_if_absent);
}

std::vector<std::string> choice_seeds() {
  std::mt19937 engine(1);
  std::vector<std::string> seeds;
  for (std::size_t form = 0; form < std::size(query_forms); ++form) {
    std::string& seed = seeds.emplace_back(std::string{'\0', static_cast<char>(form)});
    for (int count = 0; count < 4; ++count) seed += static_cast<char>(engine() % 56);
  }
  seeds.push_back(seeds[20].substr(0, 2) + sample_record().serialize().value());
  return seeds;
}

std::vector<std::string> text_seeds() {
  std::vector<std::string> seeds{R"(r'''a\''' + "\u00e9\101\x41" // note)", "0x1Fu > .5e-3",
                                 "duration('1h2.5ms') + timestamp('2020-02-29T00:00:00.5+01:00')",
                                 "s.matches('^(a|b)*[c-e]{2}$')"};
  for (const std::string& choices : choice_seeds()) {
    std::string_view input = std::string_view(choices).substr(1);
    seeds.push_back(take_expression(input));
  }
  return seeds;
}

}  // namespace

const Target cel_text{
    [](std::string_view input) { check_query(input, sample_record().serialize().value(), false); },
    text_seeds};
const Target cel_eval{run_choices, choice_seeds};

}  // namespace dynmsg::fuzz

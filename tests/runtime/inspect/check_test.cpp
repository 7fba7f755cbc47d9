#include <string>
#include <vector>

#include "tests/support/kitchen.hpp"

namespace dynmsg::test {
namespace {

using Strings = std::vector<std::string>;

/// Each finding as `kind path`.
Strings findings(std::string_view type, std::string_view bytes, Format format,
                 const DecodeOptions& options = {}) {
  DynamicMessage message(kitchen(type));
  Strings found;
  for (const Finding& finding : check_record(message, bytes, format, options)) {
    found.push_back(fmt::format("{} {}", to_string(finding.kind), finding.error.place().path));
  }
  Strings again;
  for (const Finding& finding :
       RecordChecker(message.type()).check(message, bytes, format, options)) {
    again.push_back(fmt::format("{} {}", to_string(finding.kind), finding.error.place().path));
  }
  CHECK(again == found);
  return found;
}

FindingKind only_kind(std::string_view type, std::string_view bytes, Format format) {
  DynamicMessage message(kitchen(type));
  const std::vector<Finding> found = check_record(message, bytes, format);
  REQUIRE(found.size() == 1);
  return found[0].kind;
}

}  // namespace

TEST_CASE("a sound record has no finding, and is left in the message") {
  DynamicMessage message(kitchen("Open"));
  CHECK(check_record(message, from_hex("0807"), Format::binpb).empty());
  CHECK(message.get<int>("count") == 7);
  CHECK(check_record(message, "", Format::binpb).empty());
  CHECK(message.get<int>("count") == 0);
}

TEST_CASE("every unknown field and enum value of a binary record is found, with its path") {
  CHECK(findings("Open", from_hex("7009 3a06 f80101 f80102"), Format::binpb) ==
        Strings{"unknown_enum_value tone", "unknown_field children[0]"});
  CHECK(findings("Closed", from_hex("0807 1202 0109 1801"), Format::binpb) ==
        Strings{"unknown_enum_value shade", "unknown_enum_value shades", "unknown_field "});
}

TEST_CASE("a checker finds one fault alone, wherever it is") {
  const Schema schema = schema_of(R"(edition = "2023";
    enum Open { ZERO = 0; }
    enum Closed { option features.enum_type = CLOSED; NONE = 0; }
    message Leaf { Open one = 1; repeated Open list = 2; map<int32, Open> map = 3; Top top = 4; }
    message Plain { Closed one = 1; repeated Closed list = 2; map<int32, Closed> map = 3; }
    message Middle { repeated Leaf leaves = 1; map<int32, Leaf> named = 2; }
    message Top { Middle middle = 1; Plain plain = 2; })");
  DynamicMessage message(schema.message("Top").value());
  const RecordChecker checker(message.type());
  for (const std::string start :
       {"0a04 0a02 08", "0a05 0a03 1201", "0a08 0a06 1a04 0801 10", "0a08 1206 0801 1202 08",
        "0a0a 0a08 2206 0a04 0a02 08", "1202 08", "1203 1201", "1206 1a04 0801 10"}) {
    CAPTURE(start);
    CHECK(checker.check(message, from_hex(start + "00"), Format::binpb).empty());
    CHECK(checker.check(message, from_hex(start + "07"), Format::binpb).size() == 1);
  }
  CHECK(checker.check(message, from_hex("1202 7801"), Format::binpb).size() == 1);
}

TEST_CASE("damage is the one finding") {
  CHECK(findings("Open", from_hex("7009 1205 61"), Format::binpb) == Strings{"damage label"});
  CHECK(only_kind("Open", "{", Format::json) == FindingKind::damage);
  CHECK(only_kind("Open", "count: 3000000000", Format::txtpb) == FindingKind::damage);
}

TEST_CASE("a fault is of the same kind in every format") {
  CHECK(only_kind("Open", R"({"child": {"tone": "HOT"}})", Format::json) ==
        FindingKind::unknown_enum_value);
  CHECK(only_kind("Open", "child { tone: HOT }", Format::txtpb) == FindingKind::unknown_enum_value);
  CHECK(only_kind("Closed", R"({"shade": 7})", Format::json) == FindingKind::unknown_enum_value);
  CHECK(only_kind("Closed", "shade: 7", Format::txtpb) == FindingKind::unknown_enum_value);
  CHECK(only_kind("Open", R"({" has no value ": 1})", Format::json) == FindingKind::unknown_field);
  CHECK(only_kind("Open", "pitch: 1", Format::txtpb) == FindingKind::unknown_field);
}

TEST_CASE("an unknown enum name keeps the public code not_found") {
  CHECK(from_text(kitchen("Open"), "tone: HOT").error().code() == ErrorCode::not_found);
}

TEST_CASE("every missing required field is found, unless partial messages are allowed") {
  CHECK(findings("Strict", from_hex("1200"), Format::binpb) ==
        Strings{"missing_required id", "missing_required items[0].id"});
  CHECK(findings("Strict", from_hex("1200"), Format::binpb, {.allow_partial = true}).empty());
}

TEST_CASE("the payload of an Any is checked") {
  const std::string start = "8a01 0c 0a06" + to_hex("a/Open") + "1202";
  CHECK(findings("Open", from_hex(start + "7009"), Format::binpb) ==
        Strings{"unknown_enum_value extra.value"});
  CHECK(findings("Open", from_hex(start + "1205"), Format::binpb) == Strings{"damage extra.value"});
}

TEST_CASE("the limits bind the payload of an Any too") {
  const std::string bytes = from_hex("8a01 0e 0a06" + to_hex("a/Open") + "1204 2202 2200");
  CHECK(findings("Open", bytes, Format::binpb, {.limits = {.max_depth = 2}}).empty());
  CHECK(findings("Open", bytes, Format::binpb, {.limits = {.max_depth = 1}}) ==
        Strings{"damage extra.value"});
}

}  // namespace dynmsg::test

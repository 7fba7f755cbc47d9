#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <dynmsg/json.hpp>
#include <dynmsg/path.hpp>
#include <dynmsg/report.hpp>

#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"

using namespace dynmsg;
using namespace dynmsg::test;

namespace {

using Texts = std::vector<std::string>;

MessageType box_type() {
  return schema_of(R"(syntax = "proto3";
      message Box { string name = 1; repeated Box boxes = 2; int32 size = 3; })")
      .message("Box")
      .value();
}

std::size_t occurrences(std::string_view text, std::string_view part) {
  std::size_t count = 0;
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string_view::npos; ++at) ++count;
  return count;
}

/// The data of a report's page, parsed as JSON.
class Page {
 public:
  explicit Page(const Report& report) : data_(parse(report.html())) {}

  [[nodiscard]] std::string title() const { return texts(R"(fields["title"])").at(0); }
  [[nodiscard]] Texts notes() const { return texts(R"(fields["notes"])"); }
  /// In base64, for all records.
  [[nodiscard]] Texts bytes() const { return texts(R"(fields["bytes"])"); }

  /// Each as its step, indented by its depth, and its value or else its fault.
  [[nodiscard]] Texts rows() const {
    const Texts table = texts(R"(fields["texts"])");
    std::vector<std::size_t> numbers;
    for (const Value& value : values(R"(fields["nodes"]..number_value)")) {
      numbers.push_back(static_cast<std::size_t>(value.as<double>()));
    }
    Texts rows;
    for (std::size_t at = 0; at < numbers.size(); at += 8) {
      const std::string& fault = table.at(numbers.at(at + 7));
      const std::string content = fault.empty() ? table.at(numbers[at + 6]) : fault;
      rows.push_back(std::string(numbers[at], ' ') + table.at(numbers[at + 5]) +
                     (content.empty() ? "" : ": " + content));
    }
    return rows;
  }

 private:
  static DynamicMessage parse(std::string_view html) {
    constexpr std::string_view opening = R"(type="application/json">)";
    html.remove_prefix(html.find(opening) + opening.size());
    const Schema schema = schema_of("syntax = 'proto3'; import 'google/protobuf/struct.proto';");
    return from_json(schema.message("Struct").value(), html.substr(0, html.find("</script>")))
        .value();
  }
  [[nodiscard]] std::vector<Value> values(const std::string& path) const {
    return Path::compile(data_.type(), path)->select(data_);
  }
  [[nodiscard]] Texts texts(const std::string& path) const {
    Texts found;
    for (const Value& value : values(path + "..string_value")) {
      found.emplace_back(value.as<std::string_view>());
    }
    return found;
  }

  DynamicMessage data_;
};

// name: "a" boxes { boxes { size: 1 } size: 2 } size: 3
constexpr std::string_view nested_boxes = "0a01 61  1206 1202 1801 1802  1803";

}  // namespace

TEST_CASE("a report has a row for each field of each record, and their bytes") {
  Report report(box_type(), {.title = "Boxes"});
  CHECK(report.add("first", from_hex(nested_boxes)));
  CHECK(report.add("second", from_hex("1807")));
  report.add_note("Packed by hand.");
  const Page page(report);
  CHECK(page.title() == "Boxes");
  CHECK(page.notes() == Texts{"Packed by hand."});
  CHECK(page.rows() == Texts{"first", " name: \"a\"", " boxes[0]", "  .boxes[0]", "   .size: 1",
                             "  .size: 2", " size: 3", "second", " size: 7"});
  CHECK(page.bytes() == Texts{"CgFhEgYSAhgBGAIYAw==", "GAc="});
  CHECK(report.omissions().empty());
}

TEST_CASE("a report may be written at any time, and added to afterwards") {
  Report report(std::nullopt);
  CHECK(Page(report).rows().empty());
  CHECK(report.add("guessed", from_hex("1807")));
  CHECK(Page(report).rows() == Texts{"guessed", " 3: 7"});
}

TEST_CASE("no text that a report is given becomes markup") {
  const std::string markup = "</script><!--<b>";
  Report report(box_type(), {.title = markup});
  CHECK(report.add(markup, from_hex("0a10") + markup));
  report.add_note(markup + "\xff\x1b");
  CHECK(occurrences(report.html(), "<") == occurrences(Report(std::nullopt).html(), "<"));
  const Page page(report);
  CHECK(page.title() == markup);
  CHECK(page.rows() == Texts{markup, " name: \"" + markup + '"'});
  CHECK(page.notes().at(0).starts_with(markup + '\\'));
}

TEST_CASE("a damaged record returns its fault, and the report shows what can be read") {
  Report report(box_type());
  const Result<void> added = report.add("cut", from_hex("1803 0a05 6162"));
  REQUIRE_FALSE(added);
  CHECK(added.error().code() == ErrorCode::truncated);
  CHECK(added.error().place().offset == 2);
  CHECK(Page(report).rows() == Texts{"cut", " size: 3", " name: " + added.error().message()});
}

TEST_CASE("a fault whose row is left out is in a note") {
  Report report(box_type(), {.max_values = 2});
  CHECK_FALSE(report.add("deep", from_hex("1203 0a01 ff")));
  const Page page(report);
  CHECK(page.rows() == Texts{"deep", " boxes[0]"});
  CHECK(contains(page.notes().at(0), "Damaged: deep: byte 4, boxes[0].name"));
}

TEST_CASE("past max_values a record loses its deepest rows, and later records are left out") {
  Report report(box_type(), {.max_values = 5});
  CHECK(report.add("first", from_hex(nested_boxes)));
  CHECK(report.add("not examined", from_hex("ffff")));
  const Page page(report);
  CHECK(page.rows() == Texts{"first", " name: \"a\"", " boxes[0]", "  .boxes[0]", " size: 3"});
  const Texts omissions{"only the first 1 of 2 records are shown; the rest hold 2 bytes",
                        "the tree leaves out the 2 deepest or last values of the record"};
  CHECK(report.omissions() == omissions);
  CHECK(page.notes() ==
        Texts{"Shortened: " + omissions[0] + '.', "Shortened: " + omissions[1] + '.'});
}

TEST_CASE("the hex view of a report has no more than max_bytes") {
  Report report(box_type(), {.max_bytes = 3});
  CHECK(report.add("first", from_hex(nested_boxes)));
  CHECK(Page(report).bytes() == Texts{"CgFh"});
  CHECK(Page(report).rows().size() == 7);
  CHECK(report.omissions() == Texts{"the hex view leaves out some of the bytes"});
}

TEST_CASE("a report keeps to the limits on depth and size") {
  for (const Limits limits : {Limits{.max_depth = 1}, Limits{.max_size = 4}}) {
    Report report(box_type(), {.limits = limits});
    const Result<void> added = report.add("first", from_hex(nested_boxes));
    REQUIRE_FALSE(added);
    CHECK(added.error().code() == ErrorCode::limit_exceeded);
    CHECK(contains(report.html(), added.error().message()));
  }
}

TEST_CASE("a report that was moved from throws") {
  Report report(box_type());
  Report other = std::move(report);
  CHECK(other.add("first", from_hex("1807")));
  // NOLINTNEXTLINE(bugprone-use-after-move,clang-analyzer-cplusplus.Move): that is the test.
  CHECK_THROWS_AS(report.html(), Exception);
}

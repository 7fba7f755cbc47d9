#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "tests/support/kitchen.hpp"

namespace dynmsg::test {
namespace {

static_assert(std::ranges::input_range<RecordReader>);
static_assert(std::ranges::input_range<MessageRange>);
static_assert(std::ranges::input_range<Scan>);

/// It takes the temporary string over.
RecordReader reader_of_hex(std::string_view hex) {
  return RecordReader::from_bytes(from_hex(hex), {.framing = Framing::delimited}).value();
}

TEST_CASE("a loop over a reader ends, and one that is left early loses no record") {
  RecordReader reader = reader_of_hex("0161 00 0162 0163");
  std::string seen;
  for (const Record& record : reader) {
    seen += fmt::format("{}:{} ", record.number, record.bytes);
    if (record.number == 2) break;
  }
  CHECK(reader.token().starts_with("dm1d-2-"));
  for (const Record& record : reader) seen += fmt::format("{}:{} ", record.number, record.bytes);
  CHECK(seen == "1:a 2: 3:b 4:c ");
  CHECK((reader.begin() == RecordReader::end()));
  CHECK((reader_of_hex("").begin() == RecordReader::end()));
}

TEST_CASE("a loop may keep the messages, or assign to them, even those of a temporary reader") {
  std::vector<DynamicMessage> kept;
  for (auto& message : reader_of_hex("020801 00 020803").messages(kitchen("Open"))) {
    kept.push_back(std::move(message));
    if (kept.size() == 2) message = DynamicMessage(kitchen("Closed"));
  }
  REQUIRE(kept.size() == 3);
  CHECK(fmt::format("{}|{}|{}", kept[0], kept[1], kept[2]) == "count: 1||count: 3");
}

TEST_CASE("a loop throws a fault after the records before it, and the next goes on if it can") {
  RecordReader reader = reader_of_hex("020801 0108 020803 05");
  std::string seen;
  const auto loop = [&] {
    for (auto& message : reader.messages(kitchen("Open"))) seen += to_line(message) + ';';
  };
  CHECK(thrown_by(loop).starts_with("record 2, "));
  CHECK(thrown_by(loop).starts_with("record 4, "));
  CHECK(seen == "count: 1;count: 3;");
  CHECK(thrown_by([&] { static_cast<void>(reader.begin()); }).starts_with("record 4, "));
}

TEST_CASE("a loop over a scan gives the records of all its inputs") {
  const auto books = source_path("tools/samples/books.jsonl");
  std::string seen;
  for (const ScanRecord& record : Scan::open({{books}, {books}}, {.skip = 2}).value()) {
    seen += fmt::format("{}:{} ", record.input, record.number);
  }
  CHECK(seen == "0:3 1:1 1:2 1:3 ");
}

}  // namespace
}  // namespace dynmsg::test

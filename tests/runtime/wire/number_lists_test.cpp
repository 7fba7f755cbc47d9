#include <random>

#include <dynmsg/dynmsg.hpp>

#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"

namespace dynmsg::test {
namespace {

std::string varint(std::uint64_t value) {
  std::string bytes;
  for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
  return bytes += static_cast<char>(value);
}

std::string packed(int number, const std::string& run) {
  return varint(number << 3 | 2) + varint(run.size()) + run;
}

MessageType lists() {
  static const Schema schema = schema_of(R"(
      syntax = "proto3";
      message Lists {
        repeated uint64 wide = 1;
        repeated uint32 narrow = 2;
        repeated sint64 folded = 3;
        repeated bool flags = 4;
      })");
  return schema.message("Lists").value();
}

}  // namespace

TEST_CASE("packed varints of every length are read in lists of every length") {
  std::mt19937_64 random(7);
  std::vector<std::uint64_t> numbers;
  std::string run;
  while (numbers.size() < 300) {
    run += varint(numbers.emplace_back(random() >> (random() % 64)));
    if (numbers.size() % 50 == 0) run += varint(numbers.emplace_back(std::uint64_t{1} << 63));
    const DynamicMessage message =
        lists().parse(packed(1, run) + packed(2, run) + packed(3, run) + packed(4, run)).value();
    for (const Field field : message.type().fields()) {
      REQUIRE(message.list(field).size() == numbers.size());
    }
    bool all_right = true;
    for (std::size_t index = 0; const std::uint64_t number : numbers) {
      const auto half = static_cast<std::int64_t>(number / 2);
      all_right = all_right && message.list("wide")[index] == number &&
                  message.list("narrow")[index] == number % (std::uint64_t{1} << 32) &&
                  message.list("folded")[index] == (number % 2 == 0 ? half : -half - 1) &&
                  message.list("flags")[index] == (number != 0);
      ++index;
    }
    REQUIRE(all_right);
  }
}

TEST_CASE("a packed varint of eleven bytes, or a cut one, is refused wherever it stands") {
  for (std::size_t before = 0; before < 140; ++before) {
    const std::string start(before, '\x01');
    const std::string rest(100, '\x02');
    const auto with_continued = [&](std::size_t count) {
      return lists().parse(packed(1, std::string(start).append(count, '\x80').append(rest)));
    };
    CHECK(with_continued(9));
    const auto too_long = with_continued(10);
    CHECK(too_long.error().place().offset == 2 + (before + 110 >= 128 ? 1 : 0) + before);
    for (const int number : {1, 2, 3, 4}) {
      CHECK_FALSE(lists().parse(packed(number, start + '\x80') + packed(1, "\x01")));
    }
  }
}

}  // namespace dynmsg::test

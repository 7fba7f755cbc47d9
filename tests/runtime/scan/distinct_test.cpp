#include <dynmsg/distinct.hpp>

#include "tests/support/kitchen.hpp"

namespace dynmsg::test {
namespace {

TEST_CASE("equal messages are duplicates whatever their bytes") {
  DistinctRecords seen;
  CHECK(seen.insert(parsed("Open", "0801 120161")).value());
  CHECK(!seen.insert(parsed("Open", "120161 0802 0801")).value());
  CHECK(
      !seen.insert(parsed("Open", "0801 120161 f80701"), {.ignore_unknown_fields = true}).value());
  CHECK(seen.insert(parsed("Open", "0801 120161 f80701")).value());
  CHECK(seen.insert(parsed("Open", "")).value());
  CHECK(!seen.insert_canonical("").value());
  CHECK(seen.size() == 3);
}

TEST_CASE("records that have left memory are still known") {
  DistinctRecords seen;
  const std::string padding(100'000, 'x');
  for (const bool is_new : {true, false}) {
    for (int number = 0; number < 400; ++number) {
      REQUIRE(seen.insert_canonical(padding + std::to_string(number)).value() == is_new);
    }
  }
  CHECK(seen.size() == 400);
}

}  // namespace
}  // namespace dynmsg::test

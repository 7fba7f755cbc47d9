#include <chrono>
#include <limits>
#include <string>

#include "tests/support/kitchen.hpp"

namespace dynmsg::test {
namespace {

using namespace std::chrono;

DynamicMessage time_message(std::string_view name, std::string_view text = "") {
  static const Schema schema = schema_of(R"(
      syntax = "proto3";
      import "google/protobuf/duration.proto";
      import "google/protobuf/timestamp.proto";)");
  return from_text(schema.message(name).value(), text).value();
}

template <class Unit>
std::string as_timestamp(sys_time<Unit> time) {
  DynamicMessage message = time_message("Timestamp", "seconds: 7 nanos: 7");
  const Result<void> done = set_timestamp(message, time);
  if (!done) CHECK(to_line(message) == "seconds: 7 nanos: 7");
  return done ? to_json(message).value() : "refused";
}

template <class Unit>
std::string as_duration(Unit span) {
  DynamicMessage message = time_message("Duration");
  return set_duration(message, span) ? to_line(message) : "refused";
}

TEST_CASE("a time point becomes a Timestamp, whose nanos count forward") {
  CHECK(as_timestamp(sys_days(year(2024) / 2 / 29) + 90min + 5ms) ==
        R"("2024-02-29T01:30:00.005Z")");
  CHECK(as_timestamp(sys_time<nanoseconds>(-1ns)) == R"("1969-12-31T23:59:59.999999999Z")");
  CHECK(as_timestamp(sys_days(year(1) / 1 / 1)) == R"("0001-01-01T00:00:00Z")");
  CHECK(as_timestamp(sys_days(year(1) / 1 / 1) - 1us) == "refused");
  CHECK(as_timestamp(sys_days(year(10000) / 1 / 1) - 1us) == R"("9999-12-31T23:59:59.999999Z")");
  CHECK(as_timestamp(sys_days(year(10000) / 1 / 1)) == "refused");
  CHECK(as_timestamp(sys_time<hours>::max()) == "refused");
}

TEST_CASE("a duration becomes a Duration, whose two fields have one sign") {
  CHECK(as_duration(-1500ms) == "seconds: -1 nanos: -500000000");
  CHECK(as_duration(duration<double>(0.3)) == "nanos: 300000000");
  CHECK(as_duration(duration<long, std::pico>(-1999)) == "nanos: -1");
  CHECK(as_duration(315'576'000'000s) == "seconds: 315576000000");
  CHECK(as_duration(315'576'000'001s) == "refused");
  CHECK(as_duration(duration<std::uint64_t>::max()) == "refused");
  CHECK(as_duration(duration<double>(std::numeric_limits<double>::quiet_NaN())) == "refused");
}

TEST_CASE("reading rounds to the unit, and refuses what is invalid or does not fit") {
  const DynamicMessage before_epoch = time_message("Timestamp", "seconds: -1 nanos: 999999999");
  CHECK(to_time_point(before_epoch)->time_since_epoch().count() == -1);
  CHECK(to_time_point<seconds>(before_epoch)->time_since_epoch().count() == -1);
  const DynamicMessage late = time_message("Timestamp", "seconds: 253402300799");
  CHECK(to_time_point(late).error().code() == ErrorCode::out_of_range);
  CHECK(to_time_point<microseconds>(late)->time_since_epoch().count() == 253'402'300'799'000'000);

  const DynamicMessage negative = time_message("Duration", "seconds: -1 nanos: -500000000");
  CHECK(to_duration(negative)->count() == -1'500'000'000);
  CHECK(to_duration<seconds>(negative)->count() == -1);
  CHECK(to_duration<duration<double>>(negative)->count() == -1.5);
  CHECK(!to_duration<duration<std::uint64_t>>(negative));
  CHECK(to_duration(time_message("Duration", "nanos: -1"))->count() == -1);

  for (const char* text : {"nanos: -1", "nanos: 1000000000", "seconds: 253402300800"}) {
    CHECK(!to_time_point<seconds>(time_message("Timestamp", text)));
  }
  for (const char* text : {"seconds: 1 nanos: -1", "seconds: -1 nanos: 1", "nanos: -1000000000"}) {
    CHECK(!to_duration(time_message("Duration", text)));
  }
  CHECK_THROWS_AS(to_duration(late), Exception);
}

}  // namespace
}  // namespace dynmsg::test

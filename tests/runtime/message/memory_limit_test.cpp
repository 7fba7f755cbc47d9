#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include <dynmsg/dynmsg.hpp>

#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"

namespace dynmsg::test {
namespace {

MessageType tree_type() {
  return schema_of(R"(syntax = "proto3"; import "google/protobuf/any.proto";
      message Tree { repeated Tree parts = 1; map<int32, string> names = 2;
                     google.protobuf.Any any = 3; })")
      .message("Tree")
      .value();
}

/// With an `Any` whose payload has as many parts.
DynamicMessage tree_of(const MessageType& type, int parts) {
  std::string text;
  for (int at = 0; at < parts; ++at) {
    text += fmt::format("parts {{}} names {{ key: {} value: 'name' }} ", at);
  }
  return from_text(type, fmt::format("{0} any {{ [a/Tree] {{ {0} }} }}", text)).value();
}

/// The lowest limit under which `fits`, by bisection.
std::size_t least_memory(const std::function<bool(const Limits&)>& fits) {
  std::size_t low = 1;
  std::size_t high = 1 << 20;
  REQUIRE_FALSE(fits({.max_memory = low}));
  REQUIRE(fits({.max_memory = high}));
  while (high - low > 1) {
    const std::size_t middle = (low + high) / 2;
    (fits({.max_memory = middle}) ? high : low) = middle;
  }
  return high;
}

}  // namespace

TEST_CASE("the memory limit does not depend on what the message held before") {
  const MessageType type = tree_type();
  const DynamicMessage wanted = tree_of(type, GENERATE(1, 40));
  const Format format = GENERATE(Format::binpb, Format::json, Format::txtpb);
  const std::string input = encode(wanted, format).value();
  const auto read = [&](DynamicMessage& message, const Limits& limits) {
    const Result<void> done = decode(message, input, format, {.limits = limits});
    if (!done) REQUIRE(done.error().code() == ErrorCode::limit_exceeded);
    return done && message == wanted;
  };
  const std::size_t needed = least_memory([&](const Limits& limits) {
    DynamicMessage fresh(type);
    return read(fresh, limits);
  });
  if (format == Format::binpb) {
    CHECK(needed == least_memory([&](const Limits& limits) {
            return type.parse(input, {.limits = limits}).has_value();
          }));
  }

  for (const int earlier_parts : {3, 20, 35, 1000}) {
    const DynamicMessage earlier = tree_of(type, earlier_parts);
    const std::string bytes = earlier.serialize().value();
    const std::vector<std::function<void(DynamicMessage&)>> histories{
        [&](DynamicMessage& message) { message.parse(bytes).value(); },
        [&](DynamicMessage& message) { message = type.parse(bytes).value(); },
        [&](DynamicMessage& message) { REQUIRE_FALSE(message.parse(bytes + "\x0a")); },
        [&](DynamicMessage& message) {
          message.merge(earlier);
          message.clear("parts");
        }};
    for (const auto& history : histories) {
      for (const std::size_t limit : {needed - 1, needed}) {
        CAPTURE(earlier_parts, &history - histories.data(), limit);
        DynamicMessage message(type);
        history(message);
        CHECK(read(message, {.max_memory = limit}) == (limit == needed));
        CHECK(read(message, {.max_memory = limit}) == (limit == needed));
      }
    }
  }
}

TEST_CASE("the memory limit of a payload does not depend on the message around it") {
  const MessageType type = tree_type();
  const DynamicMessage fresh = tree_of(type, 40);
  DynamicMessage reused = tree_of(type, 1000);
  reused.parse(fresh.serialize().value()).value();
  const auto to_unpack = [](const DynamicMessage& message) {
    return least_memory([&](const Limits& limits) {
      return unpack_any(message.get<MessageView>("any"), {.limits = limits}).has_value();
    });
  };
  const auto to_print = [](const DynamicMessage& message) {
    return least_memory(
        [&](const Limits& limits) { return to_json(message, {.limits = limits}).has_value(); });
  };
  CHECK(to_unpack(reused) == to_unpack(fresh));
  CHECK(to_print(reused) == to_print(fresh));
}

TEST_CASE("a parse's memory limit does not bind later edits") {
  DynamicMessage message = tree_of(tree_type(), 100);
  message.parse("", {.limits = {.max_memory = 64}}).value();
  message.merge(tree_of(message.type(), 200));
  CHECK(message.list("parts").size() == 200);
}

}  // namespace dynmsg::test

// What the fuzzers have found.

#include <dynmsg/explain.hpp>

#include "tests/support/kitchen.hpp"

namespace dynmsg::test {

// Under AddressSanitizer, this catches a copy between ranges that overlap.
TEST_CASE("a short packed list may end the input, right before the block that it is copied to") {
  for (std::size_t padding = 0; padding < 16; ++padding) {
    const std::string label = "12" + to_hex(std::string(1, static_cast<char>(padding))) +
                              to_hex(std::string(padding, 'a'));
    const DynamicMessage message = parsed("Open", label + "820104 0000c03f");
    REQUIRE(message.list("samples").size() == 1);
    CHECK(message.list("samples")[0].as<float>() == 1.5F);
  }
}

TEST_CASE("only the first message of a MessageSet item is explained as the extension") {
  // The second, at byte 7, is a tag without its value.
  const std::string bytes = from_hex("0b 100a 1a020800 1a0108 0c");
  REQUIRE(kitchen("Set").parse(bytes));
  std::vector<std::uint64_t> known;
  CHECK(explain(bytes, kitchen("Set"), [&](const Annotation& part) {
    if (part.field) known.push_back(part.offset);
    return true;
  }));
  CHECK(known == std::vector<std::uint64_t>{0, 3, 5});
}

TEST_CASE("a MessageSet item is one level to explain, as it is to the parser") {
  const auto within = [](std::size_t levels, std::string_view hex) {
    const Limits limits{.max_depth = levels};
    const auto go_on = [](const Annotation& /*part*/) { return true; };
    const bool parses = kitchen("Set").parse(from_hex(hex), {.limits = limits}).has_value();
    CHECK(explain(from_hex(hex), kitchen("Set"), go_on, {.limits = limits}).has_value() == parses);
    return parses;
  };
  CHECK(within(1, "0b 100a 1a020800 0c"));
  // A known group in the message, an unknown one there, and a stray one beside it.
  for (const char* hex : {"0b 100a 1a022324 0c", "0b 100a 1a022b2c 0c", "0b 100a 1a00 2b2c 0c"}) {
    CHECK_FALSE(within(1, hex));
    CHECK(within(2, hex));
  }
}

TEST_CASE("an unknown value is not guessed to be a message whose groups pass the depth limit") {
  const auto content_within = [](std::size_t levels) {
    Content outermost = Content::damage;
    const auto note = [&](const Annotation& part) {
      if (part.depth == 0) outermost = part.content;
      return true;
    };
    CHECK(explain(from_hex("fa0104 0b 0801 0c"), kitchen("Open"), note,
                  {.limits = {.max_depth = levels}}));
    return outermost;
  };
  CHECK(content_within(1) != Content::message);
  CHECK(content_within(2) == Content::message);
}

}  // namespace dynmsg::test

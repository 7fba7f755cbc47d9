// Bytes into a message that has content, and out of it into a caller's buffer.

#include <array>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "tests/agreement/generate.hpp"
#include "tests/support/kitchen.hpp"
#include "tests/support/seeds.hpp"

namespace dynmsg::test {
namespace {

TEST_CASE("merged bytes replace a value by zero, and a oneof's member that they come back to") {
  DynamicMessage message =
      from_text(kitchen("Open"), "count: 1 child { count: 2 flag: true } picked { count: 3 }")
          .value();
  const auto child = message.get<MessageView>("child");
  message.merge_from_bytes(from_hex("0800 22020800 5001 6200 2a0105")).value();
  CHECK(to_line(message) == "child { flag: true } numbers: 5 picked { }");
  CHECK(child.has("flag"));
}

TEST_CASE("merging bytes changes nothing if it fails, and may read the message's own") {
  DynamicMessage message = parsed("Open", "0801");
  CHECK(message.merge_from_bytes(from_hex("0800 1205")).error().code() == ErrorCode::truncated);
  CHECK(!message.merge_from_bytes(from_hex("0800 22022200"), {.max_depth = 1}));
  CHECK(hex_of(message) == "0801");
  message.set("blob", from_hex("1a00 0800 1203 616263"));
  message.merge_from_bytes(message.get<std::string_view>("blob")).value();
  CHECK(to_line(message) == R"(label: "abc")");
}

TEST_CASE("on random messages, merging bytes is parsing them after the message's own") {
  for (std::uint64_t seed = 0; seed < random_seeds(); ++seed) {
    Dice dice(seed);
    const std::string set = random_schema(dice);
    Peer peer(set);
    const Schema schema = Schema::from_bytes(set).value();
    for (int round = 0; round < 12; ++round) {
      INFO(fmt::format("seed {}, round {}", seed, round));
      const MessageType type = schema.message(random_type_name(dice)).value();
      const std::string first = random_message(dice, peer.type(type.full_name()));
      const std::string second = random_message(dice, peer.type(type.full_name()));
      DynamicMessage message = type.parse(first, {.allow_partial = true}).value();
      message.merge_from_bytes(second).value();
      REQUIRE(to_hex(message.canonical_bytes()) ==
              to_hex(type.parse(first + second, {.allow_partial = true})->canonical_bytes()));
    }
  }
}

TEST_CASE("a message is serialized into a buffer that it fits, and otherwise not at all") {
  DynamicMessage message = parsed("Open", "0801 120161");
  std::array<char, 6> exact{'.', '.', '.', '.', '.', '.'};
  const auto too_small = message.serialize_into(std::span(exact).first(4));
  CHECK(too_small.error().message() == "the message takes 5 bytes, but the buffer has 4");
  CHECK(std::string_view(exact.data(), 6) == "......");
  CHECK(message.serialize_into(std::span(exact).first(5)).value() == 5);
  CHECK(to_hex({exact.data(), 6}) == "08011201612e");
  CHECK(DynamicMessage(kitchen("Open")).serialize_into(std::span<std::byte>()).value() == 0);
  CHECK(DynamicMessage(kitchen("Strict")).serialize_into(exact).error().code() ==
        ErrorCode::missing_required);

  message.set("blob", std::string(100'000, 'x'));
  for (int number = 0; number < 20'000; ++number) message.mutable_list("numbers").add(number);
  std::vector<std::uint8_t> large(message.serialized_size());
  CHECK(message.serialize_into(large).value() == large.size());
  CHECK((std::string(large.begin(), large.end()) == message.serialize().value()));
}

TEST_CASE("an unknown field can be added only if parsing would keep it as one") {
  DynamicMessage message(kitchen("Closed"));
  message.add_unknown_field({9, WireType::varint, 150});
  message.add_unknown_field({9, WireType::fixed32, 1});
  message.add_unknown_field({10, WireType::length_delimited, 0, "ab"});
  message.add_unknown_field({11, WireType::group, 0, "\x08\x01"});
  message.add_unknown_field({1, WireType::varint, 7});   // Not in the closed enum.
  message.add_unknown_field({3, WireType::fixed64, 2});  // A string's number.
  message.add_unknown_field(message.unknown_fields()[2]);
  const std::string expected =
      to_hex(from_hex("489601 4d01000000 52026162 5b08015c 0807 190200000000000000 52026162"));
  CHECK(hex_of(message) == expected);
  for (const UnknownField& refused : std::vector<UnknownField>{
           {0},
           {-1},
           {1 << 29},
           {1, WireType::varint, 1},
           {2, WireType::length_delimited, 0, "\x01\x07"},
           {3, WireType::length_delimited, 0, "a"},
           {9, WireType::fixed32, std::uint64_t{1} << 32},
           {9, WireType::varint, 0, "stray"},
           {9, WireType::group, 0, "\x08"},
           {9, WireType::group, 0, "\x4c\x4b"},
           {9, static_cast<WireType>(4)},
       }) {
    CHECK_THROWS_AS(message.add_unknown_field(refused), Exception);
  }
  CHECK(hex_of(message) == expected);
  DynamicMessage open(kitchen("Open"));
  CHECK_THROWS_AS(open.add_unknown_field({1, WireType::varint, 0}), Exception);
}

TEST_CASE("nothing is borrowed from a temporary string") {
  const auto bytes = [] { return from_hex("1a8040") + std::string(8192, 'x'); };
  const auto borrows_from = [](const std::string& input, const DynamicMessage& message) {
    return message.get<std::string_view>("blob").data() == input.data() + 3;
  };
  ParseOptions options;
  options.borrow = true;
  const std::string input = bytes();
  const auto as_temporary = [&]() -> const std::string&& {
    return static_cast<const std::string&&>(input);
  };
  CHECK(borrows_from(input, kitchen("Open").parse(input, options).value()));
  CHECK(!borrows_from(input, kitchen("Open").parse(as_temporary(), options).value()));
  DynamicMessage message(kitchen("Open"));
  message.parse(as_temporary(), options).value();
  CHECK(!borrows_from(input, message));
  Projection::compile(kitchen("Open"), {"blob"})->parse(as_temporary(), message, options).value();
  CHECK(!borrows_from(input, message));
  CHECK(message.get<std::string_view>("blob").size() == 8192);
}

}  // namespace
}  // namespace dynmsg::test

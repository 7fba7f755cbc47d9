#include <map>
#include <unordered_set>

#include <dynmsg/dynmsg.hpp>

#include "tests/agreement/generate.hpp"
#include "tests/agreement/verdict.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/support/seeds.hpp"

namespace dynmsg::test {
namespace {

constexpr ParseOptions partial{.allow_partial = true};

/// One random schema, loaded by both sides.
struct Trial {
  explicit Trial(std::uint64_t seed)
      : dice(seed),
        set(random_schema(dice)),
        peer(set),
        name(random_type_name(dice)),
        descriptor(peer.type(name)),
        type(Schema::from_bytes(set).value().message(name).value()) {}

  std::string message(int depth = 3) { return random_message(dice, descriptor, depth); }
  /// What canonical bytes must be for this input.
  std::string expected(std::string_view bytes) {
    const auto parsed = peer.parse(descriptor, bytes);
    REQUIRE(parsed != nullptr);
    return reference_canonical(*parsed);
  }

  QuietPeer quiet;
  Dice dice;
  std::string set;
  Peer peer;
  std::string name;
  const pb::Descriptor& descriptor;
  MessageType type;
};

std::string bytes_of(MessageArg message) {
  return message.serialize({.allow_partial = true}).value();
}

}  // namespace

TEST_CASE("random messages read and write as in libprotobuf") {
  for (std::uint64_t seed = 0; seed < random_seeds(); ++seed) {
    Trial trial(seed);
    DynamicMessage reused(trial.type);
    for (int round = 0; round < 20; ++round) {
      CAPTURE(seed, round);
      const std::string input = trial.message();
      const std::string expected = trial.expected(input);
      reused.parse(input, {.allow_partial = true, .borrow = round % 2 == 0}).value();
      REQUIRE(reused.canonical_bytes() == expected);
      REQUIRE(trial.expected(bytes_of(reused)) == expected);
      REQUIRE(reused.serialized_size() == bytes_of(reused).size());
      REQUIRE(DynamicMessage(reused).canonical_bytes() == expected);

      const bool complete = trial.peer.parse(trial.descriptor, expected)->IsInitialized();
      REQUIRE(reused.missing_required().empty() == complete);
      REQUIRE(reused.serialize().has_value() == complete);
      REQUIRE(trial.type.parse(input).has_value() == complete);
    }
  }
}

TEST_CASE("damaged messages are accepted or refused as in libprotobuf, and refusals are located") {
  std::map<Verdict, std::size_t> counts;
  for (std::uint64_t seed = 0; seed < random_seeds(); ++seed) {
    Trial trial(seed);
    for (int round = 0; round < 50; ++round) {
      const std::string input = mutated(trial.dice, trial.message(2));
      const Result<DynamicMessage> ours = trial.type.parse(input, partial);
      CAPTURE(seed, round, trial.name, to_hex(input), ours ? "" : ours.error().to_string());
      const Verdict verdict = judge(trial.peer, trial.descriptor, input, ours);
      REQUIRE(verdict != Verdict::disagreement);
      if (!ours) REQUIRE(ours.error().place().offset.value_or(SIZE_MAX) < input.size());
      ++counts[verdict];
    }
  }
  fmt::print("damaged messages: {} read alike, {} refused by both, {} differ on purpose\n",
             counts[Verdict::both_read], counts[Verdict::both_refuse], counts[Verdict::deliberate]);
  CHECK(counts[Verdict::both_read] > random_seeds());
  CHECK(counts[Verdict::both_refuse] > random_seeds());
  CHECK(counts[Verdict::deliberate] < random_seeds());
}

TEST_CASE("each deliberate difference from libprotobuf reads as documented") {
  const Schema schema = schema_of(R"(
      syntax = "proto2";
      enum E { A = 0; }
      message M { optional int32 a = 1; map<int32, E> m = 2; }
      message Set { option message_set_wire_format = true; extensions 4 to max; }
      extend Set { optional M item = 4; })");
  const auto text_of = [&](const char* name, std::string_view hex) {
    const Result<DynamicMessage> read = schema.message(name)->parse(from_hex(hex));
    return read ? to_text(*read, {.single_line = true}).value() : read.error().message();
  };
  CHECK(text_of("M", "8880808010 01") == "invalid field number 536870913");
  CHECK(text_of("M", "1204 0801 1007") == "2 { 1: 1 2: 7 }");
  CHECK(text_of("Set", "0b 1000 1a00 0c") == R"(1 < 2: 0 3: "" >)");
  CHECK(text_of("Set", "0b 1004 0c") == "1 < 2: 4 >");
  CHECK(text_of("Set", "0b 1004 1a020801 2807 0c") == "[item] { a: 1 } 1 < 5: 7 >");
  CHECK(text_of("Set", "0b 900004 1a020801 0c") == "[item] { a: 1 }");
}

TEST_CASE("nesting is refused from the same depth on as in libprotobuf") {
  std::size_t tried = 0;
  for (std::uint64_t seed = 0; seed < random_seeds(); ++seed) {
    Trial trial(seed);
    for (const int depth : {100, 101}) {
      CAPTURE(seed, depth);
      const std::optional<std::string> input = random_chain(trial.dice, trial.descriptor, depth);
      if (!input) continue;
      ++tried;
      REQUIRE(judge(trial.peer, trial.descriptor, *input, trial.type.parse(*input, partial)) ==
              (depth == 100 ? Verdict::both_read : Verdict::both_refuse));
    }
  }
  CHECK(tried > random_seeds());
}

TEST_CASE("a schema in edition 2023 reads as its proto2 and proto3 original does in libprotobuf") {
  for (std::uint64_t seed = 0; seed < random_seeds(); ++seed) {
    CAPTURE(seed);
    Trial trial(seed);
    const MessageType twin = Schema::from_bytes(as_edition(trial.set))->message(trial.name).value();
    REQUIRE(twin.file().edition() == "2023");
    REQUIRE(twin == trial.type);
    const std::string input = trial.message();
    REQUIRE(twin.parse(input, partial)->canonical_bytes() == trial.expected(input));
  }
}

TEST_CASE("equality is an equivalence that canonical bytes decide, across separate loads too") {
  std::size_t unequal_pairs = 0;
  for (std::uint64_t seed = 0; seed < random_seeds(); ++seed) {
    CAPTURE(seed);
    Trial trial(seed);
    const MessageType twin = Schema::from_bytes(redeclared(trial.set))->message(trial.name).value();
    REQUIRE(twin == trial.type);

    std::vector<DynamicMessage> messages;
    std::vector<std::string> expected;
    const std::string base = trial.message();
    for (int variant = 0; variant < 6; ++variant) {
      // One more field makes a near miss, or sometimes no difference.
      const auto& field = *trial.dice.pick(all_fields(trial.descriptor));
      const std::string input = base + random_field(trial.dice, field, 1);
      expected.insert(expected.end(), 3, trial.expected(input));
      messages.push_back(trial.type.parse(input, partial).value());
      messages.push_back(twin.parse(expected.back(), partial).value());
      messages.emplace_back(twin).merge(messages[messages.size() - 3]);
    }
    // Agreeing with string equality on every pair makes it reflexive, symmetric and transitive.
    for (std::size_t left = 0; left < messages.size(); ++left) {
      for (std::size_t right = 0; right < messages.size(); ++right) {
        const bool equal = expected[left] == expected[right];
        unequal_pairs += equal ? 0 : 1;
        REQUIRE((messages[left] == messages[right]) == equal);
        REQUIRE((messages[left].hash() == messages[right].hash()) == equal);
        REQUIRE((messages[left].fingerprint() == messages[right].fingerprint()) == equal);
        REQUIRE((messages[left] == messages[right]) == equal);  // Consistent when asked again.
      }
    }
    REQUIRE(std::unordered_set(messages.begin(), messages.end()).size() ==
            std::unordered_set(expected.begin(), expected.end()).size());
  }
  CHECK(unequal_pairs > 100 * random_seeds());
}

TEST_CASE("merging agrees with libprotobuf, also when a message is merged into itself") {
  for (std::uint64_t seed = 0; seed < random_seeds(); ++seed) {
    CAPTURE(seed);
    Trial trial(seed);
    std::string bytes = trial.expected(trial.message());
    DynamicMessage ours = trial.type.parse(bytes, partial).value();
    for (int round = 0; round < 4; ++round) {
      // Concatenation is merging once neither side spells out a default.
      if (trial.dice.one_in(3)) {
        ours.merge(ours);
        bytes += bytes;
      } else {
        const std::string other = trial.expected(trial.message());
        ours.merge(trial.type.parse(other, partial).value());
        bytes += other;
      }
      bytes = trial.expected(bytes);
      REQUIRE(ours.canonical_bytes() == bytes);
    }
  }
}

TEST_CASE("a message rebuilt through getters and setters is equal, whatever it held before") {
  for (std::uint64_t seed = 0; seed < random_seeds(); ++seed) {
    CAPTURE(seed);
    Trial trial(seed);
    DynamicMessage edited = trial.type.parse(trial.message(), partial).value();
    edited.discard_unknown_fields();
    for (int round = 0; round < 10; ++round) {
      const std::string input = trial.message();
      DynamicMessage wanted = trial.type.parse(input, partial).value();
      wanted.discard_unknown_fields();
      for (const Field field : trial.type.fields()) {
        if (wanted.has(field)) {
          edited.set(field, wanted.get(field));
          edited.set(field, edited.get(field));
        } else {
          edited.clear(field);
        }
      }
      REQUIRE(edited.canonical_bytes() ==
              reference_canonical(*trial.peer.parse(trial.descriptor, input), false));
    }
  }
}

TEST_CASE("the text of a random message reads back equal") {
  for (std::uint64_t seed = 0; seed < random_seeds(); ++seed) {
    Trial trial(seed);
    for (int round = 0; round < 5; ++round) {
      CAPTURE(seed, round);
      const std::string input = trial.message();
      const std::string text = to_text(trial.type.parse(input, partial).value()).value();
      REQUIRE(from_text(trial.type, text, {.allow_partial = true})->canonical_bytes() ==
              trial.expected(input));
    }
  }
}

}  // namespace dynmsg::test

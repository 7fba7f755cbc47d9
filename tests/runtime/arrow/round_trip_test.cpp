#include <dynmsg/dynmsg.hpp>

#include "tests/agreement/generate.hpp"
#include "tests/agreement/verdict.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/seeds.hpp"

namespace dynmsg::test {

TEST_CASE("random messages that become rows come back equal, unknown fields aside") {
  std::size_t tried = 0;
  std::size_t compared = 0;
  for (std::uint64_t seed = 0; seed < random_seeds(); ++seed) {
    const QuietPeer quiet;
    Dice dice(seed);
    const std::string set = random_schema(dice);
    const std::string name = random_type_name(dice);
    Peer peer(set);
    const MessageType type = Schema::from_bytes(set).value().message(name).value();
    const ArrowOptions options{.time_unit = static_cast<TimeUnit>(3 - seed % 3 / 2),
                               .widen_unsigned = seed % 2 == 0};
    // Few in each stream, since one that Arrow cannot hold ends it.
    for (int round = 0; round < 3; ++round) {
      CAPTURE(seed, round);
      std::vector<DynamicMessage> messages;
      for (int i = 0; i <= round; ++i) {
        const std::string bytes = random_message(dice, peer.type(name));
        messages.push_back(type.parse(bytes, {.allow_partial = true}).value());
      }
      tried += messages.size();
      const auto source = [&, next = 0U](DynamicMessage& message) mutable {
        if (next == messages.size()) return false;
        message = messages[next++];
        return true;
      };
      Result<ArrowArrayStream> rows = to_arrow(source, type, options);
      if (!rows) break;
      std::size_t row = 0;
      const auto compare = [&](MessageView message) {
        REQUIRE(message.equals(messages.at(row++), {.ignore_unknown_fields = true}));
        return Result<void>();
      };
      const Result<void> done = from_arrow(*rows, type, compare, {.allow_partial = true});
      if (done) REQUIRE(row == messages.size());
      if (!done) REQUIRE(done.error().message().starts_with("the Arrow stream failed"));
      compared += row;
    }
  }
  fmt::print("{} of {} random messages became rows\n", compared, tried);
  CHECK(compared > random_seeds());
}

}  // namespace dynmsg::test

#include <string>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tests/agreement/generate.hpp"
#include "tests/runtime/path/projection_law.hpp"
#include "tests/runtime/path/random_path.hpp"
#include "tests/support/kitchen.hpp"
#include "tests/support/seeds.hpp"

namespace dynmsg::test {
namespace {

std::string wire(std::string_view type, std::string_view text) {
  return from_text(kitchen(type), text).value().serialize().value();
}

std::string projected(std::string_view type, const std::vector<std::string>& paths,
                      std::string_view bytes, const ParseOptions& options = {}) {
  DynamicMessage message(kitchen(type));
  const auto read =
      Projection::compile(kitchen(type), paths).value().parse(bytes, message, options);
  return read ? to_line(message) : read.error().to_string();
}

TEST_CASE("a projection reads what its paths name, and nothing else") {
  const std::string bytes = wire("Open", R"(
      count: 1 label: "a" child { count: 2 label: "b" 99: 1 } numbers: [1, 2]
      children { count: 3 label: "c" } children { count: 4 }
      totals { key: "x" value: 5 } totals { key: "y" value: 6 }
      parts { key: -1 value { count: 7 gain: 1 } } parts { key: 2 value { count: 8 gain: 2 } }
      flag: true 99: 2)");
  CHECK(projected("Open", {}, bytes).empty());
  CHECK(projected("Open", {"flag", "label"}, bytes) == R"(label: "a" flag: true)");
  CHECK(projected("Open", {"child.count", "numbers"}, bytes) ==
        "child { count: 2 } numbers: 1 numbers: 2");
  CHECK(projected("Open", {"child.count", "child"}, bytes) ==
        R"(child { count: 2 label: "b" 99: 1 })");
  CHECK(projected("Open", {"children[*].label"}, bytes) ==
        R"(children { label: "c" } children { })");
  CHECK(projected("Open", {R"(totals["y"])", R"(totals["z"])"}, bytes) ==
        R"(totals { key: "y" value: 6 })");
  CHECK(projected("Open", {"parts[-1].count", "parts[2].gain"}, bytes) ==
        "parts { key: -1 value { count: 7 } } parts { key: 2 value { gain: 2 } }");
  CHECK(projected("Open", {"count", "."}, bytes) == to_line(kitchen("Open").parse(bytes).value()));
  CHECK(Projection::compile(kitchen("Open"), {"count", "."})->is_whole());
  CHECK(!Projection::compile(kitchen("Open"), {})->is_whole());
}

TEST_CASE("a projection follows the wire format's rules for fields that come twice") {
  CHECK(projected("Open", {"count"}, from_hex("08 01 08 00")).empty());
  CHECK(projected("Open", {"child.count", "child.label"}, from_hex("22 02 0801 22 03 120161")) ==
        R"(child { count: 1 label: "a" })");
  // A member of the oneof that is skipped still unsets the one that is read.
  CHECK(projected("Open", {"big"}, from_hex("50 01 5a 00")).empty());
  CHECK(projected("Open", {"picked.count"}, from_hex("62 02 0801 50 01 62 00")) == "picked { }");
  // The last key of an entry counts, even after the value.
  CHECK(projected("Open", {R"(totals["b"])"}, from_hex("42 08 0a0161 1005 0a0162")) ==
        R"(totals { key: "b" value: 5 })");
  CHECK(projected("Closed", {"shade", "shades"}, from_hex("08 00 08 07 12 02 07 01")) ==
        "shade: DARK shades: LIGHT");
}

TEST_CASE("a projection checks what it reads, and not what it skips") {
  const std::string bad_text = from_hex("08 01 12 01 ff");
  CHECK(projected("Open", {"count"}, bad_text) == "count: 1");
  CHECK(contains(projected("Open", {"label"}, bad_text), "UTF-8"));
  CHECK(contains(projected("Open", {"count"}, from_hex("08 01 12 05 61")), "only 1 remains"));
  CHECK(projected("Strict", {"items"}, from_hex("12 00")) == "items { }");
  CHECK(contains(projected("Strict", {"."}, from_hex("12 00")), "required"));
}

TEST_CASE("a projection keeps to the limits") {
  const std::string bytes = wire("Open", "child { child { count: 1 } }");
  CHECK(contains(projected("Open", {"child.child.count"}, bytes, {.limits = {.max_depth = 1}}),
                 "child.child"));
  CHECK(projected("Open", {"count"}, bytes, {.limits = {.max_size = 3}}) ==
        kitchen("Open").parse(bytes, {.limits = {.max_size = 3}}).error().to_string());
  const std::string large = wire("Open", "count: 1 blob: '" + std::string(100'000, 'x') + "'");
  const ParseOptions small{.limits = {.max_memory = 10'000}};
  CHECK(contains(projected("Open", {"blob"}, large, small), "memory"));
  CHECK(projected("Open", {"count"}, large, small) == "count: 1");
}

TEST_CASE("a projection refuses a wrong path or message, and reads a message's own bytes") {
  CHECK(Projection::compile(kitchen("Open"), {"count", "cuont"}).error().code() ==
        ErrorCode::not_found);
  const Projection projection = Projection::compile(kitchen("Open"), {"label"}).value();
  DynamicMessage other(kitchen("Closed"));
  CHECK(contains(thrown_by([&] { projection.parse("", other).value(); }), "is for Open"));

  DynamicMessage message(kitchen_schema().message("Open").value());
  message.set("blob", wire("Open", "count: 1 label: 'inner'"));
  projection.parse(message.get<std::string_view>("blob"), message).value();
  CHECK(to_line(message) == R"(label: "inner")");
}

TEST_CASE("on random messages, each path selects what it does after a full parse") {
  for (std::uint64_t seed = 0; seed < random_seeds(); ++seed) {
    Dice dice(seed);
    const std::string set = random_schema(dice);
    Peer peer(set);
    const Schema schema = Schema::from_bytes(set).value();
    for (int round = 0; round < 12; ++round) {
      const MessageType type = schema.message(random_type_name(dice)).value();
      const std::string first = random_message(dice, peer.type(type.full_name()));
      const std::string second = random_message(dice, peer.type(type.full_name()));
      DynamicMessage message = type.parse(first, {.allow_partial = true}).value();
      std::vector<std::string> paths(1 + dice.below(5));
      for (std::string& path : paths) path = random_path(dice, message);
      const Projection projection = Projection::compile(type, paths).value();
      const std::string merged = first + second;
      for (const std::string& bytes : {first, merged, second + merged, mutated(dice, first)}) {
        INFO(fmt::format("seed {}, round {}: {}", seed, round, fmt::join(paths, " ")));
        // Of the exact size, so that a sanitizer sees a read past the end.
        const std::vector<char> exact(bytes.begin(), bytes.end());
        const ParseOptions options{.borrow = dice.one_in(2),
                                   .limits = {.max_depth = dice.one_in(4) ? 2U : 100U}};
        const std::string broken =
            broken_projection_rule(projection, {exact.data(), exact.size()}, message, options);
        INFO(broken);
        REQUIRE(broken.empty());
      }
    }
  }
}

}  // namespace
}  // namespace dynmsg::test

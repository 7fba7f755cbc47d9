#include <algorithm>
#include <array>
#include <atomic>
#include <set>
#include <thread>

#include "tests/support/kitchen.hpp"

namespace dynmsg::test {
namespace {

/// Whether the two are equal, after checking that all four measures agree.
bool lawfully_equal(MessageArg left, MessageArg right, const CompareOptions& options = {}) {
  const bool equal = left.equals(right, options);
  CHECK(right.equals(left, options) == equal);
  CHECK((left.canonical_bytes(options) == right.canonical_bytes(options)) == equal);
  CHECK((left.fingerprint(options) == right.fingerprint(options)) == equal);
  CHECK((left.hash(options) == right.hash(options)) == equal);
  return equal;
}

DynamicMessage with_any(std::string_view url, std::string_view payload) {
  DynamicMessage message(kitchen("Open"));
  message.mutable_message("extra").set("type_url", url);
  message.mutable_message("extra").set("value", payload);
  return message;
}

}  // namespace

TEST_CASE("canonical bytes and the fingerprint of version 1 never change") {
  // The expected values are from an implementation over Python protobuf.
  DynamicMessage args(Schema::bundled()->message("org.nd4j.ir.TransformerArgs").value());
  args.set("key", "perm");
  MessageRef argument = args.mutable_list("transformerArgs").add_message();
  argument.set("int64Value", -1);
  argument.set("name", "axis");
  CHECK(to_hex(args.canonical_bytes()) == "0a047065726d12110a046178697328ffffffffffffffffff01");
  CHECK(fmt::format("{}", args.fingerprint()) == "fe800c3d367c0180fe16026b9d495c58");
}

TEST_CASE("unknown fields stand by number, after the known field, by wire type, in shortest form") {
  CHECK(to_hex(parsed("Open", "1801 0d00000000 0a8000 120161 0801 a306 1001 088100 a406")
                   .canonical_bytes()) ==
        "0801"
        "0a00"
        "0d00000000"
        "120161"
        "1801"
        "a30608011001a406");
}

TEST_CASE("NaNs are equal in lists too, and zeros of two signs are not") {
  CHECK(lawfully_equal(parsed("Open", "820104 0100c07f"), parsed("Open", "820104 0000c0ff")));
  CHECK_FALSE(lawfully_equal(parsed("Open", "820104 0000807f"), parsed("Open", "820104 0000c07f")));
  CHECK_FALSE(lawfully_equal(parsed("Open", "820104 00000080"), parsed("Open", "820104 00000000")));
}

TEST_CASE("messages of types that differ are unequal, whatever their bytes") {
  const auto empty = [](std::string_view inner) {
    return DynamicMessage(
        *schema_of(
             fmt::format("syntax = 'proto3'; message A {{ B b = 1; }} message B {{ {} }}", inner))
             .message("A"));
  };
  CHECK(empty("int32 x = 1;") == empty("/* a comment */ int32 x = 1;"));
  CHECK(empty("int32 x = 1;") != empty("int64 x = 1;"));
}

TEST_CASE("ignoring unknown fields reaches every depth") {
  const DynamicMessage left = parsed("Open", "a00601 4a07 0801 1203 a00602");
  const DynamicMessage right = parsed("Open", "4a04 0801 1200");
  CHECK_FALSE(lawfully_equal(left, right));
  CHECK(lawfully_equal(left, right, {.ignore_unknown_fields = true}));
}

TEST_CASE("unpacking Any compares payloads that resolve and parse, and URLs as written") {
  const CompareOptions unpack{.unpack_any = true};
  const std::string ordered = from_hex("0801 120161");
  const std::string swapped = from_hex("120161 0801");
  CHECK_FALSE(lawfully_equal(with_any("a/Open", ordered), with_any("a/Open", swapped)));
  CHECK(lawfully_equal(with_any("a/Open", ordered), with_any("a/Open", swapped), unpack));
  CHECK(lawfully_equal(with_any("a/Open", from_hex("0800")), with_any("a/Open", ""), unpack));
  CHECK_FALSE(lawfully_equal(with_any("a/Open", ordered), with_any("b/Open", ordered), unpack));
  CHECK_FALSE(lawfully_equal(with_any("a/Gone", ordered), with_any("a/Gone", swapped), unpack));
  CHECK_FALSE(lawfully_equal(with_any("a/Open", ordered + "\x08"),
                             with_any("a/Open", swapped + "\x08"), unpack));
  CHECK(lawfully_equal(with_any("a/Open", ordered + from_hex("a00601")),
                       with_any("a/Open", swapped),
                       {.ignore_unknown_fields = true, .unpack_any = true}));
}

TEST_CASE("unpacking stops below 100 nested Anys") {
  const auto wrapped = [](std::string_view hex, int times) {
    DynamicMessage message = with_any("a/Open", from_hex(hex));
    while (--times > 0) message = with_any("a/Open", message.serialize().value());
    return message;
  };
  CHECK(lawfully_equal(wrapped("0800", 100), wrapped("", 100), {.unpack_any = true}));
  CHECK_FALSE(lawfully_equal(wrapped("0800", 101), wrapped("", 101), {.unpack_any = true}));
}

TEST_CASE("equality, hash, fingerprint, copy and merge work at any depth") {
  constexpr int depth = 60'000;
  DynamicMessage tree = deep_tree(depth, 1);
  DynamicMessage copy = tree;
  CHECK(lawfully_equal(tree, copy));
  CHECK_FALSE(lawfully_equal(tree, deep_tree(depth, 2)));
  CHECK(tree.serialized_size() == tree.canonical_bytes().size());
  CHECK(tree.missing_required().empty());
  copy.merge(tree);
  CHECK(copy.serialized_size() > tree.serialized_size());
  tree.clear("child");
  CHECK(tree.fields().empty());

  // Deep enough to be written in layers, and shallow enough for `serialize`, which has none.
  const DynamicMessage layered = deep_tree(700, 1);
  CHECK((layered.canonical_bytes() == layered.serialize({.limits = {.max_depth = 1000}}).value()));
}

TEST_CASE("the same values in other places give another hash") {
  const std::vector<std::string> texts{
      "words: ['a', 'b']",
      "words: ['b', 'a']",
      "words: ['ab', '']",
      "count: 1 level: 2",
      "count: 2 level: 1",
      "count: 8193 tone: 1",  // In these two, the first number equals the presence word.
      "level: 12288 tone: 1",
      "totals { key: 'a' value: 1 } totals { key: 'b' value: 2 }",
      "totals { key: 'a' value: 2 } totals { key: 'b' value: 1 }",
      "children { words: ['a', 'b'] } children { words: ['c', 'd'] }",
      "children { words: ['a', 'c'] } children { words: ['b', 'd'] }",
      "children { words: ['a', 'b', 'c'] } children { words: 'd' }",
      "child { count: 1 child { count: 2 } }",
      "child { count: 2 child { count: 1 } }",
      "child { count: 1 child { count: 2 child {} } }",
      "label: 'aaaaaaaaaaaaaaaabbbbbbbbbbbbbbbbcccccccccccccccc'",
      "label: 'bbbbbbbbbbbbbbbbaaaaaaaaaaaaaaaacccccccccccccccc'"};
  std::set<std::size_t> hashes;
  for (const std::string& text : texts) hashes.insert(from_text(kitchen("Open"), text)->hash());
  CHECK(hashes.size() == texts.size());
}

TEST_CASE("every byte of a value counts, whatever its length, and no byte after it does") {
  // An unknown field makes the hash take its other way.
  for (const std::string& start : {std::string(), from_hex("f807 01")}) {
    std::set<std::size_t> hashes;
    std::size_t count = 0;
    for (const std::size_t size : {1, 8, 9, 15, 16, 17, 31, 32, 33, 48, 64, 65, 100, 257}) {
      DynamicMessage zeros = kitchen("Open").parse(start).value();
      zeros.set("blob", std::string(size, '\0'));
      const std::string bytes = zeros.serialize().value();
      CHECK(lawfully_equal(zeros, kitchen("Open").parse(bytes + from_hex("0800")).value()));
      hashes.insert(zeros.hash());
      DynamicMessage other = zeros;
      for (std::size_t at = 0; at < size; ++at) {
        other.set("blob", std::string(size, '\0').replace(at, 1, "\x80"));
        CHECK(other != zeros);
        hashes.insert(other.hash());
      }
      count += size + 1;
    }
    CHECK(hashes.size() == count);
  }
}

TEST_CASE("each bit of a value flips each bit of the hash about half of the time") {
  for (const std::string& start : {std::string(), from_hex("f807 01")}) {
    DynamicMessage message = kitchen("Open").parse(start).value();
    const auto hash_of = [&](std::uint64_t value) {
      message.set("big", value);
      return message.hash();
    };
    for (const int input : {0, 7, 31, 32, 63}) {
      std::array<int, 64> flips{};
      for (std::uint64_t value = 0; value < 400; ++value) {
        const std::size_t flipped = hash_of(value << 8) ^ hash_of(value << 8 ^ 1ULL << input);
        for (std::size_t bit = 0; bit < 64; ++bit)
          flips[bit] += static_cast<int>(flipped >> bit & 1);
      }
      // Ten standard deviations.
      CHECK(std::ranges::min(flips) > 100);
      CHECK(std::ranges::max(flips) < 300);
    }
  }
}

TEST_CASE("maps of messages are equal whatever their order and their erased entries") {
  const auto with_parts = [](int first, int step) {
    DynamicMessage message(kitchen("Open"));
    for (int count = 0, key = first; count < 50; ++count, key += step) {
      message.mutable_map("parts").mutable_message(key).mutable_map("totals").set("a", key);
    }
    message.set("flag", true);
    return message;
  };
  DynamicMessage rising = with_parts(0, 1);
  DynamicMessage falling = with_parts(50, -1);
  rising.mutable_map("parts").erase(0);
  CHECK_FALSE(lawfully_equal(rising, falling));
  falling.mutable_map("parts").erase(50);
  CHECK(lawfully_equal(rising, falling));
  falling.mutable_map("parts").mutable_message(7).mutable_map("totals").set("a", 8);
  CHECK_FALSE(lawfully_equal(rising, falling));
}

TEST_CASE("every field counts in a type of many, at any depth") {
  std::string source = R"(syntax = "proto3"; message Wide { repeated Wide more = 200;)";
  for (int number = 1; number < 200; ++number) source += fmt::format("int32 f{0} = {0};", number);
  const MessageType type = schema_of(source + "}").message("Wide").value();
  for (const int depth : {0, 1, 40}) {
    const auto with = [&](std::string_view field, int value) {
      DynamicMessage message(type);
      MessageRef inner = message.ref();
      for (int level = 0; level < depth; ++level) inner = inner.mutable_list("more").add_message();
      inner.set(field, value);
      return message;
    };
    for (const std::string_view field : {"f1", "f64", "f65", "f129", "f199"}) {
      CHECK(lawfully_equal(with(field, 1), with(field, 1)));
      CHECK_FALSE(lawfully_equal(with(field, 1), with(field, 2)));
      CHECK_FALSE(lawfully_equal(with(field, 1), with("f130", 1)));
    }
  }
}

TEST_CASE("messages from several threads keep their schema alive, and give it back") {
  std::vector<std::optional<DynamicMessage>> messages(20);
  {
    const MessageType type = kitchen_schema().message("Open").value();
    std::vector<std::jthread> threads;
    threads.reserve(messages.size());
    for (auto& message : messages) threads.emplace_back([&] { message = *type.parse("\x08\x07"); });
  }
  std::atomic<int> sum = 0;
  {
    std::vector<std::jthread> threads;
    threads.reserve(messages.size());
    for (auto& message : messages) {
      threads.emplace_back([&] {
        for (int round = 0; round < 200; ++round) message = *message->type().parse("\x08\x07");
        sum += message->get<int>("count");
        message.reset();
      });
    }
  }
  CHECK(sum == 7 * 20);
}

TEST_CASE("threads can read one message at once") {
  const DynamicMessage message = deep_tree(50, 1);
  const DynamicMessage other = deep_tree(50, 1);
  const std::size_t expected = other.hash();
  std::array<bool, 2> agreed{true, true};
  const auto read = [&](bool& result) {
    for (int round = 0; round < 200; ++round) {
      result = result && message.hash() == expected &&
               message.type().parse(message.serialize().value()).value() == other;
    }
  };
  std::thread second(read, std::ref(agreed[1]));
  read(agreed[0]);
  second.join();
  CHECK((agreed[0] && agreed[1]));
}

}  // namespace dynmsg::test

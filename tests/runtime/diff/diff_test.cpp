#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include <dynmsg/dynmsg.hpp>

#include "runtime/diff/alignment.hpp"
#include "runtime/diff/common_subsequence.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"

namespace dynmsg::test {
namespace {

using Lines = std::vector<std::string>;

MessageType load_node_type() {
  return schema_of(R"(
    syntax = "proto3";
    import "google/protobuf/any.proto";
    message Node {
      int64 id = 1;
      string name = 2;
      optional int32 count = 3;
      double real = 4;
      repeated int32 numbers = 5;
      repeated string tags = 6;
      repeated Node nodes = 7;
      map<string, Node> named = 8;
      map<sint32, float> weights = 9;
      Node child = 10;
      oneof choice { int32 left = 11; string right = 12; }
      repeated double reals = 13;
      google.protobuf.Any any = 14;
    })")
      .message("Node")
      .value();
}

const MessageType& node_type() {
  static const MessageType type = load_node_type();
  return type;
}

DynamicMessage node(std::string_view text) { return from_text(node_type(), text).value(); }
Path path(std::string_view text) { return Path::compile(node_type(), text).value(); }

Lines lines(MessageArg before, MessageArg after, const DiffOptions& options = {}) {
  Lines result;
  for (const Difference& difference : diff(before, after, options).value()) {
    result.push_back(difference.to_string());
  }
  return result;
}

Lines lines(std::string_view before, std::string_view after, const DiffOptions& options = {}) {
  return lines(node(before), node(after), options);
}

Lines stream_lines(const Lines& before, const Lines& after, const DiffOptions& options = {}) {
  const auto source = [](const Lines& texts) -> RecordSource {
    return [&texts, at = std::size_t{0}](DynamicMessage& message) mutable -> Result<bool> {
      if (at == texts.size()) return false;
      const Result<void> decoded = decode(message, texts[at++], Format::txtpb);
      return decoded ? Result<bool>(true) : decoded.error();
    };
  };
  Lines result;
  const auto keep = [&](const Difference& difference) {
    result.push_back(difference.to_string());
    return true;
  };
  diff_records(node_type(), source(before), source(after), keep, options).value();
  return result;
}

/// Makes trees in which no value occurs twice, and edits that only one diff can describe.
class Editor {
 public:
  explicit Editor(unsigned seed) : random_(seed) {}

  void fill(MessageRef message, int depth) {
    message.set("id", fresh());
    message.set("name", fresh_text());
    if (chance(2)) message.set("count", fresh());
    if (chance(2)) message.set("left", fresh());
    for (auto count = random_() % 5; count > 0; --count) {
      message.mutable_list("numbers").add(fresh());
      if (chance(2)) message.mutable_list("tags").add(fresh_text());
      if (chance(2)) message.mutable_map("weights").set(-fresh(), 0.5);
      if (depth > 0) fill(message.mutable_list("nodes").add_message(), depth - 1);
    }
    if (depth > 0 && chance(2)) fill(message.mutable_message("child"), depth - 1);
    if (depth > 0 && chance(2))
      fill(message.mutable_map("named").mutable_message("k\"]"), depth - 1);
  }

  /// `was` and `is` are the message's old and new path, each with a dot after it.
  void edit(MessageRef message, const std::string& was, const std::string& is) {
    if (chance(6)) {
      expected.push_back((message.has("count") ? '~' : '+') + is + "count");
      message.set("count", fresh());
    } else if (message.has("count") && chance(6)) {
      expected.push_back('-' + was + "count");
      message.clear("count");
    }
    if (chance(8)) {
      if (message.has("left")) expected.push_back('-' + was + "left");
      expected.push_back('+' + is + "right");
      message.set("right", "");
    }
    for (const std::string name : {"numbers", "tags", "nodes"}) {
      edit_list(message.mutable_list(name), was + name, is + name);
    }
    if (const MapRef weights = message.mutable_map("weights"); !weights.empty() && chance(4)) {
      const Value key = (*weights.begin()).key;
      const bool erase = chance(2);
      expected.push_back(fmt::format("{}weights[{}]", erase ? '-' + was : '~' + is, key));
      erase ? static_cast<void>(weights.erase(key)) : weights.set(key, 2);
    }
    if (message.has("named")) {
      const std::string step = R"(named["k\"]"].)";
      edit(message.mutable_map("named").mutable_message("k\"]"), was + step, is + step);
    }
    if (message.has("child")) edit(message.mutable_message("child"), was + "child.", is + "child.");
  }

  Lines expected;

 private:
  void edit_list(ListRef list, const std::string& was, const std::string& is) {
    const bool grows = chance(2);
    const bool of_messages = list.field().kind() == FieldKind::message;
    const auto scalar = [&](auto&& use) {
      list.field().kind() == FieldKind::string ? use(fresh_text()) : use(fresh());
    };
    // Nothing tells a changed number from an inserted one beside it.
    bool after_edit = false;
    for (std::size_t old = 0, at = 0; at < list.size();) {
      const std::string old_place = fmt::format("{}[{}]", was, old);
      const std::string place = fmt::format("{}[{}]", is, at);
      after_edit = (of_messages || !after_edit) && chance(4);
      if (after_edit && chance(2) && grows) {
        expected.push_back('+' + place);
        if (of_messages) {
          list.insert(at, DynamicMessage(node_type()));
          fill(list.mutable_message(at), 0);
        } else {
          scalar([&](Value value) { list.insert(at, value); });
        }
        ++at;
        continue;
      }
      ++old;
      if (after_edit && chance(2) && !grows) {
        expected.push_back('-' + old_place);
        list.erase(at);
        continue;
      }
      if (of_messages) {
        edit(list.mutable_message(at), old_place + '.', place + '.');
      } else if (after_edit) {
        expected.push_back('~' + place);
        scalar([&](Value value) { list.set(at, value); });
      }
      ++at;
    }
  }

  bool chance(unsigned one_in) { return random_() % one_in == 0; }
  int fresh() { return ++last_; }
  std::string fresh_text() { return std::to_string(fresh()); }

  std::mt19937 random_;
  int last_ = 0;
};

/// Whether the path selects just this value.
bool selects(MessageView message, const std::string& text, const Value& value) {
  return path(text).select(message) == std::vector{value};
}

DynamicMessage with_numbers(const std::vector<std::int32_t>& numbers) {
  DynamicMessage message(node_type());
  message.mutable_list("numbers").append(std::span(numbers));
  return message;
}

/// Applies the differences to the old list, and returns how many there are.
std::size_t check_patch(std::vector<std::int32_t> numbers,
                        const std::vector<std::int32_t>& wanted) {
  const DynamicMessage before = with_numbers(numbers);
  const DynamicMessage after = with_numbers(wanted);
  const std::vector<Difference> differences = diff(before, after).value();
  std::ptrdiff_t growth = 0;
  for (const Difference& difference : differences) {
    const auto at = numbers.begin() + std::stoi(difference.path.substr(sizeof "numbers"));
    if (difference.change == Change::changed) {
      *at = difference.after->as<std::int32_t>();
    } else if (difference.change == Change::added) {
      numbers.insert(at, difference.after->as<std::int32_t>());
      ++growth;
    } else {
      numbers.erase(at + growth--);
    }
  }
  CHECK((numbers == wanted));
  return differences.size();
}

}  // namespace

TEST_CASE("diff reports the paths of random edits, and no others") {
  std::size_t edits = 0;
  for (unsigned seed = 0; seed < 300; ++seed) {
    INFO("seed " << seed);
    Editor editor(seed);
    DynamicMessage before(node_type());
    editor.fill(before, 3);
    DynamicMessage after = before;
    editor.edit(after, "", "");

    Lines found;
    bool paths_work = true;
    for (const Difference& one : diff(before, after).value()) {
      found.push_back("+-~"[static_cast<int>(one.change)] + one.path);
      const std::string& old_path = one.old_path.empty() ? one.path : one.old_path;
      paths_work &= !one.before || selects(before, old_path, *one.before);
      paths_work &= !one.after || selects(after, one.path, *one.after);
    }
    std::sort(found.begin(), found.end());
    std::sort(editor.expected.begin(), editor.expected.end());
    REQUIRE(found == editor.expected);
    REQUIRE(paths_work);
    edits += found.size();
  }
  CHECK(edits > 3000);
}

TEST_CASE("diff is empty exactly when the messages are equal under the same options") {
  const auto any = [](std::string_view payload) {
    return fmt::format("72 {:02x} 0a05 2f4e6f6465 12 {:02x} {}", 9 + payload.size() / 2,
                       payload.size() / 2, payload);
  };
  const Lines pieces{
      "", "0800", "0801", "1800", "5200", "5800", "6200", "3a00", "3a02 7801", "2801", "2a01 01",
      // Zero, minus zero and two NaNs, alone, in a list and in a map.
      "21 0000000000000000", "21 0000000000000080", "21 000000000000f87f", "21 010000000000f8ff",
      "69 0000000000000000", "69 0000000000000080", "69 000000000000f87f", "69 010000000000f8ff",
      "4a00", "4a05 15 0000c07f", "4a05 15 0100c07f", "4a05 15 00000080", "4a02 0801",
      // Unknown fields: long varints, wire types, and groups in two orders.
      "7801", "788100", "7802", "7d01000000", "800101", "7b 0801 1001 7c", "7b 1001 0801 7c",
      "7200", "7207 0a05 2f4e6f6465", any("08011801"), any("18010801"), any("0800"), any("7801"),
      any("ff"), any("fe")};
  std::vector<DynamicMessage> messages;
  for (const std::string& piece : pieces)
    messages.push_back(node_type().parse(from_hex(piece)).value());
  std::mt19937 random(1);
  for (int count = 0; count < 40; ++count) {
    const std::string& first = pieces[random() % pieces.size()];
    const std::string& second = pieces[random() % pieces.size()];
    messages.push_back(node_type().parse(from_hex(first + second)).value());
    messages.push_back(node_type().parse(from_hex(second + first)).value());
  }
  std::size_t equal_pairs = 0;
  for (const CompareOptions compare :
       {CompareOptions{}, {true, false}, {false, true}, {true, true}}) {
    for (const DynamicMessage& first : messages) {
      // A difference elsewhere keeps the walk from being cut short by plain equality.
      DynamicMessage named = first;
      named.set("name", "x");
      for (const DynamicMessage& second : messages) {
        const bool equal = first.equals(second, compare);
        equal_pairs += equal ? 1 : 0;
        if (diff(first, second, {compare})->empty() != equal ||
            (diff(named, second, {compare})->size() == 1) != equal) {
          FAIL(to_line(first) << " against " << to_line(second));
        }
      }
    }
  }
  CHECK(equal_pairs > 8 * messages.size());
}

TEST_CASE("a difference reads as its sign, place and values") {
  CHECK(lines("id: 1 count: 0 left: 1", "id: 2 right: 'a\\033'") ==
        Lines{"~ id: 1 -> 2", "- count: 0", "- left: 1", R"(+ right: "a\033")"});
  CHECK(lines("", "real: -0.0 child {}") == Lines{"+ real: -0", "+ child: { }"});
  CHECK(lines("nodes { name: 'a' id: 1 }", "nodes { name: 'b' } nodes { name: 'a' id: 2 }") ==
        Lines{R"(+ nodes[0]: { name: "b" })", "~ nodes[1].id: 1 -> 2  (was nodes[0].id)"});
  CHECK(lines(node_type().parse(from_hex("5202 7801 7d01000000")).value(),
              node_type().parse(from_hex("5202 7802")).value()) ==
        Lines{"~ child, unknown field 15: 1 -> 2", "- unknown field 15: 0x00000001"});
  CHECK(lines("any { [a.b/Node] { id: 1 } }", "any { [a.b/Node] { id: 2 } }",
              {.compare = {.unpack_any = true}}) == Lines{"~ any.value, unpacked id: 1 -> 2"});
}

TEST_CASE("ignored paths do not count, and do not disturb alignment") {
  const DiffOptions no_ids{.ignore = {path("..id")}};
  CHECK(lines("id: 1 nodes { id: 1 name: 'a' } nodes { id: 2 name: 'b' }",
              "nodes { id: 1 } nodes { id: 2 name: 'a' } nodes { name: 'b' }",
              no_ids) == Lines{"+ nodes[0]: { id: 1 }"});
  CHECK(lines("numbers: [1, 2, 3]", "numbers: [1, 5, 6, 7]", {.ignore = {path("numbers[-1]")}}) ==
        Lines{"~ numbers[1]: 2 -> 5", "+ numbers[2]: 6"});
  CHECK(lines("weights { key: 1 value: 1 }", "weights { key: 2 value: 1 }",
              {.ignore = {path("weights[1]")}}) == Lines{"+ weights[2]: 1"});
  CHECK(lines("id: 1", "", {.ignore = {path(".")}}).empty());
}

TEST_CASE("a set has no order, but counts its repeats") {
  const DiffOptions sets{.sets = {path("..tags"), path("nodes")}};
  CHECK(lines("tags: ['a', 'b', 'a']", "tags: ['c', 'b', 'a']", sets) ==
        Lines{R"(- tags[2]: "a")", R"(+ tags[0]: "c")"});
  CHECK(lines("nodes { tags: ['a', 'b'] } nodes { id: 1 }",
              "nodes { id: 1 } nodes { tags: ['b', 'a'] }", sets)
            .empty());
}

TEST_CASE("a key pairs elements wherever they are") {
  const DiffOptions keyed{.keys = {{path("nodes"), "name"}}};
  CHECK(lines("nodes { name: 'a' id: 1 } nodes { name: 'b' } nodes { name: 'c' }",
              "nodes { name: 'b' } nodes { name: 'a' id: 2 } nodes { name: 'd' }", keyed) ==
        Lines{R"(- nodes[2]: { name: "c" })", "~ nodes[1].id: 1 -> 2  (was nodes[0].id)",
              R"(+ nodes[2]: { name: "d" })"});
  CHECK(lines("nodes { id: 1 } nodes { id: 2 }", "nodes { id: 2 } nodes { id: 3 }", keyed) ==
        Lines{"~ nodes[1].id: 1 -> 3  (was nodes[0].id)"});
}

TEST_CASE("floats within the tolerance are the same") {
  const DiffOptions near{.tolerance = 0.01};
  CHECK(lines("", "real: 0.005", near).empty());
  CHECK(lines("real: 1 id: 1", "real: 1.02 id: 1", near).size() == 1);
  CHECK(lines("reals: [nan, inf, inf, nan]", "reals: [nan, inf, 1e308, 0]", near).size() == 2);
  CHECK(lines("reals: [1000, 1]", "reals: [1001, 1.1]", {.relative_tolerance = 0.01}) ==
        Lines{"~ reals[1]: 1 -> 1.1"});
  CHECK(lines("reals: [1, 2, 3, 4]", "reals: [9, 1.001, 2.001, 4.001, 5]", near) ==
        Lines{"+ reals[0]: 9", "- reals[2]: 3", "+ reals[4]: 5"});
  CHECK(lines("nodes { reals: [1, 2] } nodes { reals: [2, 1] } nodes { real: 7 }",
              "nodes { real: 7.001 } nodes { reals: [2, 0.999] } nodes { reals: [1.001, 2] }",
              {.sets = {path("nodes")}, .tolerance = 0.01})
            .empty());
}

/// A tree of `nodes`, four wide, in an order and with a noise that `disturb` picks.
std::string float_tree(int depth, std::mt19937& values, std::mt19937* disturb = nullptr) {
  if (depth == 0) {
    const double noise =
        disturb != nullptr ? static_cast<double>((*disturb)() % 19) / 1e4 - 9e-4 : 0;
    return fmt::format("real: {}", static_cast<double>(values() % 1000) + noise);
  }
  Lines children(4);
  for (std::string& child : children) {
    child = fmt::format("nodes {{ {} }}", float_tree(depth - 1, values, disturb));
  }
  if (disturb != nullptr) std::shuffle(children.begin(), children.end(), *disturb);
  return std::accumulate(children.begin(), children.end(), std::string());
}

TEST_CASE("nested sets are paired within a tolerance") {
  const auto tree = [](unsigned seed, std::mt19937* disturb = nullptr) {
    std::mt19937 values(seed);
    return float_tree(6, values, disturb);
  };
  std::mt19937 disturb(7);
  const DiffOptions options{.sets = {path("..nodes")}, .tolerance = 0.001};
  CHECK(lines(tree(1), tree(1, &disturb), options).empty());
  CHECK(lines(tree(1), tree(2), options).size() == 8);
  CHECK(lines("nodes {} nodes { real: 5 }", "nodes { real: 5 } nodes { real: 0.001 }", options)
            .empty());
  CHECK(lines("reals: [1000, -1]", "reals: [-1.01, 990]",
              {.sets = {path("reals")}, .relative_tolerance = 0.01})
            .empty());
}

TEST_CASE("elements of a set are compared only if their weights allow a match") {
  std::size_t comparisons = 0;
  long double margin = 0.1L;
  const detail::Sequences unlike{
      .sizes = {8, 8},
      .same = [&](std::size_t, std::size_t) { return ++comparisons == 0; },
      .summary =
          [&](std::size_t side, std::size_t index) {
            return detail::Summary{.weight = static_cast<long double>(2 * index + side),
                                   .margin = margin};
          }};
  CHECK(detail::align_in_any_order(unlike).size() == 16);
  CHECK(comparisons == 0);
  // Where weights tell nothing, one element without a partner settles it.
  margin = 100;
  CHECK_FALSE(detail::same_in_any_order(unlike));
  CHECK(comparisons == 8);
}

TEST_CASE("options that do not suit the type are refused") {
  const DynamicMessage empty(node_type());
  const auto refusal = [&](const DiffOptions& options) {
    return diff(empty, empty, options).error().to_string();
  };
  CHECK(contains(refusal({.sets = {path("child")}}), "is not a list"));
  CHECK(contains(refusal({.keys = {{path("tags"), "id"}}}), "is not a list of messages"));
  CHECK(contains(refusal({.keys = {{path("nodes"), "nmae"}}}), "did you mean name?"));
  CHECK(contains(refusal({.tolerance = std::nan("")}), "tolerance"));
  const MessageType other = node_type().schema().message("Any").value();
  CHECK(contains(refusal({.ignore = {Path::compile(other, "value").value()}}), "other than Node"));
  CHECK(diff(empty, other.default_instance()).error().code() == ErrorCode::type_mismatch);
}

TEST_CASE("equal types of two schemas compare") {
  CHECK(lines(node("nodes { id: 1 }"), from_text(load_node_type(), "nodes { id: 2 }").value(),
              {.keys = {{path("nodes"), "name"}}}) == Lines{"~ nodes[0].id: 1 -> 2"});
}

TEST_CASE("a difference below 1,000 levels is an error, not a crash") {
  const auto nested = [](int levels, int id) {
    DynamicMessage message(node_type());
    MessageRef inner = message;
    for (int level = 0; level < levels; ++level) inner = inner.mutable_list("nodes").add_message();
    inner.set("id", id);
    return message;
  };
  CHECK(lines(nested(1000, 1), nested(1000, 2)).size() == 1);
  CHECK(lines(nested(50'000, 1), nested(50'000, 1)).empty());
  const auto go_on = [](const Difference&) { return true; };
  CHECK(for_each_difference(nested(50'000, 1), nested(50'000, 2), go_on).error().code() ==
        ErrorCode::limit_exceeded);
}

TEST_CASE("a common subsequence of short lists is a longest one") {
  std::mt19937 random(2);
  for (int round = 0; round < 500; ++round) {
    detail::Both<std::vector<std::uint64_t>> lists;
    for (auto& list : lists) {
      for (auto count = random() % 30; count > 0; --count) list.push_back(random() % 4);
    }
    std::vector<std::size_t> longest(lists[1].size() + 1);
    for (const std::uint64_t item : lists[0]) {
      const std::vector<std::size_t> above = longest;
      for (std::size_t at = 0; at < lists[1].size(); ++at) {
        longest[at + 1] =
            item == lists[1][at] ? above[at] + 1 : std::max(longest[at], above[at + 1]);
      }
    }
    REQUIRE(detail::common_subsequence(lists, {}).size() == longest.back());
  }
}

TEST_CASE("edits of a long list are no more than were made, and turn the old into the new") {
  std::mt19937 random(3);
  for (const unsigned alphabet : {2U, 50U, 1U << 30}) {
    for (const std::size_t edits : {1U, 20U, 600U}) {
      INFO(alphabet << " values, " << edits << " edits");
      std::vector<std::int32_t> before(20'000);
      const auto any_value = [&] { return static_cast<std::int32_t>(random() % alphabet); };
      std::generate(before.begin(), before.end(), any_value);
      std::vector<std::int32_t> longer = before;
      std::vector<std::int32_t> changed = before;
      for (std::size_t count = 0; count < edits; ++count) {
        longer.insert(longer.begin() + static_cast<std::ptrdiff_t>(random() % 20'000), any_value());
        changed[random() % 20'000] = any_value();
      }
      const std::size_t slack = edits > 256 ? edits / 10 : 0;
      CHECK(check_patch(before, longer) <= edits + slack);
      CHECK(check_patch(longer, before) <= edits + slack);
      CHECK(check_patch(before, changed) <= edits);
    }
  }
  std::vector<std::int32_t> ascending(5000);
  std::iota(ascending.begin(), ascending.end(), 0);
  std::vector<std::int32_t> moved = ascending;
  std::rotate(moved.begin(), moved.begin() + 1000, moved.end());
  CHECK(check_patch(ascending, moved) == 2000);
  std::reverse(moved.begin(), moved.end());
  moved.pop_back();
  check_patch(ascending, moved);
}

TEST_CASE("an insertion is found among elements that all changed") {
  DynamicMessage before(node_type());
  for (int id = 1; id <= 500; ++id)
    before.mutable_list("nodes").add(node(fmt::format("id: {}", id)));
  DynamicMessage after = before;
  REQUIRE(path("nodes[*].name").set(after, "new"));
  after.mutable_list("nodes").insert(100, node("id: -1"));
  const Lines found = lines(before, after);
  REQUIRE(found.size() == 501);
  CHECK(found[100] == "+ nodes[100]: { id: -1 }");
}

TEST_CASE("records are aligned like elements, whatever the window") {
  Lines before;
  for (int id = 1; id <= 300; ++id) before.push_back(fmt::format("id: {}", id));
  Lines after = before;
  after[250] += " count: 0";
  after.erase(after.begin() + 150);
  after.insert(after.begin() + 10, {"name: 'a'", "name: 'b'"});
  const std::size_t record_size = DynamicMessage(MessageArg(node("id: 1"))).space_used();
  for (const std::size_t window : {DiffOptions{}.window, 20 * record_size, 47 * record_size}) {
    CHECK(stream_lines(before, after, {.window = window}) ==
          Lines{R"(+ record 11: { name: "a" })", R"(+ record 12: { name: "b" })",
                "- record 151: { id: 151 }", "+ record 252, count: 0"});
    CHECK(stream_lines(before, before, {.window = window}).empty());
    CHECK(stream_lines(before, {}, {.window = window}).size() == 300);
  }
  CHECK(stream_lines(before, before, {.window = 0}).empty());
  CHECK(stream_lines({"id: 1", "id: 2 name: 'a'"}, {"id: 2 name: 'b'", "id: 1"},
                     {.keys = {{path("."), "id"}}, .window = 0}) ==
        Lines{R"(~ record 1, name: "a" -> "b"  (was record 2))"});
  CHECK_THROWS_AS(stream_lines({"id: 1"}, {"id: x"}), Exception);
}

}  // namespace dynmsg::test

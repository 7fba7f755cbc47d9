// The tools that walk wire format beside a type must tell the same story as the parser.

#include <algorithm>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "tests/agreement/generate.hpp"
#include "tests/support/kitchen.hpp"
#include "tests/support/seeds.hpp"

namespace dynmsg::test {
namespace {

using Strings = std::vector<std::string>;

/// The paths of the annotations that have a value.
Strings value_paths(const MessageType& type, std::string_view hex) {
  Strings paths;
  explain(from_hex(hex), type, [&](const Annotation& part) {
    if (!part.value.empty()) paths.emplace_back(part.path);
    return true;
  }).value();
  return paths;
}

/// Such as `shades[*] 2 in 1/1`, with `?` and the number for unknown fields.
Strings stats_of(const MessageType& type, std::string_view hex) {
  Stats stats(type);
  stats.add(from_hex(hex)).value();
  Strings rows;
  for (const StatsRow& row : stats.rows()) {
    const std::string unknown = row.field ? "" : fmt::format("?{}", row.number);
    rows.push_back(
        fmt::format("{}{} {} in {}/{}", row.path, unknown, row.count, row.set_in, row.messages));
  }
  std::sort(rows.begin(), rows.end());
  return rows;
}

MessageType nested(std::string_view name = "M") {
  static const Schema schema = schema_of(R"(syntax = "proto2";
    enum E { A = 0; B = 1; }
    message V { optional string s = 1; repeated int32 n = 2; }
    message M {
      optional V v = 1; map<string, V> m = 2; map<int32, E> e = 3;
      oneof o { V w = 4; int32 i = 5; }
    })");
  return schema.message(name).value();
}

struct RandomType {
  explicit RandomType(std::uint64_t seed)
      : dice(seed),
        set(random_schema(dice)),
        peer(set),
        name(random_type_name(dice)),
        type(Schema::from_bytes(set).value().message(name).value()) {}

  std::string message() { return random_message(dice, peer.type(name), 2); }

  Dice dice;
  std::string set;
  Peer peer;
  std::string name;
  MessageType type;
};

/// For each field of the message: how many values it has, with unknown fields under their
/// negated number.
std::map<std::int32_t, std::uint64_t> value_counts(const DynamicMessage& message) {
  std::map<std::int32_t, std::uint64_t> counts;
  for (const auto [field, value] : message.fields()) {
    counts[field.number()] = field.is_list() ? value.as<ListView>().size() : 1;
  }
  for (const UnknownField& field : message.unknown_fields()) ++counts[-field.number];
  return counts;
}

/// The last value that explain shows at a path must be the parser's, unless something later
/// replaced it. Returns how many were compared.
std::size_t check_explained_values(const DynamicMessage& message, std::string_view bytes) {
  std::map<std::string, std::string> values;
  const auto forget = [&](const std::string& path) {
    values.erase(path);
    values.erase(values.lower_bound(path + '.'), values.lower_bound(path + '/'));
  };
  std::vector<std::string> holders{""};
  std::size_t in_payload_below = SIZE_MAX;
  const auto visit = [&](const Annotation& part) {
    if (part.depth > in_payload_below) return true;
    in_payload_below = SIZE_MAX;
    const std::string path(part.path);
    holders.resize(part.depth + 1);
    const std::string holder = holders.back();
    holders.push_back(path);
    if (!part.field || part.note == "the key") return true;
    const Field field = *part.field;
    if (field.is_map()) forget(path);
    if (const auto oneof = field.oneof()) {
      for (const Field other : oneof->fields()) {
        if (other != field)
          forget(fmt::format("{}{}{}", holder, holder.empty() ? "" : ".", other.name()));
      }
    }
    if (part.content == Content::message && field.kind() == FieldKind::bytes) {
      in_payload_below = part.depth;
      forget(path);
    } else if (part.content == Content::number) {
      values[path] = part.value;
    }
    return true;
  };
  explain(bytes, message.type(), visit).value();
  for (const auto& [path, text] : values) {
    CAPTURE(path);
    const std::vector<Value> held = Path::compile(message.type(), path).value().select(message);
    REQUIRE(held.size() == 1);
    REQUIRE(to_string(held[0]) == text);
  }
  return values.size();
}

void check_stats(const DynamicMessage& message, std::string_view bytes) {
  Stats stats(message.type());
  stats.add(bytes).value();
  auto expected = value_counts(message);
  const std::vector<StatsRow> rows = stats.rows();
  // The fields of a recursive type are added up over all its levels.
  if (std::any_of(rows.begin(), rows.end(),
                  [](const auto& row) { return row.counted_under == ""; })) {
    return;
  }
  for (const StatsRow& row : rows) {
    REQUIRE(row.set_in <= row.messages);
    if (row.depth != 0) continue;
    CAPTURE(row.path, row.number);
    const std::int32_t key = row.field ? row.number : -row.number;
    const std::uint64_t count = expected[key];
    expected.erase(key);
    REQUIRE(row.messages == 1);
    if (count != 0) REQUIRE(row.set_in == 1);
    // What a later value replaces, or is a zero without presence, still counts as written.
    if (!row.field || row.field->is_list()) {
      REQUIRE(row.count == count);
    } else if (row.field->has_presence() && !row.field->oneof()) {
      REQUIRE(row.set_in == count);
      if (row.field->kind() == FieldKind::message) REQUIRE(row.count == count);
    }
  }
  REQUIRE(expected.empty());
}

}  // namespace

TEST_CASE("a map entry without a key has the default key, unless damage may hide one") {
  const auto go_on = [](const Annotation&) { return true; };
  for (const auto& [hex, path] :
       {std::pair{"1204 1202 0a05", R"(m[""].s)"},
        std::pair{"1207 1202 0a05 0a016b", R"(m["k"].s)"}, std::pair{"1204 0f 0a016b", "m"}}) {
    CHECK(nested().parse(from_hex(hex)).error().place().path == path);
    CHECK(explain(from_hex(hex), nested(), go_on).error().place().path == path);
  }
}

TEST_CASE("list indexes go on through the pieces of a submessage") {
  CHECK(value_paths(nested(), "0a021001 0a021002") == Strings{"v.n[0]", "v.n[1]"});
  CHECK(nested().parse(from_hex("0a021001 0a011080")).error().place().path == "v.n[1]");
  CHECK(stats_of(nested(), "0a021001 0a021002") == Strings{"v 1 in 1/1", "v.n[*] 2 in 1/1"});
  // Another member of the oneof ends the message.
  CHECK(value_paths(nested(), "22021001 2801 22021002") == Strings{"w.n[0]", "i", "w.n[0]"});
}

TEST_CASE("a number that a closed enum lacks is an unknown field, and takes no index") {
  CHECK(value_paths(kitchen("Closed"), "1203 010700 1001") == Strings{"shades", "shades[2]"});
  CHECK(kitchen("Closed").parse(from_hex("1203 010780")).error().place().path == "shades[1]");
  CHECK(stats_of(kitchen("Closed"), "0807") == Strings{"?1 1 in 1/1"});
  CHECK(stats_of(kitchen("Closed"), "1203 010700") == Strings{"?2 1 in 1/1", "shades[*] 2 in 1/1"});
  CHECK(stats_of(kitchen("Closed"), "1201 07") == Strings{"?2 1 in 1/1", "shades[*] 0 in 0/1"});
  // A map's entry is unknown as a whole.
  CHECK(value_paths(nested(), "1a04 0801 1007") == Strings{"3.1", "3.2"});
  CHECK(stats_of(nested(), "1a04 0801 1007") == Strings{"?3 1 in 1/1"});
}

TEST_CASE("explain, stats, guess and compat see in a message what the parser sees") {
  std::size_t compared = 0;
  for (std::uint64_t seed = 0; seed < random_seeds(); ++seed) {
    RandomType random(seed);
    for (int round = 0; round < 5; ++round) {
      CAPTURE(seed, round);
      const std::string bytes = random.message() + random.message();
      const auto message = random.type.parse(bytes, {.allow_partial = true}).value();
      compared += check_explained_values(message, bytes);
      check_stats(message, bytes);
      REQUIRE(
          record_changes(random.type, random.type, bytes, Format::binpb, {.allow_partial = true})
              ->empty());
      if (round != 0) continue;
      const TypeGuess guess = guess_type(random.type.schema(), bytes).value();
      for (const TypeFit& fit : guess.ranking) {
        CAPTURE(fit.type.full_name());
        if (fit.fit == Fit::full) {
          const DynamicMessage guessed = fit.type.parse(bytes).value();
          REQUIRE(guessed.unknown_fields().empty());
        }
        if (fit.type == random.type && !message.unknown_fields().empty()) REQUIRE(fit.objection);
      }
    }
  }
  CHECK(compared > random_seeds());
}

TEST_CASE("the parser's error is one of the faults that explain shows") {
  std::size_t refused = 0;
  for (std::uint64_t seed = 0; seed < random_seeds(); ++seed) {
    RandomType random(seed);
    for (int round = 0; round < 20; ++round) {
      CAPTURE(seed, round);
      const std::string bytes = mutated(random.dice, random.message());
      const Limits limits{.max_depth = round % 4 == 0 ? std::size_t{2} : 100};
      const auto parsed = random.type.parse(bytes, {.allow_partial = true, .limits = limits});
      const auto describe = [](const Error& error) {
        return std::tuple(error.code(), error.place().offset, error.place().path);
      };
      bool shown = false;
      const auto visit = [&](const Annotation& part) {
        shown =
            shown || (!parsed && part.fault && describe(*part.fault) == describe(parsed.error()));
        return true;
      };
      REQUIRE(explain(bytes, random.type, visit, {.limits = limits}).has_value() ==
              parsed.has_value());
      REQUIRE(Stats(random.type, {.limits = limits}).add(bytes).has_value() == parsed.has_value());
      if (parsed) continue;
      CAPTURE(parsed.error().to_string(), to_hex(bytes.substr(0, 200)));
      REQUIRE(shown);
      ++refused;
    }
  }
  CHECK(refused > random_seeds());
}

}  // namespace dynmsg::test

#include <string>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <google/protobuf/util/field_mask_util.h>

#include "tests/agreement/generate.hpp"
#include "tests/support/kitchen.hpp"
#include "tests/support/seeds.hpp"

namespace dynmsg::test {
namespace {

using pb::util::FieldMaskUtil;

FieldMask mask_of(std::string_view paths, std::string_view type = "Open") {
  return FieldMask::from_string(kitchen(type), paths).value();
}

DynamicMessage open_of(std::string_view text) { return from_text(kitchen("Open"), text).value(); }

std::string mask_error(std::string_view path) {
  return FieldMask::compile(kitchen("Open"), {std::string(path)}).error().to_string();
}

TEST_CASE("a mask is read from paths, a string or a message, and kept in canonical form") {
  const FieldMask mask = mask_of("label,child.count,child.child.flag,child.child,label");
  CHECK(mask.to_string() == "child.child,child.count,label");
  CHECK(mask.covers("child.child.words"));
  CHECK(!mask.covers("child"));
  CHECK(mask_of("").empty());
  CHECK(mask_of("*", "Closed").to_string() == "(bonus),box,name,shade,shades");
  CHECK(mask_of("extra.typeUrl").to_string() == "extra.type_url");

  const Schema schema =
      schema_of("syntax = 'proto3'; import 'google/protobuf/field_mask.proto'; message M {}");
  DynamicMessage message(schema.message("FieldMask").value());
  mask_of("flag").to_message(message);
  mask.to_message(message);
  CHECK(to_json(message).value() == R"("child.child,child.count,label")");
  CHECK(FieldMask::from_message(kitchen_schema().message("Open").value(), message).value() == mask);
}

TEST_CASE("a mask refuses a path or message that does not suit it") {
  CHECK(contains(mask_error("child.cuont"), "did you mean count?"));
  CHECK(contains(mask_error("children.count"), "children is not a single message"));
  CHECK(contains(mask_error("count.count"), "count is not a single message"));
  CHECK(contains(mask_error("numbers[0]"), "only names between dots"));
  CHECK(contains(mask_error("..count"), "only names between dots"));
  CHECK(contains(mask_error(""), "is empty"));
  DynamicMessage other(kitchen("Closed"));
  DynamicMessage open(kitchen("Open"));
  CHECK_THROWS_AS(mask_of("count").trim(other), Exception);
  CHECK_THROWS_AS(mask_of("count").apply(other, open), Exception);
  CHECK_THROWS_AS(mask_of("count").to_message(open), Exception);
  CHECK_THROWS_AS(mask_of("count") | mask_of("name", "Closed"), Exception);
  CHECK_THROWS_AS(FieldMask::from_diff(open, other), Exception);
}

TEST_CASE("an update adds no submessage that neither side has, and may read from its target") {
  DynamicMessage target = open_of("big: 1 count: 2 child { count: 3 child { count: 4 } }");
  mask_of("picked.count").apply(open_of(""), target);
  CHECK(target.has("big"));
  mask_of("child,count").apply(target.get<MessageView>("child"), target);
  CHECK(to_line(target) == "count: 3 child { count: 4 } big: 1");
}

TEST_CASE("a trim drops extensions and unknown fields that no path covers") {
  DynamicMessage message =
      from_text(kitchen("Closed"), "name: 'a' Box { size: 1 50: 1 } [bonus]: 2 51: 1").value();
  CHECK(!mask_of("", "Closed").trim(message));
  CHECK(mask_of("box,(bonus)", "Closed").trim(message));
  CHECK(to_line(message) == "Box { size: 1 50: 1 } [bonus]: 2");
  CHECK(mask_of("box.size", "Closed").trim(message));
  CHECK(to_line(message) == "Box { size: 1 }");
  CHECK(!mask_of("box.size", "Closed").trim(message));
}

TEST_CASE("a trim can keep the required fields of the messages that stay") {
  const MessageType type = schema_of(R"(
      syntax = "proto2";
      message Part { required int32 id = 1; optional int32 a = 2; optional int32 b = 3; }
      message Whole { required Part main = 1; optional Part spare = 2; optional Part other = 3; })")
                               .message("Whole")
                               .value();
  DynamicMessage message =
      from_text(type, "main { id: 1 a: 1 } spare { id: 2 a: 2 b: 2 } other { id: 3 }").value();
  FieldMask::from_string(type, "spare.b")->trim(message, {.keep_required = true});
  CHECK(to_line(message) == "main { id: 1 } spare { id: 2 b: 2 }");
}

TEST_CASE("the mask of a diff names the least that differs, at any depth") {
  const auto between = [](std::string_view before, std::string_view after) {
    return FieldMask::from_diff(open_of(before), open_of(after)).to_string();
  };
  CHECK(between("gain: nan child { count: 1 }", "gain: nan child { count: 1 }").empty());
  CHECK(between("child { count: 1 flag: true }", "child { count: 2 flag: true }") == "child.count");
  CHECK(between("", "child {} level: 0") == "child,level");
  CHECK(between("numbers: [1, 2] big: 1", "numbers: [2, 1] word: ''") == "big,numbers,word");
  CHECK(between("extra { type_url: 'a' }", "extra { type_url: 'b' }") == "extra");
  CHECK(between("child { 99: 1 }", "child { 99: 2 }") == "child");

  const auto chain = [](int leaf) {
    DynamicMessage root(kitchen("Open"));
    MessageRef at = root;
    for (int level = 0; level < 20'000; ++level) at = at.mutable_message("child");
    at.set("count", leaf);
    return root;
  };
  DynamicMessage before = chain(1);
  const DynamicMessage after = chain(2);
  const FieldMask mask = FieldMask::from_diff(before, after);
  CHECK(!mask.trim(before));
  mask.apply(after, before);
  CHECK(before.equals(after));
}

/// Paths go only through submessages that `message` has, where libprotobuf would add empty ones.
pb::FieldMask random_mask(Dice& dice, MessageView message) {
  pb::FieldMask mask;
  for (int count = 1 + dice.below(6); count > 0; --count) {
    std::vector<std::string_view> names;
    for (MessageView at = message; !at.type().fields().empty();) {
      std::vector<Field> choices;
      for (const auto [field, value] : at.fields()) choices.push_back(field);
      choices.push_back(dice.pick(at.type().fields()));
      const Field field = dice.pick(choices);
      if (field.is_extension()) break;
      names.push_back(field.name());
      if (at.get(field).kind() != ValueKind::message || !at.has(field) || dice.one_in(3)) break;
      at = at.get<MessageView>(field);
    }
    if (!names.empty()) mask.add_paths(fmt::format("{}", fmt::join(names, ".")));
  }
  return mask;
}

/// Takes out what libprotobuf's masks leave alone.
DynamicMessage declared_part(const MessageType& type, std::string_view bytes) {
  DynamicMessage message = type.parse(bytes, {.allow_partial = true}).value();
  message.discard_unknown_fields();
  edit_fields(message, [](const EditedField& at) {
    if (at.field().is_extension()) at.mutable_message().clear(at.field());
    return Visit::enter;
  }).value();
  return message;
}

/// libprotobuf keeps a required submessage whole if its type has no required field, and recurses
/// without end if the type requires itself.
bool misleads_peer(const MessageType& type, int depth = 0) {
  bool has_required = false;
  for (const Field field : type.fields()) {
    if (!field.is_required()) continue;
    has_required = true;
    if (field.kind() != FieldKind::message) continue;
    if (depth > 20 || misleads_peer(field.message_type(), depth + 1)) return true;
  }
  return depth > 0 && !has_required;
}

void check_sets(const MessageType& type, const pb::Descriptor& peer_type, const pb::FieldMask& one,
                const pb::FieldMask& two) {
  const FieldMask left = FieldMask::from_string(type, FieldMaskUtil::ToString(one)).value();
  const FieldMask right = FieldMask::from_string(type, FieldMaskUtil::ToString(two)).value();
  const auto declared = [](const FieldMask& mask) {
    std::vector<std::string> paths = mask.paths();
    std::erase_if(paths, [](const std::string& path) { return contains(path, "("); });
    return fmt::format("{}", fmt::join(paths, ","));
  };
  pb::FieldMask expected;
  FieldMaskUtil::ToCanonicalForm(one, &expected);
  REQUIRE(left.to_string() == FieldMaskUtil::ToString(expected));
  FieldMaskUtil::Union(one, two, &expected);
  REQUIRE((left | right).to_string() == FieldMaskUtil::ToString(expected));
  FieldMaskUtil::Intersect(one, two, &expected);
  REQUIRE((left & right).to_string() == FieldMaskUtil::ToString(expected));
  FieldMaskUtil::Subtract(&peer_type, one, two, &expected);
  REQUIRE(declared(left - right) == FieldMaskUtil::ToString(expected));
  for (const std::string& path : two.paths()) {
    REQUIRE(left.covers(path) == FieldMaskUtil::IsPathInFieldMask(path, one));
  }
}

TEST_CASE("on random messages, masks do what libprotobuf's FieldMaskUtil does") {
  const pb::LogSilencer silencer;
  for (std::uint64_t seed = 0; seed < random_seeds(); ++seed) {
    Dice dice(seed);
    const std::string set = random_schema(dice);
    Peer peer(set);
    const Schema schema = Schema::from_bytes(set).value();
    bool can_keep_required = true;
    for (const MessageType& type : schema.messages()) {
      can_keep_required = can_keep_required && !misleads_peer(type);
    }
    for (int round = 0; round < 8; ++round) {
      const MessageType type = schema.message(random_type_name(dice)).value();
      const pb::Descriptor& peer_type = peer.type(type.full_name());
      const auto for_peer = [&](MessageArg message) {
        return peer.parse(peer_type, message.serialize({.allow_partial = true}).value());
      };
      const auto from_peer = [&](const pb::Message& message) {
        return type.parse(message.SerializePartialAsString(), {.allow_partial = true}).value();
      };
      const std::string first = random_message(dice, peer_type);
      const std::string second = random_message(dice, peer_type);
      const DynamicMessage source = declared_part(type, first);
      const pb::FieldMask peer_mask = random_mask(dice, source);
      const std::string paths = FieldMaskUtil::ToString(peer_mask);
      const FieldMask mask = FieldMask::from_string(type, paths).value();
      INFO(fmt::format("seed {}, round {}: {}", seed, round, paths));
      check_sets(type, peer_type, peer_mask, random_mask(dice, source));

      DynamicMessage merged = declared_part(type, dice.one_in(2) ? second : first + second);
      const auto peer_merged = for_peer(merged);
      const MaskMergeOptions options{dice.one_in(2), dice.one_in(2)};
      FieldMaskUtil::MergeOptions peer_options;
      peer_options.set_replace_message_fields(options.replace_messages);
      peer_options.set_replace_repeated_fields(options.replace_repeated);
      mask.merge(source, merged, options);
      FieldMaskUtil::MergeMessageTo(*for_peer(source), peer_mask, peer_options, &*peer_merged);
      REQUIRE(to_line(merged) == to_line(from_peer(*peer_merged)));

      DynamicMessage trimmed = source;
      const auto peer_trimmed = for_peer(source);
      FieldMaskUtil::TrimOptions peer_trim;
      peer_trim.set_keep_required_fields(can_keep_required && dice.one_in(2));
      REQUIRE(mask.trim(trimmed, {peer_trim.keep_required_fields()}) ==
              FieldMaskUtil::TrimMessage(peer_mask, &*peer_trimmed, peer_trim));
      REQUIRE(to_line(trimmed) == to_line(from_peer(*peer_trimmed)));

      DynamicMessage before = type.parse(first, {.allow_partial = true}).value();
      DynamicMessage projected(type);
      mask.projection().parse(first, projected, {.allow_partial = true}).value();
      trimmed = before;
      mask.trim(trimmed);
      REQUIRE(to_line(projected) == to_line(trimmed));

      const DynamicMessage after = type.parse(first + second, {.allow_partial = true}).value();
      FieldMask::from_diff(before, after).apply(after, before);
      REQUIRE(before.equals(after, {.ignore_unknown_fields = true}));
    }
  }
}

}  // namespace
}  // namespace dynmsg::test

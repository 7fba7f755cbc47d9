#include <string>

#include <fmt/format.h>

#include "tests/support/kitchen.hpp"

namespace dynmsg::test {
namespace {

DynamicMessage visit_sample() {
  return from_text(kitchen("Open"), R"(
      count: 1 child { label: "a" } numbers: [1, 2] children { } children { count: 2 }
      totals { key: "x" value: 3 } parts { key: -4 value { label: "b" } }
      extra { [type.googleapis.com/Open] {
        label: "c" extra { [type.googleapis.com/Closed] { name: "d" [bonus]: 5 } } } }
      flag: true)")
      .value();
}

std::string visited_paths(MessageArg message, const VisitOptions& options = {},
                          std::string_view turn_at = "", Visit turn = Visit::enter) {
  std::string paths;
  const auto note = [&](const VisitedField& at) {
    paths += at.path() + ' ';
    return at.path() == turn_at ? turn : Visit::enter;
  };
  const Result<void> done = visit_fields(message, note, options);
  return done ? paths : done.error().to_string();
}

TEST_CASE("a visit takes each set field in order, and goes into an Any only on request") {
  const std::string start =
      "count child child.label numbers children children[1].count totals parts parts[-4].label ";
  CHECK(visited_paths(visit_sample()) == start + "extra extra.type_url extra.value flag ");
  CHECK(visited_paths(visit_sample(), {.unpack_any = true}) ==
        start + "extra extra.label extra.extra extra.extra.name extra.extra.(bonus) flag ");
  CHECK(visited_paths(visit_sample(), {}, "extra", Visit::skip) == start + "extra flag ");
  CHECK(visited_paths(visit_sample(), {}, "child.label", Visit::stop) ==
        "count child child.label ");
}

TEST_CASE("a visited field's path selects its value") {
  const DynamicMessage message = visit_sample();
  int count = 0;
  const auto check = [&](const VisitedField& at) {
    const Path path = Path::compile(message.type(), at.path(), {.unpack_any = true}).value();
    CHECK(path.try_select(message)->matches.at(0).value == at.value());
    CHECK(at.message().get(at.field()) == at.value());
    ++count;
    return Visit::enter;
  };
  visit_fields(message, check, {.unpack_any = true}).value();
  CHECK(count == 15);
}

TEST_CASE("an edit reaches into payloads, also if the visit stops there") {
  const Visit after_name = GENERATE(Visit::enter, Visit::stop);
  DynamicMessage message = visit_sample();
  const auto edit = [&](const EditedField& at) {
    if (at.field().name() == "children") at.mutable_message().clear("children");
    if (at.field().name() == "count") at.mutable_message().clear("numbers");
    CHECK(at.field().name() != "numbers");
    if (at.field().kind() != FieldKind::string) return Visit::enter;
    at.mutable_message().set(at.field(), at.value().as<std::string>() + "!");
    return at.field().name() == "name" ? after_name : Visit::enter;
  };
  edit_fields(message, edit, {.unpack_any = true}).value();
  CHECK(message == from_text(kitchen("Open"), R"(
      count: 1 child { label: "a!" } totals { key: "x" value: 3 }
      parts { key: -4 value { label: "b!" } }
      extra { [type.googleapis.com/Open] {
        label: "c!" extra { [type.googleapis.com/Closed] { name: "d!" [bonus]: 5 } } } }
      flag: true)")
                       .value());
}

TEST_CASE("a payload that is not edited keeps its bytes, and a faulty one is an error") {
  const auto holding = [](std::string_view url, std::string_view hex) {
    DynamicMessage message(kitchen("Open"));
    MessageRef any = message.mutable_list("children").add_message().mutable_message("extra");
    any.set("type_url", url);
    any.set("value", from_hex(hex));
    return message;
  };
  DynamicMessage message = holding("x/Open", "0801 0802");
  edit_fields(message, [](const EditedField&) { return Visit::enter; }, {.unpack_any = true})
      .value();
  CHECK(message == holding("x/Open", "0801 0802"));
  CHECK(contains(visited_paths(holding("x/Other", "08"), {.unpack_any = true}), "extra.value"));
  CHECK(visited_paths(holding("x/Open", "08"), {.unpack_any = true})
            .starts_with("children[0].extra: in the payload of an Any: "));
  CHECK(visited_paths(visit_sample(), {.unpack_any = true, .limits = {.max_depth = 1}})
            .starts_with("extra.extra: "));
}

TEST_CASE("a visit works at any depth, and passes over a large map's erased entries") {
  std::size_t deepest = 0;
  visit_fields(deep_tree(50'000, 1), [&](const VisitedField& at) {
    deepest = at.depth();
    return Visit::enter;
  }).value();
  CHECK(deepest == 50'000);

  DynamicMessage message(kitchen("Open"));
  for (int key = 0; key < 100; ++key) message.mutable_map("parts").mutable_message(key);
  message.mutable_map("parts").mutable_message(7).set("flag", true);
  message.mutable_map("parts").mutable_message(9).set("flag", true);
  message.mutable_map("parts").erase(7);
  CHECK(visited_paths(message) == "parts parts[9].flag ");
}

}  // namespace
}  // namespace dynmsg::test

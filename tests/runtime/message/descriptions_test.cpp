#include <string>
#include <unordered_set>
#include <vector>

#include "tests/support/kitchen.hpp"

namespace dynmsg::test {
namespace {

TEST_CASE("reserved and extension ranges are as the source states them") {
  using Ranges = std::vector<NumberRange>;
  using Names = std::vector<std::string_view>;
  const Schema source = schema_of(R"(
      syntax = "proto2";
      package a.b;
      message Inner { reserved 1; }
      message Outer {
        message Inner {
          reserved 9 to 11, 2;
          reserved "old", "older";
          extensions 100 to 199, 1000 to max;
          enum Kind { ONE = 1; reserved -3 to 0, 7 to max; reserved "TWO"; }
        }
      }
      enum Top { NONE = 0; reserved 4; })");
  for (const Schema& schema : {source, Schema::from_bytes(source.to_bytes()).value()}) {
    const MessageType inner = schema.message("Outer.Inner").value();
    CHECK(inner.reserved_ranges() == Ranges{{9, 11}, {2, 2}});
    CHECK(inner.reserved_names() == Names{"old", "older"});
    CHECK(inner.extension_ranges() == Ranges{{100, 199}, {1000, 536'870'911}});
    CHECK(inner.extension_ranges()[0].contains(199));
    CHECK(!inner.extension_ranges()[0].contains(200));
    CHECK(schema.message("Outer")->reserved_ranges().empty());
    CHECK(schema.enum_type("Kind")->reserved_ranges() == Ranges{{-3, 0}, {7, INT32_MAX}});
    CHECK(schema.enum_type("Kind")->reserved_names() == Names{"TWO"});
    CHECK(schema.enum_type("Top")->reserved_ranges() == Ranges{{4, 4}});
  }
}

TEST_CASE("enums are equal if their names, values and closedness are") {
  const Schema one = schema_of("syntax = 'proto2'; enum E { A = 0; B = 1; }");
  const auto is_equal = [&](std::string_view source) {
    const Schema two = schema_of(source);
    const EnumType left = one.enum_type("E").value();
    const EnumType right = two.enum_type("E").value();
    CHECK(std::unordered_set{left, right}.size() == (left == right ? 1U : 2U));
    return left == right;
  };
  CHECK(is_equal("syntax = 'proto2'; enum E { B = 1; A = 0; }"));
  CHECK(!is_equal("syntax = 'proto3'; enum E { A = 0; B = 1; }"));
  CHECK(!is_equal("syntax = 'proto2'; enum E { A = 0; B = 2; }"));
  CHECK(!is_equal("syntax = 'proto2'; enum E { A = 0; B = 1; C = 2; }"));
  CHECK(!is_equal("syntax = 'proto2'; package p; enum E { A = 0; B = 1; }"));
}

TEST_CASE("equal types and fields of separate loads are one key") {
  const MessageType again = kitchen_schema().message("Closed").value();
  CHECK(std::unordered_set{kitchen("Closed"), kitchen("Open"), again}.size() == 2);
  std::unordered_set<Field> fields(again.fields().begin(), again.fields().end());
  for (const Field field : kitchen("Closed").fields()) CHECK(fields.contains(field));
  CHECK(!fields.contains(kitchen("Open").field("count")));
}

TEST_CASE("try_get returns what get would throw") {
  const DynamicMessage message = from_text(kitchen("Open"), "count: 300 words: ['a', 'b']").value();
  CHECK(message.try_get("count").value() == 300);
  CHECK(message.view().try_get<double>("count").value() == 300.0);
  CHECK(message.try_get<ListView>("words")->to_vector<std::string>() ==
        std::vector<std::string>{"a", "b"});
  CHECK(message.try_get<std::int8_t>("count").error().code() == ErrorCode::out_of_range);
  CHECK(message.try_get<std::string>("count").error().place().path == "count");
  CHECK(message.try_get("cuont").error().hint() == "did you mean count?");
  CHECK(message.try_get(kitchen("Closed").field("name")).error().code() ==
        ErrorCode::type_mismatch);
}

}  // namespace
}  // namespace dynmsg::test

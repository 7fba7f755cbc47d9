#include <string>
#include <vector>

#include <fmt/format.h>

#include "tests/support/kitchen.hpp"

namespace dynmsg::test {
namespace {

constexpr std::string_view vault_source = R"(
    syntax = "proto2";
    package acme;
    import "google/protobuf/any.proto";
    import "google/protobuf/descriptor.proto";
    enum Level { OPEN = 0; INTERNAL = 1; PERSONAL = 2 [debug_redact = true]; }
    message Policy { optional Level level = 1; repeated string tags = 2; }
    extend google.protobuf.FieldOptions {
      optional bool secret = 50001;
      optional Policy policy = 50002;
    }
    message Key { required int32 id = 1; optional string note = 2; }
    message User {
      optional string name = 1;
      optional string password = 2 [debug_redact = true];
      optional int32 pin = 3 [debug_redact = true];
      repeated bytes tokens = 4 [debug_redact = true];
      map<string, string> cards = 5 [debug_redact = true];
      optional Key key = 6 [debug_redact = true];
      repeated User friends = 7;
      map<string, User> staff = 8;
      optional google.protobuf.Any extra = 9;
      optional string email = 10 [(policy).level = PERSONAL];
      optional string desk = 11 [(policy) = { level: INTERNAL tags: ["a", "b"] }];
      optional string badge = 12 [(secret) = true];
      optional string city = 13 [(secret) = false, debug_redact = false];
      oneof proof { string answer = 14 [debug_redact = true]; bool trusted = 15; }
      extensions 100 to 199;
    }
    extend User { optional string salt = 100 [debug_redact = true]; }
    message Safe {
      required int32 code = 1 [debug_redact = true, default = -1];
      required Key key = 2 [debug_redact = true];
    })";

MessageType vault(std::string_view name) {
  static const Schema schema = schema_of(vault_source);
  return schema.message(name).value();
}

Redactor vault_redactor(const RedactOptions& options = {}) {
  return Redactor::compile(vault("User").schema(), options).value();
}

DynamicMessage user_of(std::string_view text) { return from_text(vault("User"), text).value(); }

std::string redacted(std::string_view text, const RedactOptions& options = {.placeholder = "*"}) {
  DynamicMessage message = user_of(text);
  vault_redactor(options).redact(message).value();
  return to_line(message);
}

TEST_CASE("secret text becomes the placeholder, and any other secret is unset") {
  const std::string_view text = R"(
      name: "n" password: "s" pin: 1 tokens: ["s", "t"] cards { key: "s" value: "t" }
      key { id: 1 } email: "s" desk: "d" city: "c" answer: "s" [acme.salt]: "s")";
  CHECK(redacted(text) == R"(name: "n" password: "*" tokens: "*" email: "*" desk: "d" )"
                          R"(city: "c" answer: "*" [acme.salt]: "*")");
  CHECK(redacted(text, {.placeholder = ""}) == R"(name: "n" desk: "d" city: "c")");
  CHECK(redacted("name: 'n'") == R"(name: "n")");
  DynamicMessage message = user_of(text);
  CHECK(vault_redactor().redact(message)->secrets == 8);
}

TEST_CASE("redaction reaches elements, map values and payloads") {
  const auto nested = [](std::string_view inner) {
    return fmt::format(R"(friends {{ {0} }} staff {{ key: "k" value {{ {0} }} }} extra {{
        [a.com/acme.User] {{ extra {{ [a.com/acme.User] {{ {0} }} }} }} }})",
                       inner);
  };
  DynamicMessage message = user_of(nested("password: 's' pin: 1"));
  vault_redactor().redact(message).value();
  CHECK(message == user_of(nested("password: '[REDACTED]'")));
}

TEST_CASE("a secret that a later field overrides does not stay in a payload's bytes") {
  DynamicMessage message =
      user_of(R"(extra { type_url: "a/acme.User" value: "\x72\x03SEC\x78\x01" })");
  vault_redactor().redact(message).value();
  CHECK(to_hex(message.get<MessageView>("extra").get<std::string_view>("value")) == "7801");
}

TEST_CASE("what the schema does not know is dropped and counted, unless it is to be kept") {
  const std::string_view text =
      R"(friends { 50: "s" 51: 1 } extra { type_url: "a/Other" value: "s" })";
  CHECK(redacted(text) == R"(friends { } extra { type_url: "a/Other" })");
  CHECK(redacted(text, {.keep_unknown = true}) == to_line(user_of(text)));
  DynamicMessage message = user_of(text);
  const RedactionCounts counts = vault_redactor().redact(message).value();
  CHECK(counts.unknown_fields == 2);
  CHECK(counts.unknown_payloads == 1);
}

TEST_CASE("a complete message stays complete, and one that cannot be redacted is emptied") {
  DynamicMessage safe = from_text(vault("Safe"), "code: 7 key { id: 8 note: 's' 9: 1 }").value();
  vault_redactor().redact(safe).value();
  CHECK(to_line(safe) == "code: -1 key { id: 0 }");

  DynamicMessage message = user_of(R"(extra { type_url: "a/acme.User" value: "\x12\x09s" })");
  message.set("email", "s");
  CHECK(vault_redactor().redact(message).error().place().path == "extra");
  CHECK(to_line(message).empty());
}

TEST_CASE("custom options and a function mark more fields") {
  const auto added_by = [](const RedactOptions& options) {
    const Result<Redactor> redactor = Redactor::compile(vault("User").schema(), options);
    if (!redactor) return redactor.error().to_string();
    std::string names;
    for (const Field field : redactor->secret_fields()) {
      if (field.number() >= 11 && field.number() <= 13 &&
          field.containing_type() == vault("User")) {
        names += field.name();
      }
    }
    return names;
  };
  CHECK(added_by({}).empty());
  CHECK(added_by({{"acme.secret"}}) == "badge");
  CHECK(added_by({{"(acme.secret)=false"}}) == "city");
  CHECK(added_by({{"(acme.secret)", "acme.policy"}}) == "deskbadge");
  CHECK(added_by({{"(acme.policy).level=INTERNAL"}}) == "desk");
  CHECK(added_by({{"(acme.policy).level=OPEN"}}).empty());
  CHECK(added_by({{R"((acme.policy).tags="b")"}}) == "desk");
  CHECK(added_by({{"(acme.policy).tags=b"}}) == "desk");
  CHECK(added_by({.is_secret = [](Field field) { return field.name() == "city"; }}) == "city");
  CHECK(contains(added_by({{"acme.secrte"}}), "acme.secret"));
  CHECK(contains(added_by({{"(acme.policy).level=INTERNL"}}), "did you mean INTERNAL?"));
  for (const char* faulty : {"", ".", "=1", "acme.secret=", "(acme.policy).tags=[]"}) {
    CHECK(added_by({{faulty}}).starts_with("cannot redact by"));
  }
  CHECK(contains(added_by({.placeholder = "\xff"}), "UTF-8"));
}

TEST_CASE("a redactor goes by its own schema's options, and refuses other types") {
  const Schema marked =
      schema_of("syntax = 'proto3'; message M { int32 pin = 1 [debug_redact = true]; }");
  const MessageType plain =
      schema_of("syntax = 'proto3'; message M { int32 pin = 1; }").message("M").value();
  const Redactor redactor = Redactor::compile(marked).value();
  DynamicMessage message = from_text(plain, "pin: 1").value();
  CHECK(redactor.redact(message)->secrets == 1);
  CHECK(!message.has("pin"));
  CHECK(!redactor.is_for(plain));
  CHECK(redactor.is_for(marked.message("M").value()));
  CHECK_THROWS_AS(vault_redactor().redact(message), Exception);
}

std::string redacted_diff(std::string_view before, std::string_view after, bool unpack = false) {
  std::string lines;
  const auto print = [&](const Difference& difference) {
    lines += difference.to_string() + '\n';
    return true;
  };
  const DifferenceVisitor visit =
      vault_redactor({.placeholder = "*"}).redact_differences(vault("User"), print);
  for_each_difference(user_of(before), user_of(after), visit, {{.unpack_any = unpack}}).value();
  return lines;
}

TEST_CASE("a diff tells that a secret changed, and nothing of it") {
  CHECK(redacted_diff("password: 'a' pin: 1", "password: 'a' pin: 1").empty());
  CHECK(redacted_diff("name: 'a' pin: 1", "name: 'b' pin: 2 email: 's'") ==
        "~ name: \"a\" -> \"b\"\n~ pin: \"*\" -> \"*\"\n+ email: \"*\"\n");
  CHECK(redacted_diff("cards { key: 's' value: '1' } key { id: 1 note: 'a' }",
                      "cards { key: 't' value: '1' } key { id: 2 note: 'b' }") ==
        "~ cards: \"*\" -> \"*\"\n~ cards: \"*\" -> \"*\"\n"
        "~ key: \"*\" -> \"*\"\n~ key: \"*\" -> \"*\"\n");
  CHECK(redacted_diff("", "friends { name: 'n' [acme.salt]: 's' 50: 1 }") ==
        "+ friends[0]: { name: \"n\" [acme.salt]: \"*\" }\n");
  CHECK(redacted_diff("staff { key: 'k' value { pin: 1 } }", "staff { key: 'k' value { } }") ==
        "- staff[\"k\"].pin: \"*\"\n");
  CHECK(redacted_diff("50: 0x00000001", "") == "- unknown field 50: \"*\"\n");

  const std::string_view before = "extra { [a.com/acme.User] { name: 'a' tokens: 's' } }";
  const std::string_view after = "extra { [a.com/acme.User] { name: 'b' tokens: 't' } }";
  CHECK(redacted_diff(before, after) == "~ extra.value: \"*\" -> \"*\"\n");
  CHECK(redacted_diff(before, after, true) ==
        "~ extra.value, unpacked name: \"a\" -> \"b\"\n"
        "~ extra.value, unpacked tokens: \"*\" -> \"*\"\n");
}

}  // namespace
}  // namespace dynmsg::test

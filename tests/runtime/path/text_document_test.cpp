// Edits of text by its library calls. tests/tools/text_edit_test.py pins the layout of each.

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "tests/runtime/path/random_path.hpp"
#include "tests/support/kitchen.hpp"
#include "tests/support/seeds.hpp"

namespace dynmsg::test {
namespace {

Path open_path(std::string_view text) { return Path::compile(kitchen("Open"), text).value(); }

TEST_CASE("a text and its message stay in step, and a failed edit changes neither") {
  TextDocument document = TextDocument::parse(kitchen("Open"), "count: 0x10 # c\n").value();
  CHECK(document.set(open_path("label"), "a").value() == 1);
  CHECK(!document.set_text(open_path("count"), "many"));
  CHECK(document.clear(open_path("flag")).value() == 0);
  CHECK(document.text() == "count: 0x10 # c\nlabel: \"a\"\n");
  CHECK(to_line(document.message()) == R"(count: 16 label: "a")");
  CHECK(TextDocument::parse(kitchen("Open"), "\ncuont: 1").error().place().line == 2);

  TextDocument flat =
      TextDocument::parse(kitchen("Open"), "", {.limits = {.max_depth = 1}}).value();
  CHECK(flat.set(open_path("child.child.count"), 1).error().code() == ErrorCode::limit_exceeded);
  CHECK(flat.text().empty());
}

TEST_CASE("a header is the comments before the first field") {
  CHECK(TextHeader::read("\xef\xbb\xbf# A note: this\r\n\r\n #proto-file:a b.proto \r\n"
                         "# proto-import: c.proto\r\n# proto-message: M  # why\r\n"
                         "# proto-message: N\r\n# proto-import: d.proto") ==
        TextHeader{"a b.proto", "M", {"c.proto", "d.proto"}});
  CHECK(TextHeader::read("count: 1\n# proto-message: M\n") == TextHeader{});
}

/// Writes messages in all the forms that the text format allows.
struct RandomLayout {
  Dice& dice;
  std::string line_end;

  std::string space() {
    const std::vector<std::string> forms{" ", line_end, line_end + "\t", " # note" + line_end};
    return dice.pick(forms);
  }

  std::string block(const std::string& content) {
    return dice.one_in(3) ? "<" + space() + content + ">" : "{" + content + "}";
  }

  std::string value(Value one) {
    return one.kind() == ValueKind::message ? block(fields(one.as<MessageView>())) : to_string(one);
  }

  std::string field(std::string_view name, const std::string& content) {
    const std::vector<std::string> separators{"", "", ",", " ;"};
    const std::string separator = dice.pick(separators);
    return fmt::format("{}: {}{}{}", name, content, separator, space());
  }

  std::string fields(MessageView message) {
    std::string text;
    for (const auto [own, content] : message.fields()) {
      const std::string name =
          own.is_extension() ? fmt::format("[{}]", own.full_name()) : std::string(own.name());
      std::vector<std::string> values;
      if (own.is_list()) {
        for (const Value element : content.as<ListView>()) values.push_back(value(element));
      } else if (own.is_map()) {
        for (const auto [key, item] : content.as<MapView>()) {
          const std::string first = field("key", value(key));
          values.push_back(block(first + field("value", value(item))));
        }
      } else {
        text += field(name, value(content));
      }
      for (std::size_t at = 0; at < values.size();) {
        if (dice.one_in(2)) {
          text += field(name, values[at++]);
          continue;
        }
        std::string list = "[";
        for (std::size_t left = dice.below(4); left > 0 && at < values.size(); --left) {
          if (list.size() > 1) list += ',';
          list += space() + values[at++];
        }
        text += field(name, list + space() + "]");
      }
    }
    return text;
  }
};

TEST_CASE("in any layout, an edit of the text does what it does to the message") {
  std::size_t changes = 0;
  for (std::uint64_t seed = 0; seed < random_seeds(); ++seed) {
    Dice dice(seed);
    const std::string set = random_schema(dice);
    Peer peer(set);
    const Schema schema = Schema::from_bytes(set).value();
    const MessageType type = schema.message(random_type_name(dice)).value();
    const auto random_document = [&] {
      const std::string bytes = random_message(dice, peer.type(type.full_name()));
      RandomLayout layout{dice, dice.one_in(3) ? "\r\n" : "\n"};
      const DynamicMessage message = type.parse(bytes, {.allow_partial = true}).value();
      return TextDocument::parse(type, "# top\n" + layout.fields(message), {.allow_partial = true})
          .value();
    };
    TextDocument document = random_document();
    const TextDocument donor = random_document();
    for (int round = 0; round < 8; ++round) {
      const std::string before = document.text();
      DynamicMessage expected = document.message();
      const Path path =
          Path::compile(type, random_path(dice, dice.one_in(3) ? donor.message() : expected))
              .value();
      const std::vector<Value> values = path.select(donor.message());
      INFO(fmt::format("seed {}, round {}: {} in\n{}", seed, round, path.text(), before));
      if (path.is_singular() && !path.select(expected).empty()) {
        REQUIRE(document.set(path, path.select(expected)[0]));
        REQUIRE(document.text() == before);
      }
      const Result<std::size_t> wanted =
          values.empty() ? path.try_clear(expected) : path.set(expected, values[0]);
      const Result<std::size_t> made =
          values.empty() ? document.clear(path) : document.set(path, values[0]);
      INFO((made ? "" : made.error().to_string()));
      REQUIRE(made.has_value() == wanted.has_value());
      REQUIRE(from_text(type, document.text(), {.allow_partial = true})
                  ->equals(expected, {.unpack_any = true}));
      REQUIRE(document.text().starts_with("# top\n"));
      if (document.text() != before) ++changes;
    }
  }
  CHECK(changes >= random_seeds());
}

}  // namespace
}  // namespace dynmsg::test

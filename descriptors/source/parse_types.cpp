#include <algorithm>
#include <iterator>
#include <type_traits>

#include "descriptors/source/constants.hpp"
#include "descriptors/source/parser.hpp"

namespace dynmsg::detail::source {
namespace {

/// Stands for `max` until the message's options tell what that is.
constexpr std::int32_t open_end = -1;
/// The options of an `extensions` statement are read once for each of its ranges.
constexpr std::size_t max_reread_bytes = std::size_t{1} << 20;

void close_ranges(MessageProto& proto) {
  const bool is_message_set =
      proto.has_written_options() &&
      std::any_of(proto.extras->written_options.begin(), proto.extras->written_options.end(),
                  [](const WrittenOption& option) {
                    return option.name == "message_set_wire_format" && option.value == "true";
                  });
  for (std::vector<RangeProto>* ranges : {&proto.extension_ranges, &proto.reserved_ranges}) {
    for (RangeProto& range : *ranges) {
      if (range.end == open_end) range.end = is_message_set ? INT32_MAX : 1 << 29;
    }
  }
}

}  // namespace

template <class Proto>
bool Parser::definition(Proto& holder, Location location) {
  std::optional<Visibility> visibility;
  if (edition_ >= Edition::of_2024 && (tokens_.at("export") || tokens_.at("local"))) {
    visibility = tokens_.at("local") ? Visibility::local : Visibility::exported;
    tokens_.next();
  }
  const auto begin = [&](auto& list, int list_field, std::string_view expected) {
    const Location at = open(location, list_field, std::ssize(list));
    list.emplace_back().visibility = visibility;
    tokens_.next();
    name(list.back(), at, expected);
    return at;
  };
  if (tokens_.at("message")) {
    const Location at = begin(holder.messages, Proto::messages_field, "a message's name");
    message_body(holder.messages.back(), at);
  } else if (tokens_.at("enum")) {
    const Location at = begin(holder.enums, Proto::enums_field, "an enum's name");
    enum_body(holder.enums.back(), at);
  } else if (visibility) {
    tokens_.fail_expecting(R"("message" or "enum")");
  } else if (tokens_.at("extend")) {
    extend(holder.extensions, open(location, Proto::extensions_field),
           {holder.messages, location, Proto::messages_field});
  } else {
    return false;
  }
  return true;
}

bool Parser::top_level_definition() { return definition(result_.proto, 0); }

void Parser::message_body(MessageProto& proto, Location location) {
  block(location, &proto, true, [&] { message_statement(proto, location); });
  close_ranges(proto);
  if (edition_ == Edition::proto3) add_synthetic_oneofs(proto);
}

void Parser::message_statement(MessageProto& proto, Location location) {
  if (definition(proto, location)) return;
  if (tokens_.at("extensions")) return extension_ranges(proto, location);
  if (tokens_.at("reserved")) return reserved(proto, location);
  if (tokens_.at("option")) return option_statement(proto, ElementKind::message, location);
  if (tokens_.at("oneof")) return oneof(proto, location);
  const Location at = open(location, MessageProto::fields_field, std::ssize(proto.fields));
  field(proto.fields.emplace_back(), at, {proto.messages, location, MessageProto::messages_field});
}

void Parser::enum_body(EnumProto& proto, Location location) {
  block(location, &proto, true, [&] {
    if (tokens_.at("option")) return option_statement(proto, ElementKind::enumeration, location);
    if (tokens_.at("reserved")) return reserved(proto, location);
    const Location at = open(location, EnumProto::values_field, std::ssize(proto.values));
    EnumValueProto& value = proto.values.emplace_back();
    name(value, at, "a value's name");
    tokens_.expect('=');
    const Location number = open(at, EnumValueProto::number_field);
    value.number = static_cast<std::int32_t>(read_integer(tokens_, FieldKind::int32, "a number"));
    close(number);
    option_list(value, ElementKind::enum_value, at);
    end_declaration(';', at, &value);
  });
}

void Parser::range(RangeProto& proto, Location location, bool of_enum) {
  const auto number = [&] {
    if (!of_enum && tokens_.at('-')) tokens_.fail_expecting("a field number");
    return static_cast<std::int32_t>(read_integer(tokens_, FieldKind::int32, "a number"));
  };
  const Token first = tokens_.current();
  proto.start = proto.end = number();
  mark(location, RangeProto::start_field, first);
  bool is_open = false;
  if (tokens_.accept("to")) {
    const Token last = tokens_.current();
    is_open = tokens_.accept("max");
    proto.end = is_open ? INT32_MAX : number();
    mark(location, RangeProto::end_field, last);
  } else {
    result_.locations.add(location, RangeProto::end_field, SourceLocations::no_step, first);
  }
  close(location);
  if (of_enum) return;
  // No field has the highest number, so a range loses nothing if it ends before it.
  proto.end = is_open ? open_end : std::min(*proto.end, INT32_MAX - 1) + 1;
}

void Parser::extension_ranges(MessageProto& proto, Location location) {
  const Location statement = open(location, MessageProto::extension_ranges_field);
  const std::size_t first = proto.extension_ranges.size();
  std::vector<Location> ranges;
  do {
    tokens_.next();
    ranges.push_back(open(statement, static_cast<int>(proto.extension_ranges.size())));
    range(proto.extension_ranges.emplace_back(), ranges.back(), false);
  } while (tokens_.at(','));
  const Tokenizer at_options = tokens_;
  for (std::size_t index = 0; index < ranges.size() && at_options.at('['); ++index) {
    if (index > 0) reread_bytes_ += tokens_.since(at_options.current()).size();
    if (reread_bytes_ > max_reread_bytes) {
      throw SyntaxError{at_options.current().text.data(),
                        "copying these options to each range takes more than 1 MiB",
                        {},
                        true};
    }
    tokens_ = at_options;
    option_list(proto.extension_ranges[first + index], ElementKind::extension_range, ranges[index]);
  }
  end_declaration(';', statement);
}

template <class Proto>
void Parser::reserved(Proto& proto, Location location) {
  const Token keyword = tokens_.current();
  tokens_.next();
  const bool uses_editions = edition_ >= Edition::of_2023;
  if (tokens_.at(uses_editions ? TokenKind::string : TokenKind::identifier)) {
    fail(uses_editions ? "in editions, reserved names have no quotes"
                       : "before editions, reserved names need quotes");
  }
  const bool has_names = tokens_.at(TokenKind::string) || tokens_.at(TokenKind::identifier);
  const Location statement = mark(
      location, has_names ? Proto::reserved_names_field : Proto::reserved_ranges_field, keyword);
  do {
    if (has_names) {
      const Location at = open(statement, static_cast<int>(proto.reserved_names.size()));
      proto.reserved_names.push_back(uses_editions
                                         ? tokens_.expect(TokenKind::identifier, "a name")
                                         : memory_.keep(read_string(tokens_, "a name in quotes")));
      close(at);
    } else {
      const Location at = open(statement, static_cast<int>(proto.reserved_ranges.size()));
      range(proto.reserved_ranges.emplace_back(), at, std::is_same_v<Proto, EnumProto>);
    }
  } while (tokens_.accept(','));
  end_declaration(';', statement);
}

void Parser::extend(std::vector<FieldProto>& extensions, Location location,
                    const TypeScope& scope) {
  tokens_.next();
  const Token first = tokens_.current();
  const std::string_view extendee = message_name();
  const Token last = tokens_.previous();
  block(location, nullptr, false, [&] {
    const Location at = open(location, static_cast<int>(extensions.size()));
    result_.locations.end_at(mark(at, FieldProto::extendee_field, first), last);
    extensions.emplace_back().extendee = extendee;
    field(extensions.back(), at, scope);
  });
}

void Parser::oneof(MessageProto& proto, Location location) {
  const auto index = static_cast<std::int32_t>(proto.oneofs.size());
  const Location at = open(location, MessageProto::oneofs_field, index);
  OneofProto& declared = proto.oneofs.emplace_back();
  tokens_.next();
  name(declared, at, "a oneof's name");
  block(at, &declared, false, [&] {
    if (tokens_.at("option")) return option_statement(declared, ElementKind::oneof, at);
    const Location member = open(location, MessageProto::fields_field, std::ssize(proto.fields));
    proto.fields.emplace_back().oneof_index = index;
    field(proto.fields.back(), member, {proto.messages, location, MessageProto::messages_field});
  });
}

}  // namespace dynmsg::detail::source

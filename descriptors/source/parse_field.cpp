#include <algorithm>
#include <iterator>
#include <unordered_set>
#include <utility>

#include <fmt/format.h>

#include "descriptors/source/constants.hpp"
#include "descriptors/source/parser.hpp"
#include "runtime/base/characters.hpp"

namespace dynmsg::detail::source {
namespace {

/// `FieldType::unset` unless the word is a type of the language itself.
FieldType builtin_type(std::string_view word) {
  if (word == "group") return FieldType::group;
  for (const KindInfo& kind : kind_table) {
    if (kind.name != word) continue;
    const FieldType type = type_of(static_cast<FieldKind>(&kind - kind_table.data()));
    if (type != FieldType::message && type != FieldType::enumeration) return type;
  }
  return FieldType::unset;
}

bool starts_map(Tokenizer tokens) { return tokens.accept("map") && tokens.at('<'); }

bool sets_feature(const WrittenOption& option) {
  Tokenizer name(option.name);
  name.next();
  return name.at("features");
}

}  // namespace

void Parser::label(FieldProto& proto, Location location) {
  proto.label = tokens_.at("optional")   ? FieldLabel::optional
                : tokens_.at("repeated") ? FieldLabel::repeated
                : tokens_.at("required") ? FieldLabel::required
                                         : FieldLabel::unset;
  if (proto.label == FieldLabel::unset) return;
  if (proto.oneof_index) fail("a member of a oneof cannot have a label");
  if (edition_ >= Edition::of_2023 && proto.label != FieldLabel::repeated) {
    fail(fmt::format("editions have no label \"{}\"", tokens_.current().text),
         "features.field_presence says whether a field has presence or is required");
  }
  if (edition_ == Edition::proto3 && proto.label == FieldLabel::optional) {
    proto.proto3_optional = true;
  }
  open(location, FieldProto::label_field);
  tokens_.next();
}

std::string_view Parser::message_name() {
  if (builtin_type(tokens_.current().text) != FieldType::unset) {
    tokens_.fail_expecting("a message type");
  }
  return dotted_name("a message type");
}

void Parser::field_type(FieldProto& proto) {
  proto.type = builtin_type(tokens_.current().text);
  if (proto.type == FieldType::group && edition_ >= Edition::of_2023) {
    fail("editions have no groups", "give a message field features.message_encoding = DELIMITED");
  }
  if (proto.type != FieldType::unset) return tokens_.next();
  proto.type_name = dotted_name("a type");
}

MessageProto Parser::map_type(FieldProto& proto) {
  if (proto.oneof_index) fail("a map cannot be in a oneof");
  if (proto.label != FieldLabel::unset) fail("a map cannot have a label");
  if (is_present(proto.extendee)) fail("a map cannot be an extension");
  proto.label = FieldLabel::repeated;
  MessageProto entry;
  entry.fields.resize(2);
  tokens_.next();
  for (std::int32_t number = 1; FieldProto & part : entry.fields) {
    tokens_.expect(number == 1 ? '<' : ',');
    part.name = number == 1 ? "key" : "value";
    part.number = number++;
    part.label = FieldLabel::optional;
    field_type(part);
  }
  tokens_.expect('>');
  return entry;
}

void Parser::add_map_entry(FieldProto& proto, MessageProto entry, const TypeScope& scope) {
  entry.name = proto.type_name =
      memory_.keep(default_json_name(fmt::format("_{}_entry", proto.name)));
  entry.mutable_extras().annotations.options = "\x38\x01";  // map_entry = true
  if (proto.has_written_options()) {
    for (const WrittenOption& option : proto.extras->written_options) {
      if (!sets_feature(option)) continue;
      for (FieldProto& part : entry.fields) {
        part.mutable_extras().written_options.push_back({option.name, option.value});
      }
    }
  }
  scope.messages.push_back(std::move(entry));
}

void Parser::group(FieldProto& proto, Location location, const TypeScope& scope, const Token& first,
                   const Token& name) {
  if (name.text[0] < 'A' || name.text[0] > 'Z') {
    throw SyntaxError{name.text.data(), "a group's name must start with a capital letter"};
  }
  SourceLocations& locations = result_.locations;
  const Location body = locations.add(scope.location, scope.messages_field,
                                      static_cast<int>(scope.messages.size()), first);
  locations.add(body, name_field, SourceLocations::no_step, name);
  locations.add(location, FieldProto::type_name_field, SourceLocations::no_step, name);
  std::string lowered(name.text);
  for (char& letter : lowered) letter = to_lower(letter);
  proto.name = memory_.keep(lowered);
  scope.messages.emplace_back().name = proto.type_name = name.text;
  message_body(scope.messages.back(), body);
  close(location);
}

void Parser::field(FieldProto& proto, Location location, const TypeScope& scope) {
  const Token first = tokens_.current();
  label(proto, location);
  const Token type = tokens_.current();
  std::optional<MessageProto> entry;
  if (tokens_.at("map") && starts_map(tokens_)) {
    entry = map_type(proto);
  } else {
    if (proto.label == FieldLabel::unset) {
      if (edition_ == Edition::proto2 && !proto.oneof_index) {
        tokens_.fail_expecting(R"("optional", "repeated" or "required", as proto2 needs)");
      }
      proto.label = FieldLabel::optional;
    }
    field_type(proto);
  }
  mark(location,
       proto.type != FieldType::unset ? FieldProto::type_field : FieldProto::type_name_field, type);
  const Token name_token = tokens_.current();
  name(proto, location, "a field's name");
  tokens_.expect('=');
  if (tokens_.at('-')) tokens_.fail_expecting("a field number");
  open(location, FieldProto::number_field);
  proto.number = static_cast<std::int32_t>(read_integer(tokens_, FieldKind::int32, "a number"));
  option_list(proto, ElementKind::field, location, &proto);
  if (proto.type == FieldType::group) return group(proto, location, scope, first, name_token);
  end_declaration(';', location, &proto);
  if (entry) add_map_entry(proto, std::move(*entry), scope);
}

std::string Parser::default_value(const FieldProto& proto) {
  // A named type can have a default only if it is an enum.
  if (proto.type == FieldType::unset) {
    return std::string(tokens_.expect(TokenKind::identifier, "an enum value's name"));
  }
  const FieldKind kind = kind_of(proto.type);
  switch (info(kind).value_kind) {
    case ValueKind::signed_integer:
      return std::to_string(static_cast<std::int64_t>(read_integer(tokens_, kind, "an integer")));
    case ValueKind::unsigned_integer:
      return std::to_string(read_integer(tokens_, kind, "an integer"));
    case ValueKind::float32: return spell_real(read_real(tokens_), true);
    case ValueKind::float64: return spell_real(read_real(tokens_), false);
    case ValueKind::boolean:
      if (!tokens_.accept("true") && !tokens_.accept("false")) {
        tokens_.fail_expecting("true or false");
      }
      return std::string(tokens_.previous().text);
    case ValueKind::string: return read_string(tokens_, "a string");
    case ValueKind::bytes: return spell_bytes(read_string(tokens_, "a string"));
    default: fail("a group cannot have a default");
  }
}

bool Parser::pseudo_option(FieldProto& proto, Location location) {
  const bool is_default = tokens_.at("default");
  if (!is_default && !tokens_.at("json_name")) return false;
  std::string_view& target = is_default ? proto.default_value : proto.json_name;
  const Token keyword = tokens_.current();
  if (is_present(target)) fail(fmt::format("the option {} is set twice", keyword.text));
  tokens_.next();
  tokens_.expect('=');
  const Token value = tokens_.current();
  target = memory_.keep(is_default ? default_value(proto) : read_string(tokens_, "a string"));
  if (!is_default) mark(location, FieldProto::json_name_field, keyword);
  mark(location, is_default ? FieldProto::default_field : FieldProto::json_name_field, value);
  return true;
}

void Parser::add_synthetic_oneofs(MessageProto& proto) {
  const auto is_optional = [](const FieldProto& field) {
    return field.proto3_optional.has_value();
  };
  if (std::none_of(proto.fields.begin(), proto.fields.end(), is_optional)) return;
  std::unordered_set<std::string_view> taken;
  for (const FieldProto& field : proto.fields) taken.insert(field.name);
  for (const OneofProto& declared : proto.oneofs) taken.insert(declared.name);
  std::unordered_set<std::string_view> served;
  for (FieldProto& field : proto.fields) {
    // A name that comes twice is refused later; here it would only cost time.
    if (!is_optional(field) || !served.insert(field.name).second) continue;
    std::string oneof_name(field.name);
    if (!oneof_name.starts_with('_')) oneof_name.insert(0, 1, '_');
    while (taken.contains(oneof_name)) oneof_name.insert(0, 1, 'X');
    field.oneof_index = static_cast<std::int32_t>(proto.oneofs.size());
    proto.oneofs.emplace_back().name = *taken.insert(memory_.keep(oneof_name)).first;
  }
}

}  // namespace dynmsg::detail::source

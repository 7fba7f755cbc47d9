#include "descriptors/link/option_value.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include <fmt/format.h>

#include "descriptors/source/constants.hpp"
#include "runtime/base/characters.hpp"
#include "runtime/base/kinds.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/base/utf8.hpp"
#include "runtime/base/wording.hpp"

namespace dynmsg::detail {
namespace {

/// The text format spells infinity and NaN in any case.
std::optional<double> named_real(std::string_view word) {
  std::string lowered(word);
  for (char& letter : lowered) letter = to_lower(letter);
  if (lowered == "inf" || lowered == "infinity") return std::numeric_limits<double>::infinity();
  return lowered == "nan" ? std::optional(std::numeric_limits<double>::quiet_NaN()) : std::nullopt;
}

const FieldDef* find_text_name(const MessageDef& type, std::string_view name) {
  if (const FieldDef* field = type.by_name.find(name)) return field;
  std::string lowered(name);
  for (char& letter : lowered) letter = to_lower(letter);
  const FieldDef* group = type.by_name.find(lowered);
  return group != nullptr && group->text_name == name ? group : nullptr;
}

[[noreturn]] void fail_as_no_field(const MessageDef& type, const Token& name) {
  std::vector<std::string_view> names;
  for (const FieldDef& field : type.fields) names.push_back(field.text_name);
  throw SyntaxError{name.text.data(),
                    fmt::format("{} has no field {}", type.full_name, quote_excerpt(name.text)),
                    suggest(name.text, names)};
}

}  // namespace

OptionValue OptionValueReader::read(const FieldDef& field, std::string_view text, int depth) {
  tokens_ = Tokenizer(text);
  tokens_.next();
  if (is_strict_ && field.kind == FieldKind::boolean && text != "true" && text != "false") {
    tokens_.fail_expecting("true or false");
  }
  if (is_strict_ && field.enumeration != nullptr && !tokens_.at(TokenKind::identifier)) {
    tokens_.fail_expecting("an enum value's name");
  }
  OptionValue whole = value(field, depth);
  if (!tokens_.at(TokenKind::end)) tokens_.fail_expecting("the value's end");
  return whole;
}

const FieldDef* OptionValueReader::find_extension(const MessageDef& type, std::string_view name,
                                                  std::string_view scope) {
  const Symbol* symbol = resolver_.find(name, scope);
  if (symbol == nullptr) return nullptr;
  if (type.message_set && symbol->message() != nullptr) {
    const auto item = std::find_if(type.fields.begin(), type.fields.end(), [&](const auto& field) {
      return field.text_name == symbol->full_name;
    });
    return item != type.fields.end() ? &*item : nullptr;
  }
  const FieldDef* field = symbol->extension();
  return field != nullptr && field->parent == &type ? field : nullptr;
}

OptionValue OptionValueReader::value(const FieldDef& field, int depth) {
  OptionValue result{&field, tokens_.current().text.data()};
  if (field.message != nullptr) {
    result.members = message(*field.message, depth + 1);
  } else if (info(field.kind).is_text()) {
    result.text = read_string(tokens_, "a string");
    if (field.checks_utf8 && !is_utf8(result.text)) {
      throw SyntaxError{result.at, "the string is not valid UTF-8"};
    }
  } else {
    result.bits = number(field);
  }
  return result;
}

std::uint64_t OptionValueReader::number(const FieldDef& field) {
  switch (info(field.kind).value_kind) {
    case ValueKind::enumeration: return enum_number(field);
    case ValueKind::boolean: {
      const std::optional<bool> flag = parse_bool(tokens_.current().text);
      if (!flag) tokens_.fail_expecting("true or false");
      tokens_.next();
      return *flag ? 1 : 0;
    }
    case ValueKind::float32:
    case ValueKind::float64: {
      const bool negative = tokens_.accept('-');
      if (tokens_.at('-')) tokens_.fail_expecting("a number");
      const std::optional<double> named = named_real(tokens_.current().text);
      if (named) tokens_.next();
      const double size = named ? *named : read_real(tokens_);
      return real_bits(negative ? -size : size, field.kind);
    }
    default: return read_integer(tokens_, field.kind, "an integer");
  }
}

std::uint64_t OptionValueReader::enum_number(const FieldDef& field) {
  const EnumDef& type = *field.enumeration;
  const Token first = tokens_.current();
  if (tokens_.at(TokenKind::identifier)) {
    tokens_.next();
    if (const EnumValueDef* named = type.by_name.find(first.text)) {
      return static_cast<std::uint64_t>(named->number);
    }
  } else {
    const std::uint64_t bits = read_integer(tokens_, FieldKind::int32, "an enum value's name");
    if (!type.closed || type.declares(static_cast<std::int32_t>(bits))) return bits;
  }
  std::vector<std::string_view> names;
  names.reserve(type.values.size());
  for (const EnumValueDef& each : type.values) names.push_back(each.name);
  throw SyntaxError{
      first.text.data(),
      fmt::format("{} has no value {}", type.full_name, quote_excerpt(tokens_.since(first))),
      suggest(first.text, names)};
}

std::vector<OptionValue> OptionValueReader::message(const MessageDef& type, int depth) {
  const char* start = tokens_.current().text.data();
  if (depth > max_option_nesting) {
    throw SyntaxError{start, too_deep(max_option_nesting).message(), {}, true};
  }
  const char closing = tokens_.accept('<') ? '>' : '}';
  if (closing == '}' && !tokens_.accept('{')) tokens_.fail_expecting("a message in { }");
  std::vector<OptionValue> members;
  while (!tokens_.accept(closing)) {
    member(type, members, depth);
    if (!tokens_.accept(',')) tokens_.accept(';');
  }
  check_members(type, members);
  for (const FieldDef& field : type.fields) {
    if (!type.map_entry && !is_strict_) break;
    const auto is_its = [&](const OptionValue& each) { return each.field == &field; };
    if (!type.map_entry && !field.required) continue;
    if (std::any_of(members.begin(), members.end(), is_its)) continue;
    if (field.required) {
      throw SyntaxError{start, fmt::format("the required field {} is missing", field.name)};
    }
    members.push_back({&field, start, field.default_bits});
  }
  return members;
}

void OptionValueReader::member(const MessageDef& type, std::vector<OptionValue>& members,
                               int depth) {
  const Token name = tokens_.current();
  const FieldDef* field = nullptr;
  if (tokens_.accept('[')) {
    field = bracketed_member(type, members, depth);
    if (field == nullptr) return;
  } else {
    field = find_text_name(type, tokens_.expect(TokenKind::identifier, "a field's name"));
  }
  if (field == nullptr) {
    const auto& reserved = type.reserved_names;
    if (std::find(reserved.begin(), reserved.end(), name.text) != reserved.end()) {
      return skip_value();
    }
    fail_as_no_field(type, name);
  }
  if (!tokens_.accept(':') && field->message == nullptr) tokens_.expect(':');
  if (field->cardinality == Cardinality::single || !tokens_.accept('[')) {
    return members.push_back(value(*field, depth));
  }
  if (tokens_.accept(']')) return;
  do {
    members.push_back(value(*field, depth));
  } while (tokens_.accept(','));
  tokens_.expect(']');
}

const FieldDef* OptionValueReader::bracketed_member(const MessageDef& type,
                                                    std::vector<OptionValue>& members, int depth) {
  const char* start = tokens_.current().text.data();
  std::string url(read_name(tokens_, buffer_, "an extension's name"));
  std::string name = url;
  while (type.well_known == WellKnown::any && tokens_.accept('/')) {
    name = read_name(tokens_, buffer_, "a type's name");
    url += '/' + name;
  }
  tokens_.expect(']');
  if (name == url) {
    const FieldDef* field = find_extension(type, name, enclosing_scope(type.full_name));
    if (field == nullptr && !is_strict_) field = type.extensions_by_name.find(name);
    if (field != nullptr) return field;
    throw SyntaxError{start, fmt::format("{} has no extension {}", type.full_name, name),
                      "import the file that defines it"};
  }
  const MessageDef* payload = type.schema->messages_by_name.find(name);
  if (payload == nullptr) throw SyntaxError{start, fmt::format("no type named {}", quote(name))};
  tokens_.accept(':');
  std::vector<OptionValue> payload_members = message(*payload, depth + 1);
  members.push_back({type.fields.data(), start, 0, std::move(url)});
  members.push_back({&type.fields[1], start});
  serialize_members(payload_members, members.back().text);
  return nullptr;
}

void OptionValueReader::skip_value() {
  tokens_.accept(':');
  tokens_.accept('-');
  int depth = 0;
  do {
    if (tokens_.at(TokenKind::end)) tokens_.fail_expecting("a value");
    if (tokens_.at('{') || tokens_.at('<') || tokens_.at('[')) ++depth;
    if (tokens_.at('}') || tokens_.at('>') || tokens_.at(']')) --depth;
    tokens_.next();
  } while (depth > 0 || tokens_.at(TokenKind::string));
}

void OptionValueReader::check_members(const MessageDef& type, std::vector<OptionValue>& members) {
  sort_by_number(members);
  std::vector<const FieldDef*> chosen(type.oneofs.size());
  for (const OptionValue* earlier = nullptr; const OptionValue& each : members) {
    const FieldDef& field = *each.field;
    if (earlier != nullptr && earlier->field == &field && !is_implicit_zero(*earlier) &&
        field.cardinality == Cardinality::single) {
      throw SyntaxError{each.at, fmt::format("the field {} is set twice", field.name)};
    }
    earlier = &each;
    if (field.oneof == nullptr) continue;
    if (const FieldDef* other = std::exchange(chosen[field.oneof - type.oneofs.data()], &field)) {
      throw SyntaxError{each.at, fmt::format("{} and {} are both in the oneof {}", other->name,
                                             field.name, field.oneof->name)};
    }
  }
}

}  // namespace dynmsg::detail

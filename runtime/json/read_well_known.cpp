#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "runtime/base/access.hpp"
#include "runtime/base/wording.hpp"
#include "runtime/json/numbers.hpp"
#include "runtime/json/reader.hpp"
#include "runtime/json/time_text.hpp"
#include "runtime/json/well_known.hpp"
#include "runtime/message/any_type.hpp"
#include "runtime/message/edit.hpp"
#include "runtime/message/required.hpp"

namespace dynmsg::detail::json {
namespace {

void store_time(const Target& target, Time time) {
  store(target, target.type->fields[0], number_cell(static_cast<std::uint64_t>(time.seconds)));
  store(target, target.type->fields[1],
        number_cell(static_cast<std::uint64_t>(std::int64_t{time.nanos})));
}

std::string snake_case(std::string_view camel_case) {
  std::string path;
  for (const char character : camel_case) {
    const bool capital = character >= 'A' && character <= 'Z';
    if (capital) path += '_';
    path += capital ? static_cast<char>(character - 'A' + 'a') : character;
  }
  return path;
}

}  // namespace

void Reader::well_known(const Target& target) {
  switch (target.type->well_known) {
    case WellKnown::any: return any(target);
    case WellKnown::field_mask: return field_mask(target);
    case WellKnown::value: return dynamic_value(target);
    case WellKnown::timestamp:
      store_time(target, read_timestamp(string("a timestamp in a string")));
      return tokens_.advance();
    case WellKnown::duration:
      store_time(target, read_duration(string("a duration in a string")));
      return tokens_.advance();
    default:  // The rest stand for their only field.
      path_.here().at_field(target.type->fields.data());
      content(target, target.type->fields[0]);
      return path_.here().at_field(nullptr);
  }
}

void Reader::dynamic_value(const Target& target) {
  ValueMember member = number_member;
  switch (const char first = tokens_.peek()) {
    case '{': member = struct_member; break;
    case '[': member = list_member; break;
    case '"': member = string_member; break;
    case 'n': member = null_member; break;
    case 't':
    case 'f': member = bool_member; break;
    default:
      if (first != '-' && !is_digit(first)) tokens_.refuse_token("a value");
  }
  path_.here().at_field(&target.type->fields[member]);
  content(target, target.type->fields[member]);
  path_.here().at_field(nullptr);
}

void Reader::field_mask(const Target& target) {
  const std::string_view text = string("a field mask in a string");
  if (text.find('_') != std::string_view::npos) {
    fail(ErrorCode::malformed,
         fmt::format("the field mask {} has an underscore", quote_excerpt(text)),
         "JSON gives its paths in lowerCamelCase");
  }
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    if (end != start) {
      const std::string path = snake_case(text.substr(start, end - start));
      if (path.size() > size_ceiling) fail(too_large(size_ceiling));
      append(target, target.type->fields[0], text_cell(path));
    }
    start = end + 1;
  }
  tokens_.advance();
}

void Reader::any(const Target& target) {
  const Position start = tokens_.position();
  tokens_.expect('{', "an object");
  if (tokens_.take('}')) return;
  const Position type_key = find_type_key(start);
  if (type_key == nullptr) {
    tokens_.seek(start);
    skip_value();  // A fault in the syntax may be what hides the key.
    tokens_.seek(start);
    fail(ErrorCode::malformed, R"(an Any needs a "@type" key)",
         R"(as in "@type": "type.googleapis.com/package.Name")");
  }
  tokens_.seek(type_key);
  pass_key();
  const std::string_view url = string("a type URL in a string");
  const MessageDef* type = resolve_type_url(schema_, url);
  if (type == nullptr) fail(unresolved_type_url(schema_, url));
  store(target, target.type->fields[0], text_cell(url));
  tokens_.seek(start);

  // The payload's arena shares the limit with those around it.
  const std::size_t held = std::min(target.arena->used_with_root(), memory_left_);
  memory_left_ -= held;
  const Target payload = Access::target(payloads_.emplace_back(Access::make<MessageType>(type)));
  payload.arena->set_limit(memory_left_);
  path_.descend();
  arena_ = payload.arena;
  const Position outer_type_key = std::exchange(type_key_, type_key);
  any_payload(payload);
  type_key_ = outer_type_key;
  arena_ = target.arena;
  path_.ascend();

  const Result<std::string> bytes = payloads_.back().serialize(
      {.allow_partial = options_.allow_partial, .limits = {.max_depth = depth_ceiling}});
  payloads_.pop_back();
  if (!bytes) {
    tokens_.seek(start);
    fail(bytes.error());
  }
  memory_left_ += held;
  // A payload within another is copied again, and freed. Charging for it all the same keeps the
  // work in proportion to the input, however deep `Any`s nest.
  if (!payloads_.empty()) memory_left_ -= std::min(bytes->size(), memory_left_);
  target.arena->set_limit(memory_left_);
  store(target, target.type->fields[1], text_cell(*bytes));
}

void Reader::any_payload(const Target& payload) {
  // Tools disagree on whether `Empty` has a "value" key, so both forms read.
  const bool is_empty = payload.type->full_name == "google.protobuf.Empty";
  const Position start = tokens_.position();
  if (payload.type->well_known == WellKnown::none && !is_empty) {
    tokens_.seek(object(start, *payload.type, payload.data));
  } else {
    bool has_value = false;
    for_each_member([&](std::string_view key) {
      if (key == "value") {
        if (std::exchange(has_value, true)) fail(ErrorCode::malformed, "the key is given twice");
        pass_key();
        return tokens_.seek(message(tokens_.position(), *payload.type, payload.data));
      }
      if (tokens_.position() != type_key_ && (!options_.ignore_unknown_keys || key == "@type")) {
        tokens_.refuse_token(R"(the key "value")");
      }
      pass_key();
      skip_value();
    });
    if (!has_value && !is_empty) {
      tokens_.seek(start);
      fail(ErrorCode::malformed,
           fmt::format(R"(an Any that holds {} needs a "value" key)", payload.type->full_name));
    }
  }
}

// Starts after the opening brace. One look ahead serves all the objects within this one too, so no
// token is looked at once for each `Any` around it.
Position Reader::find_type_key(Position object) {
  const auto at_type_key = [&] {
    if (tokens_.peek() != '"') return false;
    const std::string_view token = tokens_.raw();
    return *skip_space(token.data() + token.size()) == ':' && tokens_.string() == "@type";
  };
  if (at_type_key()) return tokens_.position();
  if (looked_until_ == nullptr || object >= looked_until_) {
    type_keys_.clear();
    std::vector<Position> open{object};
    for (; !open.empty() && tokens_.peek() != '\0'; tokens_.advance()) {
      if (tokens_.peek() == '{') {
        // Each object is at least one level.
        if (open.size() > path_.levels_left()) path_.refuse_depth();
        open.push_back(tokens_.position());
      } else if (tokens_.peek() == '}') {
        open.pop_back();
      } else if (at_type_key()) {
        type_keys_.emplace(open.back(), tokens_.position());
      }
    }
    looked_until_ = tokens_.position();
  }
  const auto found = type_keys_.find(object);
  return found == type_keys_.end() ? nullptr : found->second;
}

}  // namespace dynmsg::detail::json

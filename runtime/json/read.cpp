#include <algorithm>
#include <cstdint>
#include <cstring>
#include <vector>

#include <fmt/format.h>

#include <dynmsg/json.hpp>

#include "runtime/base/access.hpp"
#include "runtime/base/text_input.hpp"
#include "runtime/base/wording.hpp"
#include "runtime/json/numbers.hpp"
#include "runtime/json/reader.hpp"
#include "runtime/json/well_known.hpp"
#include "runtime/message/map_storage.hpp"
#include "runtime/message/required.hpp"

namespace dynmsg::detail::json {
namespace {

/// The fields that an object has named. Presence bits would miss those given as zero or null.
class SeenFields {
 public:
  /// Returns whether the field is new.
  bool add(std::uint32_t index) {
    if (index >= 64 && later_.size() < index / 64) later_.resize(index / 64);
    std::uint64_t& word = index < 64 ? first_ : later_[index / 64 - 1];
    const std::uint64_t bit = std::uint64_t{1} << (index % 64);
    const bool is_new = (word & bit) == 0;
    word |= bit;
    return is_new;
  }

 private:
  std::uint64_t first_ = 0;
  std::vector<std::uint64_t> later_;
};

const FieldDef* find_extension(const MessageDef& type, std::string_view key) noexcept {
  if (!key.starts_with('[') || !key.ends_with(']')) return nullptr;
  return type.extensions_by_name.find(key.substr(1, key.size() - 2));
}

[[noreturn]] void refuse_key(const MessageDef& type, std::string_view key) {
  std::vector<std::string> names;
  for (const FieldDef& field : type.fields) {
    names.push_back(field.is_extension ? fmt::format("[{}]", field.full_name)
                                       : std::string(field.json_name));
    if (!field.is_extension && field.name != field.json_name) names.emplace_back(field.name);
  }
  fail(ErrorCode::not_found, fmt::format("{} has no field {}", type.full_name, quote_excerpt(key)),
       suggest(key, {names.begin(), names.end()}));
}

[[noreturn]] void refuse_second_member(const FieldDef& first, const FieldDef& second) {
  fail(ErrorCode::malformed, fmt::format("{} and {} are both given, but the oneof {} takes one",
                                         first.name, second.name, first.oneof->name));
}

/// Moves a list's elements to a block for `capacity` of them.
void grow(Cell& list, std::size_t width, std::size_t capacity, Arena& arena) {
  std::byte* items = arena.allocate(Arena::block_size(capacity * width));
  if (list.size != 0) std::memcpy(items, list.items, list.size * width);
  list.items = items;
  list.capacity = static_cast<std::uint32_t>(capacity);
}

void push(Cell& list, std::size_t width, const Cell& value) noexcept {
  std::byte* const slot = list.items + width * list.size++;
  switch (width) {
    case 1: std::memcpy(slot, &value, 1); break;
    case 4: std::memcpy(slot, &value, 4); break;
    case 8: std::memcpy(slot, &value, 8); break;
    default: std::memcpy(slot, &value, sizeof value);
  }
}

/// How many elements follow if each is one token.
std::size_t count_scalars(const Tokens& tokens) noexcept {
  std::size_t count = 1;
  while (tokens.peek(2 * count - 2) != '\0' && tokens.peek(2 * count - 1) == ',') ++count;
  return count;
}

}  // namespace

Result<DynamicMessage> Reader::run(const MessageType& type, std::string_view text) {
  if (text.size() > size_limit(options_.limits)) return too_large(size_limit(options_.limits));
  const Result<std::string_view> unmarked = without_byte_order_mark(text);
  if (!unmarked) return unmarked.error();
  text = *unmarked;
  if (const Result<void> started = tokens_.start(text); !started) return started.error();

  memory_left_ = memory_limit_ = memory_limit(options_.limits, text.size());
  // A message takes about twice the bytes of its JSON, and a guess that is too low only adds
  // chunks.
  return Access::filled(&Access::def(type), std::min(2 * text.size() + 64, memory_limit_ / 2),
                        [&](Target target) { return fill(target, text); });
}

Result<void> Reader::fill(Target target, std::string_view text) {
  const auto failure = [&](const Error& error) {
    Place place = place_in_text(text, tokens_.offset());
    place.path = path_.path();
    return error.with_place(std::move(place));
  };
  target.arena->set_limit(memory_limit_);
  try {
    message(target);
    if (!tokens_.at_end()) tokens_.refuse_token("the end of the text");
  } catch (const Failure& fault) {
    return failure(fault.error);
  } catch (const ArenaLimitReached&) {
    return failure(too_much_memory(memory_limit_));
  }
  target.arena->remove_limit();
  if (lacks_required_ && !options_.allow_partial) return check_required(target);
  return {};
}

void Reader::message(const Target& target) {
  if (target.type->well_known != WellKnown::none) return well_known(target);
  object(target, nullptr);
}

inline bool Reader::value(const FieldDef& field, Arena& arena, Cell& out) {
  if (field.message == nullptr) return scalar(field, arena, out);
  path_.descend();
  const MessageTable& table = *field.message->table;
  out.message = start_message(arena.allocate(table.size), table);
  message({field.message, out.message, &arena});
  path_.ascend();
  return true;
}

void Reader::object(const Target& target, Tokens::Position type_key) {
  const MessageDef& type = *target.type;
  Step& step = path_.here();
  SeenFields seen;
  for_each_member([&](std::string_view key) {
    if (tokens_.position() == type_key) [[unlikely]] {
      pass_key();
      return tokens_.advance();
    }
    const FieldDef* field = type.by_json_key.find(key);
    if (field == nullptr) [[unlikely]] {
      field = find_extension(type, key);
      if (field == nullptr) return unknown_member(type, key);
    }
    step.at_field(field);
    if (!seen.add(field->index)) fail(ErrorCode::malformed, "the field is given twice");
    pass_key();
    const bool null_is_a_value =
        tokens_.peek() == 'n' && field->cardinality == Cardinality::single && holds_null(*field);
    if (null_is_a_value || !take_null()) content(target, *field);
    step.at_field(nullptr);
  });
  lacks_required_ |= lacks_required(*type.table, target.data);
}

void Reader::unknown_member(const MessageDef& type, std::string_view key) {
  if (!options_.ignore_unknown_keys) refuse_key(type, key);
  pass_key();
  skip_value();
}

// The message is new and no field comes twice, so a cell can be written without a look at it.
void Reader::content(const Target& target, const FieldDef& field) {
  if (field.cardinality == Cardinality::list) return list(target, field);
  if (field.cardinality == Cardinality::map) return map(target, field);
  const Tokens::Position start = tokens_.position();
  Cell found{};
  if (!value(field, *target.arena, found)) return;
  if (field.oneof != nullptr) {
    if (const FieldDef* other = set_member(target.data, *field.oneof)) {
      tokens_.seek(start);
      refuse_second_member(*other, field);
    }
  }
  Cell& cell = cell_at(target.data, field.offset);
  if (info(field.kind).is_text()) {
    cell = found;
    if (found.size != 0 || field.has_presence) set_bit(target.data, field.index);
  } else {
    cell.bits = found.bits;
    if (found.bits != 0 || field.has_presence) set_bit(target.data, field.index);
  }
}

void Reader::list(const Target& target, const FieldDef& field) {
  tokens_.expect('[', "an array");
  if (tokens_.take(']')) return;
  Step& step = path_.here();
  Arena& arena = *target.arena;
  const std::size_t width = info(field.kind).width;
  Cell list{};
  grow(list, width, field.message != nullptr ? 2 : count_scalars(tokens_), arena);
  std::size_t index = 0;
  do {
    step.at_index(index++);
    Cell found{};
    if (!value(field, arena, found)) continue;
    if (list.size == list.capacity) grow(list, width, 2 * std::size_t{list.size}, arena);
    push(list, width, found);
  } while (tokens_.take(','));
  tokens_.expect(']', "',' or ']'");
  if (list.size == 0) return;
  cell_at(target.data, field.offset) = list;
  set_bit(target.data, field.index);
}

void Reader::map(const Target& target, const FieldDef& field) {
  Step& step = path_.here();
  Arena& arena = *target.arena;
  Cell& map = cell_at(target.data, field.offset);
  const FieldDef& key_field = field.map_key();
  const FieldDef& value_field = field.map_value();
  for_each_member([&](std::string_view text) {
    const Tokens::Position start = tokens_.position();
    const Cell key = map_key(key_field, text, arena);
    step.at_element(key);
    path_.descend();
    pass_key();
    if (Cell cell{}; value(value_field, arena, cell)) {
      if (!is_set(target.data, field)) start_map(arena, map);
      set_bit(target.data, field.index);
      const std::uint32_t size_before = map.size;
      find_or_add_entry(arena, map, key, key_field.kind == FieldKind::string).value = cell;
      if (map.size == size_before) {
        tokens_.seek(start);
        fail(ErrorCode::malformed, "the key is given twice");
      }
    }
    path_.ascend();
    step.at_field(&field);
  });
}

void Reader::skip_value() {
  if (tokens_.peek() == '{') {
    path_.descend();
    for_each_member([&](std::string_view) {
      pass_key();
      skip_value();
    });
    return path_.ascend();
  }
  if (tokens_.take('[')) {
    if (tokens_.take(']')) return;
    path_.descend();
    do {
      skip_value();
    } while (tokens_.take(','));
    tokens_.expect(']', "',' or ']'");
    return path_.ascend();
  }
  const std::string_view token = tokens_.raw();
  if (token != "true" && token != "false" && token != "null" && !is_number(token)) {
    static_cast<void>(string("a value"));
  }
  tokens_.advance();
}

}  // namespace dynmsg::detail::json

namespace dynmsg {

Result<DynamicMessage> from_json(const MessageType& type, std::string_view text,
                                 const JsonParseOptions& options) {
  return detail::json::Reader(*detail::Access::def(type).schema, options).run(type, text);
}

}  // namespace dynmsg

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <vector>

#include <fmt/format.h>

#include <dynmsg/json.hpp>

#include "runtime/base/access.hpp"
#include "runtime/base/text_input.hpp"
#include "runtime/base/wording.hpp"
#include "runtime/json/numbers.hpp"
#include "runtime/json/reader.hpp"
#include "runtime/json/usual_spellings.hpp"
#include "runtime/json/well_known.hpp"
#include "runtime/message/map_storage.hpp"
#include "runtime/message/required.hpp"

namespace dynmsg::detail::json {
namespace {

/// The fields that an object has named. Presence bits would miss those given as zero or null.
class SeenFields {
 public:
  /// Returns whether the field is new.
  [[gnu::always_inline]] bool add(const FieldDef& field) {
    if (field.word == 0) [[likely]] {
      return add_to(first_, field);
    }
    if (!later_) later_ = std::make_unique<std::uint64_t[]>(field.parent->table->word_count);
    return add_to(later_[field.word], field);
  }

 private:
  static bool add_to(std::uint64_t& word, const FieldDef& field) noexcept {
    const std::uint64_t before = word;
    word |= std::uint64_t{1} << (field.index % word_bits);
    return word != before;
  }

  std::uint64_t first_ = 0;
  std::unique_ptr<std::uint64_t[]> later_;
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

/// The capacity for a list that is full, when `rest` starts with its next element.
std::size_t next_capacity(const Cell& list, const FieldDef& field, std::string_view rest) {
  const std::size_t doubled = 2 * std::size_t{list.size};
  if (!info(field.kind).is_number()) return doubled;
  rest = rest.substr(0, rest.find(']'));
  const auto commas = static_cast<std::size_t>(std::count(rest.begin(), rest.end(), ','));
  return std::max(list.size + 1 + commas, doubled * 3 / 4);
}

// These take what `Reader::value` gives.
void put(Cell& cell, const Cell& text) noexcept { cell = text; }
void put(Cell& cell, std::uint64_t bits) noexcept { cell.bits = bits; }
bool is_zero(const Cell& text) noexcept { return text.size == 0; }
bool is_zero(std::uint64_t bits) noexcept { return bits == 0; }
void put_element(std::byte* slot, std::size_t, const Cell& text) noexcept {
  std::memcpy(slot, &text, sizeof text);
}
void put_element(std::byte* slot, std::size_t width, std::uint64_t bits) noexcept {
  if (width == 8) {
    std::memcpy(slot, &bits, 8);
  } else if (width == 4) {
    std::memcpy(slot, &bits, 4);
  } else {
    std::memcpy(slot, &bits, 1);
  }
}

}  // namespace

Result<DynamicMessage> Reader::run(const MessageDef& type) {
  memory_left_ = memory_limit_ = memory_limit(options_.limits, text_.size());
  // A message takes about twice the bytes of its JSON, and a guess that is too low only adds
  // chunks.
  return Access::filled(&type, std::min(2 * text_.size() + 64, memory_limit_ / 2),
                        [&](Target target) { return fill(target); });
}

[[gnu::always_inline]] inline Position Reader::pass(Position at, char mark,
                                                    std::string_view wanted) {
  if (*at != mark) [[unlikely]] {
    at = skip_space(at);
    tokens_.seek(at);
    if (*at != mark) tokens_.refuse_token(wanted);
  }
  return skip_space(at + 1);
}

Result<void> Reader::fill(Target target) {
  const auto failure = [&](const Error& error) {
    if (std::optional<Error> fault = find_lexical_fault(text_)) return *std::move(fault);
    Place place = place_in_text(text_, tokens_.offset());
    place.path = path_.path();
    return error.with_place(std::move(place));
  };
  arena_ = target.arena;
  arena_->set_limit(memory_limit_);
  try {
    tokens_.seek(message(tokens_.position(), *target.type, target.data));
    if (!tokens_.at_end()) tokens_.refuse_token("the end of the text");
  } catch (const Failure& fault) {
    return failure(fault.error);
  } catch (const ArenaLimitReached&) {
    return failure(too_much_memory(memory_limit_));
  }
  arena_->remove_limit();
  if (lacks_required_ && !options_.allow_partial) return check_required(target);
  return {};
}

Position Reader::message(Position at, const MessageDef& type, Message* data) {
  if (type.well_known == WellKnown::none) [[likely]] {
    return object(at, type, data);
  }
  tokens_.seek(at);
  well_known({&type, data, arena_});
  return tokens_.position();
}

template <class Keep>
[[gnu::always_inline]] inline Position Reader::value(Position at, const FieldDef& field,
                                                     Keep&& keep) {
  tokens_.seek(at);
  std::uint64_t bits = 0;
  Position end = nullptr;
  switch (field.element_kind) {
    case ValueKind::message: {
      path_.descend();
      const MessageTable& table = *field.message->table;
      Message* const child = start_message(arena_->allocate(table.size), table);
      end = message(at, *field.message, child);
      path_.ascend();
      keep(std::bit_cast<std::uint64_t>(child));
      return end;
    }
    case ValueKind::string:
      end = scan_string(at);
      if (end != nullptr) [[likely]] {
        keep(stored({at + 1, end - 1}));
        return end;
      }
      break;
    case ValueKind::signed_integer:
    case ValueKind::unsigned_integer: end = scan_fitting(at, field, bits); break;
    case ValueKind::float32: end = scan_real<float, std::uint32_t>(at, bits); break;
    case ValueKind::float64: end = scan_real<double, std::uint64_t>(at, bits); break;
    case ValueKind::enumeration: end = scan_enum(at, *field.enumeration, bits); break;
    case ValueKind::boolean:
      bits = at_word(at, "true") ? 1 : 0;
      if (bits != 0 || at_word(at, "false")) end = at + 5 - bits;
      break;
    default: break;
  }
  if (end == nullptr) [[unlikely]] {
    Cell cell{};
    if (!scalar(field, cell)) return tokens_.position();
    end = tokens_.position();
    bits = cell.bits;
    if (info(field.kind).is_text()) {
      keep(cell);
      return end;
    }
  }
  keep(bits);
  return end;
}

// The message is new and no field comes twice, so a cell can be written without a look at it.
[[gnu::always_inline]] inline Position Reader::content(Position at, const FieldDef& field,
                                                       Message* data) {
  if (field.whole_kind >= ValueKind::list) {
    return field.whole_kind == ValueKind::list ? list(at, field, data) : map(at, field, data);
  }
  return value(
      at, field, [&](const auto found) __attribute__((always_inline)) {
        if (field.oneof != nullptr) {
          if (const FieldDef* other = set_member(data, *field.oneof)) [[unlikely]] {
            tokens_.seek(at);
            refuse_second_member(*other, field);
          }
        }
        put(cell_at(data, field.offset), found);
        if (!is_zero(found) || field.has_presence) set_bit(data, field.index);
      });
}

void Reader::content(const Target& target, const FieldDef& field) {
  tokens_.seek(skip_space(content(tokens_.position(), field, target.data)));
}

Position Reader::object(Position at, const MessageDef& type, Message* data) {
  Step& step = path_.here();
  SeenFields seen;
  at = pass(at, '{', "an object");
  const FieldDef* expected = type.fields.data();
  for (bool more = *at != '}'; more;) {
    const Position key = at;
    const FieldDef* field = key != type_key_ ? scan_key(at, type, expected) : nullptr;
    if (field == nullptr) [[unlikely]] {
      step.at_field(nullptr);
      tokens_.seek(key);
      field = unusual_key(type);
      at = tokens_.position();
    }
    if (field != nullptr) [[likely]] {
      step.at_field(field);
      expected = field + 1;
      if (!seen.add(*field)) [[unlikely]] {
        tokens_.seek(key);
        fail(ErrorCode::malformed, "the field is given twice");
      }
      at = pass(at, ':', "':' after the key");
      if (*at == 'n' && leaves_unset(at, *field)) [[unlikely]] {
        at += 4;
      } else {
        at = content(at, *field, data);
      }
    }
    more = take_comma(at);
  }
  step.at_field(nullptr);
  lacks_required_ |= lacks_required(*type.table, data);
  return pass(at, '}', "',' or '}'");
}

const FieldDef* Reader::unusual_key(const MessageDef& type) {
  const std::string_view key = string("a key in double quotes");
  if (tokens_.position() != type_key_) {
    const FieldDef* field = type.by_json_key.find(key);
    if (field == nullptr) field = find_extension(type, key);
    if (field != nullptr) {
      tokens_.advance();
      return field;
    }
    if (!options_.ignore_unknown_keys) refuse_key(type, key);
  }
  pass_key();
  skip_value();
  return nullptr;
}

bool Reader::leaves_unset(Position at, const FieldDef& field) {
  tokens_.seek(at);
  return tokens_.raw() == "null" &&
         (field.cardinality != Cardinality::single || !holds_null(field));
}

Position Reader::list(Position at, const FieldDef& field, Message* data) {
  at = pass(at, '[', "an array");
  if (*at == ']') return at + 1;
  Step& step = path_.here();
  const std::size_t width = field.element_width;
  Cell& list = cell_at(data, field.offset);
  const std::uint32_t capacity = field.message != nullptr || width == 16 ? 2 : 4;
  tokens_.seek(at);
  list = {{.items = arena_->allocate((capacity * width + 7) & ~std::size_t{7})}, 0, capacity};
  std::size_t index = 0;
  do {
    step.at_index(index++);
    const Position start = at;
    at = value(
        at, field, [&](const auto found) __attribute__((always_inline)) {
          if (list.size == list.capacity) [[unlikely]] {
            grow(list, width, next_capacity(list, field, tokens_.rest(start)), *arena_);
          }
          put_element(list.items + width * list.size++, width, found);
        });
  } while (take_comma(at));
  if (list.size != 0) set_bit(data, field.index);
  return pass(at, ']', "',' or ']'");
}

Position Reader::map(Position at, const FieldDef& field, Message* data) {
  Step& step = path_.here();
  Cell& map = cell_at(data, field.offset);
  const bool text_keys = field.key_kind == ValueKind::string;
  at = pass(at, '{', "an object");
  for (bool more = *at != '}'; more; more = take_comma(at)) {
    const Position start = at;
    tokens_.seek(start);
    Cell key;
    if (const Position end = text_keys ? scan_string(start) : nullptr) [[likely]] {
      key = stored({start + 1, end - 1});
      at = end;
    } else {
      key = map_key(field.map_key());
      at = std::to_address(tokens_.raw().end());
    }
    step.at_element(key);
    path_.descend();
    at = pass(at, ':', "':' after the key");
    at = value(
        at, field.map_value(), [&](const auto found) __attribute__((always_inline)) {
          if (!is_set(data, field)) start_map(*arena_, map);
          set_bit(data, field.index);
          const std::uint32_t size_before = map.size;
          Cell& cell = find_or_add_entry(*arena_, map, key, text_keys).value;
          cell = {};
          put(cell, found);
          if (map.size == size_before) {
            tokens_.seek(start);
            fail(ErrorCode::malformed, "the key is given twice");
          }
        });
    path_.ascend();
    step.at_field(&field);
  }
  return pass(at, '}', "',' or '}'");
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
  const std::size_t limit = detail::size_limit(options.limits);
  if (text.size() > limit) return detail::too_large(limit);
  const Result<std::string_view> unmarked = detail::without_byte_order_mark(text);
  if (!unmarked) return unmarked.error();
  const detail::MessageDef& def = detail::Access::def(type);
  return detail::json::Reader(*def.schema, options, *unmarked).run(def);
}

}  // namespace dynmsg

#include "runtime/arrow/message_builder.hpp"

#include <cstring>
#include <string>

#include <fmt/format.h>

#include "runtime/arrow/error_path.hpp"
#include "runtime/arrow/scalars.hpp"
#include "runtime/base/access.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/message/edit.hpp"
#include "runtime/message/paths.hpp"
#include "runtime/message/required.hpp"
#include "runtime/wire/diagnose.hpp"

// Like the parser, this writes cells directly: each field is set once, in a message that is empty.

namespace dynmsg::detail::arrow {
namespace {

[[noreturn]] void refuse_null(const char* role) {
  raise({ErrorCode::type_mismatch, fmt::format("{} cannot be null", role)});
}

[[noreturn]] void refuse_second_member(const FieldDef& first) {
  raise(
      {ErrorCode::invalid_argument,
       fmt::format("{} is set too, but the oneof {} holds only one", first.name, first.oneof->name),
       {},
       "make all but one of them null"});
}

[[gnu::always_inline]] inline void set_cell(Message* message, const FieldDef& field,
                                            const Cell& cell) {
  const bool is_wide = field.cardinality != Cardinality::single || info(field.kind).is_text();
  if (!field.has_presence && (is_wide ? cell.size : cell.bits) == 0) return;
  if (field.oneof != nullptr) {
    if (const FieldDef* other = set_member(message, *field.oneof)) refuse_second_member(*other);
  }
  Cell& place = cell_at(message, field.offset);
  if (is_wide) {
    place = cell;
  } else {
    place.bits = cell.bits;
  }
  set_bit(message, field.index);
}

}  // namespace

MessageBuilder::MessageBuilder(const ArrayReader& rows, const MessageType& type,
                               const ParseOptions& options)
    : plan_(plan_rows(rows, Access::def(type))),
      options_(options),
      message_(type),
      arena_(*Access::target(message_).arena),
      stack_(depth_limit(options.limits) + 1) {}

MessageView MessageBuilder::build(std::size_t at) {
  message_.clear();
  const Target root = Access::target(message_);
  bytes_left_ = size_limit(options_.limits);
  may_lack_required_ = false;
  fill(plan_, at, root.data);
  if (may_lack_required_ && !options_.allow_partial) check_required(root).value();
  return message_;
}

inline void MessageBuilder::charge(std::size_t bytes) {
  if (bytes > bytes_left_) [[unlikely]] {
    raise(too_large(size_limit(options_.limits)));
  }
  bytes_left_ -= bytes;
}

[[gnu::always_inline]] inline Cell MessageBuilder::text(const FieldDef& field,
                                                        std::string_view content) {
  if (content.empty()) return empty_text();
  charge(content.size());
  auto* const copy =
      reinterpret_cast<char*>(arena_.allocate((content.size() + 7) & ~std::size_t{7}));
  std::memcpy(copy, content.data(), content.size());
  if (field.checks_utf8 && !is_ascii(copy, content.size()) && !is_utf8(content)) {
    raise({ErrorCode::invalid_utf8, "the string is not valid UTF-8"});
  }
  return text_cell({copy, content.size()});
}

[[gnu::always_inline]] inline Cell MessageBuilder::value(const FieldPlan& plan, std::size_t at) {
  const ArrayReader& array = *plan.array;
  switch (plan.conversion) {
    case Conversion::boolean: return number_cell(array.flag(at) ? 1 : 0);
    case Conversion::same_bits: return number_cell(array.bits(at));
    case Conversion::integer:
      if (const std::uint64_t bits = array.bits(at); bits - plan.lowest <= plan.span) {
        return number_cell(bits);
      }
      [[fallthrough]];
    case Conversion::number: return number_cell(number_bits(*plan.field, array, at));
    case Conversion::text: return text(*plan.field, array.text(at));
    case Conversion::enum_name: return number_cell(enum_bits(*plan.field, array.text(at)));
    case Conversion::list: return list(plan, at);
    case Conversion::entries:
    case Conversion::named_keys: return map(plan, at);
    default: return message(plan, at);
  }
}

[[gnu::always_inline]] inline Cell MessageBuilder::required_value(const FieldPlan& plan,
                                                                  std::size_t index,
                                                                  const char* role) {
  const std::size_t at = plan.array->locate(index);
  if (at == ArrayReader::null) refuse_null(role);
  return value(plan, at);
}

void MessageBuilder::fill(const FieldPlan& plan, std::size_t at, Message* message) {
  for (const std::size_t index : plan.array->filled_children()) {
    const FieldPlan& child = plan.children[index];
    try {
      const std::size_t position = child.array->locate(at);
      if (position != ArrayReader::null) set_cell(message, *child.field, value(child, position));
    } catch (const Exception& exception) {
      raise_below(std::string(child.array->name()), exception);
    }
  }
  if (lacks_required(*plan.type->table, message)) may_lack_required_ = true;
}

Cell MessageBuilder::message(const FieldPlan& plan, std::size_t at) {
  const MessageDef& type = *plan.type;
  Message* const made = new_message(arena_, type).data;
  if (plan.conversion == Conversion::fields) {
    fill(plan, at, made);
  } else if (plan.conversion == Conversion::serialized) {
    parse(type, plan.array->text(at), made);
  } else {
    const auto [seconds, nanos] = time_parts(*plan.array, at);
    set_cell(made, type.fields[0], number_cell(static_cast<std::uint64_t>(seconds)));
    set_cell(made, type.fields[1], number_cell(static_cast<std::uint64_t>(nanos)));
  }
  return message_cell(made);
}

void MessageBuilder::parse(const MessageDef& type, std::string_view bytes, Message* message) {
  if (bytes.empty()) {
    if (lacks_required(*type.table, message)) may_lack_required_ = true;
    return;
  }
  charge(bytes.size());
  const std::size_t memory =
      memory_limit(options_.limits, size_limit(options_.limits) - bytes_left_);
  // What the other columns take is not the parser's doing.
  arena_.set_limit(arena_.used() + std::min(memory, SIZE_MAX / 2));
  try {
    Parser parser{arena_, Input(arena_, *type.table, bytes, false), &stack_.back()};
    if (!parser.run(*type.table, message, parser.input.begin(), parser.input.end(),
                    stack_.data())) {
      raise(diagnose(type, bytes, stack_.size() - 1));
    }
    if (parser.may_lack_required) may_lack_required_ = true;
  } catch (const ArenaLimitReached&) {
    raise(too_much_memory(memory));
  }
  arena_.remove_limit();
}

Cell MessageBuilder::list(const FieldPlan& plan, std::size_t at) {
  const auto [first, size] = plan.array->range(at);
  if (size == 0) return {};
  charge(size);
  const FieldPlan& item = plan.children[0];
  const std::size_t width = info(plan.field->kind).width;
  std::byte* const items = arena_.allocate((size * width + 7) & ~std::size_t{7});
  const auto count = static_cast<std::uint32_t>(size);
  if (item.conversion == Conversion::same_bits && item.array->is_dense()) {
    std::memcpy(items, item.array->address(item.array->locate(first)), size * width);
    return {{.items = items}, count, count};
  }
  for (std::size_t i = 0; i < size; ++i) {
    try {
      // Whatever the kind, an element is the first bytes of its cell.
      const Cell cell = required_value(item, first + i, "an element of a list");
      switch (width) {
        case 16: std::memcpy(items + 16 * i, &cell, 16); break;
        case 8: std::memcpy(items + 8 * i, &cell, 8); break;
        case 4: std::memcpy(items + 4 * i, &cell, 4); break;
        default: std::memcpy(items + i, &cell, 1);
      }
    } catch (const Exception& exception) {
      std::string step;
      add_index_step(step, i);
      raise_below(step, exception);
    }
  }
  return {{.items = items}, count, count};
}

Cell MessageBuilder::map(const FieldPlan& plan, std::size_t at) {
  Cell entries{};
  if (plan.conversion == Conversion::named_keys) {
    for (const std::size_t index : plan.array->filled_children()) {
      const FieldPlan& child = plan.children[index];
      if (child.array->locate(at) == ArrayReader::null) continue;
      add_entry(plan, entries, text(plan.field->map_key(), child.array->name()), child, at);
    }
    return entries;
  }
  const auto [first, size] = plan.array->range(at);
  charge(size);
  for (std::size_t index = first; index < first + size; ++index) {
    const std::size_t pair = plan.array->children()[0].locate(index);
    if (pair == ArrayReader::null) refuse_null("an entry of a map");
    const Cell key = required_value(plan.children[0], pair, "a key of a map");
    add_entry(plan, entries, key, plan.children[1], pair);
  }
  return entries;
}

void MessageBuilder::add_entry(const FieldPlan& plan, Cell& map, const Cell& key,
                               const FieldPlan& values, std::size_t index) {
  try {
    const Cell cell = required_value(values, index, "a value of a map");
    const std::uint32_t before = map.size;
    if (before == 0) start_map(arena_, map);
    find_or_add_entry(arena_, map, key, info(plan.field->map_key().kind).is_text()).value = cell;
    if (map.size == before) raise({ErrorCode::invalid_argument, "the map has this key twice"});
  } catch (const Exception& exception) {
    std::string step;
    add_key_step(step, *plan.field, key);
    raise_below(step, exception);
  }
}

}  // namespace dynmsg::detail::arrow

#include "runtime/json/print.hpp"

#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "runtime/base/access.hpp"
#include "runtime/json/printer.hpp"
#include "runtime/json/quoting.hpp"
#include "runtime/json/well_known.hpp"
#include "runtime/wire/reader.hpp"

namespace dynmsg::detail::json {
namespace {

char* write_word(char* at, std::string_view word) noexcept {
  std::memcpy(at, word.data(), word.size());
  return at + word.size();
}

template <class T>
char* write_real(char* at, T number) noexcept {
  if (std::isfinite(number)) return write_float(at, number);
  if (std::isnan(number)) return write_word(at, R"("NaN")");
  return write_word(at, number > 0 ? R"("Infinity")" : R"("-Infinity")");
}

template <class T>
[[gnu::always_inline]] inline char* write_maybe_quoted(char* at, T number, bool quoted) noexcept {
  *at = '"';
  at = write_integer(at + (quoted ? 1 : 0), number);
  *at = '"';
  return at + (quoted ? 1 : 0);
}

}  // namespace

[[gnu::always_inline]] inline char* Printer::message(char* at, const MessageDef& type,
                                                     const Message* data) {
  if (type.well_known == WellKnown::none) [[likely]] {
    return members(open(at, '{'), type, data);
  }
  return appended(at, [&] { well_known({&type, data}); });
}

Result<void> Printer::run(Source source) {
  const std::size_t omitted_before = options_.omitted != nullptr ? options_.omitted->size() : 0;
  const auto failure = [&](const Error& error) {
    if (options_.omitted != nullptr) options_.omitted->resize(omitted_before);
    return error.with_place({.path = path_.path()});
  };
  try {
    out_.commit(message(out_.reserve(value_room), *source.type, source.data));
    out_.finish();
    return {};
  } catch (const Failure& fault) {
    return failure(fault.error);
  } catch (const OutputLimitReached&) {
    return failure(too_large(size_limit(options_.limits)));
  }
}

char* Printer::spelled_key(char* at, const FieldDef& field) {
  out_.commit(next_element(at));
  if (field.is_extension) {
    out_.append("\"[");
    out_.append(field.full_name);
    out_.append("]\"");
  } else if (field.json_key.size != 0 && !options_.proto_names) {
    out_.append({field.json_key.text.data(), field.json_key.size - 1U});
  } else {
    append_quoted(out_,
                  options_.proto_names || field.shares_json_name ? field.name : field.json_name);
  }
  out_.append(colon());
  return out_.reserve(value_room);
}

[[gnu::always_inline]] inline char* Printer::key(char* at, const FieldDef& field) {
  const std::size_t size = field.json_key.size;
  if (size == 0) [[unlikely]] {
    return spelled_key(at, field);
  }
  at = out_.reserve(at, sizeof field.json_key + value_room);
  std::memcpy(at, &field.json_key, sizeof field.json_key);
  return at + size;
}

[[gnu::always_inline]] inline char* Printer::string(char* at, std::string_view text) {
  if (char* const end = write_quoted_plain(at, text)) [[likely]] {
    return end;
  }
  return appended(at, [&] { append_quoted(out_, text); });
}

[[gnu::always_inline]] inline char* Printer::value(char* at, const FieldDef& field, ValueKind kind,
                                                   const Cell& cell) {
  switch (kind) {
    case ValueKind::message:
      path_.descend();
      at = message(at, *field.message, cell.message);
      path_.ascend();
      return at;
    case ValueKind::string: return string(at, cell.text());
    case ValueKind::bytes: return appended(at, [&] { append_quoted_base64(out_, cell.text()); });
    case ValueKind::boolean:
      return cell.bits != 0 ? write_word(at, "true") : write_word(at, "false");
    // JavaScript's numbers cannot hold 64 bits, so those go in quotes.
    case ValueKind::signed_integer:
      return write_maybe_quoted(at, static_cast<std::int64_t>(cell.bits), field.element_width == 8);
    case ValueKind::unsigned_integer:
      return write_maybe_quoted(at, cell.bits, field.element_width == 8);
    case ValueKind::float32:
      return write_real(at, std::bit_cast<float>(static_cast<std::uint32_t>(cell.bits)));
    case ValueKind::float64: return write_real(at, std::bit_cast<double>(cell.bits));
    case ValueKind::enumeration:
      return enum_value(at, *field.enumeration, static_cast<std::int32_t>(cell.bits));
    case ValueKind::list: return list(at, field, cell);
    case ValueKind::map: return map(at, field, cell);
  }
  __builtin_unreachable();
}

char* Printer::content(char* at, const FieldDef& field, const Cell& cell) {
  return value(at, field, field.whole_kind, cell);
}

void Printer::content(const FieldDef& field, const Cell& cell) {
  out_.commit(content(out_.reserve(value_room), field, cell));
}

char* Printer::members(char* at, const MessageDef& type, const Message* data) {
  const MessageTable& table = *type.table;
  if (!is_usual_ || table.word_count > 1) [[unlikely]] {
    return unusual_members(at, type, data);
  }
  std::uint64_t bits = presence(data)[0];
  if (bits >> table.field_count != 0) [[unlikely]] {
    return unusual_members(at, type, data);
  }
  if (bits == 0) return write_closer(at, '}');
  Step& step = path_.here();
  const FieldDef* const fields = type.fields.data();
  do {
    const FieldDef& field = fields[static_cast<unsigned>(std::countr_zero(bits))];
    step.at_field(&field);
    at = write_word(value(key(at, field), field, field.whole_kind, cell_at(data, field.offset)),
                    ",");
  } while ((bits &= bits - 1) != 0);
  step.field = nullptr;
  return write_closer(at - 1, '}');
}

char* Printer::unusual_members(char* at, const MessageDef& type, const Message* data) {
  if (options_.omitted != nullptr) note_unknown_fields({&type, data});
  const auto member = [&](const FieldDef& field, const Cell& cell) {
    path_.here().at_field(&field);
    at = write_word(content(is_usual_ ? key(at, field) : spelled_key(at, field), field, cell), ",");
  };
  if (!options_.print_defaults) {
    for_each_set_field({&type, data},
                       [&](const FieldDef& field) { member(field, cell_at(data, field.offset)); });
  } else {
    for (const FieldDef& field : type.fields) {
      if (is_set(data, field) || !(field.has_presence || field.is_extension)) {
        member(field, read(data, field));
      }
    }
  }
  path_.here().at_field(nullptr);
  return close(at, '}');
}

char* Printer::list(char* at, const FieldDef& field, const Cell& list) {
  Step& step = path_.here();
  at = open(at, '[');
  const auto elements = [&](ValueKind kind) __attribute__((always_inline)) {
    for (std::size_t index = 0, size = list.size; index < size; ++index) {
      step.at_index(index);
      const Cell element = kind == ValueKind::message
                               ? message_cell(list.elements<Message*>()[index])
                               : field.element_of(list, index);
      at = write_word(value(next_element(at), field, kind, element), ",");
    }
  };
  // The commonest kinds get a loop of their own.
  switch (field.element_kind) {
    case ValueKind::message: elements(ValueKind::message); break;
    case ValueKind::signed_integer: elements(ValueKind::signed_integer); break;
    default: elements(field.element_kind);
  }
  return close(at, ']');
}

[[gnu::always_inline]] inline char* Printer::map_key(char* at, ValueKind kind, const Cell& key) {
  if (kind == ValueKind::string) {
    at = string(at, key.text());
  } else if (kind == ValueKind::boolean) {
    at = write_word(at, key.bits != 0 ? R"("true")" : R"("false")");
  } else if (kind == ValueKind::signed_integer) {
    at = write_maybe_quoted(at, static_cast<std::int64_t>(key.bits), true);
  } else {
    at = write_maybe_quoted(at, key.bits, true);
  }
  at = out_.reserve(at, 2 + value_room);
  write_word(at, ": ");
  return at + colon().size();
}

char* Printer::map(char* at, const FieldDef& field, const Cell& map) {
  Step& step = path_.here();
  const std::size_t first = entries_.size();
  if (map.size == 1 && !map.entries->is_gap()) {
    entries_.push_back({0, map.entries});
  } else if (map.size != 0) {
    append_in_key_order(map, field.map_key().kind, entries_);
  }
  at = open(at, '{');
  for (std::size_t next = first, end = entries_.size(); next < end; ++next) {
    const Entry& entry = *entries_[next].entry;
    step.at_element(entry.key);
    path_.descend();
    at = map_key(next_element(at), field.key_kind, entry.key);
    at = write_word(value(at, field.map_value(), field.element_kind, entry.value), ",");
    path_.ascend();
  }
  entries_.resize(first);
  return close(at, '}');
}

char* Printer::enum_value(char* at, const EnumDef& type, std::int32_t number) {
  if (number == 0 && is_null_value(type)) return write_word(at, "null");
  const EnumValueDef* named = options_.enums_as_numbers ? nullptr : type.find(number);
  if (named == nullptr) return write_integer(at, number);
  const bool is_renamed = named->json_name.data() != nullptr;
  if (is_renamed || named->name.size() > longest_plain) [[unlikely]] {
    return appended(at, [&] { append_quoted(out_, is_renamed ? named->json_name : named->name); });
  }
  return write_word(write_word(write_word(at, "\""), named->name), "\"");
}

void Printer::note_unknown_fields(Source source) {
  std::size_t count = 0;
  WireReader reader(unknown_bytes(*source.type->table, source.data));
  while (!reader.done() && reader.next(SIZE_MAX)) ++count;
  if (count != 0) options_.omitted->push_back({path_.path(), count});
}

}  // namespace dynmsg::detail::json

namespace dynmsg {

Result<void> detail::append_json(std::string& out, Source source, const JsonPrintOptions& options) {
  return json::Printer(*source.type->schema, options, out).run(source);
}

Result<std::string> to_json(MessageArg message, const JsonPrintOptions& options) {
  std::string text;
  const Result<void> done = detail::append_json(text, detail::Access::source(message), options);
  if (!done) return done.error();
  return text;
}

}  // namespace dynmsg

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

template <class T>
void append_real(OutputBuffer& out, T number) {
  if (std::isfinite(number)) return out.append_float(number);
  if (std::isnan(number)) return out.append(R"("NaN")");
  out.append(number > 0 ? R"("Infinity")" : R"("-Infinity")");
}

template <class T>
void append_integer(OutputBuffer& out, T number, bool quoted) {
  char* at = out.reserve(number_room + 2);
  *at = '"';
  at = write_integer(at + (quoted ? 1 : 0), number);
  *at = '"';
  out.commit(at + (quoted ? 1 : 0));
}

}  // namespace

Result<void> Printer::run(Source source) {
  const std::size_t omitted_before = options_.omitted != nullptr ? options_.omitted->size() : 0;
  const auto failure = [&](const Error& error) {
    if (options_.omitted != nullptr) options_.omitted->resize(omitted_before);
    return error.with_place({.path = path_.path()});
  };
  try {
    message(source);
    out_.finish();
    return {};
  } catch (const Failure& fault) {
    return failure(fault.error);
  } catch (const OutputLimitReached&) {
    return failure(too_large(size_limit(options_.limits)));
  }
}

inline void Printer::key(const FieldDef& field) {
  new_line();
  if (field.json_key.size == 0 || options_.proto_names) [[unlikely]] {
    spelled_key(field);
  } else {
    char* const at = out_.reserve(sizeof field.json_key);
    std::memcpy(at, &field.json_key, sizeof field.json_key);
    out_.commit(at + field.json_key.size);
  }
  space();
}

void Printer::spelled_key(const FieldDef& field) {
  if (field.is_extension) {
    out_.append("\"[");
    out_.append(field.full_name);
    out_.append("]\"");
  } else {
    append_quoted(out_,
                  options_.proto_names || field.shares_json_name ? field.name : field.json_name);
  }
  out_.append(':');
}

[[gnu::always_inline]] inline void Printer::value(const FieldDef& field, const Cell& cell) {
  const KindInfo& kind = info(field.kind);
  switch (kind.value_kind) {
    case ValueKind::message:
      path_.descend();
      message({field.message, cell.message});
      return path_.ascend();
    case ValueKind::string: return append_quoted_stored(out_, cell.text());
    case ValueKind::bytes: return append_quoted_base64(out_, cell.text());
    case ValueKind::boolean: return cell.bits != 0 ? out_.append("true") : out_.append("false");
    // JavaScript's numbers cannot hold 64 bits, so those go in quotes.
    case ValueKind::signed_integer:
      return append_integer(out_, static_cast<std::int64_t>(cell.bits), kind.width == 8);
    case ValueKind::unsigned_integer: return append_integer(out_, cell.bits, kind.width == 8);
    case ValueKind::float32:
      return append_real(out_, std::bit_cast<float>(static_cast<std::uint32_t>(cell.bits)));
    case ValueKind::float64: return append_real(out_, std::bit_cast<double>(cell.bits));
    default: return enum_value(*field.enumeration, static_cast<std::int32_t>(cell.bits));
  }
}

[[gnu::always_inline]] inline void Printer::member(const FieldDef& field, const Cell& cell) {
  path_.here().at_field(&field);
  key(field);
  if (field.cardinality == Cardinality::single) {
    value(field, cell);
  } else {
    content(field, cell);
  }
  out_.append(',');
}

void Printer::content(const FieldDef& field, const Cell& cell) {
  switch (field.cardinality) {
    case Cardinality::single: return value(field, cell);
    case Cardinality::list: return list(field, cell);
    case Cardinality::map: return map(field, cell);
  }
}

void Printer::message(Source source) {
  if (source.type->well_known != WellKnown::none) return well_known(source);
  open('{');
  members(source);
  close('}');
}

void Printer::members(Source source) {
  if (options_.omitted != nullptr && has_bit(source.data, source.type->table->field_count)) {
    note_unknown_fields(source);
  }
  if (!options_.print_defaults) {
    for_each_set_field(
        source, [&](const FieldDef& field) { member(field, cell_at(source.data, field.offset)); });
  } else {
    for (const FieldDef& field : source.type->fields) {
      if (is_set(source.data, field) || !(field.has_presence || field.is_extension)) {
        member(field, read(source.data, field));
      }
    }
  }
  path_.here().at_field(nullptr);
}

void Printer::list(const FieldDef& field, const Cell& list) {
  Step& step = path_.here();
  open('[');
  for (std::size_t index = 0; index < list.size; ++index) {
    step.at_index(index);
    new_line();
    value(field, element(list, field.kind, index));
    out_.append(',');
  }
  close(']');
}

void Printer::map(const FieldDef& field, const Cell& map) {
  Step& step = path_.here();
  const auto write = [&](const Entry& entry) {
    step.at_element(entry.key);
    path_.descend();
    map_key(field.map_key(), entry.key);
    value(field.map_value(), entry.value);
    out_.append(',');
    path_.ascend();
  };
  open('{');
  if (map.size == 1 && !map.entries->is_gap()) {
    write(*map.entries);
  } else if (map.size != 0) {
    const std::size_t first = entries_.size();
    append_in_key_order(map, field.map_key().kind, entries_);
    const std::size_t end = entries_.size();
    for (std::size_t at = first; at < end; ++at) write(*entries_[at].entry);
    entries_.resize(first);
  }
  close('}');
}

void Printer::map_key(const FieldDef& field, const Cell& key) {
  new_line();
  switch (info(field.kind).value_kind) {
    case ValueKind::string: append_quoted_stored(out_, key.text()); break;
    case ValueKind::boolean: out_.append(key.bits != 0 ? R"("true")" : R"("false")"); break;
    case ValueKind::signed_integer:
      append_integer(out_, static_cast<std::int64_t>(key.bits), true);
      break;
    default: append_integer(out_, key.bits, true);
  }
  out_.append(':');
  space();
}

void Printer::enum_value(const EnumDef& type, std::int32_t number) {
  if (number == 0 && is_null_value(type)) return out_.append("null");
  const EnumValueDef* named = options_.enums_as_numbers ? nullptr : type.find(number);
  if (named == nullptr) return out_.append_integer(number);
  if (named->json_name.data() != nullptr) [[unlikely]] {
    return append_quoted(out_, named->json_name);
  }
  out_.append('"');
  out_.append(named->name);
  out_.append('"');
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

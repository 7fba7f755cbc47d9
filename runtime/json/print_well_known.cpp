#include <bit>
#include <cmath>
#include <cstdint>
#include <string>
#include <utility>

#include <fmt/format.h>

#include "runtime/base/access.hpp"
#include "runtime/base/wording.hpp"
#include "runtime/json/printer.hpp"
#include "runtime/json/quoting.hpp"
#include "runtime/json/time_text.hpp"
#include "runtime/json/well_known.hpp"
#include "runtime/message/any_type.hpp"

namespace dynmsg::detail::json {
namespace {

Cell field_at(Source source, std::size_t index) noexcept {
  return read(source.data, source.type->fields[index]);
}

Time time_of(Source source) noexcept {
  return {static_cast<std::int64_t>(field_at(source, 0).bits),
          static_cast<std::int32_t>(field_at(source, 1).bits)};
}

/// Adds a field mask's path in lowerCamelCase. Returns whether it would read back the same.
bool append_camel_case(std::string& out, std::string_view path) {
  bool after_underscore = false;
  for (const char character : path) {
    if ((character >= 'A' && character <= 'Z') || character == ',') return false;
    if (after_underscore) {
      if (character < 'a' || character > 'z') return false;
      out += static_cast<char>(character - 'a' + 'A');
    } else if (character != '_') {
      out += character;
    }
    after_underscore = character == '_';
  }
  return !after_underscore && !path.empty();
}

}  // namespace

void Printer::well_known(Source source) {
  if (options_.omitted != nullptr) note_unknown_fields(source);
  switch (source.type->well_known) {
    case WellKnown::any: return any(source);
    case WellKnown::field_mask: return field_mask(source);
    case WellKnown::value: return dynamic_value(source);
    case WellKnown::timestamp:
      out_.append('"');
      append_timestamp(out_, time_of(source));
      return out_.append('"');
    case WellKnown::duration:
      out_.append('"');
      append_duration(out_, time_of(source));
      return out_.append('"');
    default:  // The rest stand for their only field.
      path_.here().at_field(source.type->fields.data());
      return content(source.type->fields[0], field_at(source, 0));
  }
}

void Printer::any(Source source) {
  if (field_at(source, 0).size == 0 && field_at(source, 1).size == 0) return out_.append("{}");
  path_.descend();
  const Source payload = unpack(source);
  fixed_key(open(out_.reserve(1), '{'), R"("@type")");
  append_quoted(out_, field_at(source, 0).text());
  out_.append(',');
  if (payload.type->well_known == WellKnown::none) {
    out_.commit(unusual_members(out_.reserve(0), *payload.type, payload.data));
  } else {
    fixed_key(out_.reserve(0), R"("value")");
    well_known(payload);
    out_.append(',');
    out_.commit(close(out_.reserve(0), '}'));
  }
  path_.ascend();
  memory_used_ -= payloads_.back().space_used();
  payloads_.pop_back();
}

Source Printer::unpack(Source any) {
  const std::string_view url = field_at(any, 0).text();
  const MessageDef* type = resolve_type_url(schema_, url);
  if (type == nullptr) fail(unresolved_type_url(schema_, url));
  const std::string_view bytes = field_at(any, 1).text();
  if (payloads_.empty()) memory_limit_ = memory_limit(options_.limits, bytes.size());
  // Borrowing spares most nested payloads a copy for each level, and the shared limit bounds the
  // rest.
  Result<DynamicMessage> payload = Access::make<MessageType>(type).parse(
      bytes, {.allow_partial = true,
              .borrow = true,
              .limits = {.max_depth = path_.levels_left(), .max_memory = memory_limit_}});
  if (!payload) {
    const Error& error = payload.error();
    if (error.message() == too_deep(path_.levels_left()).message()) path_.refuse_depth();
    fail(error.code(), fmt::format("in the {} that this Any holds: {}", type->full_name,
                                   error.with_hint({}).to_string()));
  }
  memory_used_ += payload->space_used();
  if (memory_used_ > memory_limit_) fail(too_much_memory(memory_limit_));
  return Access::source(payloads_.emplace_back(std::move(*payload)));
}

void Printer::field_mask(Source source) {
  const Cell paths = field_at(source, 0);
  std::string joined;
  for (const Cell& path : paths.elements<Cell>()) {
    if (!joined.empty()) joined += ',';
    if (!append_camel_case(joined, path.text())) {
      fail(ErrorCode::unsupported,
           fmt::format("the field mask's path {} has no lowerCamelCase form that reads back",
                       quote_excerpt(path.text())));
    }
  }
  append_quoted(out_, joined);
}

void Printer::dynamic_value(Source source) {
  for (const FieldDef& member : source.type->fields) {
    if (!is_set(source.data, member)) continue;
    const Cell cell = read(source.data, member);
    path_.here().at_field(&member);
    if (member.index == null_member) return out_.append("null");
    if (member.index == number_member && !std::isfinite(std::bit_cast<double>(cell.bits))) {
      fail(ErrorCode::unsupported, "JSON has no form for a Value that is NaN or infinite");
    }
    return content(member, cell);
  }
  fail(ErrorCode::unsupported, "JSON has no form for a Value with nothing set");
}

}  // namespace dynmsg::detail::json

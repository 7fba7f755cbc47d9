#include <bit>
#include <cstdint>
#include <limits>
#include <optional>

#include <fmt/format.h>

#include "runtime/base/wording.hpp"
#include "runtime/json/base64.hpp"
#include "runtime/json/numbers.hpp"
#include "runtime/json/reader.hpp"
#include "runtime/json/well_known.hpp"
#include "runtime/message/paths.hpp"

namespace dynmsg::detail::json {
namespace {

bool fits(const KindInfo& kind, Integer number) noexcept {
  const std::uint64_t highest = kind.width == 8 ? UINT64_MAX : UINT32_MAX;
  if (kind.value_kind == ValueKind::unsigned_integer) {
    return number.magnitude <= (number.negative ? 0 : highest);
  }
  return number.magnitude <= highest / 2 + (number.negative ? 1 : 0);
}

[[noreturn]] void refuse_number(const Tokens& tokens, NumberStatus status, FieldKind kind,
                                std::string_view text) {
  if (status == NumberStatus::malformed) {
    tokens.refuse_token(fmt::format("a number ({})", info(kind).name));
  }
  const std::string number = text.size() <= 40 ? std::string(text) : quote_excerpt(text);
  fail(ErrorCode::out_of_range,
       fmt::format("{} is {} for {}", number,
                   status == NumberStatus::fractional ? "not whole, as it must be" : "out of range",
                   info(kind).name));
}

}  // namespace

std::uint64_t Reader::integer(FieldKind kind, std::string_view text) {
  Integer number;
  NumberStatus status = read_integer(text, number);
  if (status == NumberStatus::ok && !fits(info(kind), number)) status = NumberStatus::out_of_range;
  if (status != NumberStatus::ok) [[unlikely]] {
    refuse_number(tokens_, status, kind, text);
  }
  return number.negative ? 0 - number.magnitude : number.magnitude;
}

template <class T>
T Reader::real(FieldKind kind) {
  const bool quoted = tokens_.peek() == '"';
  const std::string_view text = quoted ? tokens_.string() : tokens_.raw();
  if (quoted) {
    if (text == "NaN") return std::numeric_limits<T>::quiet_NaN();
    if (text == "Infinity") return std::numeric_limits<T>::infinity();
    if (text == "-Infinity") return -std::numeric_limits<T>::infinity();
  }
  T number = 0;
  if (const NumberStatus status = read_float(text, number); status != NumberStatus::ok) {
    refuse_number(tokens_, status, kind, text);
  }
  return number;
}

bool Reader::scalar(const FieldDef& field, Cell& out) {
  bool known = true;
  switch (info(field.kind).value_kind) {
    case ValueKind::string: out = stored(string("a string")); break;
    case ValueKind::bytes: out = bytes(); break;
    case ValueKind::enumeration: known = enum_value(field, out); break;
    case ValueKind::float32:
      out.bits = std::bit_cast<std::uint32_t>(real<float>(field.kind));
      break;
    case ValueKind::float64:
      out.bits = std::bit_cast<std::uint64_t>(real<double>(field.kind));
      break;
    case ValueKind::boolean:
      out.bits = tokens_.raw() == "true" ? 1 : 0;
      if (out.bits == 0 && tokens_.raw() != "false") tokens_.refuse_token("true or false");
      break;
    default:
      out.bits = integer(field.kind, tokens_.peek() == '"' ? tokens_.string() : tokens_.raw());
  }
  tokens_.advance();
  return known;
}

Cell Reader::map_key(const FieldDef& field) {
  const std::string_view key = string("a key in double quotes");
  if (field.kind == FieldKind::string) return stored(key);
  if (field.kind != FieldKind::boolean) return number_cell(integer(field.kind, key));
  if (key != "true" && key != "false") tokens_.refuse_token(R"(the key "true" or "false")");
  return number_cell(key == "true" ? 1 : 0);
}

bool Reader::enum_value(const FieldDef& field, Cell& out) {
  const EnumDef& type = *field.enumeration;
  const bool quoted = tokens_.peek() == '"';
  const std::string_view text = quoted ? tokens_.string() : tokens_.raw();
  const EnumValueDef* named = quoted ? type.by_name.find(text) : nullptr;
  if (named == nullptr && quoted) named = type.by_json_name.find(text);
  if (named != nullptr) {
    out.bits = static_cast<std::uint64_t>(std::int64_t{named->number});
    return true;
  }
  if (!is_number(text)) {
    if (quoted && options_.ignore_unknown_keys) return false;
    if (quoted) fail(no_such_value(type, text));
    if (text != "null" || !is_null_value(type)) tokens_.refuse_token("an enum's name or number");
    out.bits = 0;
    return true;
  }
  out.bits = integer(field.kind, text);
  const auto number = static_cast<std::int32_t>(out.bits);
  if (!field.closed_enum || type.declares(number)) return true;
  if (options_.ignore_unknown_keys) return false;
  fail(not_in_closed_enum(type, number));
}

Cell Reader::bytes() {
  const std::string_view text = string("a string of base64");
  const std::size_t room = (most_decoded(text.size()) + 7) & ~std::size_t{7};
  char* const decoded = reinterpret_cast<char*>(arena_->allocate(room));
  const std::optional<std::size_t> size = read_base64(text, decoded);
  if (!size) {
    fail(ErrorCode::malformed, fmt::format("{} is not base64", quote_excerpt(text)),
         "JSON gives a bytes field in base64");
  }
  return text_cell({decoded, *size});
}

}  // namespace dynmsg::detail::json

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include <fmt/format.h>

#include "runtime/query/functions/overload.hpp"
#include "runtime/query/value/print.hpp"
#include "runtime/query/value/text.hpp"
#include "runtime/query/value/time.hpp"

namespace dynmsg::detail::cel {
namespace {

QueryValue does_not_fit(Frame& frame, const QueryValue& value, std::string_view type) {
  return frame.fail(ErrorCode::out_of_range,
                    fmt::format("{} is out of the range of {}", excerpt(value), type));
}

QueryValue is_no(Frame& frame, const QueryValue& value, std::string_view type,
                 std::string hint = {}) {
  return frame.fail(ErrorCode::invalid_argument,
                    fmt::format("cannot convert {} to {}", excerpt(value), type), std::move(hint));
}

QueryValue unchanged(Frame&, Arguments arguments) { return arguments[0]; }

template <class T>
QueryValue to_integer(Frame& frame, Arguments arguments) {
  constexpr std::string_view type = std::is_signed_v<T> ? "int" : "uint";
  const QueryValue& value = arguments[0];
  const auto narrowed = [&](auto number) {
    return std::in_range<T>(number) ? static_cast<T>(number) : does_not_fit(frame, value, type);
  };
  if (value.kind() == QueryKind::signed_integer) return narrowed(int_of(value));
  if (value.kind() == QueryKind::unsigned_integer) return narrowed(value.as<std::uint64_t>());
  if (value.kind() == QueryKind::timestamp) return narrowed(value.as<QueryTime>().seconds);
  if (value.kind() == QueryKind::float64) {
    const auto real = value.as<double>();
    const bool fits =
        std::is_signed_v<T> ? real > -0x1p63 && real < 0x1p63 : real >= 0 && real < 0x1p64;
    return fits ? static_cast<T>(real) : does_not_fit(frame, value, type);
  }
  std::string_view text = text_of(value);
  frame.charge_bytes(text.size());
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  T number = 0;
  const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (fault == std::errc::result_out_of_range) return does_not_fit(frame, value, type);
  if (fault != std::errc{} || end != text.data() + text.size()) return is_no(frame, value, type);
  return number;
}

QueryValue to_double(Frame& frame, Arguments arguments) {
  const QueryValue& value = arguments[0];
  if (value.kind() == QueryKind::signed_integer) return static_cast<double>(int_of(value));
  if (value.kind() == QueryKind::unsigned_integer) {
    return static_cast<double>(value.as<std::uint64_t>());
  }
  frame.charge(8 + text_of(value).size());
  const std::optional<double> number = read_double(text_of(value));
  return number ? *number : is_no(frame, value, "double");
}

QueryValue to_bool(Frame& frame, Arguments arguments) {
  for (const std::string_view spelling : {"1", "t", "T", "true", "TRUE", "True"}) {
    if (text_of(arguments[0]) == spelling) return true;
  }
  for (const std::string_view spelling : {"0", "f", "F", "false", "FALSE", "False"}) {
    if (text_of(arguments[0]) == spelling) return false;
  }
  return is_no(frame, arguments[0], "bool");
}

QueryValue scalar_to_string(Frame& frame, Arguments arguments) {
  frame.charge(16);
  std::string& text = frame.buffer();
  append_plain(text, arguments[0]);
  return frame.keep(text);
}

QueryValue bytes_to_string(Frame& frame, Arguments arguments) {
  const std::string_view bytes = text_of(arguments[0]);
  frame.charge_bytes(bytes.size());
  if (valid_prefix(bytes) == bytes.size()) return bytes;
  return frame.fail(ErrorCode::invalid_utf8, "the bytes are not valid UTF-8");
}

template <QueryKind Kind>
QueryValue to_time(Frame& frame, Arguments arguments) {
  constexpr bool is_timestamp = Kind == QueryKind::timestamp;
  const QueryValue& value = arguments[0];
  std::optional<Nanoseconds> count;
  if (value.kind() == QueryKind::signed_integer) {
    count = Nanoseconds{int_of(value)} * nanos_in_second;
  } else {
    frame.charge(8 + text_of(value).size());
    count = is_timestamp ? read_timestamp(text_of(value)) : read_duration(text_of(value));
  }
  if (!count) {
    return is_no(
        frame, value, name_of(Kind),
        is_timestamp ? "write it like 2024-05-17T09:30:00Z" : "write it like 1h30m or 1.5s");
  }
  const std::optional<QueryValue> time = time_from(Kind, *count);
  return time ? *time : does_not_fit(frame, value, name_of(Kind));
}

QueryValue to_type(Frame& frame, Arguments arguments) {
  const auto strong = frame.settings.strong_enums ? arguments[0].enum_type() : std::nullopt;
  return Values::text(QueryKind::type, strong ? strong->full_name() : type_name(arguments[0]));
}

}  // namespace

QueryValue to_enum(Frame& frame, EnumType type, const QueryValue& value) {
  if (value.kind() == QueryKind::string) {
    frame.charge_bytes(text_of(value).size());
    const std::optional<EnumValue> named = type.find_value(text_of(value));
    return named ? Values::enumerator(named->number(), type)
                 : is_no(frame, value, type.full_name());
  }
  return std::in_range<std::int32_t>(int_of(value)) ? Values::enumerator(int_of(value), type)
                                                    : does_not_fit(frame, value, type.full_name());
}

std::span<const Overload> conversion_overloads() {
  using enum CallStyle;
  static constexpr Overload overloads[] = {
      {"int", global, "int", "int", to_integer<std::int64_t>},
      {"int", global, "uint", "int", to_integer<std::int64_t>},
      {"int", global, "double", "int", to_integer<std::int64_t>},
      {"int", global, "string", "int", to_integer<std::int64_t>},
      {"int", global, "timestamp", "int", to_integer<std::int64_t>},
      {"uint", global, "int", "uint", to_integer<std::uint64_t>},
      {"uint", global, "uint", "uint", unchanged},
      {"uint", global, "double", "uint", to_integer<std::uint64_t>},
      {"uint", global, "string", "uint", to_integer<std::uint64_t>},
      {"double", global, "int", "double", to_double},
      {"double", global, "uint", "double", to_double},
      {"double", global, "double", "double", unchanged},
      {"double", global, "string", "double", to_double},
      {"bool", global, "bool", "bool", unchanged},
      {"bool", global, "string", "bool", to_bool},
      {"string", global, "string", "string", unchanged},
      {"string", global, "bytes", "string", bytes_to_string},
      {"string", global, "bool", "string", scalar_to_string},
      {"string", global, "int", "string", scalar_to_string},
      {"string", global, "uint", "string", scalar_to_string},
      {"string", global, "double", "string", scalar_to_string},
      {"string", global, "timestamp", "string", scalar_to_string},
      {"string", global, "duration", "string", scalar_to_string},
      {"bytes", global, "bytes", "bytes", unchanged},
      {"bytes", global, "string", "bytes",
       [](Frame&, Arguments arguments) { return QueryValue::bytes(text_of(arguments[0])); }},
      {"timestamp", global, "timestamp", "timestamp", unchanged},
      {"timestamp", global, "string", "timestamp", to_time<QueryKind::timestamp>},
      {"timestamp", global, "int", "timestamp", to_time<QueryKind::timestamp>},
      {"duration", global, "duration", "duration", unchanged},
      {"duration", global, "string", "duration", to_time<QueryKind::duration>},
      {"dyn", global, "dyn", "dyn", unchanged},
      {"type", global, "dyn", "type", to_type},
  };
  return overloads;
}

}  // namespace dynmsg::detail::cel

#include "runtime/query/value/print.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <type_traits>
#include <utility>

#include <fmt/compile.h>
#include <fmt/format.h>

#include <dynmsg/json.hpp>

#include "runtime/query/value/text.hpp"
#include "runtime/query/value/time.hpp"

namespace dynmsg {
namespace detail::cel {
namespace {

template <class Number>
void append_number(std::string& out, Number number) {
  std::array<char, 32> digits;
  const char* end = fmt::format_to(digits.data(), FMT_COMPILE("{}"), number);
  if constexpr (std::is_same_v<Number, float>) {
    // Newer versions of fmt give a float an exponent from 1e7, but a double only from 1e16.
    if (double same_digits = 0; std::abs(number) >= 1e7F) {
      std::from_chars(digits.data(), end, same_digits);
      return append_number(out, same_digits);
    }
  }
  out.append(digits.data(), static_cast<std::size_t>(end - digits.data()));
}

void append_base64(std::string& out, std::string_view bytes) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  for (std::size_t start = 0; start < bytes.size(); start += 3) {
    const std::string_view group = bytes.substr(start, 3);
    std::uint32_t bits = 0;
    for (std::size_t index = 0; index < group.size(); ++index) {
      bits |= std::uint32_t{static_cast<std::uint8_t>(group[index])} << (16 - 8 * index);
    }
    for (std::size_t index = 0; index < 4; ++index) {
      out += index <= group.size() ? digits[bits >> (18 - 6 * index) & 63] : '=';
    }
  }
}

/// Throws `Exception` on what has no JSON.
class ValueWriter {
 public:
  ValueWriter(std::string& out, bool is_strict, std::size_t max_size)
      : out_(out), start_(out.size()), max_size_(max_size), is_strict_(is_strict) {}

  Result<void> write_whole(const QueryValue& value, bool with_quotes) {
    try {
      if (with_quotes || is_composite(value)) {
        write(value, 0);
      } else {
        write_bare(value);
      }
      return {};
    } catch (const Exception& exception) {
      if (!is_strict_) out_.resize(start_);
      return exception.error();
    }
  }

 private:
  static bool is_composite(const QueryValue& value) {
    return value.kind() >= QueryKind::list && value.kind() <= QueryKind::message;
  }

  /// Returns whether JSON needs quotes around it.
  bool write_bare(const QueryValue& value) {
    constexpr std::int64_t exact = (std::int64_t{1} << 53) - 1;
    switch (value.kind()) {
      case QueryKind::signed_integer: {
        const auto number = value.as<std::int64_t>();
        const std::optional<EnumType> type = is_strict_ ? std::nullopt : value.enum_type();
        const auto named =
            type ? type->find_value(static_cast<std::int32_t>(number)) : std::nullopt;
        if (named) {
          out_ += named->name();
          return true;
        }
        append_number(out_, number);
        return number > exact || number < -exact;
      }
      case QueryKind::unsigned_integer:
        append_number(out_, value.as<std::uint64_t>());
        return value.as<std::uint64_t>() > exact;
      case QueryKind::float64:
        if (!is_strict_ && value.is_float32() && std::isfinite(value.as<double>())) {
          append_number(out_, static_cast<float>(value.as<double>()));
          return false;
        }
        append_plain(out_, value);
        return !std::isfinite(value.as<double>());
      case QueryKind::bytes: append_base64(out_, value.as<std::string_view>()); return true;
      case QueryKind::timestamp:
      case QueryKind::duration: append_time(out_, value, 3); return true;
      case QueryKind::string: expect_utf8(value.as<std::string_view>()); break;
      case QueryKind::type:
        if (is_strict_) raise({ErrorCode::type_mismatch, "JSON has no form for a type"});
        break;
      default: break;
    }
    append_plain(out_, value);
    return value.kind() > QueryKind::boolean;
  }

  static void expect_utf8(std::string_view text) {
    if (valid_prefix(text) < text.size()) {
      raise({ErrorCode::invalid_utf8, "a string is not valid UTF-8"});
    }
  }

  void write_string(std::string_view text) {
    constexpr std::string_view escaped = "\"\\\b\f\n\r\t";
    expect_utf8(text);
    out_ += '"';
    for (const char letter : text) {
      if (static_cast<std::uint8_t>(letter) >= 0x20 && letter != '"' && letter != '\\') {
        out_ += letter;
      } else if (const std::size_t index = escaped.find(letter); index < escaped.size()) {
        out_ += {'\\', "\"\\bfnrt"[index]};
      } else {
        fmt::format_to(std::back_inserter(out_), "\\u{:04x}", int{letter});
      }
    }
    out_ += '"';
  }

  void write_scalar(const QueryValue& value, bool is_key) {
    if (value.kind() == QueryKind::string) return write_string(value.as<std::string_view>());
    if (is_key && is_strict_) {
      raise({ErrorCode::type_mismatch,
             fmt::format("a key in JSON cannot be of type {}", type_name(value))});
    }
    const std::size_t start = out_.size();
    if (write_bare(value) || is_key) out_.insert(start, 1, '"') += '"';
  }

  void write(const QueryValue& value, std::size_t depth) {
    constexpr std::size_t max_depth = 1000;
    if (depth > max_depth) {
      raise({ErrorCode::limit_exceeded,
             fmt::format("nested deeper than the limit of {}", max_depth)});
    }
    if (value.kind() == QueryKind::message) {
      out_ += to_json(value.as<MessageView>()).value();
    } else if (value.kind() == QueryKind::list) {
      out_ += '[';
      for (std::size_t index = 0; index < value.size(); ++index) {
        if (index > 0) out_ += ',';
        write(element_at(value, index), depth + 1);
      }
      out_ += ']';
    } else if (value.kind() == QueryKind::map) {
      out_ += '{';
      bool is_first = true;
      each_entry(value, [&](const QueryValue& key, const QueryValue& element) {
        if (!std::exchange(is_first, false)) out_ += ',';
        write_scalar(key, true);
        out_ += ':';
        write(element, depth + 1);
        return true;
      });
      out_ += '}';
    } else {
      write_scalar(value, false);
    }
    if (out_.size() - start_ > max_size_) {
      raise({ErrorCode::limit_exceeded,
             fmt::format("the JSON needs more memory than the limit of {} bytes", max_size_)});
    }
  }

  std::string& out_;
  std::size_t start_;
  std::size_t max_size_;
  bool is_strict_;
};

}  // namespace

std::string_view type_name(const QueryValue& value) {
  return value.kind() == QueryKind::message ? value.as<MessageView>().type().full_name()
                                            : name_of(value.kind());
}

void append_plain(std::string& out, const QueryValue& value) {
  switch (value.kind()) {
    case QueryKind::null: out += "null"; break;
    case QueryKind::boolean: out += value.as<bool>() ? "true" : "false"; break;
    case QueryKind::signed_integer: return append_number(out, value.as<std::int64_t>());
    case QueryKind::unsigned_integer: return append_number(out, value.as<std::uint64_t>());
    case QueryKind::float64: {
      const auto number = value.as<double>();
      if (std::isfinite(number)) return append_number(out, number);
      out += std::isnan(number) ? "NaN" : number < 0 ? "-Infinity" : "Infinity";
      break;
    }
    case QueryKind::timestamp:
    case QueryKind::duration: return append_time(out, value, 1);
    default: out += value.as<std::string_view>();
  }
}

std::string excerpt(const QueryValue& value) {
  if (value.kind() == QueryKind::string) {
    const auto text = value.as<std::string_view>();
    constexpr std::size_t longest = 60;
    if (text.size() <= longest + 4) return fmt::format("\"{}\"", text);
    return fmt::format("\"{}...\"",
                       text.substr(0, next_character(text.substr(0, longest + 4), longest)));
  }
  if (!is_self_contained(value.kind())) return fmt::format("of type {}", type_name(value));
  std::string text;
  append_plain(text, value);
  return text;
}

Result<void> append_strict_json(std::string& out, const QueryValue& value, std::size_t max_size) {
  return ValueWriter(out, true, max_size).write_whole(value, true);
}

}  // namespace detail::cel

Result<void> append_json(std::string& out, const QueryValue& value) {
  return detail::cel::ValueWriter(out, false, Limits{}.max_size).write_whole(value, true);
}

Result<void> append_text(std::string& out, const QueryValue& value) {
  return detail::cel::ValueWriter(out, false, Limits{}.max_size).write_whole(value, false);
}

}  // namespace dynmsg

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "runtime/query/functions/overload.hpp"
#include "runtime/query/value/messages.hpp"
#include "runtime/query/value/print.hpp"
#include "runtime/query/value/text.hpp"

namespace dynmsg::detail::cel {
namespace {

constexpr int max_precision = 100;

/// Writes the clauses of `format`. A call that returns false has left its error in the frame.
class ClauseWriter {
 public:
  explicit ClauseWriter(Frame& frame) : frame_(frame), out_(frame.buffer()) {}

  QueryValue write_all(std::string_view pattern, const QueryValue& values) {
    for (std::size_t used = 0;;) {
      const std::size_t percent = pattern.find('%');
      put(pattern.substr(0, percent));
      if (percent == std::string_view::npos) return frame_.keep(out_);
      pattern.remove_prefix(percent + 1);
      if (pattern.starts_with('%')) {
        put("%");
      } else {
        const std::optional<int> precision = take_precision(pattern);
        if (!precision) return wrong(fmt::format("a precision is from 0 to {}", max_precision));
        if (pattern.empty()) return wrong("the format ends inside a clause");
        if (used == values.size()) return wrong("the format has more clauses than values");
        const QueryValue value = settle(frame_, element_at(values, used++));
        if (failed(value) || !write(pattern[0], *precision, value)) return failure();
      }
      pattern.remove_prefix(1);
    }
  }

 private:
  static std::optional<int> take_precision(std::string_view& pattern) {
    if (!pattern.starts_with('.')) return 6;
    int precision = -1;
    const char* end =
        std::from_chars(pattern.data() + 1, pattern.data() + pattern.size(), precision).ptr;
    pattern.remove_prefix(static_cast<std::size_t>(end - pattern.data()));
    if (precision < 0 || precision > max_precision) return std::nullopt;
    return precision;
  }

  QueryValue wrong(std::string message) {
    return frame_.fail(ErrorCode::invalid_argument, std::move(message));
  }
  bool mismatch(char clause, const QueryValue& value) {
    (void)frame_.fail(ErrorCode::type_mismatch, fmt::format("%{} cannot format a value of type {}",
                                                            clause, type_name(value)));
    return false;
  }
  bool put(std::string_view text) {
    frame_.append(out_, text);
    return true;
  }
  template <class... Format>
  bool put_number(bool is_upper, Format... format) {
    std::array<char, 512> digits;
    char* const end = std::to_chars(digits.data(), digits.data() + digits.size(), format...).ptr;
    frame_.charge(16 + static_cast<std::size_t>(end - digits.data()));
    std::transform(digits.data(), end, digits.data(), [&](char digit) {
      return is_upper && digit >= 'a' ? static_cast<char>(digit ^ 0x20) : digit;
    });
    return put({digits.data(), end});
  }

  bool write(char clause, int precision, const QueryValue& value) {
    const QueryKind kind = value.kind();
    switch (clause) {
      case 's': return write_plain(value, 0);
      case 'd': return is_number(kind) ? write_plain(value, 0) : mismatch(clause, value);
      case 'e':
      case 'f':
        return is_number(kind) ? write_real(clause, precision, value) : mismatch(clause, value);
      case 'b':
        return kind == QueryKind::boolean ? put(value.as<bool>() ? "1" : "0")
                                          : write_integer(clause, 2, value);
      case 'o': return write_integer(clause, 8, value);
      case 'x':
      case 'X':
        if (kind != QueryKind::string && kind != QueryKind::bytes) {
          return write_integer(clause, 16, value);
        }
        for (const char byte : text_of(value)) {
          const char* digits = clause == 'x' ? "0123456789abcdef" : "0123456789ABCDEF";
          const std::array pair{digits[byte >> 4 & 15], digits[byte & 15]};
          put({pair.data(), pair.size()});
        }
        return true;
      default: return !failed(wrong("a clause is one of %s %d %f %e %b %o %x %X %%"));
    }
  }

  bool write_integer(char clause, int base, const QueryValue& value) {
    if (value.kind() == QueryKind::signed_integer) {
      return put_number(clause == 'X', int_of(value), base);
    }
    if (value.kind() != QueryKind::unsigned_integer) return mismatch(clause, value);
    return put_number(clause == 'X', value.as<std::uint64_t>(), base);
  }

  bool write_real(char clause, int precision, const QueryValue& value) {
    const double number = as_double(value);
    if (!std::isfinite(number)) return write_plain(value, 0);
    return put_number(false, number,
                      clause == 'e' ? std::chars_format::scientific : std::chars_format::fixed,
                      precision);
  }

  bool write_plain(const QueryValue& given, std::size_t depth) {
    frame_.expect_depth(depth);
    const QueryValue value = settle(frame_, given);
    if (failed(value)) return false;
    switch (value.kind()) {
      case QueryKind::message: return mismatch('s', value);
      case QueryKind::map: return write_map(value, depth);
      case QueryKind::list:
        put("[");
        for (std::size_t index = 0; index < value.size(); ++index) {
          if (index > 0) put(", ");
          if (!write_plain(element_at(value, index), depth + 1)) return false;
        }
        return put("]");
      case QueryKind::string:
      case QueryKind::type: return put(text_of(value));
      case QueryKind::bytes: return write_bytes(text_of(value));
      default:
        if (value.kind() == QueryKind::float64 && std::isfinite(value.as<double>())) {
          return put_number(false, value.as<double>(), std::chars_format::fixed);
        }
        frame_.charge(16);
        append_plain(out_, value);
        return true;
    }
  }

  /// Each run of bytes that are not UTF-8 becomes one replacement character.
  bool write_bytes(std::string_view bytes) {
    frame_.charge_bytes(bytes.size());
    for (bool in_run = false;; in_run = true) {
      const std::size_t valid = valid_prefix(bytes);
      put(bytes.substr(0, valid));
      if (valid == bytes.size()) return true;
      if (valid > 0 || !in_run) put("\ufffd");
      bytes.remove_prefix(valid + 1);
    }
  }

  /// In the order of the keys' text.
  bool write_map(const QueryValue& map, std::size_t depth) {
    std::vector<std::pair<std::string, QueryValue>> entries;
    std::size_t size = 0;
    each_entry(map, [&](const QueryValue& key, const QueryValue& value) {
      std::string& text = entries.emplace_back("", value).first;
      append_plain(text, key);
      frame_.charge(64 + text.size());
      frame_.expect_room(size += sizeof entries[0] + text.size());
      return true;
    });
    std::stable_sort(entries.begin(), entries.end(),
                     [](const auto& left, const auto& right) { return left.first < right.first; });
    put("{");
    const char* separator = "";
    for (const auto& [key, value] : entries) {
      put(std::exchange(separator, ", "));
      put(key);
      put(": ");
      if (!write_plain(value, depth + 1)) return false;
    }
    return put("}");
  }

  Frame& frame_;
  std::string& out_;
};

}  // namespace

std::span<const Overload> format_overloads() {
  static constexpr Overload overloads[] = {
      {"format", CallStyle::member, "string, list", "string",
       [](Frame& frame, Arguments arguments) {
         return ClauseWriter(frame).write_all(text_of(arguments[0]), arguments[1]);
       }},
  };
  return overloads;
}

}  // namespace dynmsg::detail::cel

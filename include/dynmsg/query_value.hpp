#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <dynmsg/export.hpp>
#include <dynmsg/message.hpp>
#include <dynmsg/result.hpp>

// The values of expressions. Part of the library `dynmsg-query`.

namespace dynmsg {

namespace detail::cel {
class Storage;
struct Values;
}  // namespace detail::cel

/// What a `QueryValue` holds: the types of CEL.
enum class QueryKind : std::uint8_t {
  null,
  boolean,
  signed_integer,  ///< An enum's number too.
  unsigned_integer,
  float64,
  string,
  bytes,
  timestamp,
  duration,
  list,
  map,
  message,
  type,
};

/// A timestamp or a duration, in the parts that `google.protobuf.Timestamp` and `Duration` have.
struct QueryTime {
  std::int64_t seconds = 0;
  std::int32_t nanos = 0;
};

/// One value of an expression. Like `std::string_view` it owns nothing, and is cheap to copy.
/// Any number of threads may read one.
class DYNMSG_API QueryValue {
 public:
  /// Null.
  QueryValue() noexcept = default;
  template <std::integral T>
  QueryValue(T number) noexcept
      : words_{static_cast<std::uint64_t>(+number), 0},
        kind_(std::is_same_v<T, bool> ? QueryKind::boolean
              : std::is_signed_v<T>   ? QueryKind::signed_integer
                                      : QueryKind::unsigned_integer) {}
  QueryValue(double number) noexcept
      : words_{std::bit_cast<std::uint64_t>(number), 0}, kind_(QueryKind::float64) {}
  QueryValue(std::string_view text) noexcept
      : words_{std::bit_cast<std::uint64_t>(text.data()), text.size()}, kind_(QueryKind::string) {}
  QueryValue(const std::string& text) noexcept : QueryValue(std::string_view(text)) {}
  QueryValue(const char* text) noexcept : QueryValue(std::string_view(text)) {}
  QueryValue(std::nullptr_t) = delete;
  /// A field's value, or a message, as CEL sees it: a wrapper is what it wraps, a `Timestamp` is a
  /// timestamp, a `Struct` is a map, and so on.
  explicit QueryValue(const Value& value);

  [[nodiscard]] static QueryValue bytes(std::string_view bytes) noexcept;
  /// These two throw on what the well-known type may not hold.
  [[nodiscard]] static QueryValue timestamp(QueryTime time);
  [[nodiscard]] static QueryValue duration(QueryTime time);

  [[nodiscard]] QueryKind kind() const noexcept { return kind_; }

  /// The value as `T`. Throws if it is of another kind.
  ///
  /// | `T` | takes |
  /// |---|---|
  /// | `bool`, `std::int64_t`, `std::uint64_t`, `double`, `MessageView` | the same |
  /// | `std::string_view`, `std::string` | a string, bytes, or a type, by its name |
  /// | `QueryTime` | a timestamp or a duration |
  template <class T>
  [[nodiscard]] T as() const {
    using enum QueryKind;
    if constexpr (std::is_same_v<T, bool>) {
      expect(boolean);
      return words_[0] != 0;
    } else if constexpr (std::is_same_v<T, std::string_view> || std::is_same_v<T, std::string>) {
      if (kind_ != QueryKind::bytes && kind_ != type) expect(string);
      return T(std::string_view(std::bit_cast<const char*>(words_[0]), words_[1]));
    } else if constexpr (std::is_same_v<T, QueryTime>) {
      if (kind_ != QueryKind::duration) expect(QueryKind::timestamp);
      return T{static_cast<std::int64_t>(words_[0]), static_cast<std::int32_t>(words_[1])};
    } else if constexpr (std::is_same_v<T, MessageView>) {
      expect(message);
      return std::bit_cast<T>(words_);
    } else {
      static_assert(std::is_arithmetic_v<T> && sizeof(T) == sizeof(std::uint64_t));
      expect(QueryValue(T{}).kind_);
      return std::bit_cast<T>(words_[0]);
    }
  }

  /// The enum, if this is the unchanged value of an enum field or constant.
  [[nodiscard]] std::optional<EnumType> enum_type() const noexcept;
  /// Whether this is the unchanged value of a `float` field, which prints with fewer digits.
  [[nodiscard]] bool is_float32() const noexcept;

  /// Of a list or a map. This and the next two throw on another kind. In a list or map that is a
  /// field, an `Any`, and a `Timestamp` or `Duration` that is out of range, are left as messages.
  [[nodiscard]] std::size_t size() const;
  /// An element of a list. Throws if `index` is past the end.
  [[nodiscard]] QueryValue operator[](std::size_t index) const;
  /// The keys and values of a map, in the order in which they were read or written.
  [[nodiscard]] std::vector<std::pair<QueryValue, QueryValue>> entries() const;

 private:
  void expect(QueryKind wanted) const {
    if (kind_ != wanted) raise_mismatch(kind_, wanted);
  }
  [[noreturn]] static void raise_mismatch(QueryKind found, QueryKind wanted);

  std::array<std::uint64_t, 2> words_{};
  QueryKind kind_ = QueryKind::null;
  std::uint8_t form_ = 0;
  FieldKind key_kind_{};
  bool in_field_ = false;

  friend detail::cel::Values;
};

/// Holds the strings, lists, maps and messages that evaluations make. It takes no memory until it
/// is needed, and keeps that for reuse. One thread may use it at a time. A move keeps values valid.
class DYNMSG_API QueryArena {
 public:
  QueryArena() noexcept = default;

  /// Ends every value that the arena holds.
  void clear() noexcept;

  /// These copy their argument, but not what its elements refer to.
  [[nodiscard]] QueryValue string(std::string_view text);
  [[nodiscard]] QueryValue bytes(std::string_view bytes);
  [[nodiscard]] QueryValue list(std::span<const QueryValue> elements);
  /// Fails if a key is repeated, or is no bool, integer or string.
  [[nodiscard]] Result<QueryValue> map(std::span<const std::pair<QueryValue, QueryValue>> entries);

 private:
  std::unique_ptr<detail::cel::Storage, void (*)(detail::cel::Storage*)> storage_{nullptr, nullptr};

  friend detail::cel::Storage;
};

/// Appends the value as JSON on one line. Messages are ProtoJSON. So are enums, bytes, times and
/// numbers that are not finite, and an integer beyond 2^53 is a string, so that it stays exact.
/// Fails as `to_json` does, or on a string that is not UTF-8, and then leaves `out` as it was.
[[nodiscard]] DYNMSG_API Result<void> append_json(std::string& out, const QueryValue& value);
/// The same, except that a value which is a string in JSON comes without quotes or escapes.
[[nodiscard]] DYNMSG_API Result<void> append_text(std::string& out, const QueryValue& value);

}  // namespace dynmsg

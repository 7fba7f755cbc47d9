#pragma once

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <type_traits>

#include <dynmsg/export.hpp>
#include <dynmsg/fwd.hpp>
#include <dynmsg/layout.hpp>
#include <dynmsg/lifetime.hpp>
#include <dynmsg/types.hpp>

namespace dynmsg {

/// What a `Value` holds.
enum class ValueKind : std::uint8_t {
  boolean,
  signed_integer,
  unsigned_integer,
  float32,
  float64,
  string,
  bytes,
  enumeration,
  message,
  list,
  map,
};

/// One field value, tagged with its kind. Like `std::string_view` it owns nothing: a string,
/// message, list or map must outlive it.
class DYNMSG_API Value {
 public:
  template <std::integral T>
  Value(T number) noexcept
      : bits_(static_cast<std::uint64_t>(+number)),
        kind_(std::is_same_v<T, bool> ? ValueKind::boolean
              : std::is_signed_v<T>   ? ValueKind::signed_integer
                                      : ValueKind::unsigned_integer) {}
  Value(float number) noexcept
      : bits_(std::bit_cast<std::uint32_t>(number)), kind_(ValueKind::float32) {}
  Value(double number) noexcept
      : bits_(std::bit_cast<std::uint64_t>(number)), kind_(ValueKind::float64) {}
  /// Text, for a string or bytes field, or the name of an enum value.
  Value(std::string_view text DYNMSG_LIFETIME_BOUND) noexcept
      : bits_(std::bit_cast<std::uint64_t>(text.data())),
        size_(text.size()),
        kind_(ValueKind::string) {}
  Value(const std::string& text DYNMSG_LIFETIME_BOUND) noexcept : Value(std::string_view(text)) {}
  Value(const char* text DYNMSG_LIFETIME_BOUND) noexcept : Value(std::string_view(text)) {}
  Value(std::nullptr_t) = delete;
  Value(EnumValue value) noexcept;
  Value(MessageView message) noexcept;
  Value(MessageRef message) noexcept;
  Value(const DynamicMessage& message DYNMSG_LIFETIME_BOUND) noexcept;
  Value(const ListView& list) noexcept;
  Value(const MapView& map) noexcept;

  [[nodiscard]] ValueKind kind() const noexcept { return kind_; }

  /// The value as `T`. Throws if it is of another sort, or if `T` cannot hold it exactly.
  ///
  /// | `T` | takes |
  /// |---|---|
  /// | `bool` | a bool |
  /// | an integer type, `float`, `double` | a number, or an enum's number |
  /// | `std::string_view`, `std::string` | a string, bytes, or the name of an enum's value |
  /// | `EnumValue` | an enum's declared value |
  /// | `MessageView`, `ListView`, `MapView` | the same |
  template <class T>
  [[nodiscard]] T as() const {
    using enum ValueKind;
    using Range = std::numeric_limits<T>;
    if constexpr (std::is_same_v<T, bool>) {
      expect(boolean);
      return bits_ != 0;
    } else if constexpr (std::integral<T>) {
      const bool alike = std::is_signed_v<T> ? kind_ == signed_integer || kind_ == enumeration
                                             : kind_ == unsigned_integer;
      const bool fits = alike && static_cast<std::uint64_t>(+static_cast<T>(bits_)) == bits_;
      return static_cast<T>(fits ? bits_ : to_integer(kind_, bits_, Range::min(), Range::max()));
    } else if constexpr (std::is_same_v<T, float>) {
      return kind_ == float32 ? std::bit_cast<T>(static_cast<std::uint32_t>(bits_))
                              : to_float(kind_, bits_);
    } else if constexpr (std::is_same_v<T, double>) {
      return kind_ == float64 ? std::bit_cast<T>(bits_) : to_double(kind_, bits_);
    } else if constexpr (std::is_same_v<T, std::string_view> || std::is_same_v<T, std::string>) {
      return kind_ == string || kind_ == bytes ? T(std::bit_cast<const char*>(bits_), size_)
                                               : T(to_name(kind_, bits_, def_));
    } else if constexpr (std::is_same_v<T, EnumValue>) {
      return to_enum_value(kind_, bits_, def_);
    } else if constexpr (std::is_same_v<T, MessageView>) {
      expect(message);
      return T(detail::Source{static_cast<const detail::MessageDef*>(def_), holder()});
    } else {
      static_assert(std::is_same_v<T, ListView> || std::is_same_v<T, MapView>);
      expect(std::is_same_v<T, ListView> ? list : map);
      return T(static_cast<const detail::FieldDef*>(def_), holder());
    }
  }

  /// Equality as in messages: NaN equals NaN, and 0.0 differs from -0.0. Integers and enum numbers
  /// compare by value, as do the two widths of float; strings and bytes by content.
  [[nodiscard]] bool operator==(const Value& other) const;

 private:
  Value(ValueKind kind, const detail::Cell& cell, const void* def) noexcept
      : bits_(cell.bits), size_(cell.size), def_(def), kind_(kind) {}
  /// A whole field, be it single, a list or a map.
  Value(const detail::FieldLayout& field, const detail::Message* message) noexcept
      : Value(field.whole_kind, field.cell_in(message), field.whole_def) {
    if (kind_ >= ValueKind::list) bits_ = std::bit_cast<std::uint64_t>(message);
  }

  [[nodiscard]] const detail::Message* holder() const noexcept {
    return std::bit_cast<const detail::Message*>(bits_);
  }
  void expect(ValueKind wanted) const {
    if (kind_ != wanted) raise_mismatch(kind_, wanted);
  }
  // What is rare takes the value in parts, so that it can stay in registers.
  [[noreturn]] static void raise_mismatch(ValueKind found, ValueKind wanted);
  [[nodiscard, gnu::cold]] static std::uint64_t to_integer(ValueKind kind, std::uint64_t bits,
                                                           std::int64_t lowest,
                                                           std::uint64_t highest);
  [[nodiscard]] static float to_float(ValueKind kind, std::uint64_t bits);
  [[nodiscard]] static double to_double(ValueKind kind, std::uint64_t bits);
  [[nodiscard]] static std::string_view to_name(ValueKind kind, std::uint64_t bits,
                                                const void* def);
  [[nodiscard]] static EnumValue to_enum_value(ValueKind kind, std::uint64_t bits, const void* def);

  // A number's bits, or the address of text, of a message, or of a list's or map's message.
  std::uint64_t bits_ = 0;
  std::size_t size_ = 0;       // Of text.
  const void* def_ = nullptr;  // The enum, the message's type, or the list's or map's field.
  ValueKind kind_;

  friend detail::Access;
  friend detail::MessageReads;
  friend ListView;
  friend MapView;
};

}  // namespace dynmsg

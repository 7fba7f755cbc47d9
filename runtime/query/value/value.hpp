#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include <dynmsg/query_value.hpp>

// How values are stored, and how those of fields become those of CEL.

namespace dynmsg::detail::cel {

using Pair = std::pair<QueryValue, QueryValue>;

/// What CEL makes of a message type. A list or map in a field has the form of its elements.
enum class Form : std::uint8_t {
  plain,
  any,
  timestamp,
  duration,
  wrapper,
  json_value,
  json_list,
  json_object,
  float32,  ///< Not of a message: a double that was read from a `float`.
};

[[nodiscard]] Form form_of(std::string_view full_name) noexcept;

/// The kind of a failed evaluation, whose `Error` is in the frame. No host ever sees one.
inline constexpr auto error_kind = static_cast<QueryKind>(15);
[[nodiscard]] inline bool failed(const QueryValue& value) { return value.kind() == error_kind; }

[[nodiscard]] inline bool is_number(QueryKind kind) {
  return kind >= QueryKind::signed_integer && kind <= QueryKind::float64;
}
[[nodiscard]] inline double as_double(const QueryValue& number) {
  if (number.kind() == QueryKind::float64) return number.as<double>();
  return number.kind() == QueryKind::signed_integer
             ? static_cast<double>(number.as<std::int64_t>())
             : static_cast<double>(number.as<std::uint64_t>());
}
/// Whether a value of this kind refers to no memory of an evaluation.
[[nodiscard]] inline bool is_self_contained(QueryKind kind) {
  return kind <= QueryKind::float64 || kind == QueryKind::timestamp || kind == QueryKind::duration;
}
[[nodiscard]] std::string_view name_of(QueryKind kind) noexcept;

/// Tells one type's messages from all others without counting a reference, as `type()` would.
[[nodiscard]] inline const void* identity_of(MessageView message) {
  return std::bit_cast<Source>(message).type;
}

/// The one door to a value's two words. They hold a number and its enum, text and its size, seconds
/// and nanoseconds, a view, or else the address and number of elements in an arena. In an arena,
/// a map's pairs are followed by their positions in the order of their keys.
struct Values {
  using Words = std::array<std::uint64_t, 2>;

  [[nodiscard]] static QueryValue make(QueryKind kind, Words words, Form form = Form::plain) {
    QueryValue value;
    value.words_ = words;
    value.kind_ = kind;
    value.form_ = static_cast<std::uint8_t>(form);
    return value;
  }
  [[nodiscard]] static QueryValue span(QueryKind kind, const void* data, std::size_t size) {
    return make(kind, {std::bit_cast<std::uint64_t>(data), size});
  }
  [[nodiscard]] static QueryValue text(QueryKind kind, std::string_view text) {
    return span(kind, text.data(), text.size());
  }
  [[nodiscard]] static QueryValue time(QueryKind kind, QueryTime time) {
    return make(kind,
                {static_cast<std::uint64_t>(time.seconds), static_cast<std::uint64_t>(time.nanos)});
  }
  [[nodiscard]] static QueryValue enumerator(std::int64_t number, EnumType type) {
    return make(QueryKind::signed_integer,
                {static_cast<std::uint64_t>(number), std::bit_cast<std::uint64_t>(type)});
  }
  template <class View>
  [[nodiscard]] static QueryValue field(QueryKind kind, View view, Form form, FieldKind key = {}) {
    QueryValue value = make(kind, std::bit_cast<Words>(view), form);
    value.key_kind_ = key;
    value.in_field_ = true;
    return value;
  }

  [[nodiscard]] static Form form(const QueryValue& value) { return Form{value.form_}; }
  [[nodiscard]] static bool in_field(const QueryValue& value) { return value.in_field_; }
  [[nodiscard]] static FieldKind key_kind(const QueryValue& map) { return map.key_kind_; }
  template <class View>
  [[nodiscard]] static View view(const QueryValue& value) {
    return std::bit_cast<View>(value.words_);
  }
  template <class Item>
  [[nodiscard]] static std::span<const Item> items(const QueryValue& value) {
    return {std::bit_cast<const Item*>(value.words_[0]), value.words_[1]};
  }
};

/// A message as CEL sees it. One that keeps a form other than `plain` still needs `settle`.
[[nodiscard]] QueryValue from_message(MessageView message, Form form);

/// A value that is no list or map. An enum's number loses its type.
[[nodiscard]] inline QueryValue from_single(const Value& value, Form form) {
  switch (value.kind()) {
    case ValueKind::boolean: return value.as<bool>();
    case ValueKind::signed_integer:
    case ValueKind::enumeration: return value.as<std::int64_t>();
    case ValueKind::unsigned_integer: return value.as<std::uint64_t>();
    case ValueKind::float32:
      return Values::make(QueryKind::float64,
                          {std::bit_cast<std::uint64_t>(double{value.as<float>()}), 0},
                          Form::float32);
    case ValueKind::float64: return value.as<double>();
    case ValueKind::string: return value.as<std::string_view>();
    case ValueKind::bytes: return Values::text(QueryKind::bytes, value.as<std::string_view>());
    default: return from_message(value.as<MessageView>(), form);
  }
}

/// A field, with all that reading it needs to know.
class FieldReader {
 public:
  explicit FieldReader(Field field);

  [[nodiscard]] Field field() const { return field_; }
  [[nodiscard]] bool is_plain() const { return form_ == Form::plain; }
  [[nodiscard]] QueryValue read(MessageView message) const {
    if (is_scalar_) return from_single(message.get(field_), Form::plain);
    if (enum_type_) return Values::enumerator(message.get(field_).as<std::int64_t>(), *enum_type_);
    return read_composite(message);
  }

 private:
  [[nodiscard]] QueryValue read_composite(MessageView message) const;

  Field field_;
  Form form_ = Form::plain;
  FieldKind key_kind_{};
  bool is_scalar_ = false;
  std::optional<EnumType> enum_type_;  // Only of a field that is no list or map.
};

/// `index` must be below the list's size.
[[nodiscard]] QueryValue element_at(const QueryValue& list, std::size_t index);
/// A value that was read from `map`, which is a field.
[[nodiscard]] QueryValue from_entry(const QueryValue& map, const Value& value);

/// Calls `visit(key, value)` on a map's entries while it returns true, and returns whether it did.
template <class Visit>
bool each_entry(const QueryValue& map, Visit visit) {
  if (Values::in_field(map)) {
    for (const MapEntry entry : Values::view<MapView>(map)) {
      if (!visit(from_single(entry.key, Form::plain), from_entry(map, entry.value))) return false;
    }
  } else {
    for (const Pair& entry : Values::items<Pair>(map)) {
      if (!visit(entry.first, entry.second)) return false;
    }
  }
  return true;
}

}  // namespace dynmsg::detail::cel

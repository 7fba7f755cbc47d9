#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <dynmsg/export.hpp>
#include <dynmsg/fingerprint.hpp>
#include <dynmsg/fwd.hpp>
#include <dynmsg/iterator.hpp>
#include <dynmsg/list.hpp>
#include <dynmsg/map.hpp>
#include <dynmsg/options.hpp>
#include <dynmsg/result.hpp>
#include <dynmsg/types.hpp>
#include <dynmsg/value.hpp>
#include <dynmsg/wire.hpp>

// The verbs that `DynamicMessage`, `MessageView` and `MessageRef` share.

namespace dynmsg {

/// A parameter that takes a `Field`, or a name as `MessageType::find_field` does. A verb throws if
/// the message has no such field, or if the field belongs to a type that is not equal to its own.
class FieldArg {
 public:
  FieldArg(Field field) noexcept : field_(field.def_) {}
  FieldArg(std::string_view name) noexcept : name_(name) {}
  FieldArg(const std::string& name) noexcept : name_(name) {}
  FieldArg(const char* name) noexcept : name_(name) {}
  FieldArg(std::nullptr_t) = delete;

 private:
  const detail::FieldDef* field_ = nullptr;
  std::string_view name_;

  friend detail::Access;
  friend detail::MessageReads;
};

/// A set field and its value.
struct FieldValue {
  Field field;
  Value value;
};

/// The set fields of a message, in ascending number. It ends on any edit of that message's own
/// fields.
class DYNMSG_API SetFields {
 public:
  using iterator = detail::PositionIterator<SetFields, FieldValue>;

  [[nodiscard]] iterator begin() const noexcept;
  [[nodiscard]] iterator end() const noexcept;
  [[nodiscard]] std::size_t size() const noexcept;
  [[nodiscard]] bool empty() const noexcept { return begin() == end(); }

 private:
  SetFields() = default;
  explicit SetFields(detail::Source source) noexcept : source_(source) {}
  [[nodiscard]] FieldValue at_position(std::size_t position) const noexcept;
  [[nodiscard]] std::size_t next_position(std::size_t position) const noexcept;

  detail::Source source_{};

  friend iterator;
  friend detail::Access;
};

namespace detail {

template <class T>
inline constexpr bool is_view =
    std::is_same_v<T, MessageView> || std::is_same_v<T, ListView> || std::is_same_v<T, MapView>;
template <class T>
inline constexpr bool points_into_message =
    is_view<T> || std::is_same_v<T, std::string_view> || std::is_same_v<T, Value>;

/// Reading. None of these writes, so any number of threads may read one message.
class DYNMSG_API MessageReads {
 public:
  [[nodiscard]] MessageType type() const noexcept;

  /// Whether the field is set. A list or map is set while it is not empty, and a field without
  /// presence while it is not zero or empty.
  [[nodiscard]] bool has(const FieldArg& field) const {
    return layout_of(resolve(field)).is_set_in(source_.data);
  }
  /// An unset field reads as its default. Changing the field ends a string or submessage that was
  /// read from it.
  [[nodiscard]] Value get(const FieldArg& field) const {
    return {layout_of(resolve(field)), source_.data};
  }
  /// The same as a `T`; throws as `Value::as` does.
  template <class T>
  [[nodiscard]] T get(const FieldArg& field) const {
    const FieldDef* found = resolve(field);
    try {
      return Value(layout_of(found), source_.data).as<T>();
    } catch (const Exception& exception) {
      raise_at(found, exception.error());
    }
  }
  /// As either `get`, but returns the error. To test a name alone, `find_field` is much faster.
  template <class T = Value>
  [[nodiscard]] Result<T> try_get(const FieldArg& field) const {
    try {
      if constexpr (std::is_same_v<T, Value>) {
        return get(field);
      } else {
        return get<T>(field);
      }
    } catch (const Exception& exception) {
      return exception.error();
    }
  }
  /// These throw unless the field is a list, or a map.
  [[nodiscard]] ListView list(const FieldArg& field) const {
    return {resolve(field, ValueKind::list), source_.data};
  }
  [[nodiscard]] MapView map(const FieldArg& field) const {
    return {resolve(field, ValueKind::map), source_.data};
  }
  /// The member of a oneof that is set, if any. Throws if the type has no such oneof.
  [[nodiscard]] std::optional<Field> which(Oneof oneof) const;
  [[nodiscard]] std::optional<Field> which(std::string_view oneof) const;
  [[nodiscard]] SetFields fields() const noexcept;
  /// This message's own unknown fields in the order read. Their bytes stay valid until it is
  /// merged into, cleared or parsed again.
  [[nodiscard]] std::vector<UnknownField> unknown_fields() const;
  /// The paths of unset required fields, at any depth.
  [[nodiscard]] std::vector<std::string> missing_required() const;

  /// The wire format, in order of field number, with unknown fields last and unchanged. A map keeps
  /// its order of insertion. Fails on missing required fields, or past a limit.
  [[nodiscard]] Result<std::string> serialize(const SerializeOptions& options = {}) const;
  /// The same, appended to `out`, which a failure leaves as it was.
  [[nodiscard]] Result<void> serialize_to(std::string& out,
                                          const SerializeOptions& options = {}) const;
  /// The same at the start of `out`; returns how many bytes that is. It also fails, with
  /// `ErrorCode::limit_exceeded`, if they do not fit. A failure writes nothing.
  [[nodiscard]] Result<std::size_t> serialize_into(std::span<char> out,
                                                   const SerializeOptions& options = {}) const;
  [[nodiscard]] Result<std::size_t> serialize_into(std::span<std::uint8_t> out,
                                                   const SerializeOptions& options = {}) const {
    return serialize_into(std::as_writable_bytes(out), options);
  }
  [[nodiscard]] Result<std::size_t> serialize_into(std::span<std::byte> out,
                                                   const SerializeOptions& options = {}) const {
    return serialize_into(std::span(reinterpret_cast<char*>(out.data()), out.size()), options);
  }
  /// How many bytes `serialize` would write if nothing limited it. Not cached.
  [[nodiscard]] std::size_t serialized_size() const;

  /// Whether the types are equal and the canonical bytes are equal. This and the next three work
  /// at any depth, and fail only for lack of memory.
  [[nodiscard]] bool equals(MessageArg other, const CompareOptions& options = {}) const;
  /// For hash tables: equal for equal messages, and different from process to process.
  [[nodiscard]] std::size_t hash(const CompareOptions& options = {}) const;
  /// The one wire-format encoding that all equal messages share.
  [[nodiscard]] std::string canonical_bytes(const CompareOptions& options = {}) const;
  [[nodiscard]] Fingerprint fingerprint(const CompareOptions& options = {}) const;

  /// This message as another version of its type, carried over by field number. What that type
  /// does not know becomes unknown fields. Fails where parsing the serialized message would.
  [[nodiscard]] Result<DynamicMessage> convert_to(const MessageType& type,
                                                  const ParseOptions& options = {}) const;

 protected:
  explicit MessageReads(Source source) noexcept : source_(source) {}

  /// The field as this message's own type has it.
  [[nodiscard]] const FieldDef* resolve(const FieldArg& field) const {
    if (field.field_ != nullptr && layout_of(field.field_).parent == source_.type) [[likely]] {
      return field.field_;
    }
    return look_up(source_.type, field.field_, field.name_.data(), field.name_.size());
  }
  /// The same, for a field that must be a list or a map.
  [[nodiscard]] const FieldDef* resolve(const FieldArg& field, ValueKind container) const {
    const FieldDef* found = resolve(field);
    if (layout_of(found).whole_kind != container) raise_not_a(found, container);
    return found;
  }

  Source source_;

 private:
  [[nodiscard]] static const FieldDef* look_up(const MessageDef* type, const FieldDef* given,
                                               const char* letters, std::size_t size);
  [[noreturn]] static void raise_at(const FieldDef* field, const Error& error);
  [[noreturn]] static void raise_not_a(const FieldDef* field, ValueKind container);

  friend Value;
  friend Access;
  friend MessageArg;
};

/// Writing. Nothing else may use the message's tree meanwhile. Values are copied, and may point
/// into the message that is changed. A verb that throws `Exception` has changed nothing.
class DYNMSG_API MessageWrites : public MessageReads {
 public:
  /// Sets a field, and unsets the others of its oneof. It takes any number that the field holds
  /// exactly (a `float` field rounds a `double`), text, an enum's name or number, a message of an
  /// equal type, or a whole list or map. It throws on what parsing would not store, such as
  /// invalid UTF-8 or a number that a closed enum lacks.
  void set(const FieldArg& field, Value value);
  /// As `set`, but returns the error.
  [[nodiscard]] Result<void> try_set(const FieldArg& field, Value value);
  /// Unsets one field.
  void clear(const FieldArg& field);
  /// Unsets all fields, and drops the unknown ones.
  void clear();
  /// Adds a copy of `field` after this message's unknown fields. Throws if it is not well-formed,
  /// or if parsing would not keep it as unknown, as when the type has such a field.
  void add_unknown_field(const UnknownField& field);
  /// Drops unknown fields at every depth.
  void discard_unknown_fields();

  /// The submessage, which this makes present. Throws unless the field holds one message.
  MessageRef mutable_message(const FieldArg& field);
  /// These change nothing by themselves. They throw unless the field is a list, or a map.
  [[nodiscard]] ListRef mutable_list(const FieldArg& field);
  [[nodiscard]] MapRef mutable_map(const FieldArg& field);

  /// Takes over what `other` has set: submessages merge, lists and unknown fields are appended,
  /// and scalars and map entries replace. Throws unless the types are equal.
  void merge(MessageArg other);
  /// Reads `bytes` as if they followed this message's own on the wire. Unlike in `merge`, a zero
  /// that they spell out replaces a value. Required fields are not checked. It fails as `parse`
  /// does, and then changes nothing.
  [[nodiscard]] Result<void> merge_from_bytes(std::string_view bytes, const Limits& limits = {});
  /// Replaces the content by a copy of `other`'s. Throws unless the types are equal.
  void copy_from(MessageArg other);

 protected:
  explicit MessageWrites(Target target) noexcept : MessageReads(target), arena_(target.arena) {}
  Arena* arena_;  // Null only in an owner that was moved from, until its next edit.

  friend Access;
};

}  // namespace detail
}  // namespace dynmsg

#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <dynmsg/export.hpp>
#include <dynmsg/fwd.hpp>
#include <dynmsg/lifetime.hpp>
#include <dynmsg/options.hpp>
#include <dynmsg/result.hpp>

// Descriptions of what a schema defines. All are immutable and safe to share between threads.
// They, and the names and spans that they return, stay valid while anything holds their schema:
// a `Schema`, a `MessageType` or a `DynamicMessage`.

namespace dynmsg {

/// The type of a field's values. A group is a `message` whose field `is_delimited()`.
enum class FieldKind : std::uint8_t {
  float64,
  float32,
  int64,
  uint64,
  int32,
  fixed64,
  fixed32,
  boolean,
  string,
  message,
  bytes,
  uint32,
  enumeration,
  sfixed32,
  sfixed64,
  sint32,
  sint64,
};

/// The kind as `.proto` source spells it, such as `double`; `message` and `enum` for those two.
[[nodiscard]] DYNMSG_API std::string_view to_string(FieldKind kind) noexcept;

/// An element's comments without their markers. Empty if the schema came without source info.
struct Comments {
  std::string_view leading;
  std::string_view trailing;
};

/// Numbers of fields or of enum values, as `.proto` source states them: with both ends.
struct NumberRange {
  std::int32_t first = 0;
  std::int32_t last = 0;

  [[nodiscard]] bool contains(std::int32_t number) const noexcept {
    return first <= number && number <= last;
  }
  [[nodiscard]] bool operator==(const NumberRange& other) const = default;
};

namespace detail {

/// What every element of a schema offers.
template <class Def>
class DYNMSG_API Element {
 public:
  /// The name as declared, without package or enclosing types.
  [[nodiscard]] std::string_view name() const noexcept;
  /// The name with its package and enclosing types, without a leading dot.
  [[nodiscard]] std::string_view full_name() const noexcept;
  [[nodiscard]] Comments comments() const noexcept;
  /// The element's options as a `google.protobuf.FieldOptions` or the like. A custom option is
  /// an extension field of it. Each call makes a new message, which its strings point into.
  [[nodiscard]] DynamicMessage options() const;
  /// The file that declares the element.
  [[nodiscard]] SchemaFile file() const noexcept;

 protected:
  explicit Element(const Def* def) noexcept : def_(def) {}
  const Def* def_;

  friend Access;
};

}  // namespace detail

/// A named number of an enum.
class DYNMSG_API EnumValue : public detail::Element<detail::EnumValueDef> {
 public:
  [[nodiscard]] std::int32_t number() const noexcept;

 private:
  using Element::Element;
  friend detail::Access;
};

/// An enum and its values.
class DYNMSG_API EnumType : public detail::Element<detail::EnumDef> {
 public:
  /// In declaration order, aliases included.
  [[nodiscard]] std::vector<EnumValue> values() const;
  [[nodiscard]] std::optional<EnumValue> find_value(std::string_view name) const noexcept;
  /// The first value declared with this number.
  [[nodiscard]] std::optional<EnumValue> find_value(std::int32_t number) const noexcept;
  /// Whether fields of this type hold only declared numbers.
  [[nodiscard]] bool is_closed() const noexcept;
  /// In declaration order. Each call reads them from the file's descriptor.
  [[nodiscard]] std::vector<NumberRange> reserved_ranges() const;
  [[nodiscard]] std::vector<std::string_view> reserved_names() const;

  /// Whether the two have the same full name and values, and are both open or both closed. Their
  /// schemas and the order of their values may differ.
  [[nodiscard]] bool operator==(const EnumType& other) const noexcept;

 private:
  using Element::Element;
  friend detail::Access;
};

/// A field or an extension. It works on messages of its own type and of any equal type.
class DYNMSG_API Field : public detail::Element<detail::FieldDef> {
 public:
  [[nodiscard]] std::int32_t number() const noexcept;
  [[nodiscard]] std::string_view json_name() const noexcept;
  /// Of the elements for a list; `message` for a map.
  [[nodiscard]] FieldKind kind() const noexcept;

  /// Repeated, and not a map.
  [[nodiscard]] bool is_list() const noexcept;
  [[nodiscard]] bool is_map() const noexcept;
  [[nodiscard]] bool is_required() const noexcept;
  [[nodiscard]] bool is_extension() const noexcept;
  [[nodiscard]] bool is_packed() const noexcept;
  /// Written as a group: between a start and an end tag.
  [[nodiscard]] bool is_delimited() const noexcept;
  /// Whether being set to the default differs from being unset.
  [[nodiscard]] bool has_presence() const noexcept;
  /// Whether parsers and setters refuse a string that is not UTF-8.
  [[nodiscard]] bool checks_utf8() const noexcept;

  /// The type that holds this field; for an extension, the type that it extends.
  [[nodiscard]] MessageType containing_type() const noexcept;
  /// None for a proto3 `optional` field, whose oneof exists only in descriptors.
  [[nodiscard]] std::optional<Oneof> oneof() const noexcept;
  /// What the field reads as while it is unset.
  [[nodiscard]] Value default_value() const noexcept;
  /// Whether the schema states a default.
  [[nodiscard]] bool has_default() const noexcept;

  /// The entry type for a map. Throws unless the kind is `message`.
  [[nodiscard]] MessageType message_type() const;
  /// Throws unless the kind is `enumeration`.
  [[nodiscard]] EnumType enum_type() const;
  /// The two fields of a map's entry type. They throw unless this is a map.
  [[nodiscard]] Field map_key() const;
  [[nodiscard]] Field map_value() const;

  /// Whether both are the same field of equal types.
  [[nodiscard]] bool operator==(const Field& other) const noexcept;

 private:
  using Element::Element;
  friend FieldArg;
  friend detail::Access;
};

/// A set of fields of which at most one is set.
class DYNMSG_API Oneof : public detail::Element<detail::OneofDef> {
 public:
  /// In ascending number.
  [[nodiscard]] std::vector<Field> fields() const;

 private:
  using Element::Element;
  friend detail::Access;
};

/// A message type. It keeps its schema alive, and is cheap to copy.
class DYNMSG_API MessageType : public detail::Element<detail::MessageDef> {
 public:
  MessageType(const MessageType& other) noexcept;
  MessageType& operator=(const MessageType& other) noexcept;
  ~MessageType();

  [[nodiscard]] Schema schema() const noexcept;

  /// In ascending number, with every extension that the schema has for this type.
  [[nodiscard]] std::span<const Field> fields() const noexcept;
  /// By name; an extension by its full name, bare or in parentheses.
  [[nodiscard]] std::optional<Field> find_field(std::string_view name) const noexcept;
  [[nodiscard]] std::optional<Field> find_field(std::int32_t number) const noexcept;
  /// As `find_field`, but throws if there is none, suggesting the nearest name.
  [[nodiscard]] Field field(std::string_view name) const;

  [[nodiscard]] std::vector<Oneof> oneofs() const;
  [[nodiscard]] std::optional<Oneof> find_oneof(std::string_view name) const noexcept;
  /// The types declared inside this one, in declaration order and without map entries.
  [[nodiscard]] std::vector<MessageType> nested_messages() const;
  [[nodiscard]] std::vector<EnumType> nested_enums() const;
  [[nodiscard]] bool is_map_entry() const noexcept;
  /// In declaration order. Each call reads them from the file's descriptor.
  [[nodiscard]] std::vector<NumberRange> extension_ranges() const;
  [[nodiscard]] std::vector<NumberRange> reserved_ranges() const;
  [[nodiscard]] std::vector<std::string_view> reserved_names() const;

  /// A message with nothing set, valid while anything holds the schema.
  [[nodiscard]] MessageView default_instance() const noexcept;
  /// Reads the wire format. The error of damaged input has its byte offset and field path.
  [[nodiscard]] Result<DynamicMessage> parse(std::string_view bytes,
                                             const ParseOptions& options = {}) const;
  // Templated on the message too, which is not yet a complete type.
  template <detail::TemporaryString String, class Message = DynamicMessage>
  [[nodiscard]] Result<Message> parse(String&& bytes, const ParseOptions& options) const
      DYNMSG_WARN_OF_BORROWING(options) {
    return parse({bytes.data(), bytes.size()}, detail::without_borrowing(options));
  }

  /// As `Schema::specialized`, with code only for the types that this one reaches. It is this type
  /// if so many bytes of input would not repay the time that making the code takes.
  [[nodiscard]] MessageType specialized(std::uint64_t input_bytes = UINT64_MAX) const;
  [[nodiscard]] bool has_machine_code() const noexcept;

  /// Whether the two, and all types that they reach, are defined alike. Their schemas may differ.
  /// Comments, file names, declaration order and options that change no bytes do not count.
  [[nodiscard]] bool operator==(const MessageType& other) const noexcept;

 private:
  explicit MessageType(const detail::MessageDef* def) noexcept;
  friend detail::Access;
};

/// One call of a service.
class DYNMSG_API Method : public detail::Element<detail::MethodDef> {
 public:
  [[nodiscard]] MessageType input_type() const noexcept;
  [[nodiscard]] MessageType output_type() const noexcept;
  [[nodiscard]] bool client_streams() const noexcept;
  [[nodiscard]] bool server_streams() const noexcept;

 private:
  using Element::Element;
  friend detail::Access;
};

/// A service and its methods.
class DYNMSG_API Service : public detail::Element<detail::ServiceDef> {
 public:
  /// In declaration order.
  [[nodiscard]] std::vector<Method> methods() const;

 private:
  using Element::Element;
  friend detail::Access;
};

/// One `.proto` file. Its name and full name are both the path by which others import it.
class DYNMSG_API SchemaFile : public detail::Element<detail::FileDef> {
 public:
  [[nodiscard]] std::string_view package() const noexcept;
  /// `proto2`, `proto3`, or the edition, such as `2023`.
  [[nodiscard]] std::string_view edition() const noexcept;
  [[nodiscard]] std::vector<SchemaFile> imports() const;

 private:
  using Element::Element;
  friend detail::Access;
};

}  // namespace dynmsg

// Equal descriptions have the same full name.
template <>
struct std::hash<dynmsg::Field> {
  std::size_t operator()(const dynmsg::Field& field) const noexcept {
    return std::hash<std::string_view>()(field.full_name());
  }
};
template <>
struct std::hash<dynmsg::MessageType> {
  std::size_t operator()(const dynmsg::MessageType& type) const noexcept {
    return std::hash<std::string_view>()(type.full_name());
  }
};
template <>
struct std::hash<dynmsg::EnumType> {
  std::size_t operator()(const dynmsg::EnumType& type) const noexcept {
    return std::hash<std::string_view>()(type.full_name());
  }
};

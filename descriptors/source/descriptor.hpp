#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/definitions.hpp"

// The messages of descriptor.proto as plain structs: what the parser and the reader of sets make,
// and the linker takes. A view is unset while its data is null. Views point into the file's text
// or memory, or after linking into the schema.

namespace dynmsg::detail {

/// The numbers are those of `google.protobuf.Edition`.
enum class Edition : std::uint16_t {
  proto2 = 998,
  proto3 = 999,
  of_2023 = 1000,
  of_2024 = 1001,
  of_2026 = 1002,
};

struct EditionName {
  Edition edition;
  std::string_view name;
};
inline constexpr std::array<EditionName, 5> edition_names{{{Edition::proto2, "proto2"},
                                                           {Edition::proto3, "proto3"},
                                                           {Edition::of_2023, "2023"},
                                                           {Edition::of_2024, "2024"},
                                                           {Edition::of_2026, "2026"}}};

[[nodiscard]] constexpr std::string_view name_of(Edition edition) {
  return edition_names[static_cast<std::size_t>(edition) -
                       static_cast<std::size_t>(Edition::proto2)]
      .name;
}

/// What can have options. The numbers are those of `FieldOptions.OptionTargetType`.
enum class ElementKind : std::uint8_t {
  file = 1,
  extension_range,
  message,
  field,
  oneof,
  enumeration,
  enum_value,
  service,
  method,
};

struct ElementKindInfo {
  std::string_view noun;
  std::string_view options_type;
  int options_number;   ///< In the element's descriptor.
  int features_number;  ///< In its options.
};

[[nodiscard]] constexpr ElementKindInfo info(ElementKind kind) {
  constexpr std::array<ElementKindInfo, 9> table{{
      {"file", "google.protobuf.FileOptions", 8, 50},
      {"extension range", "google.protobuf.ExtensionRangeOptions", 3, 50},
      {"message", "google.protobuf.MessageOptions", 7, 12},
      {"field", "google.protobuf.FieldOptions", 8, 21},
      {"oneof", "google.protobuf.OneofOptions", 2, 1},
      {"enum", "google.protobuf.EnumOptions", 3, 7},
      {"enum value", "google.protobuf.EnumValueOptions", 3, 2},
      {"service", "google.protobuf.ServiceOptions", 3, 34},
      {"method", "google.protobuf.MethodOptions", 4, 35},
  }};
  return table[static_cast<std::size_t>(kind) - 1];
}

/// The field of every options message that holds options which are still names and tokens.
inline constexpr int uninterpreted_option_number = 999;

[[nodiscard]] constexpr bool is_present(std::string_view text) { return text.data() != nullptr; }

/// An option as source spells it, to be interpreted once the types are linked.
struct WrittenOption {
  static constexpr std::uint32_t no_location = UINT32_MAX;

  std::string_view name;
  std::string_view value;
  std::uint32_t location = no_location;  ///< Among the file's `locations`.
};

/// The parts that most elements of a descriptor set lack.
struct ElementExtras {
  Annotations annotations;  ///< Its `options` are unset unless the descriptor has that field.
  std::vector<WrittenOption> written_options;
  std::string unknown_fields;
  Annotations* linked = nullptr;  ///< The schema's copy.
};

struct ElementProto {
  std::string_view name;
  std::unique_ptr<ElementExtras> extras;

  [[nodiscard]] ElementExtras& mutable_extras() {
    if (extras == nullptr) extras = std::make_unique<ElementExtras>();
    return *extras;
  }
  [[nodiscard]] std::string_view options() const {
    return extras != nullptr ? extras->annotations.options : std::string_view();
  }
  [[nodiscard]] bool has_written_options() const {
    return extras != nullptr && !extras->written_options.empty();
  }
};

enum class FieldLabel : std::uint8_t { unset, optional, required, repeated };
enum class Visibility : std::uint8_t { unset, local, exported };

/// As `FieldDescriptorProto.Type`. The others follow the order of `FieldKind`.
enum class FieldType : std::uint8_t {
  unset = 0,
  group = 10,
  message = 11,
  enumeration = 14,
  last = 18,
};

[[nodiscard]] constexpr FieldKind kind_of(FieldType type) {
  return static_cast<FieldKind>(static_cast<int>(type) - (type > FieldType::group ? 2 : 1));
}
[[nodiscard]] constexpr FieldType type_of(FieldKind kind) {
  return static_cast<FieldType>(static_cast<int>(kind) + (kind >= FieldKind::message ? 2 : 1));
}

// Each struct's constants are its field numbers, which are also the steps of source info's paths.

struct FieldProto : ElementProto {
  static constexpr ElementKind kind = ElementKind::field;
  enum : int {
    extendee_field = 2,
    number_field = 3,
    label_field = 4,
    type_field = 5,
    type_name_field = 6,
    default_field = 7,
    oneof_field = 9,
    json_name_field = 10,
    proto3_optional_field = 17,
  };

  std::string_view extendee;
  std::string_view type_name;
  std::string_view default_value;
  std::string_view json_name;
  std::optional<std::int32_t> number;
  std::optional<std::int32_t> oneof_index;
  FieldLabel label = FieldLabel::unset;
  FieldType type = FieldType::unset;
  std::optional<bool> proto3_optional;
};

/// An extension range, or a reserved one. A message's leave out their end; an enum's include it.
struct RangeProto : ElementProto {
  static constexpr ElementKind kind = ElementKind::extension_range;
  enum : int { start_field = 1, end_field = 2 };

  std::optional<std::int32_t> start;
  std::optional<std::int32_t> end;
};

struct OneofProto : ElementProto {
  static constexpr ElementKind kind = ElementKind::oneof;
};

struct EnumValueProto : ElementProto {
  static constexpr ElementKind kind = ElementKind::enum_value;
  enum : int { number_field = 2 };

  std::optional<std::int32_t> number;
};

struct EnumProto : ElementProto {
  static constexpr ElementKind kind = ElementKind::enumeration;
  enum : int {
    values_field = 2,
    reserved_ranges_field = 4,
    reserved_names_field = 5,
    visibility_field = 6,
  };

  std::vector<EnumValueProto> values;
  std::vector<RangeProto> reserved_ranges;
  std::vector<std::string_view> reserved_names;
  std::optional<Visibility> visibility;
};

struct MessageProto : ElementProto {
  static constexpr ElementKind kind = ElementKind::message;
  enum : int {
    fields_field = 2,
    messages_field = 3,
    enums_field = 4,
    extension_ranges_field = 5,
    extensions_field = 6,
    oneofs_field = 8,
    reserved_ranges_field = 9,
    reserved_names_field = 10,
    visibility_field = 11,
  };

  std::vector<FieldProto> fields;
  std::vector<MessageProto> messages;
  std::vector<EnumProto> enums;
  std::vector<RangeProto> extension_ranges;
  std::vector<FieldProto> extensions;
  std::vector<OneofProto> oneofs;
  std::vector<RangeProto> reserved_ranges;
  std::vector<std::string_view> reserved_names;
  std::optional<Visibility> visibility;
};

struct MethodProto : ElementProto {
  static constexpr ElementKind kind = ElementKind::method;
  enum : int {
    input_field = 2,
    output_field = 3,
    client_streams_field = 5,
    server_streams_field = 6,
  };

  std::string_view input;
  std::string_view output;
  std::optional<bool> client_streams;
  std::optional<bool> server_streams;
};

struct ServiceProto : ElementProto {
  static constexpr ElementKind kind = ElementKind::service;
  enum : int { methods_field = 2 };

  std::vector<MethodProto> methods;
};

struct FileProto : ElementProto {
  static constexpr ElementKind kind = ElementKind::file;
  enum : int {
    package_field = 2,
    imports_field = 3,
    messages_field = 4,
    enums_field = 5,
    services_field = 6,
    extensions_field = 7,
    source_info_field = 9,
    public_imports_field = 10,
    weak_imports_field = 11,
    syntax_field = 12,
    edition_field = 14,
    option_imports_field = 15,
  };

  std::string_view package;
  std::vector<std::string_view> imports;
  std::vector<MessageProto> messages;
  std::vector<EnumProto> enums;
  std::vector<ServiceProto> services;
  std::vector<FieldProto> extensions;
  std::string_view source_info;  ///< Serialized.
  std::vector<std::int32_t> public_imports;
  std::vector<std::int32_t> weak_imports;
  std::string_view syntax;
  std::optional<std::int32_t> edition;
  std::vector<std::string_view> option_imports;
};

/// The field that names an element, in every descriptor but a range's.
inline constexpr int name_field = 1;

}  // namespace dynmsg::detail

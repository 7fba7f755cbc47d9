#pragma once

#include <cstdint>
#include <string_view>

#include "descriptors/input/input_file.hpp"

namespace dynmsg::detail {

/// The numbers are those of `google.protobuf.Edition`.
enum class Edition : std::uint16_t { proto2 = 998, proto3 = 999, of_2023 = 1000, of_2024 = 1001 };

[[nodiscard]] Edition edition_of(const InputFile& file);
[[nodiscard]] std::string_view edition_name(Edition edition);

/// The number of the `features` field in each options message.
enum class FeaturesField : std::uint8_t {
  file = 50,
  message = 12,
  field = 21,
  oneof = 1,
  enumeration = 7,
};

/// The features in force at an element. They are read from serialized options, because the linked
/// protobuf may predate them.
struct Features {
  explicit Features(Edition file_edition);

  /// These features, overridden by those in an element's options.
  [[nodiscard]] Features with(std::string_view options, FeaturesField field,
                              const Site& site) const;

  Edition edition;
  bool implicit_presence;
  bool required = false;
  bool closed_enums;
  bool packed;
  bool checks_utf8;
  bool delimited = false;
  bool unique_json_names;
};

}  // namespace dynmsg::detail

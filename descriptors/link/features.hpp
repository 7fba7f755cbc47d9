#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "descriptors/input/site.hpp"

// The options that shape types. They are needed before there are types to interpret options with.

namespace dynmsg::detail {

[[nodiscard]] Edition edition_of(const InputFile& file);

/// The numbers are those of the fields of `google.protobuf.FeatureSet`.
enum class Feature : std::uint8_t {
  presence = 1,
  enum_type,
  repeated_encoding,
  utf8_validation,
  message_encoding,
  json_format,
  naming_style,
  default_visibility,
  limits,
};

/// The number of each feature's value; 0 where there is none.
class FeatureValues {
 public:
  static constexpr std::size_t count = static_cast<std::size_t>(Feature::limits);

  constexpr FeatureValues() = default;
  constexpr explicit FeatureValues(std::array<std::uint8_t, count> values) : values_(values) {}

  [[nodiscard]] int get(Feature feature) const { return values_[index(feature)]; }
  void set(Feature feature, std::uint64_t value) {
    values_[index(feature)] = static_cast<std::uint8_t>(value);
  }

 private:
  static std::size_t index(Feature feature) { return static_cast<std::size_t>(feature) - 1; }

  std::array<std::uint8_t, count> values_{};
};

/// What an element's own options say, whether they are serialized or still as written.
struct StatedOptions {
  StatedOptions(const ElementProto& element, ElementKind kind, const Site& site) {
    if (element.extras != nullptr) read(element, kind, site);
  }

  std::optional<bool> packed;
  std::optional<bool> allow_alias;
  std::optional<bool> map_entry;
  std::optional<bool> message_set;
  std::optional<bool> legacy_json_conflicts;
  bool has_features = false;
  FeatureValues features;

 private:
  void read(const ElementProto& element, ElementKind kind, const Site& site);
};

enum class NamingStyle : std::uint8_t { of_2024 = 1, legacy, of_2026 };
enum class DefaultVisibility : std::uint8_t { export_all = 1, export_top_level, local_all, strict };

/// The features in force at an element.
class Features {
 public:
  explicit Features(Edition edition);

  /// These features, overridden by those that an element states.
  [[nodiscard]] Features with(const StatedOptions& stated, ElementKind kind,
                              const Site& site) const {
    return stated.has_features ? overridden(stated.features, kind, site) : *this;
  }

  [[nodiscard]] Edition edition() const { return edition_; }
  [[nodiscard]] bool implicit_presence() const { return values_.get(Feature::presence) == 2; }
  [[nodiscard]] bool required() const { return values_.get(Feature::presence) == 3; }
  [[nodiscard]] bool closed_enums() const { return values_.get(Feature::enum_type) == 2; }
  [[nodiscard]] bool packed() const { return values_.get(Feature::repeated_encoding) == 1; }
  [[nodiscard]] bool checks_utf8() const { return values_.get(Feature::utf8_validation) == 2; }
  [[nodiscard]] bool delimited() const { return values_.get(Feature::message_encoding) == 2; }
  [[nodiscard]] bool unique_json_names() const { return values_.get(Feature::json_format) == 1; }
  [[nodiscard]] bool limits_counts() const { return values_.get(Feature::limits) == 2; }
  [[nodiscard]] NamingStyle naming_style() const {
    return static_cast<NamingStyle>(values_.get(Feature::naming_style));
  }
  [[nodiscard]] DefaultVisibility default_visibility() const {
    return static_cast<DefaultVisibility>(values_.get(Feature::default_visibility));
  }

 private:
  [[nodiscard]] Features overridden(const FeatureValues& stated, ElementKind kind,
                                    const Site& site) const;

  Edition edition_;
  FeatureValues values_;
};

}  // namespace dynmsg::detail

#include "descriptors/link/features.hpp"

#include <fmt/format.h>
#include <google/protobuf/unknown_field_set.h>

#include "runtime/base/wording.hpp"

namespace dynmsg::detail {
namespace {

constexpr int edition_field_number = 14;
constexpr int legacy_json_conflicts_number = 11;

std::uint64_t stated_edition(const pb::FileDescriptorProto& file) {
  std::uint64_t edition = 0;
#if DYNMSG_PROTOBUF_HAS_EDITIONS
  edition = static_cast<std::uint64_t>(file.edition());
#endif
  for (int index = 0; index < file.unknown_fields().field_count(); ++index) {
    const pb::UnknownField& field = file.unknown_fields().field(index);
    if (field.number() == edition_field_number && field.type() == pb::UnknownField::TYPE_VARINT) {
      edition = field.varint();
    }
  }
  return edition;
}

/// Applies one field of a `google.protobuf.FeatureSet`.
void set_feature(Features& features, const pb::UnknownField& feature, const Site& site) {
  const auto value = [&](std::string_view name, std::uint64_t lowest, std::uint64_t highest) {
    if (feature.type() != pb::UnknownField::TYPE_VARINT || feature.varint() < lowest ||
        feature.varint() > highest) {
      site.fail(fmt::format("the feature {} has an unknown value", name));
    }
    return feature.varint();
  };
  switch (feature.number()) {
    case 1:
      features.implicit_presence = value("field_presence", 1, 3) == 2;
      features.required = feature.varint() == 3;
      break;
    case 2: features.closed_enums = value("enum_type", 1, 2) == 2; break;
    case 3: features.packed = value("repeated_field_encoding", 1, 2) == 1; break;
    case 4: features.checks_utf8 = value("utf8_validation", 2, 3) == 2; break;
    case 5: features.delimited = value("message_encoding", 1, 2) == 2; break;
    case 6: features.unique_json_names = value("json_format", 1, 2) == 1; break;
    default: break;  // The others concern only compilers and generated code.
  }
}

}  // namespace

Edition edition_of(const InputFile& file) {
  const std::string_view syntax = file.proto().syntax();
  if (syntax.empty() || syntax == "proto2") return Edition::proto2;
  if (syntax == "proto3") return Edition::proto3;
  const Site site{&file, {pb::FileDescriptorProto::kSyntaxFieldNumber}, {}};
  if (syntax != "editions") site.fail(fmt::format("unknown syntax {}", quote_excerpt(syntax)));
  const std::uint64_t number = stated_edition(file.proto());
  for (const Edition edition : {Edition::of_2023, Edition::of_2024}) {
    if (number == static_cast<std::uint64_t>(edition)) return edition;
  }
  // The edition in development, which Google's conformance suite always includes.
  constexpr std::uint64_t unstable = 9999;
  if (number == unstable) return Edition::of_2024;
  if (number == 0) site.fail("the file uses editions, but does not say which");
  site.fail(fmt::format("the file's edition (number {}) is not supported", number),
            "proto2, proto3 and editions 2023 and 2024 are", ErrorCode::unsupported);
}

std::string_view edition_name(Edition edition) {
  switch (edition) {
    case Edition::proto2: return "proto2";
    case Edition::proto3: return "proto3";
    case Edition::of_2023: return "2023";
    case Edition::of_2024: return "2024";
  }
  return {};
}

Features::Features(Edition file_edition)
    : edition(file_edition),
      implicit_presence(edition == Edition::proto3),
      closed_enums(edition == Edition::proto2),
      packed(edition != Edition::proto2),
      checks_utf8(edition != Edition::proto2),
      unique_json_names(edition != Edition::proto2) {}

Features Features::with(std::string_view options, FeaturesField field, const Site& site) const {
  if (options.empty()) return *this;
  Features features = *this;
  pb::UnknownFieldSet records;
  if (!records.ParseFromString(std::string(options))) site.fail("the options are damaged");
  for (int index = 0; index < records.field_count(); ++index) {
    const pb::UnknownField& record = records.field(index);
    if (field == FeaturesField::message && record.number() == legacy_json_conflicts_number &&
        record.type() == pb::UnknownField::TYPE_VARINT && record.varint() != 0) {
      features.unique_json_names = false;
    }
    if (record.number() != static_cast<int>(field)) continue;
    if (edition < Edition::of_2023) site.fail("only files that use editions can set features");
    pb::UnknownFieldSet stated;
    if (record.type() != pb::UnknownField::TYPE_LENGTH_DELIMITED ||
        !stated.ParseFromString(record.length_delimited())) {
      site.fail("the features are damaged");
    }
    for (int at = 0; at < stated.field_count(); ++at) set_feature(features, stated.field(at), site);
  }
  if (features.required && !required && field != FeaturesField::field) {
    site.fail("only a field can set field_presence to LEGACY_REQUIRED");
  }
  return features;
}

}  // namespace dynmsg::detail

#include "descriptors/input/builtin_files.hpp"

#include <algorithm>
#include <string>
#include <unordered_set>

#include <google/protobuf/any.pb.h>
#include <google/protobuf/api.pb.h>
#include <google/protobuf/descriptor.h>
#include <google/protobuf/duration.pb.h>
#include <google/protobuf/empty.pb.h>
#include <google/protobuf/field_mask.pb.h>
#include <google/protobuf/struct.pb.h>
#include <google/protobuf/timestamp.pb.h>
#include <google/protobuf/wrappers.pb.h>

#include "descriptors/source/source_parser.hpp"

namespace dynmsg::detail {
namespace {

/// What `descriptor.proto` has gained since protobuf 3.21, and what buf adds to a file.
constexpr std::string_view later_members = R"(
syntax = "proto3";
message FileDescriptorProto {
  Edition edition = 14;
  repeated string option_dependency = 15;
  BufExtension buf_extension = 8042;
  message BufExtension {
    bool is_import = 1; Module module_info = 2; bool is_syntax_unspecified = 3;
    repeated int32 unused_dependency = 4;
    message Module { Name name = 1; string commit = 2; }
    message Name { string remote = 1; string owner = 2; string repository = 3; }
  }
}
message DescriptorProto { SymbolVisibility visibility = 11; }
message EnumDescriptorProto { SymbolVisibility visibility = 6; }
message FileOptions { FeatureSet features = 50; }
message MessageOptions {
  bool deprecated_legacy_json_field_conflicts = 11; FeatureSet features = 12;
}
message OneofOptions { FeatureSet features = 1; }
message EnumOptions { bool deprecated_legacy_json_field_conflicts = 6; FeatureSet features = 7; }
message EnumValueOptions {
  FeatureSet features = 2; bool debug_redact = 3; FieldOptions.FeatureSupport feature_support = 4;
}
message ServiceOptions { FeatureSet features = 34; }
message MethodOptions { FeatureSet features = 35; }
message ExtensionRangeOptions {
  repeated Declaration declaration = 2; VerificationState verification = 3;
  FeatureSet features = 50;
  message Declaration {
    int32 number = 1; string full_name = 2; string type = 3; bool reserved = 5; bool repeated = 6;
  }
  enum VerificationState { DECLARATION = 0; UNVERIFIED = 1; }
}
message FieldOptions {
  bool unverified_lazy = 15; bool debug_redact = 16; OptionRetention retention = 17;
  repeated OptionTargetType targets = 19; repeated EditionDefault edition_defaults = 20;
  FeatureSet features = 21; FeatureSupport feature_support = 22;
  message EditionDefault { string value = 2; Edition edition = 3; }
  message FeatureSupport {
    Edition edition_introduced = 1; Edition edition_deprecated = 2; string deprecation_warning = 3;
    Edition edition_removed = 4; string removal_error = 5;
  }
  enum OptionRetention { RETENTION_UNKNOWN = 0; RETENTION_RUNTIME = 1; RETENTION_SOURCE = 2; }
  enum OptionTargetType {
    TARGET_TYPE_UNKNOWN = 0; TARGET_TYPE_FILE = 1; TARGET_TYPE_EXTENSION_RANGE = 2;
    TARGET_TYPE_MESSAGE = 3; TARGET_TYPE_FIELD = 4; TARGET_TYPE_ONEOF = 5; TARGET_TYPE_ENUM = 6;
    TARGET_TYPE_ENUM_ENTRY = 7; TARGET_TYPE_SERVICE = 8; TARGET_TYPE_METHOD = 9;
  }
}
message FeatureSet {
  FieldPresence field_presence = 1; EnumType enum_type = 2;
  RepeatedFieldEncoding repeated_field_encoding = 3; Utf8Validation utf8_validation = 4;
  MessageEncoding message_encoding = 5; JsonFormat json_format = 6;
  EnforceNamingStyle enforce_naming_style = 7;
  VisibilityFeature.DefaultSymbolVisibility default_symbol_visibility = 8;
  extensions 1000 to 10000;
  enum FieldPresence {
    FIELD_PRESENCE_UNKNOWN = 0; EXPLICIT = 1; IMPLICIT = 2; LEGACY_REQUIRED = 3;
  }
  enum EnumType { ENUM_TYPE_UNKNOWN = 0; OPEN = 1; CLOSED = 2; }
  enum RepeatedFieldEncoding { REPEATED_FIELD_ENCODING_UNKNOWN = 0; PACKED = 1; EXPANDED = 2; }
  enum Utf8Validation { UTF8_VALIDATION_UNKNOWN = 0; VERIFY = 2; NONE = 3; }
  enum MessageEncoding { MESSAGE_ENCODING_UNKNOWN = 0; LENGTH_PREFIXED = 1; DELIMITED = 2; }
  enum JsonFormat { JSON_FORMAT_UNKNOWN = 0; ALLOW = 1; LEGACY_BEST_EFFORT = 2; }
  enum EnforceNamingStyle {
    ENFORCE_NAMING_STYLE_UNKNOWN = 0; STYLE2024 = 1; STYLE_LEGACY = 2; STYLE2026 = 3;
  }
  message VisibilityFeature {
    enum DefaultSymbolVisibility {
      DEFAULT_SYMBOL_VISIBILITY_UNKNOWN = 0; EXPORT_ALL = 1; EXPORT_TOP_LEVEL = 2; LOCAL_ALL = 3;
      STRICT = 4;
    }
  }
}
enum Edition {
  EDITION_UNKNOWN = 0; EDITION_LEGACY = 900; EDITION_PROTO2 = 998; EDITION_PROTO3 = 999;
  EDITION_2023 = 1000; EDITION_2024 = 1001; EDITION_2026 = 1002; EDITION_UNSTABLE = 9999;
  EDITION_MAX = 2147483647;
}
enum SymbolVisibility { VISIBILITY_UNSET = 0; VISIBILITY_LOCAL = 1; VISIBILITY_EXPORT = 2; }
)";

template <class Proto>
void add_missing(pb::RepeatedPtrField<Proto>& list, const pb::RepeatedPtrField<Proto>& later) {
  for (const Proto& member : later) {
    const auto present = std::find_if(
        list.begin(), list.end(), [&](const Proto& own) { return own.name() == member.name(); });
    if (present == list.end()) {
      *list.Add() = member;
      continue;
    }
    if constexpr (requires { member.nested_type(); }) {
      add_missing(*present->mutable_field(), member.field());
      add_missing(*present->mutable_nested_type(), member.nested_type());
      add_missing(*present->mutable_enum_type(), member.enum_type());
    }
    if constexpr (requires { member.value(); }) {
      add_missing(*present->mutable_value(), member.value());
    }
  }
}

const pb::FileDescriptor* find_linked(const std::string& name) {
  // Naming the types keeps them in a program that links protobuf statically.
  for (const auto descriptor :
       {&pb::Any::descriptor, &pb::Api::descriptor, &pb::Duration::descriptor,
        &pb::Empty::descriptor, &pb::FieldMask::descriptor, &pb::Struct::descriptor,
        &pb::Timestamp::descriptor, &pb::BoolValue::descriptor}) {
    if (descriptor()->file()->name() == name) return descriptor()->file();
  }
  return pb::DescriptorPool::generated_pool()->FindFileByName(name);
}

}  // namespace

void add_well_known_files(std::vector<InputFile>& files) {
  std::unordered_set<std::string> names;
  for (const InputFile& file : files) names.emplace(file.proto().name());
  for (std::size_t index = 0; index < files.size(); ++index) {
    for (const std::string& name : all_imports(files[index].proto())) {
      if (!is_well_known_file(name) || !names.insert(name).second) continue;
      if (const auto* file = find_linked(name)) file->CopyTo(&files.emplace_back().proto());
    }
  }
}

void add_complete_descriptor_proto(std::vector<InputFile>& files) {
  const pb::FileDescriptor& linked = *pb::FileDescriptorProto::descriptor()->file();
  auto file = std::find_if(files.begin(), files.end(), [&](const InputFile& own) {
    return own.proto().name() == linked.name();
  });
  if (file == files.end()) {
    file = files.emplace(files.end());
    linked.CopyTo(&file->proto());
  }
  const InputFile later = parse_source("later.proto", {}, later_members);
  add_missing(*file->proto().mutable_message_type(), later.proto().message_type());
  add_missing(*file->proto().mutable_enum_type(), later.proto().enum_type());
}

std::vector<InputFile> standard_files() {
  std::vector<InputFile> files;
  for (const std::string name : {"any", "api", "duration", "empty", "field_mask", "source_context",
                                 "struct", "timestamp", "type", "wrappers"}) {
    if (const auto* file = find_linked("google/protobuf/" + name + ".proto")) {
      file->CopyTo(&files.emplace_back().proto());
    }
  }
  add_complete_descriptor_proto(files);
  return files;
}

}  // namespace dynmsg::detail

#include "descriptors/input/builtin_files.hpp"

#include <algorithm>
#include <string>
#include <unordered_set>
#include <utility>

#include "descriptors/input/builtin/sources.hpp"

namespace dynmsg::detail {
namespace {

/// What sets in use have beyond today's `descriptor.proto`: buf's notes, and a retired option.
constexpr std::string_view unofficial_members = R"(
message FileDescriptorProto {
  optional BufExtension buf_extension = 8042;
  message BufExtension {
    optional bool is_import = 1; optional Module module_info = 2;
    optional bool is_syntax_unspecified = 3; repeated int32 unused_dependency = 4;
    message Module { optional Name name = 1; optional string commit = 2; }
    message Name {
      optional string remote = 1; optional string owner = 2; optional string repository = 3;
    }
  }
}
message FileOptions { optional bool php_generic_services = 42 [default = false]; }
)";

/// Unset if there is no such file.
std::string_view builtin_source(std::string_view name) {
  for (const auto& [own_name, text] : builtin_sources) {
    if (own_name == name) return text;
  }
  return {};
}

/// It has no source info, since the comments of the packaged files differ between machines.
InputFile builtin_file(std::string_view name) {
  InputFile file;
  file.source = builtin_source(name);
  file.proto = parse_source(file.source, *file.memory, false).proto;
  file.rename(name);
  file.is_builtin = true;
  return file;
}

template <class Proto>
void add_missing(std::vector<Proto>& list, std::vector<Proto>& others) {
  for (Proto& member : others) {
    const auto own = std::find_if(list.begin(), list.end(),
                                  [&](const Proto& each) { return each.name == member.name; });
    if (own == list.end()) {
      list.push_back(std::move(member));
      continue;
    }
    if constexpr (requires { member.messages; }) {
      const std::size_t field_count = own->fields.size();
      add_missing(own->fields, member.fields);
      add_missing(own->messages, member.messages);
      add_missing(own->enums, member.enums);
      if (own->fields.size() == field_count) continue;
      own->reserved_ranges.clear();
      own->reserved_names.clear();
    }
    if constexpr (requires { member.values; }) add_missing(own->values, member.values);
  }
}

void complete_with(InputFile& file, std::string_view source) {
  FileProto others = parse_source(source, *file.memory, false).proto;
  add_missing(file.body().messages, others.messages);
  add_missing(file.body().enums, others.enums);
  file.is_changed = true;
}

}  // namespace

void add_well_known_files(std::vector<InputFile>& files) {
  std::unordered_set<std::string_view> names;
  for (const InputFile& file : files) names.insert(file.proto.name);
  for (std::size_t index = 0; index < files.size(); ++index) {
    for (const std::string_view name : all_imports(files[index].proto)) {
      if (is_well_known_file(name) && is_present(builtin_source(name)) &&
          names.insert(name).second) {
        files.push_back(builtin_file(name));
      }
    }
  }
}

void add_complete_descriptor_proto(std::vector<InputFile>& files) {
  auto file = std::find_if(files.begin(), files.end(), [](const InputFile& own) {
    return own.proto.name == descriptor_file_name;
  });
  if (file == files.end()) file = files.insert(file, builtin_file(descriptor_file_name));
  if (!file->is_builtin) {
    file->locations = {};
    complete_with(*file, builtin_source(descriptor_file_name));
  }
  complete_with(*file, unofficial_members);
}

std::vector<InputFile> standard_files() {
  std::vector<InputFile> files;
  for (const std::string name : {"any", "api", "duration", "empty", "field_mask", "source_context",
                                 "struct", "timestamp", "type", "wrappers"}) {
    files.push_back(builtin_file("google/protobuf/" + name + ".proto"));
  }
  add_complete_descriptor_proto(files);
  return files;
}

}  // namespace dynmsg::detail

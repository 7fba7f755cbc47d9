#include "descriptors/compile.hpp"

#include <algorithm>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "descriptors/input/builtin_files.hpp"
#include "descriptors/input/file_selection.hpp"
#include "descriptors/input/source_tree.hpp"
#include "descriptors/link/linker.hpp"
#include "descriptors/link/options.hpp"
#include "descriptors/source/source_parser.hpp"
#include "runtime/base/limits.hpp"

namespace dynmsg::detail {
namespace {

/// How to get from these bytes to a descriptor set, going by how they start.
std::string advice_on(std::string_view bytes) {
  if (bytes.starts_with("\x1f\x8b") || bytes.starts_with("\x28\xb5\x2f\xfd")) {
    return "it is compressed; decompress it first";
  }
  const std::string_view start = bytes.substr(0, 64);
  const auto is_text = [](char letter) {
    return letter >= ' ' || letter == '\n' || letter == '\r' || letter == '\t';
  };
  if (!start.empty() && std::all_of(start.begin(), start.end(), is_text)) {
    return "it looks like text; name source .proto, and a set in JSON or text .json or .txtpb";
  }
  return "make a descriptor set with: protoc --include_imports -o schema.binpb FILE.proto";
}

void add_set(std::vector<InputFile>& files, const NamedBytes& input) {
  const auto fail = [&](std::string message) {
    throw Exception(Error(ErrorCode::invalid_schema, std::move(message), {.file = input.name},
                          advice_on(input.bytes)));
  };
  const auto arena = std::make_shared<pb::Arena>();
  auto& set = new_proto<pb::FileDescriptorSet>(*arena);
  if (input.bytes.size() > size_ceiling || !set.ParsePartialFromString(input.bytes)) {
    fail("this is not a descriptor set, or it is damaged");
  }
  if (set.file_size() == 0) {
    fail(input.bytes.empty() ? "the descriptor set is empty" : "this is not a descriptor set");
  }
  for (pb::FileDescriptorProto& proto : *set.mutable_file()) {
    if (proto.name().empty()) fail("this is not a descriptor set: a file in it has no name");
    files.push_back({{arena, proto}, input.name, {}});
  }
}

SchemaHold link_with_options(std::vector<InputFile>& files, const OptionReader& reader) {
  bool has_custom_options = false;
  for (InputFile& file : files) {
    if (interpret_standard_options(file)) has_custom_options = true;
  }
  SchemaHold schema = link_schema(files);
  if (has_custom_options) {
    for (InputFile& file : files) interpret_custom_options(file, *schema, reader);
    schema = link_schema(files);
  }
  for (InputFile& file : files) normalize_options(file, *schema, reader);
  return schema;
}

/// Source and its compiled form look alike only once both are linked. So the copies are linked in
/// place of the files that were kept, one copy of each name at a time.
void check_copies(const std::vector<InputFile>& kept, std::vector<InputFile> copies,
                  const OptionReader& reader) {
  std::unordered_map<std::string_view, std::size_t> positions;
  for (const InputFile& file : kept) positions.emplace(file.proto().name(), positions.size());
  while (!copies.empty()) {
    std::vector<InputFile> trial = kept;
    std::vector<bool> replaced(kept.size());
    for (InputFile& copy : std::exchange(copies, {})) {
      const std::size_t position = positions.at(copy.proto().name());
      if (replaced[position]) {
        copies.push_back(std::move(copy));
      } else {
        replaced[position] = true;
        trial[position] = std::move(copy);
      }
    }
    const auto compare = [&] {
      for (std::size_t position = 0; position < kept.size(); ++position) {
        if (replaced[position]) check_agreement(kept[position], trial[position]);
      }
    };
    try {
      link_with_options(trial, reader);
    } catch (const Exception&) {
      compare();  // The difference explains more than its consequence.
      throw;
    }
    compare();
  }
}

SchemaHold compile(const SchemaInputs& inputs, const OptionReader& reader, Purpose purpose) {
  std::vector<InputFile> files;
  for (const NamedBytes& set : inputs.sets) add_set(files, set);
  for (const NamedBytes& source : inputs.sources) {
    files.push_back(parse_source(source.name, {}, source.bytes));
  }
  add_source_tree(files, inputs.paths, inputs.import_paths);
  std::vector<InputFile> copies = remove_duplicates(files);
  if (!inputs.fallback.files.empty()) {
    std::vector<InputFile> fallback;
    add_source_tree(fallback, {inputs.fallback}, {});
    add_fallback_files(files, std::move(fallback));
  }
  add_well_known_files(files);
  if (inputs.with_standard_files) add_fallback_files(files, standard_files());
  if (purpose == Purpose::reading_sets) add_complete_descriptor_proto(files);
  SchemaHold schema = link_with_options(files, reader);
  if (purpose == Purpose::use) check_copies(files, std::move(copies), reader);
  return schema;
}

}  // namespace

Result<SchemaHold> compile_schema(const SchemaInputs& inputs, const OptionReader& reader,
                                  Purpose purpose) {
#if GOOGLE_PROTOBUF_VERSION < 4022000
  // These versions write to stderr about every string that is not UTF-8, even a comment.
  const pb::LogSilencer silencer;
#endif
  try {
    return compile(inputs, reader, purpose);
  } catch (const Exception& fault) {
    return fault.error();
  }
}

}  // namespace dynmsg::detail

#include "descriptors/compile.hpp"

#include <algorithm>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "descriptors/input/builtin_files.hpp"
#include "descriptors/input/confluent_files.hpp"
#include "descriptors/input/file_selection.hpp"
#include "descriptors/input/repair_imports.hpp"
#include "descriptors/input/set_reader.hpp"
#include "descriptors/layout/derive.hpp"
#include "descriptors/layout/digest.hpp"
#include "descriptors/layout/well_known.hpp"
#include "descriptors/link/linker.hpp"

namespace dynmsg::detail {
namespace {

/// Fills in the schema, which has no references yet.
OptionTypes build_schema(SchemaData& schema, std::vector<InputFile>& files,
                         const OptionReader& reader, bool keeps_inputs) {
  Linkage linkage(schema);
  link_files(files, linkage);
  for (MessageDef& message : schema.messages) message.well_known = recognize_well_known(message);
  compute_digests(schema);
  derive_tables(schema);
  const OptionTypes types(linkage, reader);
  complete_files(linkage, types, keeps_inputs);
  return types;
}

/// Reading options makes messages, which count as references. The last would delete the schema.
struct NewSchema {
  NewSchema() : data(std::make_unique<SchemaData>().release()), hold(data) { data->retain(); }

  SchemaData* data;
  SchemaHold hold;
};

/// Source and its compiled form look alike only once both are linked. So the copies are linked in
/// place of the files that were kept, one copy of each name at a time.
void check_copies(std::vector<InputFile>& files, std::vector<InputFile> copies,
                  const OptionTypes& kept_types) {
  std::unordered_map<std::string, std::size_t> positions;
  for (const InputFile& file : files) positions.emplace(file.proto.name, positions.size());
  while (!copies.empty()) {
    std::unordered_map<std::size_t, InputFile> set_aside;
    for (InputFile& copy : std::exchange(copies, {})) {
      const std::size_t position = positions.at(std::string(copy.proto.name));
      if (set_aside.contains(position)) {
        copies.push_back(std::move(copy));
      } else {
        set_aside.emplace(position, std::exchange(files[position], std::move(copy)));
      }
    }
    const auto compare = [&](const OptionTypes* types) {
      for (std::size_t position = 0; position < files.size(); ++position) {
        const auto kept = set_aside.find(position);
        if (kept == set_aside.end()) continue;
        if (types != nullptr) {
          canonicalize_options(kept->second, kept_types);
          canonicalize_options(files[position], *types);
        }
        check_agreement(kept->second, files[position]);
        files[position] = std::move(kept->second);
      }
    };
    const NewSchema trial;
    std::optional<OptionTypes> types;
    try {
      types = build_schema(*trial.data, files, kept_types.reader(), true);
    } catch (const SchemaFailure&) {
      compare(nullptr);  // The difference explains more than its consequence.
      throw;
    }
    compare(&*types);
  }
}

SchemaHold compile(const SchemaInputs& inputs, const OptionReader& reader, Purpose purpose) {
  NewSchema schema;
  std::vector<InputFile> files;
  for (const NamedBytes& set : inputs.extracted_sets) {
    read_set(set.bytes, set.name, files, schema.data->unknown_fields);
  }
  const std::size_t extracted_files = files.size();
  for (const NamedBytes& set : inputs.sets) {
    read_set(set.bytes, set.name, files, schema.data->unknown_fields);
  }
  ErrorList errors;
  for (const NamedBytes& source : inputs.sources) {
    errors.attempt(
        [&] { files.push_back(source_file(source.name, {}, std::string(source.bytes))); });
  }
  errors.throw_any();
  add_source_tree(files, inputs.paths, inputs.import_paths);
  repair_imports(files, extracted_files);
  std::vector<InputFile> copies = remove_duplicates(files);
  if (!inputs.fallback.files.empty()) {
    std::vector<InputFile> fallback;
    add_source_tree(fallback, {inputs.fallback}, {});
    add_fallback_files(files, std::move(fallback));
  }
  if (inputs.with_confluent_files) add_confluent_files(files);
  add_well_known_files(files);
  if (inputs.with_standard_files) add_fallback_files(files, standard_files());
  if (purpose == Purpose::reading_sets) add_complete_descriptor_proto(files);
  const OptionTypes types = build_schema(*schema.data, files, reader, !copies.empty());
  if (purpose == Purpose::use && !copies.empty()) check_copies(files, std::move(copies), types);
  return std::move(schema.hold);
}

/// The passes over a file meet its faults in another order than a reader does.
void sort_by_line(std::vector<SchemaError>& errors) {
  for (auto first = errors.begin(), last = first; first != errors.end(); first = last) {
    const std::string file = first->error.place().file;
    while (last != errors.end() && last->error.place().file == file) ++last;
    std::stable_sort(first, last, [](const SchemaError& left, const SchemaError& right) {
      return left.error.place().line < right.error.place().line;
    });
  }
}

}  // namespace

Result<SchemaHold> compile_schema(const SchemaInputs& inputs, const OptionReader& reader,
                                  Purpose purpose, std::vector<SchemaError>* errors) {
  try {
    return compile(inputs, reader, purpose);
  } catch (SchemaFailure& failure) {
    sort_by_line(failure.errors);
    if (errors != nullptr) *errors = failure.errors;
    return failure.errors.front().error;
  }
}

}  // namespace dynmsg::detail

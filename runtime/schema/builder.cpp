#include <dynmsg/builder.hpp>

#include <algorithm>
#include <cstdlib>
#include <system_error>
#include <utility>

#include "descriptors/compile.hpp"
#include "descriptors/input/read_file.hpp"
#include "runtime/base/access.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/io/compression.hpp"
#include "runtime/schema/bundled.hpp"
#include "runtime/schema/option_messages.hpp"
#include "runtime/schema/program_descriptors.hpp"
#include "runtime/schema/schema_files.hpp"
#include "runtime/schema/specialized.hpp"
#include "runtime/schema/text_sets.hpp"

namespace dynmsg {
namespace {

namespace fs = std::filesystem;
using detail::has_extension;
using detail::list_files;
using detail::TextSet;

struct Gathered : detail::SchemaInputs {
  std::vector<TextSet> text_sets;
};

/// The bytes themselves, unless they are compressed.
Result<std::string_view> decompressed(Gathered& inputs, std::string_view bytes) {
  detail::InputBuffer packed(detail::memory_source(bytes.substr(0, 4096)));
  const Result<Compression> compression = detail::detect_compression(packed);
  if (!compression) return compression.error();
  if (*compression == Compression::none) return bytes;
  packed = detail::InputBuffer(detail::memory_source(bytes));
  detail::InputBuffer plain(detail::decompressing(packed, *compression));
  const Result<bool> has_more = plain.fill(detail::size_ceiling + 1);
  if (!has_more) return has_more.error();
  if (*has_more) return detail::too_large(detail::size_ceiling);
  return std::string_view(inputs.storage.emplace_back(plain.window()));
}

/// `path` is empty for a set from memory.
Result<void> gather_bytes(Gathered& inputs, const fs::path& path, std::string_view stored) {
  const Result<std::string_view> bytes = decompressed(inputs, stored);
  if (!bytes) return bytes.error().with_file(path.string());
  const fs::path name = has_extension(path, {".gz", ".zst"}) ? path.stem() : path;
  if (detail::is_program(*bytes)) {
    Result<std::string> set = detail::find_program_descriptors(*bytes);
    if (!set) return set.error().with_file(path.string());
    inputs.extracted_sets.push_back({path.string(), inputs.storage.emplace_back(std::move(*set))});
  } else if (has_extension(name, {".json"})) {
    inputs.text_sets.push_back({TextSet::Format::json, path.string(), *bytes});
  } else if (has_extension(name, {".txtpb", ".textproto", ".textpb", ".pbtxt", ".prototxt"})) {
    inputs.text_sets.push_back({TextSet::Format::text, path.string(), *bytes});
  } else {
    inputs.sets.push_back({path.string(), *bytes});
  }
  return {};
}

Result<void> gather_set(Gathered& inputs, const fs::path& path) {
  Result<std::string> bytes = detail::read_schema_file(path);
  if (!bytes) return bytes.error();
  return gather_bytes(inputs, path, inputs.storage.emplace_back(std::move(*bytes)));
}

Result<void> gather_folder(Gathered& inputs, const fs::path& folder, bool may_be_empty) {
  Result<std::vector<fs::path>> sources = list_files(folder, {".proto"});
  if (!sources) return sources.error();
  if (!sources->empty()) {
    inputs.paths.push_back({folder, std::move(*sources)});
    return {};
  }
  const Result<std::vector<fs::path>> sets =
      list_files(folder, {".binpb", ".pb", ".desc", ".protoset"});
  if (!sets) return sets.error();
  if (sets->empty() && !may_be_empty) {
    return Error(ErrorCode::not_found, "the folder has no .proto files or descriptor sets",
                 {.file = folder.string()});
  }
  for (const fs::path& path : *sets) {
    if (Result<void> added = gather_set(inputs, path); !added) return added;
  }
  return {};
}

Result<void> gather_path(Gathered& inputs, const fs::path& path, bool may_be_empty = false) {
  std::error_code reported_by_reading;
  if (fs::is_directory(path, reported_by_reading)) return gather_folder(inputs, path, may_be_empty);
  if (!has_extension(path, {".proto"})) return gather_set(inputs, path);
  inputs.paths.push_back({{}, {path}});
  return {};
}

Result<void> gather_import_path(Gathered& inputs, const fs::path& folder) {
  std::error_code absent;
  if (!fs::is_directory(folder, absent)) {
    return Error(ErrorCode::io, "the import path is not a folder", {.file = folder.string()});
  }
  inputs.import_paths.push_back(folder);
  return {};
}

Result<void> gather_bundled(Gathered& inputs) {
  const Result<fs::path> folder = detail::find_bundled_folder();
  if (!folder) return folder.error();
  Result<std::vector<fs::path>> files = list_files(*folder, {".proto"});
  if (!files) return files.error();
  inputs.fallback = {*folder, std::move(*files)};
  return {};
}

Result<void> gather_search_path(Gathered& inputs) {
  const char* variable = std::getenv("DYNMSG_SCHEMA_PATH");
  const std::string_view list = variable != nullptr ? variable : "";
  for (std::size_t start = 0, end = 0; start < list.size(); start = end + 1) {
    end = std::min(list.find(':', start), list.size());
    if (end == start) continue;
    const fs::path path = list.substr(start, end - start);
    if (std::error_code fault; !fs::exists(path, fault) && !fault) {
      return Error(ErrorCode::io, "no such file or folder", {.file = path.string()},
                   "it is listed in DYNMSG_SCHEMA_PATH");
    }
    if (Result<void> added = gather_path(inputs, path, true); !added) return added;
  }
  inputs.with_standard_files = true;
  // A program that brings its own schemas works where the bundled ones are not installed.
  const bool has_others = !inputs.sets.empty() || !inputs.sources.empty() ||
                          !inputs.paths.empty() || !inputs.text_sets.empty() ||
                          !inputs.extracted_sets.empty();
  if (has_others && !detail::find_bundled_folder()) return {};
  return gather_bundled(inputs);
}

Result<Schema> compile_gathered(Gathered& inputs, std::vector<SchemaError>* errors) {
  if (const Result<void> added = add_text_sets(inputs, inputs.text_sets); !added) {
    return added.error();
  }
  const Result<detail::SchemaHold> schema =
      detail::compile_schema(inputs, detail::option_reader(), detail::Purpose::use, errors);
  if (!schema) return schema.error();
  if ((*schema)->files.empty()) {
    return Error(ErrorCode::invalid_argument, "there are no schema files to load");
  }
  detail::specialize_if_asked(**schema);
  return detail::Access::make<Schema>(schema->get());
}

}  // namespace

// Unlike a builder, this need not copy the set.
Result<Schema> Schema::from_bytes(std::string_view descriptor_set) {
  Gathered inputs;
  if (const Result<void> added = gather_bytes(inputs, {}, descriptor_set); !added) {
    return added.error();
  }
  return compile_gathered(inputs, nullptr);
}

SchemaBuilder& SchemaBuilder::add(Kind kind, std::string_view name, std::string_view content) {
  inputs_.push_back({kind, std::string(name), std::string(content)});
  return *this;
}

SchemaBuilder& SchemaBuilder::add_path(const fs::path& path) {
  return add(Kind::path, path.native());
}
SchemaBuilder& SchemaBuilder::add_bytes(std::string_view descriptor_set) {
  return add(Kind::set, {}, descriptor_set);
}
SchemaBuilder& SchemaBuilder::add_extracted(std::string_view origin,
                                            std::string_view descriptor_set) {
  return add(Kind::extracted, origin, descriptor_set);
}
SchemaBuilder& SchemaBuilder::add_source(std::string_view name, std::string_view text) {
  return add(Kind::source, name, text);
}
SchemaBuilder& SchemaBuilder::add_schema(const Schema& schema) {
  return add_bytes(schema.to_bytes());
}
SchemaBuilder& SchemaBuilder::add_import_path(const fs::path& folder) {
  return add(Kind::import_path, folder.empty() ? "." : folder.native());
}
SchemaBuilder& SchemaBuilder::add_bundled() { return add(Kind::bundled); }
SchemaBuilder& SchemaBuilder::add_search_path() { return add(Kind::search_path); }
SchemaBuilder& SchemaBuilder::add_confluent_imports() { return add(Kind::confluent); }

Result<Schema> SchemaBuilder::build() const {
  std::vector<SchemaError> errors;
  return build(errors);
}

Result<Schema> SchemaBuilder::build(std::vector<SchemaError>& errors) const {
  errors.clear();
  Gathered inputs;
  Result<void> added;
  for (auto input = inputs_.begin(); added && input != inputs_.end(); ++input) {
    switch (input->kind) {
      case Kind::path: added = gather_path(inputs, input->name); break;
      case Kind::set: added = gather_bytes(inputs, {}, input->content); break;
      case Kind::extracted: inputs.extracted_sets.push_back({input->name, input->content}); break;
      case Kind::source: inputs.sources.push_back({input->name, input->content}); break;
      case Kind::import_path: added = gather_import_path(inputs, input->name); break;
      case Kind::bundled: added = gather_bundled(inputs); break;
      case Kind::search_path: added = gather_search_path(inputs); break;
      case Kind::confluent: inputs.with_confluent_files = true; break;
    }
  }
  Result<Schema> schema = added ? compile_gathered(inputs, &errors) : added.error();
  if (!schema && errors.empty()) errors.push_back({schema.error()});
  return schema;
}

}  // namespace dynmsg

#include "runtime/scan/stored_schema.hpp"

#include <deque>
#include <optional>
#include <set>
#include <string>

#include <fmt/format.h>

#include <dynmsg/builder.hpp>
#include <dynmsg/confluent.hpp>

#include "runtime/base/wording.hpp"
#include "runtime/json/base64.hpp"
#include "runtime/wire/reader.hpp"

namespace dynmsg {
namespace detail::scan {
namespace {

constexpr std::size_t most_stored_files = 1000;
constexpr std::size_t most_stored_bytes = std::size_t{64} << 20;

/// A set of the one descriptor, under this name. Source is never base64, as it has `;` or `{`.
std::optional<std::string> as_descriptor_set(std::string_view name, std::string_view content) {
  std::string file(json::most_decoded(content.size()), '\0');
  const std::optional<std::size_t> size = json::read_base64(content, file.data());
  if (!size || *size == 0) return std::nullopt;
  file.resize(*size);
  // Of two names the last counts.
  append_field(file, {1, WireType::length_delimited, 0, name});
  std::string set;
  append_field(set, {1, WireType::length_delimited, 0, file});
  return set;
}

class StoredFiles {
 public:
  Result<void> add(std::string_view name, const StoredSchema& file) {
    if (file.schema_type != "PROTOBUF") {
      return Error(ErrorCode::unsupported,
                   fmt::format("it is {}, not protobuf", quote_excerpt(file.schema_type)));
    }
    for (const SchemaReference& reference : file.references) {
      // As in Confluent's clients, the first reference to a name counts. That also ends cycles.
      if (names_.size() > most_stored_files || !names_.insert(reference.name).second) continue;
      pending.push_back(reference);
    }
    bytes += file.content.size();
    if (names_.size() > most_stored_files || bytes > most_stored_bytes) {
      return Error(ErrorCode::limit_exceeded,
                   fmt::format("its references lead to more than {} files or {} MiB",
                               most_stored_files, most_stored_bytes >> 20));
    }
    const std::optional<std::string> set = as_descriptor_set(name, file.content);
    set ? builder.add_bytes(*set) : builder.add_source(name, file.content);
    return {};
  }

  SchemaBuilder builder;
  std::deque<SchemaReference> pending;
  std::size_t bytes = 0;

 private:
  std::set<std::string> names_{std::string(stored_file_name)};
};

}  // namespace

Result<Schema> compile_stored(SchemaStore& store, const StoredSchema& root,
                              std::size_t& source_size) {
  StoredFiles files;
  if (const Result<void> added = files.add(stored_file_name, root); !added) return added.error();
  for (; !files.pending.empty(); files.pending.pop_front()) {
    const SchemaReference& reference = files.pending.front();
    const Result<StoredSchema> file = store.by_version(reference.subject, reference.version);
    const Result<void> added = file ? files.add(reference.name, *file) : file.error();
    if (added) continue;
    const Error& error = added.error();
    return Error(error.code(),
                 fmt::format("the import {}, version {} of {}: {}", quote_excerpt(reference.name),
                             reference.version, quote_excerpt(reference.subject), error.message()),
                 error.place(), error.hint());
  }
  source_size += files.bytes;
  return files.builder.add_confluent_imports().build();
}

}  // namespace detail::scan

Result<Schema> load_stored_schema(SchemaStore& store, const StoredSchema& root) {
  std::size_t source_size = 0;
  return detail::scan::compile_stored(store, root, source_size);
}

}  // namespace dynmsg

#include <dynmsg/confluent.hpp>

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "runtime/base/access.hpp"
#include "runtime/scan/record_types.hpp"
#include "runtime/scan/schema_cache.hpp"
#include "runtime/scan/stored_schema.hpp"
#include "runtime/stream/confluent_header.hpp"

namespace dynmsg {
namespace detail::scan {
namespace {

/// The file whose types message indexes count.
struct IndexedFile {
  IndexedFile(const Schema& owner, SchemaFile file)
      : schema(owner), messages(top_level_messages(Access::def(file))) {}

  /// Null if there is no such type.
  [[nodiscard]] const MessageDef* find(const std::vector<std::uint32_t>& indexes) const {
    const MessageDef* found = nullptr;
    for (std::uint32_t index : indexes) {
      const auto& siblings = found != nullptr ? found->nested_messages : messages;
      if (index >= siblings.size()) return nullptr;
      found = siblings[index];
      if (!found->map_entry) continue;
      // No record is a map's entry, so this writer does not count those, as JavaScript's does not.
      const auto counted = std::ranges::find_if(
          siblings, [&](const MessageDef* type) { return !type->map_entry && index-- == 0; });
      if (counted == siblings.end()) return nullptr;
      found = *counted;
    }
    return found;
  }

  Schema schema;
  std::vector<const MessageDef*> messages;
};

class ConfluentEnvelopes {
 public:
  ConfluentEnvelopes(std::shared_ptr<SchemaStore> store, std::optional<IndexedFile> only_file)
      : store_(std::move(store)), only_file_(std::move(only_file)) {}

  Result<Envelope> read(const ScanRecord& record) {
    if (record.format != Format::binpb) {
      return Error(ErrorCode::invalid_argument, "Confluent's envelope holds only binpb");
    }
    if (record.bytes.empty()) return Envelope{.is_tombstone = true};
    if (last_header_.empty() || !record.bytes.starts_with(last_header_)) {
      last_header_.clear();
      if (const Result<void> found = find_type(record.bytes); !found) return found.error();
      last_header_ = record.bytes.substr(0, header_.size);
    }
    return Envelope{type_ ? &*type_ : nullptr, header_.size};
  }

 private:
  Result<void> find_type(std::string_view record) {
    if (Result<void> parsed = read_confluent_header(record, header_); !parsed) return parsed;
    if (!store_ && !only_file_) return {};
    const Result<const IndexedFile*> file = only_file_ ? &*only_file_ : stored_file();
    if (!file) return in_schema(schema_name(), file.error());
    const MessageDef* type = (*file)->find(header_.indexes);
    if (type == nullptr) {
      return Error(ErrorCode::malformed,
                   fmt::format("schema {} has no type with the indexes [{}]", schema_name(),
                               fmt::join(header_.indexes, ", ")),
                   {}, only_file_ ? "the file that was given may not be the one registered" : "");
    }
    type_ = Access::make<MessageType>(type);
    return {};
  }

  Result<const IndexedFile*> stored_file() {
    const fmt::format_int id(header_.id);
    const std::string_view key = header_.guid.empty() ? id.c_str() : header_.guid.c_str();
    if (const IndexedFile* known = cache_.find(key)) return known;
    const Result<StoredSchema> root =
        header_.guid.empty() ? store_->by_id(header_.id) : store_->by_guid(header_.guid);
    if (!root) return root.error();
    std::size_t source_size = 0;
    const Result<Schema> schema = compile_stored(*store_, *root, source_size);
    if (!schema) return schema.error();
    for (const SchemaFile file : schema->files()) {
      if (file.name() != stored_file_name) continue;
      return &cache_.add(std::string(key), IndexedFile(*schema, file), source_size);
    }
    return Error(ErrorCode::invalid_schema, "it is a copy of a file that it imports");
  }

  [[nodiscard]] std::string schema_name() const {
    return header_.guid.empty() ? std::to_string(header_.id) : header_.guid;
  }

  std::shared_ptr<SchemaStore> store_;
  std::optional<IndexedFile> only_file_;
  SchemaCache<IndexedFile> cache_;
  // Of the last record.
  std::string last_header_;
  ConfluentHeader header_;
  std::optional<MessageType> type_;
};

EnvelopeReader envelope_reader(std::shared_ptr<SchemaStore> store,
                               std::optional<IndexedFile> only_file) {
  auto envelopes = std::make_shared<ConfluentEnvelopes>(std::move(store), std::move(only_file));
  return [envelopes](const ScanRecord& record) { return envelopes->read(record); };
}

}  // namespace
}  // namespace detail::scan

EnvelopeReader confluent_envelopes(std::shared_ptr<SchemaStore> store) {
  return detail::scan::envelope_reader(std::move(store), std::nullopt);
}

EnvelopeReader confluent_envelopes(const MessageType& type) {
  return detail::scan::envelope_reader(nullptr, {{type.schema(), type.file()}});
}

Result<EnvelopeReader> confluent_envelopes(const Schema& schema) {
  std::vector<SchemaFile> files = schema.files();
  std::set<std::string_view> imported;
  for (const SchemaFile file : files) {
    for (const SchemaFile import : file.imports()) imported.insert(import.name());
  }
  std::erase_if(files, [&](SchemaFile file) { return imported.contains(file.name()); });
  if (files.size() != 1) {
    return Error(ErrorCode::ambiguous,
                 fmt::format("an envelope names a type by its place in one file, but the schema "
                             "has {} that no other imports",
                             files.size()),
                 {}, "give only the file that was registered, or name a type in it");
  }
  return detail::scan::envelope_reader(nullptr, {{schema, files.front()}});
}

}  // namespace dynmsg

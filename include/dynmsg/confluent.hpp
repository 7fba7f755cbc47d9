#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <dynmsg/export.hpp>
#include <dynmsg/result.hpp>
#include <dynmsg/scan.hpp>
#include <dynmsg/schema.hpp>
#include <dynmsg/schema_store.hpp>

// Confluent's envelope, which names a schema and a type in it before each message in Kafka.

namespace dynmsg {

/// What stands before the message. A plain value.
struct ConfluentHeader {
  std::uint32_t id = 0;
  std::string guid{};  ///< If not empty, it names the schema instead of `id`.
  /// The type's position in its file, and then in each type that it is nested in, counted from 0.
  std::vector<std::uint32_t> indexes{};
  std::size_t size = 0;  ///< In bytes.
};

/// The header that the record starts with. Safe to call from any thread, as is the next.
[[nodiscard]] DYNMSG_API Result<ConfluentHeader> parse_confluent_header(std::string_view record);
/// The bytes to put before each message of this type, whose file is registered as `id`.
[[nodiscard]] DYNMSG_API std::string make_confluent_header(std::uint32_t id,
                                                           const MessageType& type);

/// Compiles a stored file, with the files that its references lead to and Confluent's built-in
/// imports. It takes at most 1,000 files and 64 MiB, and refuses Avro and JSON Schema.
[[nodiscard]] DYNMSG_API Result<Schema> load_stored_schema(SchemaStore& store,
                                                           const StoredSchema& root);

/// For `ScanOptions::read_envelope`. Each record gets its type from the store, which is asked once
/// for a schema while that stays among the last 256 fetched. With no store, records get no type.
/// An empty record is a tombstone. Copies of the result share a cache, so only one scan at a time
/// may use them.
[[nodiscard]] DYNMSG_API EnvelopeReader confluent_envelopes(std::shared_ptr<SchemaStore> store);
/// The same, but whatever its id, each record is of a type in the file that defines `type`.
[[nodiscard]] DYNMSG_API EnvelopeReader confluent_envelopes(const MessageType& type);
/// The same for the file that no other imports. Fails if there are several.
[[nodiscard]] DYNMSG_API Result<EnvelopeReader> confluent_envelopes(const Schema& schema);

}  // namespace dynmsg

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <dynmsg/export.hpp>
#include <dynmsg/file_format.hpp>
#include <dynmsg/result.hpp>
#include <dynmsg/schema.hpp>
#include <dynmsg/types.hpp>

// What a change of schema breaks. Safe to call from any thread.

namespace dynmsg {

/// The ways in which a change can do harm.
struct Harm {
  /// Programs of the two versions cannot rely on reading each other's binary messages.
  bool wire = false;
  /// The new version refuses or misreads JSON that the old one writes.
  bool json = false;
  /// A binary message of the old version can lose or change a value in the new one.
  bool values = false;

  /// Whether a way is set in both.
  [[nodiscard]] bool overlaps(const Harm& other) const noexcept {
    return (wire && other.wire) || (json && other.json) || (values && other.values);
  }
  [[nodiscard]] bool operator==(const Harm& other) const = default;
};

/// One change to a schema that can do harm.
struct DYNMSG_API Incompatibility {
  Harm harm{};
  /// The full name of the type, field, enum value or method, as the old version has it if it does.
  /// A map's parts are `.key` and `.value`.
  std::string path{};
  std::string message{};

  /// One line that is safe for a terminal, such as
  /// `library.Book.year: int64 became int32 [json, values]`.
  [[nodiscard]] std::string to_string() const;
};

/// The harmful changes to all types and services, sorted by path. Types of one name are compared,
/// and so are those that a field has before and after, whatever their names.
[[nodiscard]] DYNMSG_API std::vector<Incompatibility> incompatibilities(const Schema& before,
                                                                        const Schema& after);
/// The same for one type and all that its fields reach. An `Any` reaches every type of the schema.
[[nodiscard]] DYNMSG_API std::vector<Incompatibility> incompatibilities(const MessageType& before,
                                                                        const MessageType& after);

/// A change that does no harm yet, but lets a later version reuse a number or name unnoticed.
struct CompatWarning {
  std::string path{};  ///< The full name of the type, field or enum value in the old version.
  std::string message{};
};

/// The reservations that `after` drops, and the numbers that it gives up without reserving them.
/// Sorted by path, for the same types as `incompatibilities` compares.
[[nodiscard]] DYNMSG_API std::vector<CompatWarning> compat_warnings(const Schema& before,
                                                                    const Schema& after);
[[nodiscard]] DYNMSG_API std::vector<CompatWarning> compat_warnings(const MessageType& before,
                                                                    const MessageType& after);

/// A value of a record that does not come through a change of schema.
struct RecordChange {
  std::string path{};  ///< As `Path` reads it. Empty for the record as a whole.
  std::string message{};
};

/// Decodes a record as both types, and lists what a reader of `after` sees differently or not at
/// all. If only `after` refuses the record, that is the one change. Fails if `before` refuses it.
[[nodiscard]] DYNMSG_API Result<std::vector<RecordChange>> record_changes(
    const MessageType& before, const MessageType& after, std::string_view bytes,
    Format format = Format::binpb, const DecodeOptions& options = {});

}  // namespace dynmsg

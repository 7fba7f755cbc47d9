#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <dynmsg/diff.hpp>
#include <dynmsg/export.hpp>
#include <dynmsg/message.hpp>
#include <dynmsg/options.hpp>
#include <dynmsg/result.hpp>
#include <dynmsg/schema.hpp>

namespace dynmsg {

namespace detail {
struct RedactionPlan;
}  // namespace detail

/// Which fields are secret, besides those that always are: a field with `debug_redact`, and one
/// with an option that holds an enum value with `debug_redact`.
struct RedactOptions {
  /// Options of fields, each named as in source or without the parentheses. `acme.secret` marks a
  /// field that sets it to anything but false, and `(acme.privacy).level=HIGH` one that sets it so.
  std::vector<std::string> marks{};
  /// If given, `Redactor::compile` asks it about each field of the schema.
  std::function<bool(Field)> is_secret{};
  /// What a secret string or bytes field becomes. If this is empty, it is treated like the others.
  std::string placeholder = "[REDACTED]";
  /// Keep unknown fields, and the payloads of types that the schema lacks. They may hold secrets.
  bool keep_unknown = false;
  /// For payloads, as in `VisitOptions`.
  Limits limits{};
};

/// What was taken out of a message.
struct RedactionCounts {
  std::size_t secrets = 0;  ///< A list or map counts once.
  std::size_t unknown_fields = 0;
  std::size_t unknown_payloads = 0;
};

/// Takes the secret fields out of the messages of one schema. It is immutable, cheap to copy and
/// safe to share between threads, and keeps its schema alive.
class DYNMSG_API Redactor {
 public:
  /// Fails on a mark that is no option of fields in this schema or a value that it cannot have, and
  /// on a placeholder that is not UTF-8.
  [[nodiscard]] static Result<Redactor> compile(const Schema& schema,
                                                const RedactOptions& options = {});

  // Moving copies, so that no redactor is ever hollow.
  Redactor(const Redactor& other) noexcept;
  Redactor& operator=(const Redactor& other) noexcept;
  ~Redactor();

  /// The fields and extensions that are secret. They live as long as the redactor or a copy of it.
  [[nodiscard]] const std::vector<Field>& secret_fields() const noexcept;
  /// Whether the type is from this very schema. An equal type of another may have other options.
  [[nodiscard]] bool is_for(const MessageType& type) const noexcept;

  /// Redacts at every depth, and inside each `Any`. A secret string or bytes field that is set
  /// becomes the placeholder, and a list of them one placeholder. Any other is unset, a map with
  /// its keys, unless it is required: then it gets its default. The message's spare memory is not
  /// wiped.
  ///
  /// On a payload that is damaged or passes a limit, it fails and leaves the message empty.
  /// Throws unless the schema has a type that is equal to the message's.
  [[nodiscard]] Result<RedactionCounts> redact(MessageRef message) const;

  /// A visitor for the differences between messages of `type`, which hands them to `visit` with
  /// their values redacted. A path ends at its first secret field, so several may look the same.
  /// Inside an unpacked `Any`, every field that has the name of a secret one counts as secret.
  [[nodiscard]] DifferenceVisitor redact_differences(const MessageType& type,
                                                     DifferenceVisitor visit) const;

 private:
  explicit Redactor(std::shared_ptr<const detail::RedactionPlan> plan) noexcept;
  std::shared_ptr<const detail::RedactionPlan> plan_;
};

}  // namespace dynmsg

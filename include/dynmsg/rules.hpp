#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <dynmsg/export.hpp>
#include <dynmsg/message.hpp>
#include <dynmsg/query.hpp>
#include <dynmsg/result.hpp>

// Validation by the `buf.validate` options of a schema. Part of the library `dynmsg-query`.

namespace dynmsg {

namespace detail::rules {
struct TypeRules;
}  // namespace detail::rules

/// A rule that a message breaks.
struct Violation {
  /// Such as `items[2].name`. It ends in the oneof's name for a rule of a oneof, and is empty for a
  /// rule of the whole message.
  std::string path;
  /// Such as `string.min_len`.
  std::string rule_id;
  std::string message;
  /// The rule is about the map key that ends the path, not about its value.
  bool for_key = false;

  [[nodiscard]] bool operator==(const Violation&) const = default;
};

/// How to compile rules.
struct ValidatorOptions {
  /// `max_cost` bounds one whole validation. The others bound each expression.
  QueryLimits limits{};
  /// If false, every standard rule runs as the CEL that `validate.proto` declares for it.
  bool native_checks = true;
};

/// How to validate one message.
struct ValidateOptions {
  /// Validation stops when it has found this many. At least 1.
  std::size_t max_violations = 1000;
  /// What rules take for the current time. By default the system's clock, read at most once.
  std::optional<QueryTime> now{};
};

/// The rules of a type and of all types that it reaches. It is immutable, cheap to copy and safe to
/// share between threads, and keeps its schema alive.
class DYNMSG_API Validator {
 public:
  /// Fails on a rule that is wrong or cannot be applied; the error's path names the element that
  /// has it. Fails with `ErrorCode::unsupported` if all rules are the older `validate.rules`.
  [[nodiscard]] static Result<Validator> compile(const MessageType& type,
                                                 const ValidatorOptions& options = {});

  // Moving copies, so that no validator is ever hollow.
  Validator(const Validator& other) noexcept;
  Validator& operator=(const Validator& other) noexcept;
  ~Validator();

  /// The violations; **the message is valid if there are none**. An error means that there is no
  /// verdict: an expression failed, or a limit was passed. Throws if the message is not of the
  /// validator's type or an equal one, or on options that are out of range.
  [[nodiscard]] Result<std::vector<Violation>> validate(MessageArg message,
                                                        const ValidateOptions& options = {}) const;
  /// The same, with room to work in, which it leaves as it was. For loops: it stops allocating.
  [[nodiscard]] Result<std::vector<Violation>> validate(MessageArg message, QueryArena& arena,
                                                        const ValidateOptions& options = {}) const;

  /// If false, every message is valid.
  [[nodiscard]] bool has_rules() const noexcept;
  /// The full names of the elements that have only the older `validate.rules`, which are not
  /// applied. Lives as long as the validator or a copy of it.
  [[nodiscard]] const std::vector<std::string>& older_rules() const noexcept;

 private:
  explicit Validator(std::shared_ptr<const detail::rules::TypeRules> rules) noexcept;
  std::shared_ptr<const detail::rules::TypeRules> rules_;
};

}  // namespace dynmsg

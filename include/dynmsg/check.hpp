#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include <dynmsg/error.hpp>
#include <dynmsg/export.hpp>
#include <dynmsg/file_format.hpp>
#include <dynmsg/message.hpp>

// Finding what is faulty in a record, or foreign to its schema. Safe to call from any thread.

namespace dynmsg {

namespace detail {
struct CheckPlan;
}  // namespace detail

/// Later releases may add kinds.
enum class FindingKind : std::uint8_t {
  damage,  ///< A record, or the payload of an `Any`, cannot be read.
  missing_required,
  unknown_field,
  unknown_enum_value,
};

/// The enumerator's name.
[[nodiscard]] DYNMSG_API std::string_view to_string(FindingKind kind) noexcept;

struct Finding {
  FindingKind kind;
  /// The cause and its place. The path of an unknown field is that of the message which holds it.
  Error error;
};

/// Every missing required field, unknown field and unknown enum value, at any depth, and in the
/// payload of each `Any` whose type the schema has. An unknown number is reported once for each
/// message, however often it occurs there.
[[nodiscard]] DYNMSG_API std::vector<Finding> check(MessageArg message);

/// Decodes a record into `message` and checks it, or else gives the one fault that stops decoding.
/// With `allow_partial`, missing required fields are no finding. In JSON and text, only the first
/// name that the schema lacks is found.
[[nodiscard]] DYNMSG_API std::vector<Finding> check_record(DynamicMessage& message,
                                                           std::string_view bytes, Format format,
                                                           const DecodeOptions& options = {});

/// `check_record` for many records of one type. A sound binary record costs little more than its
/// parse, and no allocation unless it holds an `Any`. It is immutable, cheap to copy and safe to
/// share between threads, and keeps its schema alive.
class DYNMSG_API RecordChecker {
 public:
  explicit RecordChecker(const MessageType& type);
  // Moving copies, so that no checker is ever hollow.
  RecordChecker(const RecordChecker& other) noexcept;
  RecordChecker& operator=(const RecordChecker& other) noexcept;
  ~RecordChecker();

  /// Gives what `check_record` does, also for a message of another type.
  [[nodiscard]] std::vector<Finding> check(DynamicMessage& message, std::string_view bytes,
                                           Format format, const DecodeOptions& options = {}) const;

 private:
  std::shared_ptr<const detail::CheckPlan> plan_;
};

}  // namespace dynmsg

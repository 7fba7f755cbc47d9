#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <string>

#include <dynmsg/export.hpp>

namespace dynmsg {

namespace detail {
struct ErrorAccess;
}

/// What kind of thing went wrong. Later releases may add codes.
enum class ErrorCode : std::uint8_t {
  malformed = 1,     ///< The input breaks the rules of its format.
  truncated,         ///< The input ends in the middle of something.
  invalid_utf8,      ///< Text that must be UTF-8 is not.
  missing_required,  ///< Required fields are unset.
  limit_exceeded,    ///< A limit on size, depth or memory was passed.
  invalid_schema,    ///< Descriptors or `.proto` source are faulty, incomplete or in conflict.
  not_found,         ///< Nothing has that name.
  ambiguous,         ///< Several things have that name.
  type_mismatch,     ///< A value, field or message is of the wrong type.
  out_of_range,      ///< A number or index does not fit.
  invalid_argument,  ///< Any other argument that cannot be used.
  unsupported,       ///< Valid, but beyond this build or the target format.
  io,                ///< The operating system refused a read or write.
};

/// Where an error was found. Parts that do not apply are empty.
struct Place {
  std::string file{};
  std::optional<std::uint64_t> record{};  ///< Counted from 1.
  std::optional<std::uint64_t> offset{};  ///< In bytes, counted from 0.
  std::optional<std::uint64_t> line{};    ///< Counted from 1.
  std::optional<std::uint64_t> column{};  ///< Counted from 1.
  std::string path{};                     ///< A field path, or an element of a schema.
};

/// A cause, its place, and a way out where one is known.
/// Immutable, cheap to copy and safe to share between threads.
class DYNMSG_API Error {
 public:
  Error(ErrorCode code, std::string message, Place place = {}, std::string hint = {});
  // Moving copies, so that no error is ever hollow.
  Error(const Error& other) noexcept;
  Error& operator=(const Error& other) noexcept;
  ~Error();

  [[nodiscard]] ErrorCode code() const noexcept;
  /// The cause alone. This and the next two live as long as the error or a copy of it.
  [[nodiscard]] const std::string& message() const noexcept;
  [[nodiscard]] const Place& place() const noexcept;
  [[nodiscard]] const std::string& hint() const noexcept;

  /// The same error with another place, file or hint.
  [[nodiscard]] Error with_place(Place place) const;
  [[nodiscard]] Error with_file(std::string file) const;
  [[nodiscard]] Error with_hint(std::string hint) const;

  /// Place and cause, then the hint on a line of its own. Control characters and bytes that are
  /// not UTF-8 are escaped, so the text is safe for a terminal.
  [[nodiscard]] std::string to_string() const;

 private:
  friend struct detail::ErrorAccess;
  struct Details;
  explicit Error(Details details);
  std::shared_ptr<const Details> details_;
};

/// Thrown on misuse, and by `Result::value()` when there is no value.
class DYNMSG_API Exception : public std::exception {
 public:
  explicit Exception(const Error& error);
  /// Lives as long as the exception.
  [[nodiscard]] const Error& error() const noexcept { return error_; }
  /// The error's `to_string()`.
  [[nodiscard]] const char* what() const noexcept override;

 private:
  Error error_;
  std::shared_ptr<const std::string> text_;
};

}  // namespace dynmsg

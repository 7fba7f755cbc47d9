#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <dynmsg/export.hpp>
#include <dynmsg/lifetime.hpp>
#include <dynmsg/message.hpp>
#include <dynmsg/options.hpp>
#include <dynmsg/result.hpp>
#include <dynmsg/types.hpp>

namespace dynmsg {

namespace detail {
struct ProjectionPlan;
}  // namespace detail

/// A parser that reads only the fields that some paths name, and skips the rest by length. It is
/// immutable, cheap to copy and safe to share between threads, and keeps its schema alive.
///
/// Each path selects in the result what it would select after a full parse. Other fields are
/// unset, and unknown fields are kept only inside what a path names whole. Three kinds of path
/// read more than they name: `list[2]` counts as `list[*]`, `..` reads every field that could hold
/// a match, and a path into a MessageSet reads all of it. Beside `map[*]`, a key counts as `*`.
class DYNMSG_API Projection {
 public:
  /// The union of the paths, which are written as for `Path`. With no path nothing is read, and
  /// `.` stands for the whole message. Fails as `Path::compile` does.
  [[nodiscard]] static Result<Projection> compile(const MessageType& type,
                                                  const std::vector<std::string>& paths);

  // Moving copies, so that no projection is ever hollow.
  Projection(const Projection& other) noexcept;
  Projection& operator=(const Projection& other) noexcept;
  ~Projection();

  [[nodiscard]] MessageType type() const noexcept;
  /// The paths that were compiled. They live as long as the projection or a copy of it.
  [[nodiscard]] const std::vector<std::string>& paths() const noexcept;
  /// Whether nothing is skipped, so that `parse` is `DynamicMessage::parse`.
  [[nodiscard]] bool is_whole() const noexcept;

  /// Replaces the message's content, reusing its memory. What is skipped is not checked, so damage
  /// may go unnoticed, and required fields are checked only if `is_whole()`. A failure gives the
  /// error of a full parse, and leaves the message empty. Throws if the message is of another type.
  [[nodiscard]] Result<void> parse(std::string_view bytes, DynamicMessage& message,
                                   const ParseOptions& options = {}) const;
  template <detail::TemporaryString String>
  [[nodiscard]] Result<void> parse(String&& bytes, DynamicMessage& message,
                                   const ParseOptions& options) const
      DYNMSG_WARN_OF_BORROWING(options) {
    return parse(std::string_view(bytes), message, detail::without_borrowing(options));
  }

 private:
  explicit Projection(std::shared_ptr<const detail::ProjectionPlan> plan) noexcept;
  std::shared_ptr<const detail::ProjectionPlan> plan_;
};

}  // namespace dynmsg

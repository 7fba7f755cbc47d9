#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

#include <dynmsg/export.hpp>
#include <dynmsg/message.hpp>
#include <dynmsg/options.hpp>
#include <dynmsg/result.hpp>

// Visiting every set field of a tree of any depth: in order of number, and each field before those
// of the messages that it holds. A list or map is one field.

namespace dynmsg {

namespace detail {
class FieldWalk;
}  // namespace detail

/// Where a visit goes after a field.
enum class Visit : std::uint8_t {
  enter,  ///< Into the messages that the field holds, if any.
  skip,   ///< Past them.
  stop,
};

/// How to visit a tree.
struct VisitOptions {
  /// In place of the two fields of an `Any`, visit those of its payload, if the schema has its
  /// type.
  bool unpack_any = false;
  /// For each payload together with those inside it. An `Any` inside a payload is a level.
  Limits limits{};
};

/// The field that a visit has reached. It, and all views into a payload, last until the visitor
/// returns.
class DYNMSG_API VisitedField {
 public:
  VisitedField(const VisitedField&) = delete;
  VisitedField& operator=(const VisitedField&) = delete;

  [[nodiscard]] Field field() const noexcept;
  [[nodiscard]] Value value() const noexcept;
  /// The message that has the field.
  [[nodiscard]] MessageView message() const noexcept;
  /// How many messages are above that one. A payload is one below its `Any`.
  [[nodiscard]] std::size_t depth() const noexcept;
  /// As `Path` reads it. It is spelt only on request, in time that grows with the depth.
  [[nodiscard]] std::string path() const;

 protected:
  explicit VisitedField(detail::FieldWalk& walk) noexcept : walk_(&walk) {}
  ~VisitedField() = default;
  detail::FieldWalk* walk_;
};

/// The same in a tree that may be edited.
class DYNMSG_API EditedField : public VisitedField {
 public:
  /// The visitor may edit this message and all below it, but nothing above. The visit goes on in
  /// the tree as edited. Payloads around the message are packed anew.
  [[nodiscard]] MessageRef mutable_message() const noexcept;

 private:
  explicit EditedField(detail::FieldWalk& walk) noexcept : VisitedField(walk) {}
  friend detail::Access;
};

/// Fails only with `unpack_any`, on a payload that is damaged or passes a limit. It is a read, so
/// other threads may read the message meanwhile.
[[nodiscard]] DYNMSG_API Result<void> visit_fields(
    MessageArg message, const std::function<Visit(const VisitedField&)>& visitor,
    const VisitOptions& options = {});

/// The same with edits. After a failure or an exception, those made so far remain, except inside
/// the payloads that were still open.
[[nodiscard]] DYNMSG_API Result<void> edit_fields(
    MessageRef message, const std::function<Visit(const EditedField&)>& visitor,
    const VisitOptions& options = {});

}  // namespace dynmsg

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <dynmsg/export.hpp>
#include <dynmsg/message.hpp>
#include <dynmsg/projection.hpp>
#include <dynmsg/result.hpp>
#include <dynmsg/types.hpp>

namespace dynmsg {

/// How `FieldMask::merge` treats a field that a path ends at.
struct MaskMergeOptions {
  bool replace_messages = false;  ///< Otherwise a submessage is merged.
  bool replace_repeated = false;  ///< Otherwise elements and map entries are added.
};

/// What `FieldMask::trim` keeps besides the mask's fields.
struct TrimOptions {
  /// The required fields of each message that stays, so that a complete message stays complete.
  bool keep_required = false;
};

/// A set of fields of one type, as a `google.protobuf.FieldMask` names them. It is an immutable
/// value that is safe to share between threads, and keeps its schema alive.
///
/// A path is names between dots, of which all but the last are single messages: `owner.name`. A
/// name may also be a JSON name, or an extension's in parentheses. The path `*` names every field.
/// Each function that takes a message or another mask throws unless its type equals this one's.
class DYNMSG_API FieldMask {
 public:
  /// Each fails, with the nearest name, on a path that the type does not have.
  [[nodiscard]] static Result<FieldMask> compile(const MessageType& type,
                                                 const std::vector<std::string>& paths);
  /// Paths between commas, as in JSON or a URL.
  [[nodiscard]] static Result<FieldMask> from_string(const MessageType& type,
                                                     std::string_view paths);
  /// Throws unless `mask` is a `google.protobuf.FieldMask`.
  [[nodiscard]] static Result<FieldMask> from_message(const MessageType& type, MessageArg mask);
  /// The fields that differ, so that `apply(after, before)` makes the two equal but for their own
  /// unknown fields. A list, a map and a well-known type such as `Timestamp` are named whole.
  /// Throws unless the types are equal.
  [[nodiscard]] static FieldMask from_diff(MessageArg before, MessageArg after);

  [[nodiscard]] MessageType type() const noexcept { return type_; }
  [[nodiscard]] bool empty() const noexcept { return paths_.empty(); }
  /// The canonical form: sorted, in the schema's own names, and without what another path covers.
  [[nodiscard]] std::vector<std::string> paths() const;
  /// Those between commas.
  [[nodiscard]] std::string to_string() const;
  /// Replaces the paths of `mask` by those. Throws unless it is a `google.protobuf.FieldMask`.
  void to_message(MessageRef mask) const;
  /// Whether the mask names this field or one that holds it. Throws if the type has no such path.
  [[nodiscard]] bool covers(std::string_view path) const;

  /// Union, intersection and difference. Mind that an empty result trims nothing.
  [[nodiscard]] FieldMask operator|(const FieldMask& other) const;
  [[nodiscard]] FieldMask operator&(const FieldMask& other) const;
  [[nodiscard]] FieldMask operator-(const FieldMask& other) const;
  /// Whether the types and the paths are equal. It never throws.
  [[nodiscard]] bool operator==(const FieldMask& other) const = default;

  /// An update: each of the mask's fields becomes in `target` what it is in `source`, set or
  /// unset. `source` may be a part of `target`.
  void apply(MessageArg source, MessageRef target) const;
  /// The same, except that submessages, lists and maps are merged, unless the options say not to.
  void merge(MessageArg source, MessageRef target, const MaskMergeOptions& options = {}) const;
  /// Unsets all that the mask does not name, extensions and unknown fields too, and returns whether
  /// there was any. As in protobuf, an empty mask keeps everything.
  bool trim(MessageRef message, const TrimOptions& options = {}) const;
  /// A parser for the fields that `trim` would keep.
  [[nodiscard]] Projection projection() const;

 private:
  using Steps = std::vector<Field>;
  FieldMask(const MessageType& type, std::vector<Steps> paths);
  [[nodiscard]] bool covers_steps(const Steps& path) const;

  MessageType type_;
  std::vector<Steps> paths_;  // In canonical form, and of `type_`'s own schema.
};

}  // namespace dynmsg

#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include <dynmsg/export.hpp>
#include <dynmsg/options.hpp>
#include <dynmsg/result.hpp>
#include <dynmsg/types.hpp>
#include <dynmsg/wire.hpp>

// Reading wire-format bytes that are damaged, or whose type is not known. Safe on any thread.

namespace dynmsg {

/// What the bytes of an `Annotation` hold.
enum class Content : std::uint8_t {
  number,     ///< One number, bool or enum value.
  text,       ///< A string.
  bytes,      ///< Bytes with no structure that is known or likely.
  packed,     ///< A packed list of numbers.
  message,    ///< A message, group or map entry. Its parts follow, one level deeper.
  group_end,  ///< The end tag of a group, as the group's last part.
  damage,     ///< Bytes that cannot be read as a field.
};

/// One field of the wire format, or a stretch of damage. The annotations at depth 0 cover the
/// input without gap or overlap, as those inside a `message` cover it from its `value_offset` on.
/// The texts are UTF-8, safe for a terminal, and valid only during the visit.
struct Annotation {
  std::size_t offset = 0;        ///< Of the tag, from the start of the input.
  std::size_t size = 0;          ///< Of the whole field, as far as the input holds it.
  std::size_t value_offset = 0;  ///< Just after the tag and any length.
  std::size_t depth = 0;
  std::int32_t number = 0;  ///< 0 for damage that has no readable tag.
  WireType wire_type = WireType::varint;
  Content content = Content::number;
  /// None without a type, and for what parsing would keep as an unknown field.
  std::optional<Field> field{};
  /// As in `node[2].attr["shape"].dim`; an unknown field goes by its number. A map's entry, key
  /// and value share one path.
  std::string_view path{};
  /// The type that the value was read as, such as `int32`, `packed float` or a message's name.
  std::string_view type{};
  /// As the text format writes it, a packed list in brackets. Empty for a message and for damage.
  std::string_view value{};
  /// Whether `content`, `type` and `value` are inferred from the bytes alone.
  bool guessed = false;
  /// Anything else worth knowing, such as why the field is unknown.
  std::string_view note{};
  /// What is wrong with this field, with its byte offset and path. With a type, these are as
  /// in the parser's errors, so the path ends at the last known field.
  std::optional<Error> fault{};
};

/// How to annotate bytes.
struct ExplainOptions {
  /// A value shows at most this many bytes of text, or numbers of a list, and then `...`.
  std::size_t max_value_length = 64;
  /// Only depth and size apply.
  Limits limits{};
};

/// Returns whether to go on.
using AnnotationVisitor = std::function<bool(const Annotation&)>;

/// Visits every field in the order of the bytes, a message before its parts. What the type does
/// not describe is guessed at. Damage does not end the walk: a field that is cut short shows what
/// remains of it, and reading resumes after the nearest message whose length is sound.
/// Returns the first fault that it met. Required fields are not checked.
[[nodiscard]] DYNMSG_API Result<void> explain(std::string_view bytes, const MessageType& type,
                                              const AnnotationVisitor& visit,
                                              const ExplainOptions& options = {});
/// The same with no type, so all that the wire format leaves open is guessed at.
[[nodiscard]] DYNMSG_API Result<void> explain(std::string_view bytes,
                                              const AnnotationVisitor& visit,
                                              const ExplainOptions& options = {});

/// Appends the bytes to `out` in the manner of the text format, with numbers for names and a
/// comment on each guess and fault. It is for people, and does not read back. Returns the first
/// fault, having appended all that can be read.
[[nodiscard]] DYNMSG_API Result<void> sketch(std::string_view bytes, std::string& out,
                                             const Limits& limits = {});

}  // namespace dynmsg

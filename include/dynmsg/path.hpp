#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <dynmsg/export.hpp>
#include <dynmsg/message.hpp>
#include <dynmsg/options.hpp>
#include <dynmsg/result.hpp>
#include <dynmsg/types.hpp>
#include <dynmsg/value.hpp>

namespace dynmsg {

namespace detail {
struct PathPlan;
}  // namespace detail

/// A selected value, and the concrete path that selects it alone.
struct PathMatch {
  std::string path;
  Value value;
};

/// What a path selects.
struct SelectOptions {
  /// Read an unset field that has presence as its default, where otherwise it selects nothing.
  bool defaults = false;
};

/// What `Path::try_select` selects.
struct SelectionOptions {
  bool defaults = false;    ///< As in `SelectOptions`.
  bool with_paths = false;  ///< Without this, each match's path is empty.
};

/// Matches, which are views into the message or into the payloads that were unpacked for them.
/// They stay valid when it is moved.
struct Selection {
  std::vector<PathMatch> matches;
  std::vector<DynamicMessage> payloads;
};

/// How to compile a path.
struct PathOptions {
  /// Go into each `Any` whose payload's type the schema has, as if the payload's fields were those
  /// of the `Any`. An edit packs the payloads that it changed anew.
  bool unpack_any = false;
  /// For the payloads of one message together. An `Any` inside a payload is a level.
  Limits limits{};
};

/// Names parts of the messages of one type. It is immutable, cheap to copy and safe to share
/// between threads, keeps its schema alive, and works on a tree of any depth.
///
/// | Text | Names |
/// |---|---|
/// | `a.b`, `a.(pkg.ext)` | a field, an extension; a list or map as a whole |
/// | `list[2]`, `list[-1]` | an element, counted from the start or the end |
/// | `map["key"]`, `map[-5]`, `map[true]` | the value under a key |
/// | `list[*]`, `map[*]` | every element, every value |
/// | `list[+]` | a new last element, for `set` |
/// | `..name` | every field of that name that is set, at any depth |
/// | `..<Type>` | every submessage of that type, at any depth |
/// | `.` or nothing | the message itself |
///
/// Each function that takes a message throws unless its type equals the path's.
class DYNMSG_API Path {
 public:
  /// Fails, with the column and the nearest name, on a path that no message of the type can have.
  [[nodiscard]] static Result<Path> compile(const MessageType& type, std::string_view text);
  [[nodiscard]] static Result<Path> compile(const MessageType& type, std::string_view text,
                                            const PathOptions& options);
  /// Every submessage whose type equals `wanted`, which may come from another schema.
  /// Fails if `type` can hold none.
  [[nodiscard]] static Result<Path> of_type(const MessageType& type, const MessageType& wanted);

  // Moving copies, so that no path is ever hollow.
  Path(const Path& other) noexcept;
  Path& operator=(const Path& other) noexcept;
  ~Path();

  [[nodiscard]] MessageType type() const noexcept;
  /// The text that was compiled. It lives as long as the path or a copy of it.
  [[nodiscard]] const std::string& text() const noexcept;
  [[nodiscard]] PathOptions options() const noexcept;
  /// The fields at which the path can end: several only after `..` or inside an `Any`, and none
  /// for the message itself.
  [[nodiscard]] std::vector<Field> fields() const;
  /// Whether the path names at most one value, and that is no list or map.
  [[nodiscard]] bool is_singular() const noexcept;

  /// The values, each once, in the order in which they would be serialized. They are views into
  /// `message`. An absent index or key selects nothing. Throws if the path has `unpack_any`.
  [[nodiscard]] std::vector<Value> select(MessageView message,
                                          const SelectOptions& options = {}) const;
  /// The same in place of what `values` holds. Without `..` it needs no other memory than theirs.
  void select_into(std::vector<Value>& values, MessageView message,
                   const SelectOptions& options = {}) const;
  /// The same, each with its concrete path.
  [[nodiscard]] std::vector<PathMatch> select_with_paths(MessageView message,
                                                         const SelectOptions& options = {}) const;
  /// The same for any path. Fails on a payload that is damaged or passes a limit.
  [[nodiscard]] Result<Selection> try_select(MessageView message,
                                             const SelectionOptions& options = {}) const;
  /// A warning about the first `Any` that could hide a match: without `unpack_any` one that `..`
  /// passes over, and with it one whose type the schema lacks.
  [[nodiscard]] std::optional<Error> skipped_any(MessageView message) const;

  /// Puts a copy of `value`, which may point into `message`, in every place that the path names,
  /// and returns how many those are. It adds missing submessages and map entries on the way, but
  /// `*` and `..` go only where something is. It fails, and changes nothing, on an index past the
  /// end or a value that one of the places cannot hold. A well-known type also takes the string,
  /// number or bool that it is in JSON.
  [[nodiscard]] Result<std::size_t> set(MessageRef message, Value value) const;
  /// As `set`, with the value in the text format: `-1.5`, `RED`, `{ a: 1 }`, `[1, 2]`. A message
  /// needs no braces. A string is taken as it stands unless it starts with a double quote.
  /// A well-known type also takes its JSON form, in which a string needs no quotes.
  [[nodiscard]] Result<std::size_t> set_text(MessageRef message, std::string_view text) const;
  /// Unsets the fields, and removes the elements and entries, that the path names.
  /// Returns how many there were. On a faulty payload the first throws, and neither changes
  /// anything.
  std::size_t clear(MessageRef message) const;
  [[nodiscard]] Result<std::size_t> try_clear(MessageRef message) const;

  /// Whether this path names what a concrete path does, as errors and `select_with_paths` spell
  /// it. No message is at hand, so an index counted from the end matches nothing, and
  /// nor does a place inside a payload.
  [[nodiscard]] bool matches(std::string_view concrete_path) const;
  /// Whether this path names that, or something that holds it.
  [[nodiscard]] bool covers(std::string_view concrete_path) const;

 private:
  explicit Path(std::shared_ptr<const detail::PathPlan> plan) noexcept;
  std::shared_ptr<const detail::PathPlan> plan_;

  friend detail::PathPlan;
};

}  // namespace dynmsg

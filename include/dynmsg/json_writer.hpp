#pragma once

#include <concepts>
#include <cstddef>
#include <string>
#include <string_view>

#include <dynmsg/export.hpp>

namespace dynmsg {

/// Builds JSON that is not a message, such as a tool's report: indented, or on one line if `indent`
/// is 0. The caller pairs each key with a value. For one thread at a time.
///
///     json.begin_object().member("count", 3).key("paths").begin_array().value("a").end().end();
///     std::cout << json.take();
class DYNMSG_API JsonWriter {
 public:
  explicit JsonWriter(std::size_t indent = 2) : indent_(indent) {}

  JsonWriter& begin_object() { return begin('{', '}'); }
  JsonWriter& begin_array() { return begin('[', ']'); }
  /// Closes the innermost object or array. The outermost is followed by a newline.
  /// Throws if none is open.
  JsonWriter& end();
  JsonWriter& key(std::string_view name);

  /// Escaped as in the JSON of messages. Bytes that are not UTF-8 appear as `terminal_safe`
  /// spells them.
  JsonWriter& value(std::string_view text);
  /// `null` if the number is not finite.
  JsonWriter& value(double number);
  template <std::integral T>
  JsonWriter& value(T number) {
    if constexpr (std::same_as<T, bool>) {
      return raw(number ? "true" : "false");
    } else {
      return raw(std::to_string(number));
    }
  }
  /// A value that is JSON already.
  JsonWriter& raw(std::string_view json);
  template <class T>
  JsonWriter& member(std::string_view name, const T& content) {
    return key(name).value(content);
  }

  /// The text written since the last call, so a long report can be printed piece by piece.
  [[nodiscard]] std::string take();

 private:
  JsonWriter& begin(char opener, char closer);
  void break_line();

  std::size_t indent_;
  std::string text_;
  std::string closers_;
  bool after_key_ = false;
  bool is_empty_ = true;  // The innermost object or array.
};

}  // namespace dynmsg

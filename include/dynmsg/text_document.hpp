#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <dynmsg/export.hpp>
#include <dynmsg/message.hpp>
#include <dynmsg/path.hpp>
#include <dynmsg/result.hpp>
#include <dynmsg/text.hpp>

namespace dynmsg {

/// A message in the text format, for edits that keep its comments, order and layout. It is a plain
/// value: threads may share one as long as none edits it.
class DYNMSG_API TextDocument {
 public:
  /// Copies the text. Fails as `from_text` does. The limits also bind each edit.
  [[nodiscard]] static Result<TextDocument> parse(const MessageType& type, std::string_view text,
                                                  const TextParseOptions& options = {});

  /// Both are valid until the next edit. The message may lack required fields after one.
  [[nodiscard]] const std::string& text() const noexcept { return text_; }
  [[nodiscard]] const DynamicMessage& message() const noexcept { return message_; }

  /// These do what `Path`'s do, and change only the text of what they edit. Each takes time in
  /// proportion to the whole text. A failure changes nothing.
  [[nodiscard]] Result<std::size_t> set(const Path& path, Value value);
  [[nodiscard]] Result<std::size_t> set_text(const Path& path, std::string_view value);
  [[nodiscard]] Result<std::size_t> clear(const Path& path);

 private:
  TextDocument(std::string_view text, DynamicMessage message, const Limits& limits);
  template <class Edit>
  Result<std::size_t> apply(const Path& path, bool clears, Edit edit);

  std::string text_;
  DynamicMessage message_;
  Limits limits_;
};

}  // namespace dynmsg

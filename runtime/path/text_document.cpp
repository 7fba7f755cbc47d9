#include <dynmsg/text_document.hpp>

#include <utility>

#include "runtime/base/access.hpp"
#include "runtime/base/text_input.hpp"
#include "runtime/text/rewrite.hpp"

namespace dynmsg {

Result<TextDocument> TextDocument::parse(const MessageType& type, std::string_view text,
                                         const TextParseOptions& options) {
  Result<DynamicMessage> message = from_text(type, text, options);
  if (!message) return message.error();
  return TextDocument(text, std::move(*message), options.limits);
}

TextDocument::TextDocument(std::string_view text, DynamicMessage message, const Limits& limits)
    : text_(text), message_(std::move(message)), limits_(limits) {}

template <class Edit>
Result<std::size_t> TextDocument::apply(const Path& path, bool clears, Edit edit) {
  DynamicMessage edited = message_;
  Result<std::size_t> count = edit(edited);
  if (!count) return count;
  Result<Selection> selection = path.try_select(message_, {.with_paths = true});
  if (!selection) return selection.error();
  detail::EditedPlaces places{{}, clears};
  for (PathMatch& match : selection->matches) places.paths.insert(std::move(match.path));

  const std::string_view body = detail::without_byte_order_mark(text_).value();
  Result<std::string> text = detail::rewrite_text(body, detail::Access::source(message_),
                                                  detail::Access::source(edited), places, limits_);
  if (!text) return text.error();
  text->insert(0, text_, 0, text_.size() - body.size());

  // Reading the text back keeps the two in step, and shows a value that text cannot carry.
  Result<DynamicMessage> message =
      from_text(message_.type(), *text, {.allow_partial = true, .limits = limits_});
  if (!message) return message.error().with_place({.path = message.error().place().path});
  if (!message->equals(edited, {.unpack_any = true})) {
    return Error(ErrorCode::unsupported, "this edit cannot be made in the text as it is written",
                 {.path = path.text()}, "converting the text to txtpb rewrites it in plain form");
  }
  text_ = std::move(*text);
  message_ = std::move(*message);
  return count;
}

Result<std::size_t> TextDocument::set(const Path& path, Value value) {
  return apply(path, false, [&](MessageRef message) { return path.set(message, value); });
}

Result<std::size_t> TextDocument::set_text(const Path& path, std::string_view value) {
  return apply(path, false, [&](MessageRef message) { return path.set_text(message, value); });
}

Result<std::size_t> TextDocument::clear(const Path& path) {
  return apply(path, true, [&](MessageRef message) { return path.try_clear(message); });
}

}  // namespace dynmsg

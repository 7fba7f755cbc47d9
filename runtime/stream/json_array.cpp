#include "runtime/stream/json_array.hpp"

#include "runtime/base/text_input.hpp"

namespace dynmsg::detail {
namespace {

// The first byte from `at` on that is not space, which `at` then follows; 0 if none is near.
Result<char> peek_past_space(InputBuffer& input, std::size_t& at) {
  for (constexpr std::size_t farthest = std::size_t{1} << 20; at < farthest;) {
    const auto filled = input.fill(at + 1);
    if (!filled) return filled.error();
    if (!*filled) break;
    if (const char next = input.window()[at++]; !is_json_space(next)) return next;
  }
  return '\0';
}

}  // namespace

std::size_t JsonValueScanner::scan(std::string_view piece) noexcept {
  for (std::size_t at = 0; at < piece.size(); ++at) {
    const char c = piece[at];
    switch (state_) {
      case State::start:
      case State::nested:
        if (c == '"') {
          state_ = State::string;
        } else if (c == '{' || c == '[') {
          ++depth_;
          state_ = State::nested;
        } else if (state_ == State::start) {
          state_ = State::word;
        } else if ((c == '}' || c == ']') && --depth_ == 0) {
          state_ = State::complete;
        }
        break;
      case State::word:
        if (!is_json_space(c) && c != ',' && c != ']') break;
        state_ = State::complete;
        return at;
      case State::string:
        if (c == '"') state_ = depth_ == 0 ? State::complete : State::nested;
        if (c == '\\') state_ = State::escape;
        if (c == '\n') state_ = State::open_string;
        break;
      case State::escape: state_ = c == '\n' ? State::open_string : State::string; break;
      case State::complete:
      case State::open_string: return at;
    }
  }
  return piece.size();
}

std::optional<std::string_view> single_json_value(std::string_view text) {
  const Result<std::string_view> body = without_byte_order_mark(text);
  if (!body) return std::nullopt;
  text = *body;
  while (!text.empty() && is_json_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_json_space(text.back())) text.remove_suffix(1);
  if (text.find_first_of(",]}") == 0) return std::nullopt;
  JsonValueScanner scanner;
  const bool whole = scanner.scan(text) == text.size() && scanner.scan(" ") == 0;
  return whole && scanner.is_complete() ? std::optional(text) : std::nullopt;
}

Result<std::size_t> byte_order_mark_size(InputBuffer& input) {
  constexpr std::size_t longest_mark = 4;
  // `[{}` is a whole record, so its reader must not wait for a fourth byte.
  auto filled = input.fill(2);
  if (filled && *filled && (input.window()[0] != '[' || input.window()[1] == '\0')) {
    filled = input.fill(longest_mark);
  }
  if (!filled) return filled.error();
  const std::string_view start = input.window().substr(0, longest_mark);
  const Result<std::string_view> rest = without_byte_order_mark(start);
  if (!rest) return rest.error();
  return start.size() - rest->size();
}

Result<bool> holds_array_of_records(InputBuffer& input, const std::optional<MessageType>& type) {
  if (type && (type->full_name() == "google.protobuf.Value" ||
               type->full_name() == "google.protobuf.ListValue")) {
    return false;
  }
  const auto mark = byte_order_mark_size(input);
  if (!mark)
    return mark.error().code() == ErrorCode::invalid_utf8 ? Result<bool>(false) : mark.error();
  std::size_t at = *mark;
  const Result<char> first = peek_past_space(input, at);
  if (!first) return first.error();
  if (*first != '[' || type) return *first == '[';
  const Result<char> second = peek_past_space(input, at);
  if (!second) return second.error();
  return *second == '{' || *second == ']';
}

}  // namespace dynmsg::detail

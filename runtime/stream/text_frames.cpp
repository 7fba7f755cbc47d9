// The framings of FrameReader that are text: lines, encoded lines and JSON arrays.

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <dynmsg/pasted.hpp>

#include "runtime/base/text_input.hpp"
#include "runtime/base/wording.hpp"
#include "runtime/stream/frames.hpp"

namespace dynmsg::detail {
namespace {

std::uint64_t count_lines(std::string_view text) {
  return static_cast<std::uint64_t>(std::count(text.begin(), text.end(), '\n'));
}

Error array_cut_short() {
  return {ErrorCode::truncated, "the input ends inside the JSON array", {}, "it may be cut short"};
}

}  // namespace

Result<bool> FrameReader::next_line(std::size_t limit) {
  do {
    place_ = {.offset = input_.offset(), .line = lines_read_ + 1};
    const auto size = load_line(limit);
    if (!size) return size.error();
    if (*size == 0) return false;
    record_ = input_.window().substr(0, *size);
    const bool terminated = record_.ends_with('\n');
    if (terminated) record_.remove_suffix(1);
    if (record_.ends_with('\r')) record_.remove_suffix(1);
    const auto text = without_byte_order_mark(record_);
    if (!text) return text.error();
    record_ = *text;
    if (!terminated && !is_blank(record_.substr(std::min(record_.find('\r'), record_.size())))) {
      return Error(ErrorCode::malformed, "lines end with a carriage return alone", {},
                   "save the file with LF or CRLF line endings");
    }
    ++lines_read_;
    frame_size_ = *size;
    if (record_.size() > limit) return record_too_large(record_.size(), limit);
    input_.consume(*size);
    frame_size_.reset();
  } while (is_blank(record_));
  place_.content_offset = place_.offset;
  place_.size = record_.size();
  return true;
}

// The size of the next line with its line break; 0 at the end.
Result<std::size_t> FrameReader::load_line(std::size_t limit) {
  constexpr std::size_t mark_and_return = 4;
  for (std::size_t searched = 0;;) {
    const std::size_t end = input_.window().find('\n', searched);
    if (end != std::string_view::npos) return end + 1;
    searched = input_.window().size();
    if (searched > limit + mark_and_return) {
      in_long_record_ = true;
      return record_too_large(std::nullopt, limit);
    }
    const auto more = input_.fill(searched + 1);
    if (!more) return more.error();
    if (!*more) return searched;
  }
}

Result<bool> FrameReader::skip_line() {
  ++lines_read_;
  while (true) {
    const std::size_t end = input_.window().find('\n');
    input_.consume(end != std::string_view::npos ? end + 1 : input_.window().size());
    if (end != std::string_view::npos) return true;
    const auto more = input_.fill(1);
    if (!more) return more.error();
    if (!*more) return true;
  }
}

Result<bool> FrameReader::next_encoded_line(std::size_t limit) {
  // Room for the longest spelling of a byte, such as "0x08, ", and for space around the record.
  const std::size_t byte_width = framing_ == Framing::hex ? 8 : 2;
  constexpr std::size_t margin = 256;
  auto found = next_line(limit * byte_width + margin);
  if (!found && found.error().code() == ErrorCode::limit_exceeded) {
    return record_too_large(std::nullopt, limit);
  }
  if (!found || !*found) return found;
  frame_size_ = 0;  // The line is consumed, so a fault in it is stepped over already.
  const std::size_t width = record_.size();
  const std::string_view text = record_ == empty_record_line ? "" : record_;
  auto bytes = framing_ == Framing::hex ? bytes_from_hex(text) : bytes_from_base64(text);
  if (!bytes) return bytes.error();
  if (bytes->size() > limit) return record_too_large(bytes->size(), limit);
  decoded_ = std::move(*bytes);
  record_ = decoded_;
  place_.content_offset.reset();
  const std::size_t beyond_margin = width - std::min(width, margin);
  place_.size = std::max(record_.size(), (beyond_margin + byte_width - 1) / byte_width);
  return accept_frame();
}

Result<bool> FrameReader::next_element(std::size_t limit) {
  if (auto found = find_element(); !found || !*found) return found;
  array_state_ = ArrayState::after_element;
  element_ = {};
  std::size_t size = 0;
  while (true) {
    size += element_.scan(input_.window().substr(size));
    if (size > limit) {
      element_ = {};
      in_long_record_ = true;
      return record_too_large(std::nullopt, limit);
    }
    if (element_.has_open_string()) {
      return Error(ErrorCode::malformed, "a string is not closed at the end of its line");
    }
    if (element_.is_complete()) break;
    const auto more = input_.fill(size + 1);
    if (!more) return more.error();
    if (!*more) return array_cut_short();
  }
  record_ = input_.window().substr(0, size);
  place_.content_offset = place_.offset;
  place_.size = size;
  lines_read_ += count_lines(record_);
  input_.consume(size);
  return true;
}

// Consumes space and punctuation up to the next element. False at the end of the input.
Result<bool> FrameReader::find_element() {
  if (input_.offset() == 0) {
    place_.line = 1;
    const auto mark = byte_order_mark_size(input_);
    if (!mark) return mark.error();
    input_.consume(*mark);
  }
  for (;; input_.consume(1)) {
    place_ = {.offset = input_.offset(), .line = lines_read_ + 1};
    const auto more = input_.fill(1);
    if (!more) return more.error();
    if (!*more) return array_state_ == ArrayState::outside ? more : array_cut_short();
    const char next = input_.window().front();
    if (next == '\n') ++lines_read_;
    if (is_json_space(next)) continue;
    const auto expected = [&](std::string_view what) {
      return Error(ErrorCode::malformed,
                   fmt::format("expected {}, not {}", what, quote(std::string_view(&next, 1))));
    };
    if (array_state_ == ArrayState::outside) {
      if (next != '[') return expected("the [ of a JSON array, or the end");
      array_state_ = ArrayState::after_bracket;
    } else if (next == ']' && array_state_ != ArrayState::after_comma) {
      array_state_ = ArrayState::outside;
    } else if (array_state_ == ArrayState::after_element) {
      if (next != ',') return expected("a comma or ] after an element of the JSON array");
      array_state_ = ArrayState::after_comma;
    } else if (next == ',' || next == ']' || next == '}') {
      return expected("an element of the JSON array");
    } else {
      return true;
    }
  }
}

Result<bool> FrameReader::skip_element() {
  while (!element_.is_complete()) {
    if (auto more = input_.fill(1); !more || !*more) return more;
    const std::size_t size = element_.scan(input_.window());
    if (element_.has_open_string()) return false;
    lines_read_ += count_lines(input_.window().substr(0, size));
    input_.consume(size);
  }
  return true;
}

}  // namespace dynmsg::detail

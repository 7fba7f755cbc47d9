#include <cmath>
#include <cstdint>
#include <utility>

#include <fmt/format.h>

#include <dynmsg/json_writer.hpp>
#include <dynmsg/result.hpp>

#include "runtime/base/utf8.hpp"
#include "runtime/base/wording.hpp"
#include "runtime/json/quoting.hpp"

namespace dynmsg {
namespace {

std::string with_invalid_bytes_escaped(std::string_view text) {
  std::string valid;
  while (!text.empty()) {
    const std::size_t size = detail::utf8_character_size(text);
    valid += size != 0 ? std::string(text.substr(0, size)) : detail::printable(text.substr(0, 1));
    text.remove_prefix(size != 0 ? size : 1);
  }
  return valid;
}

}  // namespace

void JsonWriter::break_line() {
  if (indent_ == 0) return;
  text_ += '\n';
  text_.append(indent_ * closers_.size(), ' ');
}

JsonWriter& JsonWriter::raw(std::string_view json) {
  if (!std::exchange(after_key_, false) && !closers_.empty()) {
    if (!is_empty_) text_ += ',';
    break_line();
  }
  is_empty_ = false;
  text_ += json;
  return *this;
}

JsonWriter& JsonWriter::begin(char opener, char closer) {
  raw({&opener, 1});
  closers_ += closer;
  is_empty_ = true;
  return *this;
}

JsonWriter& JsonWriter::end() {
  if (closers_.empty()) detail::raise({ErrorCode::invalid_argument, "no object or array is open"});
  const char closer = closers_.back();
  closers_.pop_back();
  if (!std::exchange(is_empty_, false)) break_line();
  text_ += closer;
  if (closers_.empty()) text_ += '\n';
  return *this;
}

JsonWriter& JsonWriter::key(std::string_view name) {
  value(name);
  text_ += indent_ == 0 ? ":" : ": ";
  after_key_ = true;
  return *this;
}

JsonWriter& JsonWriter::value(std::string_view text) {
  if (!detail::is_utf8(text)) return value(with_invalid_bytes_escaped(text));
  detail::OutputBuffer quoted(SIZE_MAX);
  detail::json::append_quoted(quoted, text);
  return raw(quoted.view());
}

JsonWriter& JsonWriter::value(double number) {
  return raw(std::isfinite(number) ? fmt::format("{}", number) : "null");
}

std::string JsonWriter::take() { return std::exchange(text_, {}); }

}  // namespace dynmsg

#include "io/json_writer.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include <dynmsg/diagnostics.hpp>

namespace dynmsg::cli {
namespace {

bool is_ascii(char byte) { return static_cast<unsigned char>(byte) < 0x80; }

void append_escaped(std::string& out, std::string_view text) {
  for (const char byte : text) {
    if (byte == '"' || byte == '\\') {
      out += {'\\', byte};
    } else if (byte == '\n') {
      out += "\\n";
    } else if (is_ascii(byte) && (byte < ' ' || byte == '\x7f')) {
      out += fmt::format("\\u{:04x}", static_cast<int>(byte));
    } else {
      out += byte;
    }
  }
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
  raw("\"");
  for (auto at = text.begin(); at != text.end();) {
    const auto ascii_end = std::find_if_not(at, text.end(), is_ascii);
    append_escaped(text_, {at, ascii_end});
    at = std::find_if(ascii_end, text.end(), is_ascii);
    append_escaped(text_, terminal_safe({ascii_end, at}));
  }
  text_ += '"';
  return *this;
}

JsonWriter& JsonWriter::value(double number) {
  return raw(std::isfinite(number) ? fmt::format("{}", number) : "null");
}

std::string JsonWriter::take() { return std::exchange(text_, {}); }

}  // namespace dynmsg::cli

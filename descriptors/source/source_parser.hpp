#pragma once

#include <string>
#include <string_view>

#include <google/protobuf/io/tokenizer.h>

#include "descriptors/input/input_file.hpp"

namespace dynmsg::detail {

/// Parses `.proto` source. Type names and options stay as written.
[[nodiscard]] InputFile parse_source(const std::string& name, std::string origin,
                                     std::string_view text);

/// Keeps the first error of one of protobuf's parsers.
class FirstError : public pb::io::ErrorCollector {
 public:
#if GOOGLE_PROTOBUF_VERSION >= 4022000
  void RecordError(int at_line, int at_column, absl::string_view text) override {
#else
  void AddError(int at_line, int at_column, const std::string& text) override {
#endif
    if (found) return;
    found = true;
    line = at_line;
    column = at_column;
    message = std::string(text);
  }

  /// The message in the style of our own: no capital, and no full stop.
  [[nodiscard]] std::string cause() const;

  bool found = false;
  int line = 0;
  int column = 0;
  std::string message;
};

}  // namespace dynmsg::detail

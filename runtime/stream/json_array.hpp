#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include <dynmsg/result.hpp>
#include <dynmsg/types.hpp>

#include "runtime/io/byte_source.hpp"

// Finding JSON values in a stream without parsing them, which is left to whoever knows their type.

namespace dynmsg::detail {

[[nodiscard]] constexpr bool is_json_space(char c) noexcept {
  return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

/// Finds the end of one JSON value, by its brackets and quotes, in text that comes in pieces.
class JsonValueScanner {
 public:
  /// How many bytes of the piece belong to the value. The first piece starts at the value.
  [[nodiscard]] std::size_t scan(std::string_view piece) noexcept;
  /// For a number or a word, only once the byte after it was seen.
  [[nodiscard]] bool is_complete() const noexcept { return state_ == State::complete; }
  /// Whether scanning stopped at a line break inside a string.
  [[nodiscard]] bool has_open_string() const noexcept { return state_ == State::open_string; }

 private:
  enum class State : std::uint8_t { start, word, nested, string, escape, complete, open_string };

  State state_ = State::start;
  std::uint64_t depth_ = 0;
};

/// The text without the byte-order mark and space around it, if what is left is one value.
[[nodiscard]] std::optional<std::string_view> single_json_value(std::string_view text);

/// Of the UTF-8 mark that the input starts with, or 0. UTF-16 and UTF-32 are errors that say so.
/// It consumes nothing.
[[nodiscard]] Result<std::size_t> byte_order_mark_size(InputBuffer& input);

/// The test of `RecordReader::detect_framing`, for input that is JSON. It consumes nothing.
[[nodiscard]] Result<bool> holds_array_of_records(InputBuffer& input,
                                                  const std::optional<MessageType>& type);

}  // namespace dynmsg::detail

#include "runtime/stream/grpc_web.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <string>

#include <fmt/format.h>

#include "runtime/base/characters.hpp"
#include "runtime/base/wording.hpp"
#include "runtime/json/base64.hpp"

namespace dynmsg::detail {
namespace {

constexpr std::string_view utf8_mark = "\xef\xbb\xbf";

constexpr auto grpc_status_names = std::to_array<std::string_view>({
    "OK",
    "CANCELLED",
    "UNKNOWN",
    "INVALID_ARGUMENT",
    "DEADLINE_EXCEEDED",
    "NOT_FOUND",
    "ALREADY_EXISTS",
    "PERMISSION_DENIED",
    "RESOURCE_EXHAUSTED",
    "FAILED_PRECONDITION",
    "ABORTED",
    "OUT_OF_RANGE",
    "UNIMPLEMENTED",
    "INTERNAL",
    "UNAVAILABLE",
    "DATA_LOSS",
    "UNAUTHENTICATED",
});

std::string_view without_outer_space(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

// A percent sign that starts no escape stays, as the protocol asks.
std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool is_escape = text[at] == '%' && at + 2 < text.size() &&
                           digit_value(text[at + 1]) < 16 && digit_value(text[at + 2]) < 16;
    if (is_escape) {
      decoded += static_cast<char>(16 * digit_value(text[at + 1]) + digit_value(text[at + 2]));
      at += 2;
    } else {
      decoded += text[at];
    }
  }
  return decoded;
}

Error damaged_trailer(std::string_view reason) {
  return {ErrorCode::malformed,
          fmt::format("the gRPC-Web trailer {}", reason),
          {},
          "the file may be damaged, or have another framing"};
}

class GrpcWebTextSource final : public ByteSource {
 public:
  explicit GrpcWebTextSource(InputBuffer& input) : input_(input) {
    if (input_.window().starts_with(utf8_mark)) input_.consume(utf8_mark.size());
  }

  Result<std::size_t> read(std::span<char> into, std::size_t /*needed*/) override {
    while (delivered_ == decoded_.size()) {
      if (fault_) return *fault_;
      decoded_.clear();
      delivered_ = 0;
      const auto more = input_.fill(1);
      if (!more) return more.error();
      if (!*more && digits_.empty()) return 0;
      if (*more) take_window();
      decode(*more ? digits_.size() / 4 * 4 : digits_.size());
    }
    const std::size_t count = decoded_.copy(into.data(), into.size(), delivered_);
    delivered_ += count;
    return count;
  }

 private:
  void take_window() {
    for (const char c : input_.window()) {
      if (c == '=') {
        decode(digits_.size());
      } else if (is_word_character(c) || c == '+' || c == '/' || c == '-') {
        digits_ += c;
      } else if (!is_space(c)) {
        fault_ = Error(ErrorCode::malformed,
                       fmt::format("{} at byte {} of the gRPC-Web text is not base64",
                                   quote(std::string_view(&c, 1)), input_.offset()));
      }
      if (fault_) return;
      input_.consume(1);
    }
  }

  void decode(std::size_t count) {
    // One digit alone is no byte, but what comes before it is sound.
    if (count % 4 == 1) {
      fault_ = Error(ErrorCode::truncated, "the gRPC-Web text ends in the middle of a byte");
      --count;
    }
    const std::size_t start = decoded_.size();
    decoded_.resize(start + json::most_decoded(count));
    const auto size =
        json::read_base64(std::string_view(digits_).substr(0, count), decoded_.data() + start);
    decoded_.resize(start + size.value_or(0));
    if (!size) fault_ = Error(ErrorCode::malformed, "the gRPC-Web text is not base64");
    digits_.erase(0, count);
  }

  InputBuffer& input_;
  std::string digits_;
  std::string decoded_;
  std::size_t delivered_ = 0;
  std::optional<Error> fault_;
};

}  // namespace

Result<void> check_grpc_trailer(std::string_view trailer) {
  std::string_view status = "0";
  std::string_view message;
  while (!trailer.empty()) {
    const std::size_t end = std::min(trailer.find('\n'), trailer.size() - 1);
    const std::string_view line = without_outer_space(trailer.substr(0, end + 1));
    trailer.remove_prefix(end + 1);
    if (line.empty()) continue;
    const std::size_t colon = line.find(':');
    std::string name(line.substr(0, colon));
    const auto is_printable = [](char c) { return c >= ' ' && c <= '~'; };
    if (colon == std::string_view::npos || !std::all_of(name.begin(), name.end(), is_printable)) {
      return damaged_trailer("is not a list of headers");
    }
    std::transform(name.begin(), name.end(), name.begin(), to_lower);
    if (name == "grpc-status") status = without_outer_space(line.substr(colon + 1));
    if (name == "grpc-message") message = without_outer_space(line.substr(colon + 1));
  }
  std::size_t code = 0;
  const auto [end, error] = std::from_chars(status.data(), status.data() + status.size(), code);
  if (error != std::errc() || end != status.data() + status.size()) {
    return damaged_trailer("has the status " + quote_excerpt(status));
  }
  if (code == 0) return {};
  std::string text = fmt::format("the call failed with gRPC status {}", code);
  if (code < grpc_status_names.size()) text += fmt::format(" ({})", grpc_status_names[code]);
  if (!message.empty()) text += ": " + percent_decoded(message);
  return Error(ErrorCode::truncated, text);
}

Result<bool> starts_as_grpc_web_text(InputBuffer& input) {
  constexpr std::size_t farthest = 256;
  for (std::size_t at = 0; at < farthest; ++at) {
    if (auto filled = input.fill(at + 1); !filled || !*filled) return filled;
    const std::string_view start = input.window().substr(0, at + 1);
    if (utf8_mark.starts_with(start) || is_space(start.back())) continue;
    // The first digit of the flags of a message, or of a trailer.
    return start.back() == 'A' || start.back() == 'g';
  }
  return false;
}

std::unique_ptr<ByteSource> decoding_grpc_web_text(InputBuffer& input) {
  return std::make_unique<GrpcWebTextSource>(input);
}

}  // namespace dynmsg::detail

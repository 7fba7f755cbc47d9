#pragma once

#include <isa-l/crc.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include <dynmsg/error.hpp>

#include "runtime/base/short_bytes.hpp"

// The layout of MCAP's own records: an opcode, a length of eight bytes, and fields.

namespace dynmsg::detail::mcap {

inline constexpr std::string_view magic = "\x89MCAP0\r\n";
inline constexpr std::size_t record_header_size = 9;
/// Before a message's data: its channel, sequence number, log time and publish time.
inline constexpr std::size_t message_header_size = 22;
inline constexpr std::size_t footer_size = 20;
/// No log is this long, and below it sums of sizes cannot overflow.
inline constexpr std::uint64_t endless = std::uint64_t{1} << 60;

enum class Opcode : std::uint8_t {
  invalid = 0x00,
  footer = 0x02,
  schema = 0x03,
  channel = 0x04,
  message = 0x05,
  chunk = 0x06,
  chunk_index = 0x08,
  statistics = 0x0b,
  data_end = 0x0f,
};

/// These two take a whole message header.
[[nodiscard]] inline std::uint16_t channel_of(std::string_view message) noexcept {
  return load<std::uint16_t>(message.data());
}
[[nodiscard]] inline std::uint64_t log_time_of(std::string_view message) noexcept {
  return load<std::uint64_t>(message.data() + 6);
}

/// The CRC-32 of the bytes that gave `crc`, followed by these.
[[nodiscard]] inline std::uint32_t extend_crc(std::uint32_t crc, std::string_view bytes) noexcept {
  if (bytes.empty()) return crc;
  return crc32_gzip_refl(crc, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
}

[[nodiscard]] inline Error damage(std::string message) {
  return {ErrorCode::malformed, std::move(message), {}, "the log is damaged"};
}

[[nodiscard]] inline Error log_cut_short(std::string_view where) {
  return {ErrorCode::truncated,
          std::string("the log ends ").append(where),
          {},
          "its writer may have crashed, or may still be at work"};
}

/// Takes fields off the front of some bytes. Past their end it gives zeros, and is not `ok`.
class Fields {
 public:
  explicit Fields(std::string_view bytes) noexcept : rest_(bytes) {}

  [[nodiscard]] bool ok() const noexcept { return ok_; }
  [[nodiscard]] std::string_view rest() const noexcept { return rest_; }

  std::string_view take(std::uint64_t size) noexcept {
    ok_ = ok_ && size <= rest_.size();
    if (!ok_) return rest_ = {};
    const std::string_view taken(rest_.data(), size);
    rest_.remove_prefix(size);
    return taken;
  }
  template <class Number>
  Number number() noexcept {
    const std::string_view bytes = take(sizeof(Number));
    return ok_ ? load<Number>(bytes.data()) : Number{};
  }
  /// A string, array or map, after its length in bytes.
  std::string_view sized() noexcept { return take(number<std::uint32_t>()); }
  std::pair<Opcode, std::string_view> record() noexcept {
    const auto opcode = number<Opcode>();
    return {opcode, take(number<std::uint64_t>())};
  }

 private:
  std::string_view rest_;
  bool ok_ = true;
};

}  // namespace dynmsg::detail::mcap

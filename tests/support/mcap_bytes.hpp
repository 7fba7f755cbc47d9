#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// MCAP's records by hand, without checksums, for logs that no writer would make.

namespace dynmsg::test::mcap_bytes {

inline const std::string magic = "\x89MCAP0\r\n";

inline std::string number(std::uint64_t value, int size) {
  std::string bytes;
  for (; size-- > 0; value >>= 8) bytes += static_cast<char>(value);
  return bytes;
}
inline std::string sized(std::string_view bytes, int size = 4) {
  return number(bytes.size(), size).append(bytes);
}
inline std::string record(char opcode, std::string_view content) {
  return opcode + sized(content, 8);
}

/// A schema, and a channel for it with the same id.
inline std::string channel(int id, std::string_view topic, std::string_view type,
                           std::string_view set) {
  const std::string encoding = sized("protobuf");
  return record(3, number(id, 2) + sized(type) + encoding + sized(set)) +
         record(4, number(id, 2) + number(id, 2) + sized(topic) + encoding + sized(""));
}
inline std::string message(int id, std::uint64_t log_time, std::string_view data) {
  return record(5, number(id, 6) + number(log_time, 8) + number(0, 8).append(data));
}
inline std::string chunk(std::size_t plain_size, std::string_view method, std::string_view packed) {
  return record(6, number(0, 16) + number(plain_size, 12) + sized(method) + sized(packed, 8));
}
inline std::string chunk_index(std::size_t offset, int id) {
  return record(8, number(0, 16) + number(offset, 16) + sized(number(id, 10)));
}
inline std::string log(const std::string& data, const std::string& summary = "") {
  const std::string start = magic + data + record(15, number(0, 4));
  return start + summary + record(2, number(summary.empty() ? 0 : start.size(), 20)) + magic;
}

}  // namespace dynmsg::test::mcap_bytes

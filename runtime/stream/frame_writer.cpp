#include "runtime/stream/frame_writer.hpp"

#include <cstdint>

#include "runtime/io/byte_order.hpp"
#include "runtime/json/base64.hpp"
#include "runtime/stream/frames.hpp"
#include "runtime/wire/reader.hpp"

namespace dynmsg::detail {

Result<FrameParts> FrameWriter::frame(std::string_view record) {
  header_.clear();
  rest_.clear();
  auto parts = parts_of(record);
  has_records_ = has_records_ || parts.has_value();
  return parts;
}

std::string_view FrameWriter::ending() const noexcept {
  if (framing_ != Framing::array) return {};
  return has_records_ ? "\n]\n" : "[]\n";
}

Result<FrameParts> FrameWriter::parts_of(std::string_view record) {
  switch (framing_) {
    case Framing::single:
      if (!has_records_) break;
      return Error(ErrorCode::unsupported, "single framing holds only one record", {},
                   "choose a framing for many, such as delimited or lines");
    case Framing::delimited: append_varint(header_, record.size()); break;
    case Framing::tfrecord:
      append_little_endian(header_, record.size(), tfrecord_length_size);
      append_little_endian(header_, masked_checksum(header_), checksum_size);
      append_little_endian(rest_, masked_checksum(record), checksum_size);
      break;
    case Framing::grpc:
    case Framing::be32:
      if (record.size() > UINT32_MAX) return record_too_large(record.size(), UINT32_MAX);
      append_big_endian(header_, record.size(),
                        framing_ == Framing::grpc ? grpc_header_size : be32_header_size);
      break;
    case Framing::mcap: return mcap_is_read_only();
    case Framing::lines: return as_line(record);
    case Framing::base64:
    case Framing::hex: return FrameParts{"", encoded(record), "\n"};
    case Framing::array:
      const auto value = format_ == Format::json ? single_json_value(record) : std::nullopt;
      if (value) return FrameParts{has_records_ ? ",\n" : "[\n", *value, ""};
      return Error(ErrorCode::unsupported, "an element of an array must be one JSON value", {},
                   "choose json, or another framing");
  }
  return FrameParts{header_, record, rest_};
}

Result<FrameParts> FrameWriter::as_line(std::string_view record) {
  if (!is_blank(record) && record.find('\n') == std::string_view::npos && !record.ends_with('\r')) {
    return FrameParts{"", record, "\n"};
  }
  const auto value = format_ == Format::json ? single_json_value(record) : std::nullopt;
  if (!value) {
    return Error(ErrorCode::unsupported,
                 "a record that is blank or has a line break cannot be written as a line", {},
                 "give its type, so that it is printed anew on one line");
  }
  // No string holds a line break, so each one, with the space after it, means a space.
  bool after_break = false;
  for (const char c : *value) {
    const bool starts_break = !after_break && (c == '\n' || c == '\r');
    after_break = starts_break || (after_break && is_json_space(c));
    if (starts_break) rest_ += ' ';
    if (!after_break) rest_ += c;
  }
  return FrameParts{"", rest_, "\n"};
}

std::string_view FrameWriter::encoded(std::string_view record) {
  if (record.empty()) return empty_record_line;
  if (framing_ == Framing::base64) {
    rest_.resize(json::base64_size(record.size()));
    json::write_base64(rest_.data(), record);
    return rest_;
  }
  constexpr std::string_view digits = "0123456789abcdef";
  for (const char byte : record) {
    rest_ += digits[static_cast<std::uint8_t>(byte) >> 4];
    rest_ += digits[byte & 0xf];
  }
  return rest_;
}

}  // namespace dynmsg::detail

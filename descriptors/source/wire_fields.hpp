#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include <dynmsg/wire.hpp>

// As much of the wire format as descriptors need. They are read before there are tables to run the
// engine on.

namespace dynmsg::detail {

/// Thrown at bytes that break the wire format.
struct DamagedBytes {
  const char* at;
  std::string_view cause;
  bool is_truncation = false;
};

/// Steps through the fields of one message. Throws `DamagedBytes`.
class FieldScanner {
 public:
  explicit FieldScanner(std::string_view bytes) noexcept
      : at_(bytes.data()), end_(bytes.data() + bytes.size()) {}

  /// Moves to the next field; false at the end.
  [[gnu::always_inline]] bool next() {
    if (at_ == end_) return false;
    start_ = at_;
    // Nearly all fields have a tag of one byte, and one for their value or length.
    if (end_ - at_ < 2 || at_[0] < 8 || ((at_[0] | at_[1]) & 0x80) != 0 || (at_[0] & 5) != 0) {
      read_any();
      return true;
    }
    tag_ = static_cast<unsigned char>(at_[0]);
    bits_ = static_cast<unsigned char>(at_[1]);
    at_ += 2;
    if (is_delimited()) bytes_ = take(bits_);
    return true;
  }

  [[nodiscard]] int number() const noexcept { return static_cast<int>(tag_ >> 3); }
  [[nodiscard]] WireType wire_type() const noexcept { return static_cast<WireType>(tag_ & 7); }
  [[nodiscard]] bool is_varint() const noexcept { return wire_type() == WireType::varint; }
  [[nodiscard]] bool is_delimited() const noexcept {
    return wire_type() == WireType::length_delimited;
  }
  [[nodiscard]] std::uint64_t varint() const noexcept { return bits_; }
  /// The content of a length-delimited field or a group.
  [[nodiscard]] std::string_view bytes() const noexcept { return bytes_; }
  /// The whole field, with its tag.
  [[nodiscard]] std::string_view whole() const noexcept { return {start_, at_}; }

  /// Calls `take` with each number of a repeated field, packed or not.
  template <class Take>
  void each_int32(const Take& take) const {
    if (is_varint()) take(static_cast<std::int32_t>(bits_));
    if (!is_delimited()) return;
    for (FieldScanner packed(bytes_); packed.at_ != packed.end_;) {
      packed.start_ = packed.at_;
      take(static_cast<std::int32_t>(packed.read_varint()));
    }
  }

 private:
  std::uint64_t read_varint() {
    if (at_ != end_ && static_cast<unsigned char>(*at_) < 0x80) {
      return static_cast<unsigned char>(*at_++);
    }
    return read_long_varint();
  }
  std::string_view take(std::uint64_t size) {
    if (size > static_cast<std::uint64_t>(end_ - at_)) {
      throw DamagedBytes{start_, "a field runs past the end of its message", true};
    }
    at_ += size;
    return {at_ - size, at_};
  }
  std::uint64_t read_long_varint();
  void read_any();
  void read_other();

  const char* at_;
  const char* end_;
  const char* start_ = nullptr;
  std::uint32_t tag_ = 0;
  std::uint64_t bits_ = 0;
  std::string_view bytes_;
};

/// Appends fields to a string.
class FieldWriter {
 public:
  explicit FieldWriter(std::string& out) noexcept : out_(out) {}

  void raw(std::string_view bytes) { out_ += bytes; }
  void raw_varint(std::uint64_t value) {
    for (; value >= 0x80; value >>= 7) out_ += static_cast<char>(value | 0x80);
    out_ += static_cast<char>(value);
  }
  void tag(int number, WireType type) {
    raw_varint((static_cast<std::uint64_t>(number) << 3) | static_cast<unsigned>(type));
  }
  void end_group(int number) { raw_varint((static_cast<std::uint64_t>(number) << 3) | 4); }
  void varint(int number, std::int64_t value) {
    tag(number, WireType::varint);
    raw_varint(static_cast<std::uint64_t>(value));
  }
  void delimited(int number, std::string_view bytes) {
    tag(number, WireType::length_delimited);
    raw_varint(bytes.size());
    out_ += bytes;
  }
  /// A length-delimited field of whatever `write` appends.
  template <class Write>
  void nested(int number, const Write& write) {
    tag(number, WireType::length_delimited);
    out_ += '\0';
    const std::size_t start = out_.size();
    write();
    if (const std::size_t size = out_.size() - start; size < 0x80) {
      out_[start - 1] = static_cast<char>(size);
    } else {
      std::string length;
      FieldWriter(length).raw_varint(size);
      out_.replace(start - 1, 1, length);
    }
  }

 private:
  std::string& out_;
};

}  // namespace dynmsg::detail

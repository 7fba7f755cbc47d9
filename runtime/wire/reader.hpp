#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <dynmsg/result.hpp>
#include <dynmsg/wire.hpp>

#include "runtime/base/limits.hpp"

namespace dynmsg::detail {

inline constexpr std::uint32_t end_group_type = 4;

/// One field and where it stands.
struct WireField : UnknownField {
  std::size_t offset = 0;        ///< Of the tag.
  std::size_t value_offset = 0;  ///< Of the number, or of `bytes`.
  std::size_t end = 0;           ///< Just after the field.
  bool ends_group = false;       ///< Only from `next_flat`: this is the end tag of group `number`.
};

/// Reads wire format without a type, one careful field at a time. It accepts what the parser
/// accepts, never reads outside its bytes, and gives each error a byte offset.
class WireReader {
 public:
  /// Offsets count from `base` at the first byte.
  explicit WireReader(std::string_view bytes, std::size_t base = 0) noexcept
      : bytes_(bytes), base_(base) {}

  [[nodiscard]] bool done() const noexcept { return at_ == bytes_.size(); }
  [[nodiscard]] std::size_t offset() const noexcept { return base_ + at_; }

  /// The next field, a group with all that it holds. Groups may nest `max_depth` deep.
  [[nodiscard]] Result<WireField> next(std::size_t max_depth = depth_ceiling);
  /// The next field, where a group's start and end tags are fields of their own.
  /// `noun` is what an error calls a length-delimited value.
  [[nodiscard]] Result<WireField> next_flat(std::string_view noun = "value");
  /// The next tag alone, for callers that want the field's number when its value is faulty.
  [[nodiscard]] Result<WireField> tag();
  /// All the bytes that are left.
  std::string_view take_rest() noexcept { return bytes_.substr(std::exchange(at_, bytes_.size())); }
  /// A bare varint, as in a packed list.
  [[nodiscard]] Result<std::uint64_t> varint(std::size_t max_bytes = 10,
                                             std::string_view noun = "varint");

 private:
  [[nodiscard]] Result<void> value(WireField& field, std::string_view noun);
  [[nodiscard]] Result<std::string_view> take(std::uint64_t size, const WireField& field,
                                              std::string_view noun);

  std::string_view bytes_;
  std::size_t base_;
  std::size_t at_ = 0;
};

/// The offset of the first group that is more than `levels` deep, if one comes before any damage.
[[nodiscard]] std::optional<std::size_t> group_deeper_than(std::size_t levels,
                                                           std::string_view bytes);

/// Appends the shortest encoding.
void append_varint(std::string& out, std::uint64_t value);
/// Appends the field with shortest tag, length and varint; `bytes` are copied as they are.
void append_field(std::string& out, const UnknownField& field);

}  // namespace dynmsg::detail

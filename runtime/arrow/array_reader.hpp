#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include <dynmsg/arrow_abi.h>

#include "runtime/arrow/array_type.hpp"

namespace dynmsg::detail::arrow {

/// Reads the arrays of one Arrow type, and sees through dictionaries and run-end encoding.
///
/// `locate` turns an index into a position in the buffers, and the other reads take that position.
/// The C interface does not tell the sizes of buffers, so those are trusted. Indexes into other
/// arrays are checked, and a bad one throws `Exception`.
class ArrayReader {
 public:
  static constexpr std::size_t null = SIZE_MAX;

  /// Elements of a list, as indexes of its child.
  struct Range {
    std::size_t first;
    std::size_t size;
  };

  /// The schema must outlive the reader.
  explicit ArrayReader(const ArrowSchema& schema, std::size_t level = 0);

  /// Reads this array from now on. Its type must be supported, at every level.
  void bind(const ArrowArray& array);

  [[nodiscard]] const ArrayType& type() const noexcept { return type_; }
  [[nodiscard]] std::string_view name() const noexcept { return name_; }
  [[nodiscard]] std::string_view format() const noexcept { return format_; }
  [[nodiscard]] std::span<const ArrayReader> children() const noexcept { return children_; }
  [[nodiscard]] std::size_t length() const noexcept { return length_; }
  /// Of a struct, the children that may hold more than nulls and empty lists. A position of the
  /// struct is an index of theirs.
  [[nodiscard]] std::span<const std::size_t> filled_children() const noexcept { return filled_; }
  /// Whether every index has a value, at the position after the one before.
  [[nodiscard]] bool is_dense() const noexcept { return is_direct_ && validity_ == nullptr; }

  /// Gives `null` for a null.
  [[nodiscard]] std::size_t locate(std::size_t index) const {
    if (!is_direct_) [[unlikely]] {
      return locate_indirect(index);
    }
    return locate_value(index);
  }

  [[nodiscard]] bool flag(std::size_t at) const noexcept { return bit(values_, at); }
  /// The bytes of a value of fixed width.
  [[nodiscard]] const char* address(std::size_t at) const noexcept {
    return values_ + at * type_.width;
  }
  /// A number or time of up to 64 bits, sign-extended unless it is unsigned or a float.
  [[nodiscard]] std::uint64_t bits(std::size_t at) const noexcept {
    switch (type_.width) {
      case 8: return load<std::uint64_t>(values_, at);
      case 4: return widened<std::int32_t, std::uint32_t>(at);
      case 2: return widened<std::int16_t, std::uint16_t>(at);
      default: return widened<std::int8_t, std::uint8_t>(at);
    }
  }
  [[nodiscard]] std::string_view text(std::size_t at) const {
    if (type_.extent != Extent::offsets) return other_text(at);
    const std::size_t first = offset_in(values_, at);
    const std::size_t end = offset_in(values_, at + 1);
    if (end < first) refuse("its offsets descend");
    return {more_ + first, end - first};
  }
  [[nodiscard]] Range range(std::size_t at) const {
    Range range{at * type_.width, type_.width};
    if (type_.extent != Extent::fixed) {
      range.first = offset_in(values_, at);
      range.size = type_.extent == Extent::views ? offset_in(more_, at)
                                                 : offset_in(values_, at + 1) - range.first;
    }
    const std::size_t length = children_[0].length_;
    if (range.size != 0 && (range.size > length || range.first > length - range.size)) {
      refuse("a list runs past its elements");
    }
    return range;
  }

  template <class T>
  [[nodiscard]] static T load(const char* buffer, std::size_t at) noexcept {
    T value;
    std::memcpy(&value, buffer + at * sizeof(T), sizeof(T));
    return value;
  }

 private:
  ArrayReader(ArrayType type, std::string_view name) : type_(type), name_(name) {}

  [[nodiscard]] static bool bit(const char* bitmap, std::size_t at) noexcept {
    return (load<std::uint8_t>(bitmap, at / 8) >> (at % 8) & 1) != 0;
  }
  template <class Signed, class Unsigned>
  [[nodiscard]] std::uint64_t widened(std::size_t at) const noexcept {
    if (type_.content == Content::unsigned_integer || type_.content == Content::floating) {
      return load<Unsigned>(values_, at);
    }
    return static_cast<std::uint64_t>(load<Signed>(values_, at));
  }
  [[nodiscard]] std::size_t offset_in(const char* buffer, std::size_t at) const noexcept {
    return static_cast<std::size_t>(type_.width == 4 ? load<std::int32_t>(buffer, at)
                                                     : load<std::int64_t>(buffer, at));
  }
  [[nodiscard]] std::size_t locate_value(std::size_t index) const noexcept {
    const std::size_t at = index + offset_;
    return validity_ == nullptr || bit(validity_, at) ? at : null;
  }
  [[nodiscard]] std::size_t locate_indirect(std::size_t index) const;
  [[nodiscard]] std::string_view other_text(std::size_t at) const;
  void bind_values(const ArrowArray& array);
  [[noreturn]] void refuse(std::string_view fault) const;

  /// One step from an index to that of a value: a dictionary's indexes, or the ends of runs.
  struct Lookup {
    std::unique_ptr<ArrayReader> numbers;
    bool is_runs;
    std::size_t offset = 0;       // Of the run-end array.
    std::size_t value_count = 0;  // What the step leads into.
  };

  ArrayType type_;
  bool is_direct_ = true;  // Without lookups, and not of the null type.
  bool is_blank_ = false;
  const char* validity_ = nullptr;  // Null if nothing is null.
  const char* values_ = nullptr;    // Or offsets, or views.
  const char* more_ = nullptr;      // The text, or the sizes of a list view.
  std::size_t offset_ = 0;
  std::size_t length_ = 0;
  std::vector<ArrayReader> children_;
  std::vector<std::size_t> filled_;
  std::vector<Lookup> lookups_;
  std::span<const void* const> view_buffers_;  // The last has the sizes of the others.
  std::string_view name_;
  std::string_view format_;
};

}  // namespace dynmsg::detail::arrow

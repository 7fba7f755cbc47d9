#include "runtime/arrow/array_reader.hpp"

#include <string>

#include <fmt/format.h>

#include <dynmsg/result.hpp>

#include "runtime/base/limits.hpp"
#include "runtime/base/wording.hpp"

namespace dynmsg::detail::arrow {
namespace {

/// Columns are planned and read by recursion. This leaves room for 100 levels of messages in maps.
constexpr std::size_t max_array_levels = 320;

}  // namespace

ArrayReader::ArrayReader(const ArrowSchema& schema, std::size_t level)
    : name_(schema.name != nullptr ? schema.name : "") {
  if (level > max_array_levels) raise(too_deep(max_array_levels));
  const ArrowSchema* values = &schema;
  for (;;) {
    const bool is_runs = values->format == std::string_view("+r") && values->n_children == 2;
    if (!is_runs && values->dictionary == nullptr) break;
    const ArrayType numbers = ArrayType::of((is_runs ? values->children[0] : values)->format);
    if (!numbers.is_integer()) refuse("its indexes are not integers");
    lookups_.push_back({std::make_unique<ArrayReader>(ArrayReader(numbers, name_)), is_runs});
    values = is_runs ? values->children[1] : values->dictionary;
  }
  format_ = values->format;
  type_ = ArrayType::of(format_);
  is_direct_ = lookups_.empty() && type_.content != Content::null;
  if (type_.content == Content::list && values->n_children != 1) refuse("it lacks its elements");
  if (type_.content != Content::list && type_.content != Content::structure) return;
  for (std::int64_t i = 0; i < values->n_children; ++i) {
    children_.emplace_back(*values->children[i], level + 1);
  }
}

void ArrayReader::bind(const ArrowArray& array) {
  const ArrowArray* values = &array;
  for (Lookup& lookup : lookups_) {
    if (lookup.is_runs ? values->n_children != 2 : values->dictionary == nullptr) {
      refuse("it is not encoded as its schema says");
    }
    lookup.numbers->bind_values(lookup.is_runs ? *values->children[0] : *values);
    lookup.offset = static_cast<std::size_t>(values->offset);
    values = lookup.is_runs ? values->children[1] : values->dictionary;
    lookup.value_count = static_cast<std::size_t>(values->length);
  }
  bind_values(*values);
  length_ = static_cast<std::size_t>(array.length);
}

void ArrayReader::bind_values(const ArrowArray& array) {
  const std::int64_t needed = type_.buffer_count();
  if (array.length < 0 || array.offset < 0 || array.n_buffers < needed ||
      array.n_children != std::ssize(children_)) {
    refuse("it is not laid out as its schema says");
  }
  const auto buffer = [&](std::int64_t index) {
    return index < needed ? static_cast<const char*>(array.buffers[index]) : nullptr;
  };
  validity_ = array.null_count != 0 ? buffer(0) : nullptr;
  values_ = buffer(1);
  more_ = buffer(2);
  offset_ = static_cast<std::size_t>(array.offset);
  length_ = static_cast<std::size_t>(array.length);
  if (type_.is_text() && type_.extent == Extent::views) {
    view_buffers_ = {array.buffers + 2, static_cast<std::size_t>(array.n_buffers - 2)};
  }

  filled_.clear();
  for (std::size_t i = 0; i < children_.size(); ++i) {
    ArrayReader& child = children_[i];
    child.bind(*array.children[i]);
    if (type_.content != Content::structure) continue;
    if (length_ != 0 && child.length_ < offset_ + length_) refuse("a field has too few rows");
    if (!child.is_blank_) filled_.push_back(i);
  }
  is_blank_ = type_.content == Content::null || array.null_count == array.length ||
              (type_.content == Content::list && children_[0].length_ == 0);
}

std::size_t ArrayReader::locate_indirect(std::size_t index) const {
  if (type_.content == Content::null) return null;
  for (const Lookup& lookup : lookups_) {
    const ArrayReader& numbers = *lookup.numbers;
    if (lookup.is_runs) {
      // The first run that ends after the index.
      std::size_t low = 0;
      for (std::size_t high = numbers.length_; low < high;) {
        const std::size_t middle = low + (high - low) / 2;
        if (numbers.bits(middle + numbers.offset_) > index + lookup.offset) {
          high = middle;
        } else {
          low = middle + 1;
        }
      }
      index = low;
    } else {
      const std::size_t at = numbers.locate_value(index);
      if (at == null) return null;
      index = numbers.bits(at);
    }
    if (index >= lookup.value_count) refuse("an index is past its values");
  }
  return locate_value(index);
}

std::string_view ArrayReader::other_text(std::size_t at) const {
  const char* const view = address(at);
  if (type_.extent == Extent::fixed) return {view, type_.width};
  // A view has the size, and then the text if that fits, or else a prefix, a buffer and an offset.
  const std::size_t size = load<std::uint32_t>(view, 0);
  if (size <= 12) return {view + 4, size};
  const std::size_t buffer = load<std::uint32_t>(view, 2);
  const std::size_t first = load<std::uint32_t>(view, 3);
  const auto* const sizes = static_cast<const char*>(view_buffers_.back());
  if (buffer + 1 >= view_buffers_.size() || first + size > load<std::uint64_t>(sizes, buffer)) {
    refuse("a view runs past its buffer");
  }
  return {static_cast<const char*>(view_buffers_[buffer]) + first, size};
}

void ArrayReader::refuse(std::string_view fault) const {
  raise({ErrorCode::malformed,
         fmt::format("the Arrow array {} is damaged: {}", quote_excerpt(name_), fault)});
}

}  // namespace dynmsg::detail::arrow

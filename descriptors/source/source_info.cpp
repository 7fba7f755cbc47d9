#include "descriptors/source/source_info.hpp"

#include "descriptors/source/wire_fields.hpp"

namespace dynmsg::detail {
namespace {

enum LocationField : std::uint8_t {
  location_path = 1,
  location_span = 2,
  location_leading = 3,
  location_trailing = 4,
  location_detached = 6,
};

}  // namespace

SourceLocations::Extent SourceLocations::extent_from(std::size_t start) const noexcept {
  return {static_cast<std::uint32_t>(start),
          static_cast<std::uint32_t>(serialized_.size() - start)};
}

void SourceLocations::set_comments(Id location, std::string_view leading, std::string_view trailing,
                                   std::span<const std::string> detached) {
  const std::size_t start = serialized_.size();
  FieldWriter out(serialized_);
  if (!leading.empty()) out.delimited(location_leading, leading);
  if (!trailing.empty()) out.delimited(location_trailing, trailing);
  for (const std::string& comment : detached) out.delimited(location_detached, comment);
  locations_[location].comments = extent_from(start);
}

void SourceLocations::set_steps(Id location, std::span<const int> steps) {
  const std::size_t start = serialized_.size();
  for (const int step : steps) FieldWriter(serialized_).raw_varint(static_cast<unsigned>(step));
  locations_[location].steps = {no_step, no_step};
  locations_[location].other_steps = extent_from(start);
}

std::string SourceLocations::serialize() const {
  std::string bytes;
  bytes.reserve(serialized_.size() + 24 * locations_.size());
  FieldWriter out(bytes);
  const auto part = [&](Extent extent) {
    return std::string_view(serialized_.data() + extent.start, extent.size);
  };
  const auto write_path = [&](const auto& self, const Location& location) -> void {
    if (location.parent != 0) self(self, locations_[location.parent]);
    for (const int step : location.steps) {
      if (step != no_step) out.raw_varint(static_cast<unsigned>(step));
    }
    if (location.other_steps.size != 0) out.raw(part(location.other_steps));
  };
  for (const Location& location : locations_) {
    out.nested(1, [&] {
      if (&location != locations_.data()) {
        out.nested(location_path, [&] { write_path(write_path, location); });
      }
      out.nested(location_span, [&] {
        const auto [line, column, end_line, end_column] = location.span;
        out.raw_varint(static_cast<unsigned>(line));
        out.raw_varint(static_cast<unsigned>(column));
        if (end_line != line) out.raw_varint(static_cast<unsigned>(end_line));
        out.raw_varint(static_cast<unsigned>(end_column));
      });
      if (location.comments.size != 0) out.raw(part(location.comments));
    });
  }
  return bytes;
}

void SourceLocation::read(std::string_view bytes) {
  path.clear();
  span.clear();
  comments = {};
  for (FieldScanner field(bytes); field.next();) {
    if (field.number() == location_path || field.number() == location_span) {
      std::vector<int>& list = field.number() == location_path ? path : span;
      field.each_int32([&](int value) { list.push_back(value); });
    } else if (field.is_delimited() && field.number() == location_leading) {
      comments.leading_comments = field.bytes();
    } else if (field.is_delimited() && field.number() == location_trailing) {
      comments.trailing_comments = field.bytes();
    }
  }
}

}  // namespace dynmsg::detail

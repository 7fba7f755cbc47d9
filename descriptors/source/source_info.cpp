#include "descriptors/source/source_info.hpp"

#include <algorithm>

#include "descriptors/source/parse_source.hpp"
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

/// A path has two steps for each level of nesting, and one for each part of an option's name.
constexpr std::size_t max_path_bytes = std::size_t{5} * (2 * max_source_nesting + 64);

char* put_varint(std::size_t value, char* at) {
  for (; value >= 0x80; value >>= 7) *at++ = static_cast<char>(value | 0x80);
  *at = static_cast<char>(value);
  return at + 1;
}

/// Writes a length-delimited field's tag and length so that they end at `end`. Returns their start.
char* put_header_before(int number, std::size_t size, char* end) {
  std::array<char, 11> header{static_cast<char>((number << 3) | 2)};
  char* header_end = put_varint(size, &header[1]);
  while (header_end != header.data()) *--end = *--header_end;
  return end;
}

}  // namespace

SourceLocations::Extra& SourceLocations::extra_of(Id location) {
  std::uint32_t& position = locations_[location].extra;
  if (position == 0) {
    extras_.emplace_back();
    position = static_cast<std::uint32_t>(extras_.size());
  }
  return extras_[position - 1];
}

Annotations SourceLocations::set_comments(Id location, std::string_view leading,
                                          std::string_view trailing,
                                          std::span<const std::string> detached,
                                          SchemaMemory& memory) {
  if (leading.empty() && trailing.empty() && detached.empty()) return {};
  buffer_.clear();
  FieldWriter out(buffer_);
  if (!leading.empty()) out.delimited(location_leading, leading);
  const std::size_t leading_end = buffer_.size();
  if (!trailing.empty()) out.delimited(location_trailing, trailing);
  const std::size_t trailing_end = buffer_.size();
  for (const std::string& comment : detached) out.delimited(location_detached, comment);
  const std::string_view kept = extra_of(location).comments = memory.keep(buffer_);
  return {kept.substr(leading_end - leading.size(), leading.size()),
          kept.substr(trailing_end - trailing.size(), trailing.size())};
}

void SourceLocations::set_steps(Id location, std::span<const int> steps, SchemaMemory& memory) {
  std::array<int, 2>& own = locations_[location].steps;
  if (steps.size() <= own.size()) {
    own = {steps[0], steps.size() > 1 ? steps[1] : no_step};
    return;
  }
  buffer_.clear();
  for (const int step : steps) FieldWriter(buffer_).raw_varint(static_cast<unsigned>(step));
  own = {no_step, no_step};
  extra_of(location).steps = memory.keep(buffer_);
}

char* SourceLocations::write_path(const Location& location, char* at) const {
  if (location.parent != 0) at = write_path(locations_[location.parent], at);
  for (const int step : location.steps) {
    if (step != no_step) at = put_varint(static_cast<unsigned>(step), at);
  }
  if (location.steps[0] != no_step || location.extra == 0) return at;
  const std::string_view steps = extras_[location.extra - 1].steps;
  return std::copy(steps.begin(), steps.end(), at);
}

// Locations are most of a descriptor, so each is put together on the stack and appended at once.
void SourceLocations::serialize(std::string& out) const {
  constexpr std::size_t room_for_headers = 32;
  std::array<char, max_path_bytes + 2 * room_for_headers> buffer;
  for (const Location& location : locations_) {
    char* start = &buffer[room_for_headers];
    char* end = write_path(location, start);
    if (end != start) start = put_header_before(location_path, end - start, start);
    const auto [line, column, end_line, end_column] = location.span;
    char* const span = end + 2;
    end = put_varint(static_cast<unsigned>(column), put_varint(static_cast<unsigned>(line), span));
    if (end_line != line) end = put_varint(static_cast<unsigned>(end_line), end);
    end = put_varint(static_cast<unsigned>(end_column), end);
    put_header_before(location_span, end - span, span);
    const std::string_view comments =
        location.extra != 0 ? extras_[location.extra - 1].comments : std::string_view();
    start = put_header_before(1, static_cast<std::size_t>(end - start) + comments.size(), start);
    out.append(start, static_cast<std::size_t>(end - start));
    if (!comments.empty()) out += comments;
  }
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

#include "descriptors/input/site.hpp"

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>

#include "descriptors/source/wire_fields.hpp"

namespace dynmsg::detail {
namespace {

struct LineAndColumn {
  int line;
  int column;
};

/// The start of the element, or else of the nearest one that encloses it.
std::optional<LineAndColumn> locate(std::string_view source_info, const std::vector<int>& path) {
  std::optional<LineAndColumn> best;
  std::size_t best_size = 0;
  SourceLocation location;
  for (FieldScanner field(source_info); field.next();) {
    if (field.number() != 1 || !field.is_delimited()) continue;
    location.read(field.bytes());
    const std::vector<int>& steps = location.path;
    if (location.span.size() < 2 || location.span[0] < 0 || location.span[1] < 0) continue;
    if (steps.size() > best_size && steps.size() <= path.size() &&
        std::equal(steps.begin(), steps.end(), path.begin())) {
      best = {location.span[0], location.span[1]};
      best_size = steps.size();
    }
  }
  return best;
}

std::size_t offset_of(std::string_view text, LineAndColumn place) {
  std::size_t at = 0;
  for (int passed = 0; passed < place.line && at < text.size(); ++at) passed += text[at] == '\n';
  for (int passed = 0; passed < place.column && at < text.size() && text[at] != '\n'; ++at) {
    passed += text[at] == '\t' ? 8 - passed % 8 : 1;
  }
  return at;
}

}  // namespace

std::string Site::full_name() const {
  if (parent == nullptr) return {};
  return is_present(name) ? join_names(scope(), name) : parent->full_name();
}

std::string Site::scope() const {
  if (parent == nullptr) return std::string(file->proto.package);
  if (is_sibling || !is_present(name) || parent->parent == nullptr) return parent->scope();
  return parent->full_name();
}

std::vector<int> Site::path() const {
  if (parent == nullptr) return {};
  std::vector<int> steps = parent->path();
  steps.push_back(number);
  if (index >= 0) steps.push_back(index);
  return steps;
}

SchemaError Site::error(std::string message, std::string hint, ErrorCode code) const {
  Place place{.file = file->label(), .path = full_name()};
  if (place.path.size() > max_full_name_size) place.path.clear();
  const Error unplaced(code, std::move(message), place, std::move(hint));
  std::string own_info;
  file->locations.serialize(own_info);
  const auto start = locate(file->is_source() ? own_info : file->proto.source_info, path());
  if (!start) return {unplaced};
  if (file->is_source()) return file->error_at(offset_of(file->source, *start), unplaced);
  place.line = static_cast<std::uint64_t>(start->line) + 1;
  place.column = static_cast<std::uint64_t>(start->column) + 1;
  return {unplaced.with_place(std::move(place))};
}

void Site::fail(std::string message, std::string hint, ErrorCode code) const {
  throw SchemaFailure{{error(std::move(message), std::move(hint), code)}};
}

void Site::fail_at(const char* text, std::string message, std::string hint, ErrorCode code) const {
  const std::string_view source = file->source;
  if (std::less()(text, source.data()) || std::less()(source.data() + source.size(), text)) {
    fail(std::move(message), std::move(hint), code);
  }
  throw SchemaFailure{
      {file->error_at(static_cast<std::size_t>(text - source.data()),
                      {code, std::move(message), {.path = full_name()}, std::move(hint)})}};
}

}  // namespace dynmsg::detail

#include "descriptors/input/input_file.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "descriptors/input/set_reader.hpp"
#include "runtime/base/text_input.hpp"
#include "runtime/base/wording.hpp"

namespace dynmsg::detail {
namespace {

constexpr std::size_t max_source_size = std::size_t{1} << 28;

void make_newlines_plain(std::string& text) {
  std::size_t size = text.find('\r');
  if (size == std::string::npos) return;
  for (std::size_t at = size; at < text.size(); ++at) {
    if (text[at] != '\r' || text[at + 1] != '\n') text[size++] = text[at] == '\r' ? '\n' : text[at];
  }
  text.resize(size);
}

/// The line around a byte, and under it a caret.
std::string excerpt_at(std::string_view text, std::size_t position, std::uint64_t line) {
  constexpr std::size_t reach = 60;
  const auto shown = [](std::string_view part) {
    std::string spaced(part);
    std::replace(spaced.begin(), spaced.end(), '\t', ' ');
    return printable(spaced);
  };
  const auto continues = [](char byte) { return (byte & 0xc0) == 0x80; };
  std::string_view before = text.substr(0, position);
  before = before.substr(before.rfind('\n') + 1);
  std::string_view after = text.substr(position);
  after = after.substr(0, after.find('\n'));
  std::size_t start = before.size() > reach + reach / 2 ? before.size() - reach : 0;
  while (start > 0 && start < before.size() && continues(before[start])) ++start;
  std::size_t end = std::min(after.size(), 2 * reach - (before.size() - start));
  while (end > 0 && end < after.size() && continues(after[end])) --end;

  const std::string left = (start > 0 ? "..." : "") + shown(before.substr(start));
  const auto width = std::ssize(left) - std::count_if(left.begin(), left.end(), continues);
  const std::string number = std::to_string(line);
  return fmt::format("  {} | {}{}{}\n  {:{}} | {:{}}^", number, left, shown(after.substr(0, end)),
                     end < after.size() ? "..." : "", "", number.size(), "", width);
}

}  // namespace

FileProto& InputFile::body() {
  if (!has_body) read_body(*this);
  has_body = true;
  return proto;
}

void InputFile::drop_body() {
  proto.messages = std::vector<MessageProto>();
  proto.enums = std::vector<EnumProto>();
  proto.services = std::vector<ServiceProto>();
  proto.extensions = std::vector<FieldProto>();
  proto.source_info = {};
  locations = {};
  if (is_source()) source = "";
  source_owner.reset();
  has_body = false;
}

std::string InputFile::label() const {
  if (origin.empty()) return std::string(proto.name);
  return is_source() ? origin : fmt::format("{} in {}", proto.name, origin);
}

SchemaError InputFile::error_at(std::size_t position, const Error& error) const {
  Place place = place_in_text(source, position);
  place.file = label();
  place.path = error.place().path;
  return {error.with_place(place), excerpt_at(source, position, *place.line)};
}

InputFile source_file(std::string_view name, std::string origin, std::string text) {
  InputFile file;
  file.origin = std::move(origin);
  const std::string label = file.origin.empty() ? std::string(name) : file.origin;
  if (text.size() > max_source_size) {
    fail_load({ErrorCode::limit_exceeded, "the source is larger than 256 MiB", {.file = label}});
  }
  const Result<std::string_view> content = without_byte_order_mark(text);
  if (!content) fail_load(content.error().with_file(label));
  text.erase(0, text.size() - content->size());
  make_newlines_plain(text);
  file.source_owner = std::make_unique<const std::string>(std::move(text));
  file.source = *file.source_owner;

  ParsedSource parsed = parse_source(file.source, *file.memory, true);
  file.proto = std::move(parsed.proto);
  file.locations = std::move(parsed.locations);
  file.rename(name);
  // Other files still look at it when the source is gone.
  if (is_present(file.proto.package)) file.proto.package = file.memory->keep(file.proto.package);
  if (parsed.errors.empty()) return file;
  SchemaFailure failure;
  for (const SyntaxError& error : parsed.errors) {
    const ErrorCode code = error.is_limit ? ErrorCode::limit_exceeded : ErrorCode::invalid_schema;
    failure.errors.push_back(file.error_at(static_cast<std::size_t>(error.at - file.source.data()),
                                           {code, error.message, {}, error.hint}));
  }
  throw std::move(failure);
}

std::string join_names(std::string_view scope, std::string_view name) {
  std::string joined;
  joined.reserve(scope.size() + 1 + name.size());
  joined += scope;
  if (!joined.empty()) joined += '.';
  joined += name;
  return joined;
}

std::string_view enclosing_scope(std::string_view name) {
  const std::size_t dot = name.rfind('.');
  return name.substr(0, dot == std::string_view::npos ? 0 : dot);
}

std::vector<std::string_view> all_imports(const FileProto& file) {
  std::vector<std::string_view> names = file.imports;
  names.insert(names.end(), file.option_imports.begin(), file.option_imports.end());
  return names;
}

std::vector<std::string> top_level_names(InputFile& file) {
  const FileProto& proto = file.body();
  std::vector<std::string> names;
  if (proto.package.size() > max_package_size) return names;  // The file will be refused.
  const auto add = [&](const auto& elements) {
    for (const auto& element : elements) names.push_back(join_names(proto.package, element.name));
  };
  add(proto.messages);
  add(proto.enums);
  add(proto.extensions);
  add(proto.services);
  for (const EnumProto& type : proto.enums) add(type.values);
  return names;
}

}  // namespace dynmsg::detail

#include "descriptors/input/input_file.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <google/protobuf/unknown_field_set.h>

#include "runtime/base/text_input.hpp"
#include "runtime/base/wording.hpp"

namespace dynmsg::detail {
namespace {

// Every element holds its full name, so without bounds a small file could fill memory.
constexpr std::size_t max_package_size = 511;
constexpr std::size_t max_full_name_size = 4096;

std::vector<int> extended(const std::vector<int>& path, std::initializer_list<int> steps) {
  std::vector<int> longer(path.size() + steps.size());
  std::copy(steps.begin(), steps.end(), std::copy(path.begin(), path.end(), longer.begin()));
  return longer;
}

/// The location of the element, or else of the nearest one that encloses it.
const pb::SourceCodeInfo::Location* locate(const InputFile& file, const std::vector<int>& path) {
  const pb::SourceCodeInfo::Location* best = nullptr;
  for (const auto& location : file.proto().source_code_info().location()) {
    const auto& steps = location.path();
    if (location.span_size() < 2 || location.span(0) < 0 || location.span(1) < 0) continue;
    if (steps.size() <= (best == nullptr ? 0 : best->path_size())) continue;
    if (std::mismatch(steps.begin(), steps.end(), path.begin(), path.end()).first == steps.end()) {
      best = &location;
    }
  }
  return best;
}

}  // namespace

ArenaDescriptor::ArenaDescriptor()
    : arena_(std::make_shared<pb::Arena>()), proto_(&new_proto<pb::FileDescriptorProto>(*arena_)) {}

std::string InputFile::label() const {
  if (origin.empty()) return std::string(proto().name());
  return source.empty() ? fmt::format("{} in {}", proto().name(), origin) : origin;
}

Site Site::child(int list_number, int index, std::string_view child_name) const {
  Site site{file, {}, {}};
  site.move_to(*this, list_number, index, child_name);
  return site;
}

void Site::move_to(const Site& scope, int list_number, int index, std::string_view child_name) {
  file = scope.file;
  path.reserve(scope.path.size() + 2);
  path = scope.path;
  path.push_back(list_number);
  path.push_back(index);
  name.reserve(scope.name.size() + 1 + child_name.size());
  name = scope.name;
  if (!name.empty()) name += '.';
  name += child_name;
  if (name.size() > max_full_name_size) {
    name.clear();
    fail(fmt::format("the full name of {} is longer than {} bytes", quote_excerpt(child_name),
                     max_full_name_size),
         {}, ErrorCode::limit_exceeded);
  }
}

Site Site::part(int number) const { return {file, extended(path, {number}), name}; }

Site Site::part(int list_number, int index) const {
  return {file, extended(path, {list_number, index}), name};
}

std::string_view Site::scope() const { return enclosing_scope(name); }

void Site::fail(std::string message, std::string hint, ErrorCode code) const {
  Place place{.file = file->label()};
  if (const auto* location = locate(*file, path)) {
    place = place_in_source(*file, location->span(0), location->span(1));
  }
  place.path = name;
  throw Exception(Error(code, std::move(message), std::move(place), std::move(hint)));
}

Site package_site(const InputFile& file) {
  if (file.proto().package().size() > max_package_size) {
    Site{&file, {pb::FileDescriptorProto::kPackageFieldNumber}, {}}.fail(
        fmt::format("the package's name is longer than {} bytes", max_package_size), {},
        ErrorCode::limit_exceeded);
  }
  return {&file, {}, std::string(file.proto().package())};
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

std::string default_json_name(std::string_view field_name) {
  std::string name;
  bool starts_word = false;
  for (const char letter : field_name) {
    const bool raise = starts_word && letter >= 'a' && letter <= 'z';
    starts_word = letter == '_';
    if (!starts_word) name += raise ? static_cast<char>(letter - 'a' + 'A') : letter;
  }
  return name;
}

Place place_in_source(const InputFile& file, int line, int column) {
  Place place{.line = static_cast<std::uint64_t>(line) + 1,
              .column = static_cast<std::uint64_t>(column) + 1};
  if (const std::string_view text = file.source; !text.empty()) {
    // The tokenizer counts bytes, and takes a tab to the next multiple of 8.
    std::size_t at = 0;
    for (int passed = 0; passed < line && at < text.size(); ++at) passed += text[at] == '\n';
    for (int passed = 0; passed < column && at < text.size() && text[at] != '\n'; ++at) {
      passed += text[at] == '\t' ? 8 - passed % 8 : 1;
    }
    place = place_in_text(text, at);
  }
  place.file = file.label();
  return place;
}

std::vector<std::string> all_imports(const pb::FileDescriptorProto& file) {
  std::vector<std::string> names(file.dependency().begin(), file.dependency().end());
#if GOOGLE_PROTOBUF_VERSION >= 6031000
  names.insert(names.end(), file.option_dependency().begin(), file.option_dependency().end());
#else
  constexpr int option_dependency_number = 15;
  for (int index = 0; index < file.unknown_fields().field_count(); ++index) {
    const pb::UnknownField& field = file.unknown_fields().field(index);
    if (field.number() == option_dependency_number &&
        field.type() == pb::UnknownField::TYPE_LENGTH_DELIMITED) {
      names.emplace_back(field.length_delimited());
    }
  }
#endif
  return names;
}

std::vector<std::string> top_level_names(const pb::FileDescriptorProto& file) {
  std::vector<std::string> names;
  if (file.package().size() > max_package_size) return names;  // The file will be refused.
  const auto add = [&](const auto& elements) {
    for (const auto& element : elements)
      names.push_back(join_names(file.package(), element.name()));
  };
  add(file.message_type());
  add(file.enum_type());
  add(file.extension());
  add(file.service());
  for (const auto& type : file.enum_type()) add(type.value());
  return names;
}

}  // namespace dynmsg::detail

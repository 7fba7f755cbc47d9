#include <dynmsg/text_header.hpp>

#include <algorithm>
#include <system_error>

#include <fmt/format.h>

#include <dynmsg/builder.hpp>

#include "runtime/base/text_input.hpp"
#include "runtime/base/wording.hpp"

namespace dynmsg {
namespace {

std::string_view without_blanks(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

/// The text may come from a stranger, so it names no file outside the folders.
Result<std::filesystem::path> find_header_file(std::string_view name,
                                               const std::vector<std::filesystem::path>& folders) {
  namespace fs = std::filesystem;
  // Bazel spells a path from the root of a workspace so.
  const fs::path path = name.starts_with("//") ? name.substr(2) : name;
  std::vector<fs::path> roots;
  std::error_code absent;
  for (const fs::path& folder : folders) {
    fs::path root = fs::canonical(folder.empty() ? "." : folder, absent);
    if (!absent) roots.push_back(std::move(root));
  }
  for (const fs::path& folder : folders) {
    const fs::path file = fs::canonical(folder / path, absent);
    const auto holds_file = [&](const fs::path& root) {
      return std::mismatch(root.begin(), root.end(), file.begin(), file.end()).first == root.end();
    };
    if (fs::is_regular_file(file, absent) && std::any_of(roots.begin(), roots.end(), holds_file)) {
      return folder / path;
    }
  }
  return Error(ErrorCode::not_found,
               fmt::format("the header names {}, which is no file under the text's folder or an "
                           "import path",
                           detail::quote_excerpt(name)),
               {}, "add a folder that holds it as an import path");
}

}  // namespace

TextHeader TextHeader::read(std::string_view text) {
  TextHeader header;
  const Result<std::string_view> body = detail::without_byte_order_mark(text);
  for (text = body ? *body : ""; !text.empty();) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    const std::string_view line = without_blanks(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
    if (!line.empty() && line[0] != '#') break;
    const std::size_t colon = line.find(':');
    if (colon == std::string_view::npos) continue;
    const std::string_view key = without_blanks(line.substr(1, colon - 1));
    const std::string_view rest = line.substr(colon + 1);
    const std::string_view value = without_blanks(rest.substr(0, rest.find(" #")));
    if (key == "proto-file" && header.proto_file.empty()) header.proto_file = value;
    if (key == "proto-message" && header.proto_message.empty()) header.proto_message = value;
    if (key == "proto-import" && !value.empty()) header.proto_imports.emplace_back(value);
  }
  return header;
}

Result<Schema> TextHeader::load_schema(
    const std::filesystem::path& folder,
    const std::vector<std::filesystem::path>& import_paths) const {
  if (proto_file.empty()) return Error(ErrorCode::not_found, "the header has no proto-file");
  SchemaBuilder builder;
  for (const std::filesystem::path& path : import_paths) builder.add_import_path(path);
  std::vector<std::filesystem::path> folders{folder};
  folders.insert(folders.end(), import_paths.begin(), import_paths.end());
  std::vector<std::string> names{proto_file};
  names.insert(names.end(), proto_imports.begin(), proto_imports.end());
  for (const std::string& name : names) {
    const Result<std::filesystem::path> file = find_header_file(name, folders);
    if (!file) return file.error();
    builder.add_path(*file);
  }
  return builder.build();
}

Result<MessageType> TextHeader::find_type(const Schema& schema) const {
  if (proto_message.empty()) return Error(ErrorCode::not_found, "the header has no proto-message");
  const std::filesystem::path file_name = std::filesystem::path(proto_file).filename();
  const std::vector<SchemaFile> files = schema.files();
  // Backwards, since a file comes after an import that has the same name in another folder.
  for (auto file = files.rbegin(); file != files.rend(); ++file) {
    if (file->package().empty() || std::filesystem::path(file->name()).filename() != file_name) {
      continue;
    }
    if (auto type = schema.message(fmt::format(".{}.{}", file->package(), proto_message))) {
      return type;
    }
  }
  return schema.message(proto_message);
}

}  // namespace dynmsg

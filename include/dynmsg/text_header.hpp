#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <dynmsg/export.hpp>
#include <dynmsg/result.hpp>
#include <dynmsg/schema.hpp>

namespace dynmsg {

/// What the comments before the first field of a text say about its type. What they do not say is
/// empty. It is a plain value, and its functions are safe to call from any thread.
struct DYNMSG_API TextHeader {
  std::string proto_file{};                  ///< From the first `# proto-file:`.
  std::string proto_message{};               ///< From the first `# proto-message:`.
  std::vector<std::string> proto_imports{};  ///< From each `# proto-import:`.

  [[nodiscard]] static TextHeader read(std::string_view text);

  /// Loads `proto_file` and `proto_imports`. Each is looked for in `folder`, which is that of the
  /// text, and then in the import paths. One that lies outside them all, even by way of a symbolic
  /// link, gives `ErrorCode::not_found`. Otherwise it fails as `SchemaBuilder::build` does.
  [[nodiscard]] Result<Schema> load_schema(
      const std::filesystem::path& folder,
      const std::vector<std::filesystem::path>& import_paths = {}) const;
  /// Looks for `proto_message` in the package of `proto_file`, and then as `Schema::message` does.
  [[nodiscard]] Result<MessageType> find_type(const Schema& schema) const;

  [[nodiscard]] bool operator==(const TextHeader& other) const = default;
};

}  // namespace dynmsg

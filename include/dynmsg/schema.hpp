#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <dynmsg/export.hpp>
#include <dynmsg/fwd.hpp>
#include <dynmsg/result.hpp>
#include <dynmsg/types.hpp>

namespace dynmsg {

/// Whether a descriptor set gets the comments and positions of its source.
enum class SourceInfo : std::uint8_t { keep, drop };

/// A closed, immutable set of types. Copies share it, and it is freed with the last `Schema`,
/// `MessageType` or `DynamicMessage` that holds it. Any number of threads may use it at once.
class DYNMSG_API Schema {
 public:
  /// Loads a descriptor set, a `.proto` file or a folder, as `SchemaBuilder::add_path` does.
  [[nodiscard]] static Result<Schema> load(const std::filesystem::path& path);
  /// Loads a serialized `FileDescriptorSet`, and keeps no pointer into it.
  [[nodiscard]] static Result<Schema> from_bytes(std::string_view descriptor_set);
  /// Loads the `.proto` files that are installed with the library. Each call reads them anew.
  [[nodiscard]] static Result<Schema> bundled();

  Schema(const Schema& other) noexcept;
  Schema& operator=(const Schema& other) noexcept;
  ~Schema();

  /// Each finds by full name, with or without a leading dot, or else by a dotted suffix that only
  /// one has. The error suggests the nearest name, or lists the candidates.
  [[nodiscard]] Result<MessageType> message(std::string_view name) const;
  [[nodiscard]] Result<EnumType> enum_type(std::string_view name) const;
  [[nodiscard]] Result<Service> service(std::string_view name) const;

  /// Each lists all, nested ones too, by full name. Map entry types are left out.
  [[nodiscard]] std::vector<MessageType> messages() const;
  [[nodiscard]] std::vector<EnumType> enums() const;
  [[nodiscard]] std::vector<Service> services() const;
  /// Every file comes after those that it imports.
  [[nodiscard]] std::vector<SchemaFile> files() const;

  /// A self-contained `FileDescriptorSet` that loads to equal types.
  [[nodiscard]] std::string to_bytes() const;
  /// The same, with or without the comments and positions that its files have.
  [[nodiscard]] std::string to_bytes(SourceInfo source_info) const;

  /// A schema with equal types, which parse and serialize by machine code that is made now.
  /// Results and errors are the same. Where there can be no such code, it is this schema.
  [[nodiscard]] Schema specialized() const;

 private:
  explicit Schema(const detail::SchemaData* data) noexcept;
  const detail::SchemaData* data_;

  friend detail::Access;
};

}  // namespace dynmsg

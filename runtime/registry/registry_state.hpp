#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

#include <dynmsg/registry.hpp>

#include "runtime/registry/persistent_map.hpp"

namespace dynmsg::detail {

/// How strongly a schema claims to define a file rather than import it. Descriptors do not say, so
/// it is read from the imports.
enum class Claim : std::uint8_t {
  imported,
  same_package,  ///< Imported, but of the package of a root.
  root,          ///< No other file of the schema imports it.
  host,
};

/// The host's schema, or one version of a plugin's.
struct Member {
  Member(const Schema& loaded, bool is_host);

  Schema schema;
  std::unordered_map<const FileDef*, Claim> claims;
};

struct SnapshotData {
  /// The host's name is empty.
  PersistentMap<Member> members;
  std::uint64_t generation = 0;
};

struct RegistryState {
  explicit RegistryState(const RegistryOptions& chosen);

  [[nodiscard]] std::shared_ptr<const SnapshotData> current() const;
  /// The schema that `Registry::load` would put.
  [[nodiscard]] Result<Schema> build(const SchemaBuilder& inputs) const;
  [[nodiscard]] Result<void> put(std::string_view plugin, const Schema& schema);
  bool remove(std::string_view plugin);

  const RegistryOptions options;

 private:
  void publish(SnapshotData next);

  std::mutex writing_;           // Held from reading `current_` to replacing it.
  mutable std::mutex swapping_;  // Held only to copy or swap the pointer.
  std::shared_ptr<const SnapshotData> current_;
};

}  // namespace dynmsg::detail

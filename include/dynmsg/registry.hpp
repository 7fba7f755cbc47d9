#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <dynmsg/builder.hpp>
#include <dynmsg/compat.hpp>
#include <dynmsg/error.hpp>
#include <dynmsg/export.hpp>
#include <dynmsg/fwd.hpp>
#include <dynmsg/result.hpp>
#include <dynmsg/schema.hpp>
#include <dynmsg/types.hpp>

// Schemas that come, change and go while a program runs.

namespace dynmsg {

namespace detail {
class Follower;
struct RegistryState;
struct SnapshotData;
}  // namespace detail

/// What a registry held at one moment. It never changes, keeps its schemas alive, and is cheap to
/// copy. Any number of threads may use it at once.
class DYNMSG_API RegistrySnapshot {
 public:
  // Moving copies, so that no snapshot is ever hollow.
  RegistrySnapshot(const RegistrySnapshot& other) noexcept;
  RegistrySnapshot& operator=(const RegistrySnapshot& other) noexcept;
  ~RegistrySnapshot();

  /// How many changes came before it. While this stays the same, so does every look-up.
  [[nodiscard]] std::uint64_t generation() const noexcept;
  /// The plugins' names, sorted.
  [[nodiscard]] std::vector<std::string> plugins() const;
  /// A plugin's own schema, in which the host's messages have that plugin's extensions.
  /// The empty name gives the host's.
  [[nodiscard]] Result<Schema> schema(std::string_view plugin) const;

  /// Finds a type in the host and all plugins, by a name as `Schema::message` takes it. It comes
  /// from the schema that defines it, not from one that imports it. If several define it
  /// differently, if only in JSON names, the error is `ErrorCode::ambiguous` and names them.
  [[nodiscard]] Result<MessageType> message(std::string_view name) const;
  /// The plugin that `message` takes the type from: empty for the host, and the first by name of
  /// several that define it alike.
  [[nodiscard]] Result<std::string> plugin_of(std::string_view name) const;

 private:
  explicit RegistrySnapshot(std::shared_ptr<const detail::SnapshotData> data) noexcept;
  std::shared_ptr<const detail::SnapshotData> data_;

  friend detail::Access;
};

struct RegistryOptions {
  /// The program's own types, which plugins may import and extend.
  std::optional<Schema> host{};
  /// Refuse to replace a plugin's schema by one with an `Incompatibility` of these sorts.
  Harm refuse{};
};

/// A map from plugins' names to their schemas. Any thread may call any member at any time.
/// A change takes effect whole or not at all, and touches no type or message that is in use: a
/// schema is freed with its last holder. A copy refers to the same registry.
class DYNMSG_API Registry {
 public:
  explicit Registry(const RegistryOptions& options = {});
  // Moving copies, so that no registry is ever hollow.
  Registry(const Registry& other) noexcept;
  Registry& operator=(const Registry& other) noexcept;
  ~Registry();

  /// Costs the copy of a shared pointer, and never waits for a load.
  [[nodiscard]] RegistrySnapshot snapshot() const;

  /// Adds a plugin with this schema, or replaces its schema. The name must not be empty.
  /// A refused change gives `ErrorCode::invalid_schema`.
  [[nodiscard]] Result<void> put(std::string_view plugin, const Schema& schema);
  /// Builds the schema and puts it. Inputs that lack an import are joined with the host's schema.
  [[nodiscard]] Result<void> load(std::string_view plugin, const SchemaBuilder& inputs);
  /// Returns whether the plugin was there.
  bool remove(std::string_view plugin);

 private:
  std::shared_ptr<detail::RegistryState> state_;

  friend detail::Follower;
};

/// What a `FolderFollower` did about one file.
struct FolderEvent {
  enum class Kind : std::uint8_t { loaded, removed, failed };

  Kind kind = Kind::loaded;
  std::string plugin{};  ///< Empty if the folder, or a subfolder, cannot be read.
  /// Why it failed. The last good version stays in place.
  std::optional<Error> error{};
};

struct FollowOptions {
  /// How often a thread looks at the folder. It acts on a file once two looks find it the same.
  /// With 0 there is no thread, and only `refresh` looks.
  std::chrono::milliseconds interval{500};
  /// Called for one event at a time, on whichever thread looks. A fault is reported once. It may
  /// use the registry but not the follower, and must not throw.
  std::function<void(const FolderEvent&)> on_event{};
};

/// Keeps a registry in step with a folder. Each `.proto` file or descriptor set directly in it is
/// a plugin, named as the file is without its extension. Subfolders hold what sources import.
class DYNMSG_API FolderFollower {
 public:
  /// Loads what the folder holds now before it returns. Faults are events.
  FolderFollower(const Registry& registry, const std::filesystem::path& folder,
                 FollowOptions options = {});
  FolderFollower(const FolderFollower&) = delete;
  FolderFollower& operator=(const FolderFollower&) = delete;
  /// Waits for a look that is under way. The plugins stay in the registry.
  ~FolderFollower();

  /// Looks now, and acts at once. Safe to call from any thread.
  void refresh();

 private:
  std::unique_ptr<detail::Follower> follower_;
};

}  // namespace dynmsg

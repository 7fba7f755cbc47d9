#include <dynmsg/registry.hpp>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include <fmt/format.h>

#include <dynmsg/diagnostics.hpp>

#include "runtime/base/access.hpp"
#include "runtime/base/wording.hpp"
#include "runtime/registry/json_names.hpp"
#include "runtime/registry/registry_state.hpp"

namespace dynmsg {
namespace detail {
namespace {

/// One schema's version of a type.
struct Version {
  std::string_view plugin;
  const MessageDef* type;
  Claim claim;
};

std::vector<Version> versions_of(const SnapshotData& data, std::string_view full_name) {
  std::vector<Version> versions;
  data.members.for_each([&](std::string_view plugin, const Member& member) {
    if (const MessageDef* type = Access::data(member.schema).messages_by_name.find(full_name)) {
      versions.push_back({plugin, type, member.claims.at(type->file)});
    }
  });
  return versions;
}

/// The one full name that ends in `name`.
Result<std::string_view> complete_name(const SnapshotData& data, std::string_view name) {
  std::map<std::string_view, const FileDef*> all;
  data.members.for_each([&](std::string_view, const Member& member) {
    for (const MessageDef& type : Access::data(member.schema).messages) {
      all.emplace(type.full_name, type.file);
    }
  });
  std::vector<std::string_view> names;
  std::vector<SchemaFile> files;
  for (const auto& [full_name, file] : all) {
    names.push_back(full_name);
    files.push_back(Access::make<SchemaFile>(file));
  }
  std::vector<std::string_view> matches;
  for (const std::size_t at : find_by_suffix(name, names, files)) matches.push_back(names[at]);
  if (matches.size() == 1) return matches.front();
  if (matches.empty()) {
    return Error(ErrorCode::not_found, fmt::format("no type named {}", quote_excerpt(name)), {},
                 suggest(name, names));
  }
  return Error(ErrorCode::ambiguous,
               fmt::format("{} types are named {}", matches.size(), quote_excerpt(name)), {},
               fmt::format("use a full name, such as {} or {}", matches[0], matches[1]));
}

Result<Version> find_version(const SnapshotData& data, std::string_view name) {
  std::vector<Version> versions = versions_of(data, name.substr(name.starts_with('.') ? 1 : 0));
  if (versions.empty()) {
    const Result<std::string_view> full_name = complete_name(data, name);
    if (!full_name) return full_name.error();
    versions = versions_of(data, *full_name);
  }
  if (versions.size() == 1) return versions.front();

  // A weaker claim to the same file is a copy that was imported, perhaps stale or extended.
  std::map<std::string_view, Claim> strongest;
  for (const Version& version : versions) {
    Claim& claim = strongest[version.type->file->name];
    claim = std::max(claim, version.claim);
  }
  std::erase_if(versions, [&](const Version& version) {
    return version.claim < strongest[version.type->file->name];
  });
  const Version& first = versions.front();
  const auto agrees = [&](const Version& other) { return same_type(*other.type, *first.type); };
  std::string cause;
  if (std::all_of(versions.begin(), versions.end(), agrees)) {
    std::optional<std::string_view> element;
    for (const Version& other : versions) {
      if (!element) element = first_json_difference(*first.type, *other.type);
    }
    if (!element) return first;
    cause = fmt::format(": the JSON name of {} differs", *element);
  }

  std::string plugins;
  for (const Version& version : versions) {
    if (&version != &first) plugins += &version == &versions.back() ? " and " : ", ";
    plugins += version.plugin.empty() ? "the host" : quote_excerpt(version.plugin);
  }
  return Error(
      ErrorCode::ambiguous,
      fmt::format("{} is defined differently by {}{}", first.type->full_name, plugins, cause), {},
      "look it up in the schema of the one that you mean");
}

/// The file of the type with this name, or of the method's service. Null if there is neither.
const FileDef* file_defining(const Schema& schema, std::string_view name) {
  const SchemaData& data = Access::data(schema);
  if (const MessageDef* type = data.messages_by_name.find(name)) return type->file;
  for (const ServiceDef& service : data.services) {
    if (service.full_name == name.substr(0, name.rfind('.'))) return service.file;
  }
  return nullptr;
}

Result<void> check_change(const Member& before, const Schema& after, const SnapshotData& all,
                          Harm refused) {
  std::vector<Incompatibility> found = incompatibilities(before.schema, after);
  // What the host or another plugin has is not lost when this one stops importing it.
  const auto is_kept_elsewhere = [&](std::string_view name) {
    const FileDef* file = file_defining(before.schema, name);
    if (file == nullptr || file_defining(after, name) != nullptr) return false;
    const bool was_imported = before.claims.at(file) != Claim::root;
    bool kept = false;
    all.members.for_each([&](std::string_view plugin, const Member& other) {
      kept = kept || (&other != &before && (was_imported || plugin.empty()) &&
                      file_defining(other.schema, name) != nullptr);
    });
    return kept;
  };
  std::erase_if(found, [&](const Incompatibility& finding) {
    return !finding.harm.overlaps(refused) || is_kept_elsewhere(finding.path);
  });
  if (found.empty()) return {};
  const std::string others =
      found.size() > 1 ? fmt::format(" (and {} more)", found.size() - 1) : "";
  return Error(ErrorCode::invalid_schema,
               fmt::format("the new version is refused: {}{}", found.front().message, others),
               {.path = found.front().path}, "to make the change anyway, remove the plugin first");
}

}  // namespace

Member::Member(const Schema& loaded, bool is_host) : schema(loaded) {
  const auto& files = Access::data(schema).files;
  for (const FileDef& file : files) claims[&file] = is_host ? Claim::host : Claim::root;
  if (is_host) return;
  for (const FileDef& file : files) {
    for (const FileDef* imported : file.imports) claims[imported] = Claim::imported;
  }
  std::set<std::string_view> packages;
  for (const auto& [file, claim] : claims) {
    if (claim == Claim::root) packages.insert(file->package);
  }
  for (auto& [file, claim] : claims) {
    if (claim == Claim::imported && packages.contains(file->package)) claim = Claim::same_package;
  }
}

RegistryState::RegistryState(const RegistryOptions& chosen) : options(chosen) {
  SnapshotData first;
  if (options.host) first.members.put("", std::make_shared<const Member>(*options.host, true));
  current_ = std::make_shared<const SnapshotData>(std::move(first));
}

std::shared_ptr<const SnapshotData> RegistryState::current() const {
  const std::scoped_lock lock(swapping_);
  return current_;
}

void RegistryState::publish(SnapshotData next) {
  ++next.generation;
  // It outlives the lock, so that no reader waits while the old schema is freed.
  auto swapped = std::make_shared<const SnapshotData>(std::move(next));
  const std::scoped_lock lock(swapping_);
  current_.swap(swapped);
}

Result<Schema> RegistryState::build(const SchemaBuilder& inputs) const {
  // Alone first: a plugin may carry its own copy of the host's files, of another version.
  Result<Schema> alone = inputs.build();
  if (alone || !options.host || alone.error().code() != ErrorCode::invalid_schema) return alone;
  return SchemaBuilder(inputs).add_schema(*options.host).build();
}

Result<void> RegistryState::put(std::string_view plugin, const Schema& schema) {
  if (plugin.empty()) return Error(ErrorCode::invalid_argument, "a plugin needs a name");
  auto member = std::make_shared<const Member>(schema, false);
  const std::scoped_lock lock(writing_);
  SnapshotData next = *current();
  const Member* held = next.members.find(plugin);
  if (held != nullptr && options.refuse != Harm{}) {
    if (Result<void> safe = check_change(*held, schema, next, options.refuse); !safe) return safe;
  }
  next.members.put(plugin, std::move(member));
  publish(std::move(next));
  return {};
}

bool RegistryState::remove(std::string_view plugin) {
  const std::scoped_lock lock(writing_);
  SnapshotData next = *current();
  if (plugin.empty() || next.members.find(plugin) == nullptr) return false;
  next.members.erase(plugin);
  publish(std::move(next));
  return true;
}

}  // namespace detail

RegistrySnapshot::RegistrySnapshot(std::shared_ptr<const detail::SnapshotData> data) noexcept
    : data_(std::move(data)) {}
RegistrySnapshot::RegistrySnapshot(const RegistrySnapshot&) noexcept = default;
RegistrySnapshot& RegistrySnapshot::operator=(const RegistrySnapshot&) noexcept = default;
RegistrySnapshot::~RegistrySnapshot() = default;

std::uint64_t RegistrySnapshot::generation() const noexcept { return data_->generation; }

std::vector<std::string> RegistrySnapshot::plugins() const {
  std::vector<std::string> names;
  data_->members.for_each([&](const std::string& name, const detail::Member&) {
    if (!name.empty()) names.push_back(name);
  });
  return names;
}

Result<Schema> RegistrySnapshot::schema(std::string_view plugin) const {
  if (const detail::Member* member = data_->members.find(plugin)) return member->schema;
  const std::vector<std::string> names = plugins();
  return Error(ErrorCode::not_found,
               fmt::format("no plugin named {}", detail::quote_excerpt(plugin)), {},
               detail::suggest(plugin, {names.begin(), names.end()}));
}

Result<MessageType> RegistrySnapshot::message(std::string_view name) const {
  const Result<detail::Version> version = detail::find_version(*data_, name);
  if (!version) return version.error();
  return detail::Access::make<MessageType>(version->type);
}

Result<std::string> RegistrySnapshot::plugin_of(std::string_view name) const {
  const Result<detail::Version> version = detail::find_version(*data_, name);
  if (!version) return version.error();
  return std::string(version->plugin);
}

Registry::Registry(const RegistryOptions& options)
    : state_(std::make_shared<detail::RegistryState>(options)) {}
Registry::Registry(const Registry&) noexcept = default;
Registry& Registry::operator=(const Registry&) noexcept = default;
Registry::~Registry() = default;

RegistrySnapshot Registry::snapshot() const {
  return detail::Access::make<RegistrySnapshot>(state_->current());
}

Result<void> Registry::put(std::string_view plugin, const Schema& schema) {
  return state_->put(plugin, schema);
}

Result<void> Registry::load(std::string_view plugin, const SchemaBuilder& inputs) {
  const Result<Schema> schema = state_->build(inputs);
  if (!schema) return schema.error();
  return put(plugin, *schema);
}

bool Registry::remove(std::string_view plugin) { return state_->remove(plugin); }

}  // namespace dynmsg

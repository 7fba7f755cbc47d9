#include <condition_variable>
#include <exception>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <dynmsg/registry.hpp>

#include "runtime/registry/folder_files.hpp"
#include "runtime/registry/plugin_history.hpp"
#include "runtime/registry/registry_state.hpp"

namespace dynmsg {
namespace detail {

class Follower {
 public:
  enum class Pace : std::uint8_t { at_once, when_settled };

  Follower(const Registry& registry, std::filesystem::path folder, FollowOptions options)
      : registry_(registry.state_), folder_(std::move(folder)), options_(std::move(options)) {
    look(Pace::at_once);
    if (options_.interval.count() > 0) thread_ = std::thread([this] { keep_looking(); });
  }
  Follower(const Follower&) = delete;
  Follower& operator=(const Follower&) = delete;

  ~Follower() {
    {
      const std::scoped_lock lock(stop_mutex_);
      stopping_ = true;
    }
    stop_signal_.notify_one();
    if (thread_.joinable()) thread_.join();
  }

  /// Reads the folder at most twice, however many plugins it has.
  void look(Pace pace) {
    const std::scoped_lock lock(looking_);
    Result<FolderFiles> files = read_folder(folder_, files_);
    report_unreadable(files ? files->unreadable_subfolders : std::vector{files.error()});
    if (!files) return;
    files_ = std::move(*files);

    const std::vector<Change> changes = build_changes(pace);
    if (!changes.empty()) {
      // The builder read the files anew. If they changed meanwhile, the next look tries again.
      const Result<FolderFiles> after = read_folder(folder_, files_);
      for (const Change& change : changes) {
        if (after && after->inputs_of(change.name) == plugins_.at(change.name).seen) apply(change);
      }
    }
    std::erase_if(plugins_, [](const auto& entry) {
      return entry.second.seen.own.empty() && entry.second.handled.own.empty();
    });
  }

 private:
  struct Plugin {
    PluginInputs seen;     ///< At the last look.
    PluginInputs handled;  ///< When it was last loaded or refused.
    PluginHistory history;
    std::string fault;  ///< As last reported; empty after a success.
  };
  struct Change {
    std::string name;
    std::optional<Result<Schema>> schema;  ///< None if the file has gone.
  };

  std::vector<Change> build_changes(Pace pace) {
    for (const auto& [name, inputs] : files_.plugins) plugins_.try_emplace(name);
    std::vector<Change> changes;
    for (auto& [name, plugin] : plugins_) {
      // Removing the plugin is how a host accepts a version that was refused.
      if (plugin.history.last_good() && !plugin.fault.empty() &&
          registry_->current()->members.find(name) == nullptr) {
        plugin = {};
      }
      const PluginInputs inputs = files_.inputs_of(name);
      const bool settled = inputs == std::exchange(plugin.seen, inputs);
      if ((pace == Pace::when_settled && !settled) || inputs == plugin.handled) continue;
      changes.push_back({name, inputs.own.empty() ? std::nullopt : std::optional(build(plugin))});
    }
    return changes;
  }

  void report_unreadable(const std::vector<Error>& errors) {
    std::set<std::string> folders;
    for (const Error& error : errors) {
      folders.insert(error.place().file);
      if (!unreadable_.contains(error.place().file)) report(FolderEvent::Kind::failed, {}, error);
    }
    unreadable_ = std::move(folders);
  }

  void keep_looking() {
    std::unique_lock lock(stop_mutex_);
    while (!stop_signal_.wait_for(lock, options_.interval, [this] { return stopping_; })) {
      lock.unlock();
      try {
        look(Pace::when_settled);
      } catch (const std::bad_alloc&) {
        const std::scoped_lock reporting(looking_);
        report(FolderEvent::Kind::failed, {},
               Error(ErrorCode::limit_exceeded, "out of memory", {.file = folder_.string()}));
      }
      lock.lock();
    }
  }

  void report(FolderEvent::Kind kind, const std::string& plugin,
              const std::optional<Error>& error = {}) const {
    if (options_.on_event) options_.on_event({kind, plugin, error});
  }

  [[nodiscard]] std::filesystem::path path_of(const Plugin& plugin) const {
    return folder_ / plugin.seen.own.begin()->first;
  }

  [[nodiscard]] Result<Schema> build(const Plugin& plugin) const {
    if (plugin.seen.own.size() > 1) {
      return Error(ErrorCode::ambiguous,
                   fmt::format("{} names the same plugin", plugin.seen.own.rbegin()->first), {},
                   "remove or rename one of them");
    }
    Result<Schema> schema =
        registry_->build(SchemaBuilder().add_import_path(folder_).add_path(path_of(plugin)));
    if (!schema) return schema;
    const auto sign = plugin.history.sign_of_cut(*schema, plugin.seen, registry_->options.host);
    if (!sign) return schema;
    return Error(ErrorCode::truncated, "the schema seems half-written: " + *sign, {},
                 plugin.history.last_good()
                     ? "if it is complete, remove the plugin first, or take the file "
                       "out of the folder until that happens"
                     : "");
  }

  void apply(const Change& change) {
    const std::string& name = change.name;
    Plugin& plugin = plugins_.at(name);
    const std::optional<Schema>& last_good = plugin.history.last_good();
    if (!change.schema) {
      if (last_good && registry_->remove(name)) report(FolderEvent::Kind::removed, name);
      plugin = {};
      return;
    }
    const Result<Schema>& schema = *change.schema;
    plugin.handled = plugin.seen;

    // Any source may be imported, so a change to one builds all again.
    if (schema && last_good && plugin.fault.empty() &&
        schema->to_bytes() == last_good->to_bytes()) {
      return plugin.history.accept(Schema(*last_good), plugin.seen);
    }
    const Result<void> put = schema ? registry_->put(name, *schema) : schema.error();
    if (put) {
      plugin.history.accept(*schema, plugin.seen);
      plugin.fault.clear();
      return report(FolderEvent::Kind::loaded, name);
    }
    const Error error = put.error().place().file.empty()
                            ? put.error().with_file(path_of(plugin).string())
                            : put.error();
    const std::string fault = error.to_string();
    if (std::exchange(plugin.fault, fault) != fault) report(FolderEvent::Kind::failed, name, error);
  }

  const std::shared_ptr<RegistryState> registry_;
  const std::filesystem::path folder_;
  const FollowOptions options_;

  std::mutex looking_;
  std::map<std::string, Plugin> plugins_;
  FolderFiles files_;                 // At the last look.
  std::set<std::string> unreadable_;  // The folders that have been reported.

  std::mutex stop_mutex_;
  std::condition_variable stop_signal_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace detail

FolderFollower::FolderFollower(const Registry& registry, const std::filesystem::path& folder,
                               FollowOptions options)
    : follower_(std::make_unique<detail::Follower>(registry, folder, std::move(options))) {}
FolderFollower::~FolderFollower() = default;

void FolderFollower::refresh() { follower_->look(detail::Follower::Pace::at_once); }

}  // namespace dynmsg

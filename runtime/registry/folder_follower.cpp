#include <condition_variable>
#include <exception>
#include <thread>
#include <utility>

#include <fmt/format.h>

#include <dynmsg/registry.hpp>

#include "runtime/registry/folder_files.hpp"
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

  void look(Pace pace) {
    const std::scoped_lock lock(looking_);
    const Result<FolderFiles> files = read_folder(folder_);
    if (!files) {
      if (std::exchange(readable_, false)) report(FolderEvent::Kind::failed, {}, files.error());
      return;
    }
    readable_ = true;
    for (const auto& [name, paths] : files->plugins) plugins_.try_emplace(name);
    for (auto& [name, plugin] : plugins_) {
      // Removing the plugin is how a host accepts a version that was refused.
      if (plugin.last_good && !plugin.fault.empty() &&
          !registry_->current()->members.contains(name)) {
        plugin = {};
      }
      const FileTexts inputs = files->inputs_of(name);
      const bool settled = same_texts(inputs, std::exchange(plugin.seen, inputs));
      if ((pace == Pace::when_settled && !settled) || same_texts(inputs, plugin.handled)) continue;
      if (inputs.empty()) {
        if (plugin.last_good && registry_->remove(name)) report(FolderEvent::Kind::removed, name);
        plugin = {};
      } else {
        update(name, plugin, files->plugins.at(name));
      }
    }
    std::erase_if(plugins_, [](const auto& entry) {
      return entry.second.seen.empty() && entry.second.handled.empty();
    });
  }

 private:
  struct Plugin {
    FileTexts seen;     ///< At the last look.
    FileTexts handled;  ///< When it was last loaded or refused.
    std::optional<BuiltPlugin> last_good;
    std::string fault;  ///< As last reported; empty after a success.
  };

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

  [[nodiscard]] Result<Schema> build(const Plugin& plugin,
                                     const std::vector<std::string>& files) const {
    if (files.size() > 1) {
      return Error(ErrorCode::ambiguous, fmt::format("{} names the same plugin", files[1]), {},
                   "remove or rename one of them");
    }
    Result<Schema> schema =
        registry_->build(SchemaBuilder().add_import_path(folder_).add_path(folder_ / files[0]));
    if (!schema) return schema;
    const auto sign =
        sign_of_cut({*schema, plugin.seen}, plugin.last_good, registry_->options.host);
    if (!sign) return schema;
    return Error(ErrorCode::truncated, "the schema seems half-written: " + *sign, {},
                 plugin.last_good ? "if it is complete, remove the plugin first, or take the file "
                                    "out of the folder until that happens"
                                  : "");
  }

  void update(const std::string& name, Plugin& plugin, const std::vector<std::string>& files) {
    const Result<Schema> schema = build(plugin, files);
    // The builder read the files anew. If they changed meanwhile, the next look tries again.
    const Result<FolderFiles> after = read_folder(folder_);
    if (!after || !same_texts(after->inputs_of(name), plugin.seen)) return;
    plugin.handled = plugin.seen;

    // Any source may be imported, so a change to one builds all again.
    const bool unchanged = schema && plugin.last_good && plugin.fault.empty() &&
                           schema->to_bytes() == plugin.last_good->schema.to_bytes();
    if (unchanged) {
      plugin.last_good->texts = plugin.seen;
      return;
    }
    const Result<void> put = schema ? registry_->put(name, *schema) : schema.error();
    if (put) {
      plugin.last_good = {*schema, plugin.seen};
      plugin.fault.clear();
      return report(FolderEvent::Kind::loaded, name);
    }
    const Error error = put.error().place().file.empty()
                            ? put.error().with_file((folder_ / files[0]).string())
                            : put.error();
    const std::string fault = error.to_string();
    if (std::exchange(plugin.fault, fault) != fault) report(FolderEvent::Kind::failed, name, error);
  }

  const std::shared_ptr<RegistryState> registry_;
  const std::filesystem::path folder_;
  const FollowOptions options_;

  std::mutex looking_;
  std::map<std::string, Plugin> plugins_;
  bool readable_ = true;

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

#include "router.hpp"

#include <dlfcn.h>

#include <functional>

#include <fmt/format.h>

#include <dynmsg/c_bridge.hpp>
#include <dynmsg/rules.hpp>

#include "plugin.h"

namespace {

[[noreturn]] void fail(const std::string& message) {
  throw dynmsg::Exception({dynmsg::ErrorCode::invalid_argument, message});
}

/// Throws unless the message may be handed to a plugin.
using Gate = std::function<void(dynmsg::MessageView)>;

Gate gate_for([[maybe_unused]] const dynmsg::MessageType& type) {
#ifdef DYNMSG_HAS_QUERY
  return [validator = dynmsg::Validator::compile(type).value()](dynmsg::MessageView message) {
    const auto violations = validator.validate(message, {.max_violations = 1}).value();
    if (violations.empty()) return;
    const dynmsg::Violation& first = violations.front();
    throw dynmsg::Exception({dynmsg::ErrorCode::invalid_argument,
                             fmt::format("{} [{}]", first.message, first.rule_id),
                             {.path = first.path}});
  };
#else
  // Without dynmsg-query no rule can be applied, and none may be passed over.
  if (type.schema().message("buf.validate.FieldRules")) fail("this host cannot apply rules");
  return [](dynmsg::MessageView) {};
#endif
}

}  // namespace

/// Each call holds its plugin, so the code of one that is replaced is closed after the last call.
/// Its messages need only their schema, and may live on.
struct Router::Plugin {
  std::shared_ptr<void> library;
  plugin_info info;
  dynmsg::Schema schema;
  std::map<std::string_view, Gate> gates{};  ///< For each type that it takes.

  [[nodiscard]] dynmsg::DynamicMessage answer(const dynmsg::DynamicMessage& message) const {
    // The sender may have another version of the type.
    const auto own = message.convert_to(schema.message(message.type().full_name()).value()).value();
    gates.at(message.type().full_name())(own.view());
    dynmsg_message* handle = nullptr;
    dynmsg_error* error =
        info.handle(dynmsg::lend_to_c(schema), dynmsg::lend_to_c(own.view()), &handle);
    if (error != nullptr) dynmsg_message_free(handle);
    dynmsg::take_from_c(error).value();
    return dynmsg::take_from_c(handle);
  }
};

void Router::load(const std::filesystem::path& file) {
  void* opened = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (opened == nullptr) fail(dlerror());
  const std::shared_ptr<void> library(opened, dlclose);
  void* entry = dlsym(opened, "describe_plugin");
  if (entry == nullptr) fail(fmt::format("{} is no plugin", file.string()));
  const plugin_info info = reinterpret_cast<decltype(&describe_plugin)>(entry)();

  const std::string_view set(static_cast<const char*>(info.descriptor_set),
                             info.descriptor_set_size);
  const auto plugin =
      std::make_shared<Plugin>(Plugin{library, info, dynmsg::Schema::from_bytes(set).value()});

  // Only this thread changes the routes, so it reads them without the lock.
  Routes routes = routes_;
  std::erase_if(routes, [&](const auto& route) {
    return std::string_view(route.second->info.name) == info.name;
  });
  for (const char* const* type = info.takes; *type != nullptr; ++type) {
    const auto [route, added] = routes.emplace(*type, plugin);
    if (!added) fail(fmt::format("{} takes {} already", route->second->info.name, *type));
    plugin->gates[*type] = gate_for(plugin->schema.message(*type).value());
  }
  registry_.put(info.name, plugin->schema).value();
  const std::scoped_lock lock(mutex_);
  routes_.swap(routes);
}

dynmsg::MessageType Router::type(std::string_view name) const {
  return registry_.snapshot().message(name).value();
}

dynmsg::DynamicMessage Router::route(dynmsg::DynamicMessage message) const {
  while (const auto plugin = taker_of(message.type().full_name())) {
    message = plugin->answer(message);
  }
  return message;
}

std::shared_ptr<const Router::Plugin> Router::taker_of(std::string_view type) const {
  const std::scoped_lock lock(mutex_);
  const auto route = routes_.find(type);
  return route == routes_.end() ? nullptr : route->second;
}

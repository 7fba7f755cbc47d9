#include <dynmsg/projection.hpp>

#include <new>
#include <utility>

#include "runtime/base/access.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/path/path_walk.hpp"
#include "runtime/path/projection_plan.hpp"
#include "runtime/wire/diagnose.hpp"

namespace dynmsg {
namespace detail {
namespace {

void restart_message(Target target) noexcept {
  target.arena->remove_limit();
  target.arena->reset();
  start_message(target.arena->root(), *target.type->table);
}

/// `bytes` must lie outside the message.
[[gnu::always_inline]] inline Result<void> project(const ProjectionPlan& plan, Target target,
                                                   std::string_view bytes, const Limits& limits,
                                                   bool borrow) {
  restart_message(target);
  if (bytes.size() > size_limit(limits)) return too_large(size_limit(limits));
  const std::size_t memory = memory_limit(limits, bytes.size());
  try {
    target.arena->set_limit(memory);
    if (parse_projected(plan, target, bytes, depth_limit(limits), borrow)) [[likely]] {
      target.arena->remove_limit();
      return {};
    }
  } catch (const ArenaLimitReached&) {
    restart_message(target);
    return too_much_memory(memory);
  } catch (const std::bad_alloc&) {
    restart_message(target);
    throw;
  }
  restart_message(target);
  return diagnose(*target.type, bytes, depth_limit(limits));
}

[[gnu::noinline]] Result<void> project_own_bytes(const ProjectionPlan& plan, Target target,
                                                 std::string_view bytes, const Limits& limits) {
  return project(plan, target, std::string(bytes), limits, false);
}

}  // namespace
}  // namespace detail

Result<Projection> Projection::compile(const MessageType& type,
                                       const std::vector<std::string>& paths) {
  std::vector<detail::PathPlan> plans;
  for (const std::string& path : paths) {
    auto plan = detail::compile_path(type, path);
    if (!plan) return plan.error();
    plans.push_back(std::move(*plan));
  }
  return Projection(std::make_shared<const detail::ProjectionPlan>(type, plans));
}

Projection::Projection(std::shared_ptr<const detail::ProjectionPlan> plan) noexcept
    : plan_(std::move(plan)) {}
Projection::Projection(const Projection& other) noexcept = default;
Projection& Projection::operator=(const Projection& other) noexcept = default;
Projection::~Projection() = default;

MessageType Projection::type() const noexcept { return plan_->type; }

const std::vector<std::string>& Projection::paths() const noexcept { return plan_->paths; }

bool Projection::is_whole() const noexcept { return plan_->root == nullptr; }

Result<void> Projection::parse(std::string_view bytes, DynamicMessage& message,
                               const ParseOptions& options) const {
  const detail::Target target = detail::Access::target(message);
  // Numbers alone leave the arena as it is, and setting that up would cost as much as they do.
  if (!plan_->allocates && target.type == &detail::Access::def(plan_->type) &&
      target.arena->used() == 0 && bytes.size() <= detail::size_limit(options.limits)) {
    start_message(target.arena->root(), *target.type->table);
    if (parse_projected(*plan_, target, bytes, detail::depth_limit(options.limits), false)) {
      return {};
    }
  }
  if (target.type != &detail::Access::def(plan_->type)) [[unlikely]] {
    detail::require_type(plan_->type, *target.type, "projection");
  }
  if (plan_->root == nullptr) return message.parse(bytes, options);
  if (target.arena->owns(bytes.data())) [[unlikely]] {
    return detail::project_own_bytes(*plan_, target, bytes, options.limits);
  }
  return detail::project(*plan_, target, bytes, options.limits, options.borrow);
}

}  // namespace dynmsg

// The public ways to parse.

#include "runtime/wire/parse.hpp"

#include <array>
#include <memory>

#include "runtime/base/access.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/message/required.hpp"
#include "runtime/wire/diagnose.hpp"
#include "runtime/wire/parser.hpp"

namespace dynmsg {
namespace detail {
namespace {

[[gnu::always_inline]] inline void empty(Target target) noexcept {
  target.arena->reset();
  start_message(target.arena->root(), *target.type->table);
}

/// Empties the message, lifts the arena's limit, and says why the parse failed.
template <class Cause>
[[gnu::cold, gnu::noinline]] Result<void> fail(Target target, Cause cause) {
  target.arena->remove_limit();
  empty(target);
  return cause();
}

/// A parse that may lack required fields is rare, and is then checked properly.
[[gnu::noinline]] Result<void> check_complete(Target target) {
  Result<void> complete = check_required(target);
  if (!complete) empty(target);
  return complete;
}

/// The message must be empty, and `bytes` must lie outside it. `stack` has `depth` + 1 frames.
[[gnu::always_inline]] inline Result<void> parse_on(Frame* stack, std::size_t depth, Target target,
                                                    std::string_view bytes,
                                                    const ParseOptions& options,
                                                    bool* is_all_known = nullptr) {
  const std::size_t most = size_limit(options.limits);
  if (bytes.size() > most) [[unlikely]] {
    return too_large(most);
  }
  const std::size_t memory = memory_limit(options.limits, bytes.size());
  const MessageTable& table = *target.type->table;
  target.arena->set_limit(memory);
  try {
    Parser parser{*target.arena, Input(*target.arena, table, bytes, options.borrow), stack + depth};
    if (!parser.run_all(table, target.data, stack)) {
      return fail(target, [=] { return diagnose(*target.type, bytes, depth); });
    }
    target.arena->remove_limit();
    if (is_all_known != nullptr) *is_all_known = !parser.may_have_unknown;
    return parser.may_lack_required && !options.allow_partial ? check_complete(target)
                                                              : Result<void>();
  } catch (const ArenaLimitReached&) {
    return fail(target, [=] { return too_much_memory(memory); });
  } catch (const std::bad_alloc&) {
    target.arena->remove_limit();
    empty(target);
    throw;
  }
}

[[gnu::noinline]] Result<void> parse_deep(Target target, std::string_view bytes,
                                          const ParseOptions& options,
                                          bool* is_all_known = nullptr) {
  const std::size_t depth = depth_limit(options.limits);
  return parse_on(std::make_unique<Frame[]>(depth + 1).get(), depth, target, bytes, options,
                  is_all_known);
}

[[gnu::always_inline]] inline Result<void> parse_root(Target target, std::string_view bytes,
                                                      const ParseOptions& options,
                                                      bool* is_all_known = nullptr) {
  std::array<Frame, Limits{}.max_depth + 1> stack;
  if (options.limits.max_depth >= stack.size()) [[unlikely]] {
    return parse_deep(target, bytes, options, is_all_known);
  }
  return parse_on(stack.data(), options.limits.max_depth, target, bytes, options, is_all_known);
}

[[gnu::noinline]] Result<void> parse_own_bytes(Target target, std::string_view bytes,
                                               ParseOptions options) {
  options.borrow = false;
  const std::string copy(bytes);
  empty(target);
  return parse_deep(target, copy, options);
}

}  // namespace

Result<void> parse_noting_unknown(DynamicMessage& message, std::string_view bytes,
                                  const ParseOptions& options, bool& is_all_known) {
  const Target target = Access::target(message);
  empty(target);
  return parse_root(target, bytes, options, &is_all_known);
}

Result<DynamicMessage> MessageReads::convert_to(const MessageType& type,
                                                const ParseOptions& options) const {
  const Result<std::string> bytes = serialize({.allow_partial = true, .limits = options.limits});
  if (!bytes) return bytes.error();
  return type.parse(*bytes, {.allow_partial = options.allow_partial, .limits = options.limits});
}

}  // namespace detail

Result<void> DynamicMessage::parse(std::string_view bytes, const ParseOptions& options) {
  const detail::Target target = detail::Access::target(*this);
  if (target.arena->owns(bytes.data())) [[unlikely]] {
    return detail::parse_own_bytes(target, bytes, options);
  }
  detail::empty(target);
  return detail::parse_root(target, bytes, options);
}

Result<DynamicMessage> MessageType::parse(std::string_view bytes,
                                          const ParseOptions& options) const {
  // Enough for most small messages to need one allocation. Large ones grow as they go.
  const std::size_t room = std::min({4 * bytes.size() + 176, std::size_t{32} << 10,
                                     detail::memory_limit(options.limits, bytes.size())});
  return detail::Access::filled(def_, room, [&](detail::Target target) {
    return detail::parse_root(target, bytes, options);
  });
}

}  // namespace dynmsg

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <dynmsg/query.hpp>

#include "runtime/query/value/storage.hpp"
#include "runtime/query/value/value.hpp"

namespace dynmsg::detail::cel {

/// What all evaluations of one query share.
struct Settings {
  Schema schema;
  QueryLimits limits;
  bool strong_enums = false;
};

/// How many variables of comprehensions may be in scope at once.
inline constexpr std::size_t max_locals = 64;

/// Throws the error, placed at a byte of the expression.
[[noreturn]] void refuse(std::size_t offset, ErrorCode code, std::string message,
                         std::string hint = {});

/// The value that stands for the error that is in the frame.
[[nodiscard]] inline QueryValue failure() { return Values::make(error_kind, {}); }

/// The state of one evaluation. CEL's errors are values, since `||` and `&&` absorb them. Passing
/// a limit throws `Exception`, so that nothing can.
class Frame {
 public:
  Frame(const Settings& shared, QueryArena& memory)
      : settings(shared),
        arena(memory),
        cost_left_(shared.limits.max_cost),
        memory_before_(Storage::used(memory)) {}

  /// Makes this the current error, and returns the value that stands for it.
  [[nodiscard, gnu::cold]] QueryValue fail(ErrorCode code, std::string message,
                                           std::string hint = {});
  [[nodiscard, gnu::cold]] QueryValue fail(const Error& cause);

  void charge(std::uint64_t steps) {
    if (steps > cost_left_) [[unlikely]] {
      refuse_cost();
    }
    cost_left_ -= steps;
  }
  void charge_bytes(std::size_t size) { charge(size / 4); }
  /// How many more bytes fit under the limit.
  [[nodiscard]] std::size_t memory_left() const;
  void expect_room(std::size_t size) const;
  void expect_depth(std::size_t depth) const;

  /// Room for `count` items of `size` bytes.
  template <class T>
  [[nodiscard]] T* allocate(std::size_t count, std::size_t size = sizeof(T)) {
    expect_room(count * size);
    charge(count * size / 16);
    return static_cast<T*>(Storage::of(arena).allocate(count * size));
  }
  /// An empty string to fill and then `keep`. There is only one.
  [[nodiscard]] std::string& buffer();
  /// Adds to a string that is being put together, within the limits.
  void append(std::string& out, std::string_view text);
  /// A copy in the arena, as a string or as bytes.
  [[nodiscard]] QueryValue keep(std::string_view text, QueryKind kind = QueryKind::string);

  const Settings& settings;
  QueryArena& arena;
  const MessageView* record = nullptr;  ///< Of the query's type, or an equal one.
  const QueryValue* variables = nullptr;
  std::uint32_t offset = 0;                          ///< Of the operation under way, for errors.
  std::optional<Error> error;                        ///< The latest.
  std::array<const QueryValue*, max_locals> locals;  ///< Each is set by its comprehension.

 private:
  [[noreturn]] void refuse_cost() const;

  std::uint64_t cost_left_;
  std::size_t memory_before_;
};

}  // namespace dynmsg::detail::cel

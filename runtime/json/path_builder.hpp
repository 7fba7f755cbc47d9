#pragma once

#include <array>
#include <cstddef>
#include <string>

#include <dynmsg/error.hpp>

#include "runtime/base/limits.hpp"
#include "runtime/message/storage.hpp"

namespace dynmsg::detail::json {

/// Ends a walk. Whoever started the walk adds the place, which its state still shows.
struct Failure {
  Error error;
};

[[noreturn]] void fail(const Error& error);
[[noreturn]] void fail(ErrorCode code, std::string message, std::string hint = {});

/// Where a walk is within one message.
struct Step {
  const FieldDef* field;  ///< Null between fields.
  bool in_element;
  Cell element;  ///< A list's index, or a map's key.

  void at_field(const FieldDef* next) noexcept {
    field = next;
    in_element = false;
  }
  void at_element(const Cell& key) noexcept {
    element = key;
    in_element = true;
  }
  void at_index(std::size_t index) noexcept {
    element.bits = index;
    in_element = true;
  }
};

/// The way from the top message to where a walk is, with a step for each level of the wire format.
/// A path is spelled out only when something needs it.
class PathBuilder {
 public:
  explicit PathBuilder(const Limits& limits) noexcept {
    here_ = steps_.data();
    deepest_ = here_ + depth_limit(limits);
    here_->field = nullptr;
  }
  PathBuilder(const PathBuilder&) = delete;
  PathBuilder& operator=(const PathBuilder&) = delete;
  ~PathBuilder() = default;

  [[nodiscard]] Step& here() noexcept { return *here_; }
  /// Refuses to pass the limit.
  void descend() {
    if (here_ == deepest_) [[unlikely]] {
      refuse_depth();
    }
    (++here_)->field = nullptr;
  }
  void ascend() noexcept { --here_; }

  [[nodiscard]] std::size_t levels_left() const noexcept {
    return static_cast<std::size_t>(deepest_ - here_);
  }
  [[nodiscard]] std::string path() const;
  [[noreturn]] void refuse_depth() const;

 private:
  Step* here_;
  const Step* deepest_;
  std::array<Step, depth_ceiling + 1> steps_;  // Those past `here_` mean nothing.
};

}  // namespace dynmsg::detail::json

#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <dynmsg/visit.hpp>

#include "runtime/message/storage.hpp"
#include "runtime/wire/payload_budget.hpp"

namespace dynmsg::detail {

/// A walk over the set fields of a tree, without recursion. The tree may be edited at and below
/// the message in hand. Its arena may be null if nothing is.
class FieldWalk {
 public:
  explicit FieldWalk(const VisitOptions& options) noexcept : options_(options) {}

  /// `on_message`, if given, sees each message before its fields or its payload.
  [[nodiscard]] Result<void> run(Target root, const std::function<Visit()>& on_field,
                                 const std::function<void()>& on_message = {});

  [[nodiscard]] Target message() const noexcept { return frames_.back().message; }
  [[nodiscard]] const FieldDef& field() const noexcept { return *frames_.back().field; }
  [[nodiscard]] std::size_t depth() const noexcept { return frames_.size() - 1; }
  [[nodiscard]] std::string path() const;
  /// Has the payloads around the message in hand packed anew.
  void note_edit() noexcept { frames_.back().is_edited = true; }

 private:
  struct Frame {
    Target message;
    PayloadBudget budget{};
    std::size_t open_payloads = 0;
    std::unique_ptr<DynamicMessage> payload{};  ///< Owns `message`, if that is a payload.
    const FieldDef* field = nullptr;            ///< Null before the first.
    std::size_t next_field = 0;
    bool is_in_field = false;  ///< Whether the walk goes through the messages of `field`.
    std::size_t next_child = 0;
    bool is_edited = false;
  };

  [[nodiscard]] Result<void> enter(Frame frame, const std::function<void()>& on_message);
  [[nodiscard]] Result<void> leave();
  [[nodiscard]] Error locate(const Error& error) const;
  [[nodiscard]] static Source take_child(Frame& frame) noexcept;

  VisitOptions options_;
  std::vector<Frame> frames_;
};

}  // namespace dynmsg::detail

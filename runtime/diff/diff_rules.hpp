#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include <dynmsg/diff.hpp>

#include "runtime/diff/alignment.hpp"
#include "runtime/message/storage.hpp"

namespace dynmsg::detail {

/// What the options say about one field of one message, or about the records of a stream.
struct FieldRule {
  bool ignored = false;
  bool any_order = false;
  const FieldDef* key = nullptr;  ///< Of the elements' type.
  /// Of elements in a list, or of entries in a map's storage.
  std::unordered_set<std::size_t> ignored_positions{};

  [[nodiscard]] bool ignores(std::size_t position) const {
    return !ignored_positions.empty() && ignored_positions.contains(position);
  }
};

/// Thrown by a walk that passes `depth_ceiling`.
struct NestedTooDeep {};

/// `DiffOptions`, applied to the messages at hand. The options must outlive it.
class DiffRules {
 public:
  /// Fails if the options do not suit the type.
  [[nodiscard]] static Result<DiffRules> make(const MessageDef& type, const DiffOptions& options);

  /// Finds what the paths name in a message, which must stay as it is until `forget`.
  void learn(Source message);
  void forget() { rules_.clear(); }

  [[nodiscard]] const FieldRule& of(const Message* message, const FieldDef& field) const;
  [[nodiscard]] const FieldRule& of_records() const { return records_; }
  [[nodiscard]] const CompareOptions& compare() const { return options_.compare; }
  [[nodiscard]] bool has_tolerance() const {
    return options_.tolerance > 0 || options_.relative_tolerance > 0;
  }

  /// A finite float's part of the distance that the tolerance allows between two.
  [[nodiscard]] long double margin_of(double value) const;

  /// For values that are not messages.
  [[nodiscard]] bool same_scalar(FieldKind kind, const Cell& before, const Cell& after) const;

  /// Of one value of the kind; `type` is null unless that is a message. Its leaves go into `sketch`
  /// if there is one.
  [[nodiscard]] Summary summarize(FieldKind kind, const MessageDef* type, const Cell& value,
                                  Sketch* sketch = nullptr) const;

 private:
  using Key = std::pair<const Message*, std::uint32_t>;
  struct KeyHash {
    std::size_t operator()(const Key& key) const noexcept {
      return std::hash<const Message*>()(key.first) * 31 + key.second;
    }
  };

  explicit DiffRules(const DiffOptions& options) : options_(options) {}

  const DiffOptions& options_;
  std::unordered_map<Key, FieldRule, KeyHash> rules_;
  FieldRule records_;
  FieldRule no_rule_;
};

}  // namespace dynmsg::detail

#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <dynmsg/message.hpp>

#include "runtime/query/value/frame.hpp"

// Standard rules without CEL. A native check only ever vouches for a value. Where it does not, the
// CEL that `validate.proto` declares gives the verdict, the rule's id and the message.

namespace dynmsg::detail::rules {

/// What all checks of one validation share.
struct Context {
  Context(const cel::Settings& settings, QueryArena& arena) : frame(settings, arena) {}

  /// The same at each call.
  [[nodiscard]] const QueryValue& now();

  cel::Frame frame;
  QueryValue known_now;  ///< Null until it is needed.
};

/// The rules of one value that have native code. Immutable.
class NativeCheck {
 public:
  NativeCheck() = default;
  NativeCheck(const NativeCheck&) = delete;
  NativeCheck& operator=(const NativeCheck&) = delete;
  virtual ~NativeCheck() = default;

  [[nodiscard]] virtual bool passes(const Value& value, Context& context) const = 0;
  /// For a field as its message stores it. False also if telling takes a `Context`.
  [[nodiscard]] virtual bool passes_stored(const Cell& /*cell*/) const { return false; }
  /// True only if every element passes. False also if there is no faster way than to try each.
  [[nodiscard]] virtual bool passes_all(const ListView& /*list*/) const { return false; }
};

/// A message such as `StringRules`. It notes which of its rules a native check has taken on.
class StandardRules {
 public:
  explicit StandardRules(MessageView rules) : rules_(rules) {}

  /// The rule's value, if it is set.
  [[nodiscard]] std::optional<Value> peek(std::string_view name) const {
    const std::optional<Field> field = rules_.type().find_field(name);
    return field && rules_.has(*field) ? std::optional(rules_.get(*field)) : std::nullopt;
  }
  /// The same, for a caller that will check the rule. `name` must outlive this.
  std::optional<Value> take(std::string_view name) {
    taken_.push_back(name);
    return peek(name);
  }
  [[nodiscard]] bool take_flag(std::string_view name) {
    return take(name).value_or(false).as<bool>();
  }
  [[nodiscard]] bool is_taken(Field rule) const {
    return !rule.is_extension() && std::ranges::count(taken_, rule.name()) != 0;
  }

 private:
  MessageView rules_;
  std::vector<std::string_view> taken_;
};

/// The values that `const`, `in` and `not_in` leave.
template <class T>
class Choices {
 public:
  /// `read` makes a `T` of a `Value`.
  template <class Read>
  Choices(StandardRules& rules, Read read) {
    const auto read_all = [&](const Value& list) {
      std::vector<T> all;
      for (const Value element : list.as<ListView>()) all.push_back(read(element));
      return all;
    };
    if (const auto only = rules.take("const")) restrict_to({read(*only)});
    if (const auto list = rules.take("in")) restrict_to(read_all(*list));
    if (const auto list = rules.take("not_in")) refused_ = sorted(read_all(*list));
  }

  void restrict_to(std::vector<T> values) {
    std::erase_if(values, [&](const T& value) { return allowed_ && !holds(*allowed_, value); });
    allowed_ = sorted(std::move(values));
  }
  [[nodiscard]] bool allows_all() const { return !allowed_ && refused_.empty(); }
  [[nodiscard]] bool allows(const T& value) const {
    return (!allowed_ || holds(*allowed_, value)) && !holds(refused_, value);
  }

 private:
  [[nodiscard]] static std::vector<T> sorted(std::vector<T> values) {
    // NaN equals nothing, and has no place in an order.
    std::erase_if(values, [](const T& value) { return std::not_equal_to<T>()(value, value); });
    std::ranges::sort(values);
    return values;
  }
  [[nodiscard]] static bool holds(const std::vector<T>& values, const T& value) {
    if (values.size() <= 8) return std::ranges::find(values, value) != values.end();
    const auto place = std::ranges::lower_bound(values, value);
    return place != values.end() && *place == value;
  }

  std::optional<std::vector<T>> allowed_;
  std::vector<T> refused_;
};

/// The sizes that rules such as `min_len` leave.
struct SizeRange {
  std::uint64_t least = 0;
  std::uint64_t most = UINT64_MAX;

  /// Takes the rules of these names. `exact` may be empty.
  SizeRange(StandardRules& rules, std::string_view at_least, std::string_view at_most,
            std::string_view exact = {});
  SizeRange() = default;
  [[nodiscard]] bool holds(std::uint64_t size) const { return size >= least && size <= most; }
};

// Each check keeps pointers into `rules`, and throws `Exception` if one of them is wrong.

using CheckPointer = std::unique_ptr<const NativeCheck>;
/// For a number, bool or enum that is a value of `field`.
[[nodiscard]] CheckPointer make_number_check(StandardRules& rules, Field field);
/// For a `Timestamp` or a `Duration`.
[[nodiscard]] CheckPointer make_time_check(StandardRules& rules, const MessageType& type);
[[nodiscard]] CheckPointer make_text_check(StandardRules& rules, bool is_bytes);
/// For a whole list or map.
[[nodiscard]] CheckPointer make_size_check(StandardRules& rules, Field field);

/// Whether no two elements are equal. Nothing if one is a message, list or map. A long list takes
/// room in the arena for a while.
[[nodiscard]] std::optional<bool> is_unique(const QueryValue& list, QueryArena& arena);
/// In linear time.
[[nodiscard]] bool contains_text(std::string_view text, std::string_view part);

}  // namespace dynmsg::detail::rules

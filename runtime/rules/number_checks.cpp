#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

#include "runtime/query/value/time.hpp"
#include "runtime/query/value/type.hpp"
#include "runtime/rules/native_check.hpp"

namespace dynmsg::detail::rules {
namespace {

/// Holds every integer and time, and one more on either side.
using Wide = cel::Nanoseconds;

/// What `gt`, `gte`, `lt` and `lte` leave, with both ends included.
template <class T>
struct Bounds {
  static constexpr bool is_real = std::is_floating_point_v<T>;

  template <class Read>
  Bounds(StandardRules& rules, Read read) {
    if constexpr (is_real) {
      high = std::numeric_limits<T>::infinity();
    } else {
      high = T{1} << 100;
    }
    low = -high;
    const auto above = rules.take("gt");
    const auto below = rules.take("lt");
    const auto from = above ? above : rules.take("gte");
    const auto to = below ? below : rules.take("lte");
    if (from) low = read(*from);
    if (to) high = read(*to);
    is_bounded = from || to;
    is_outside = high < low;
    if (above) low = next(low, 1);
    if (below) high = next(high, -1);
  }

  /// No value lies beyond an infinity, and none compares with NaN.
  static T next(T bound, int direction) {
    if constexpr (is_real) {
      const T end = static_cast<T>(direction) * std::numeric_limits<T>::infinity();
      return bound == end ? std::numeric_limits<T>::quiet_NaN() : std::nextafter(bound, end);
    } else {
      return bound + direction;
    }
  }

  [[nodiscard]] bool holds(T value) const {
    if (value >= low && value <= high) return true;
    return is_outside ? value >= low || value <= high : !is_bounded;
  }

  T low;
  T high;
  bool is_bounded;
  bool is_outside;  ///< The upper bound is below the lower, which rules out what lies between.
};

template <class T>
bool are_all_between(std::span<const T> numbers, T low, T high) {
  // Compilers do not vectorize comparisons of floats by themselves.
  using Block [[gnu::vector_size(16)]] = T;
  using Mask [[gnu::vector_size(16)]] = std::int32_t;
  constexpr std::size_t width = 16 / sizeof(T);
  const auto test = [&](std::size_t at) {
    Block block;
    std::memcpy(&block, numbers.data() + at, sizeof block);
    return reinterpret_cast<Mask>(block >= low) & reinterpret_cast<Mask>(block <= high);
  };
  Mask inside = ~Mask{};
  std::size_t at = 0;
  for (; at + 4 * width <= numbers.size(); at += 4 * width) {
    inside &= test(at) & test(at + width) & test(at + 2 * width) & test(at + 3 * width);
  }
  return (inside[0] & inside[1] & inside[2] & inside[3]) != 0 &&
         std::ranges::all_of(numbers.subspan(at), [&](T one) { return one >= low && one <= high; });
}

/// `T` is what a list of such values stores.
template <class T>
class NumberCheck final : public NativeCheck {
 public:
  NumberCheck(StandardRules& rules, Field field) : bounds_(rules, read), choices_(rules, read) {
    if constexpr (std::is_floating_point_v<T>) {
      must_be_finite_ = rules.take_flag("finite");
    } else if (field.kind() == FieldKind::enumeration && rules.take_flag("defined_only")) {
      std::vector<Number> defined;
      for (const EnumValue value : field.enum_type().values()) defined.push_back(value.number());
      choices_.restrict_to(std::move(defined));
    }
  }

  bool passes(const Value& value, Context& /*context*/) const override {
    return allows(read(value));
  }

  bool passes_stored(const Cell& cell) const override {
    if constexpr (std::is_floating_point_v<T>) {
      using Bits = std::conditional_t<std::is_same_v<T, float>, std::uint32_t, std::uint64_t>;
      return allows(std::bit_cast<T>(static_cast<Bits>(cell.bits)));
    } else {
      return allows(static_cast<T>(cell.bits));
    }
  }

  bool passes_all(const ListView& list) const override {
    const std::span<const T> numbers = list.span<T>();
    if constexpr (!std::is_same_v<T, bool>) {
      using Range = std::numeric_limits<T>;
      // Infinities and NaN are left to the loop below.
      const Number low = std::max<Number>(bounds_.low, Range::lowest());
      const Number high = std::min<Number>(bounds_.high, Range::max());
      if (choices_.allows_all() && low <= high &&
          are_all_between(numbers, static_cast<T>(low), static_cast<T>(high))) {
        return true;
      }
    }
    return std::ranges::all_of(numbers, [&](T number) { return allows(number); });
  }

 private:
  using Number = std::conditional_t<std::is_floating_point_v<T>, T, Wide>;

  static Number read(const Value& value) { return value.as<T>(); }

  [[nodiscard]] bool allows(Number number) const {
    if constexpr (std::is_floating_point_v<T>) {
      if (must_be_finite_ && !std::isfinite(number)) return false;
    }
    return bounds_.holds(number) && (choices_.allows_all() || choices_.allows(number));
  }

  Bounds<Number> bounds_;
  Choices<Number> choices_;
  bool must_be_finite_ = false;
};

class TimeCheck final : public NativeCheck {
 public:
  TimeCheck(StandardRules& rules, const MessageType& type)
      : seconds_(type.field("seconds")),
        nanos_(type.field("nanos")),
        kind_(cel::type_of(type).kind),
        bounds_(rules, read),
        choices_(rules, read),
        must_be_past_(rules.take_flag("lt_now")),
        must_be_future_(rules.take_flag("gt_now")) {
    if (const auto within = rules.take("within")) within_ = read(*within);
  }

  bool passes(const Value& value, Context& context) const override {
    const auto message = value.as<MessageView>();
    const QueryTime parts{message.get(seconds_).as<std::int64_t>(),
                          message.get(nanos_).as<std::int32_t>()};
    const Wide time = Wide{parts.seconds} * cel::nanos_in_second + parts.nanos;
    if (!cel::is_valid_time(kind_, parts) || !bounds_.holds(time) || !choices_.allows(time)) {
      return false;
    }
    if (!must_be_past_ && !must_be_future_ && !within_) return true;
    const Wide ahead = time - cel::nanoseconds_of(context.now());
    return !(must_be_past_ && ahead > 0) && !(must_be_future_ && ahead < 0) &&
           (!within_ || (ahead <= *within_ && -ahead <= *within_));
  }

 private:
  static Wide read(const Value& rule) {
    const QueryValue time(rule);
    if (time.kind() == QueryKind::message) {
      raise({ErrorCode::out_of_range, "a time in the rule is out of range"});
    }
    return cel::nanoseconds_of(time);
  }

  Field seconds_;
  Field nanos_;
  QueryKind kind_;
  Bounds<Wide> bounds_;
  Choices<Wide> choices_;
  bool must_be_past_;
  bool must_be_future_;
  std::optional<Wide> within_;
};

}  // namespace

CheckPointer make_number_check(StandardRules& rules, Field field) {
  switch (field.kind()) {
    case FieldKind::boolean: return std::make_unique<NumberCheck<bool>>(rules, field);
    case FieldKind::float32: return std::make_unique<NumberCheck<float>>(rules, field);
    case FieldKind::float64: return std::make_unique<NumberCheck<double>>(rules, field);
    case FieldKind::uint32:
    case FieldKind::fixed32: return std::make_unique<NumberCheck<std::uint32_t>>(rules, field);
    case FieldKind::uint64:
    case FieldKind::fixed64: return std::make_unique<NumberCheck<std::uint64_t>>(rules, field);
    case FieldKind::int64:
    case FieldKind::sint64:
    case FieldKind::sfixed64: return std::make_unique<NumberCheck<std::int64_t>>(rules, field);
    default: return std::make_unique<NumberCheck<std::int32_t>>(rules, field);
  }
}

CheckPointer make_time_check(StandardRules& rules, const MessageType& type) {
  return std::make_unique<TimeCheck>(rules, type);
}

}  // namespace dynmsg::detail::rules

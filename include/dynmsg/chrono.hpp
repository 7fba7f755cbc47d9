#pragma once

#include <chrono>
#include <cmath>
#include <cstdint>
#include <ratio>
#include <string>
#include <string_view>
#include <type_traits>

#include <dynmsg/message.hpp>
#include <dynmsg/result.hpp>

// Between `google.protobuf.Timestamp` or `Duration` and <chrono>. Each function throws if the
// message is of another type. It fails with `ErrorCode::out_of_range`, and changes nothing, on a
// value that either side cannot hold. A time is rounded towards the past and a duration towards
// zero, but a floating-point count goes to the nearest nanosecond.

namespace dynmsg {

namespace detail {

/// Holds the product of any count and any ratio's term.
using WideCount = __int128_t;

/// One of the two well-known types.
struct TimeType {
  static constexpr std::int64_t billion = 1'000'000'000;

  std::string_view name;
  std::int64_t lowest;  ///< In seconds.
  std::int64_t highest;
  bool rounds_down;

  template <class Unit>
  [[nodiscard]] Result<Unit> read(MessageArg message) const {
    using Count = typename Unit::rep;
    using PerNanosecond = std::ratio_divide<std::nano, typename Unit::period>;
    expect(message);
    const auto seconds = message.get<std::int64_t>("seconds");
    const auto nanos = message.get<std::int64_t>("nanos");
    const WideCount total = WideCount{seconds} * billion + nanos;
    if (seconds < lowest || seconds > highest || divide(total, billion) != seconds) {
      return Error(ErrorCode::out_of_range, std::to_string(seconds) + " seconds and " +
                                                std::to_string(nanos) + " nanos are no valid " +
                                                std::string(name));
    }
    if constexpr (std::is_floating_point_v<Count>) {
      return Unit(std::chrono::duration<long double, std::nano>(static_cast<long double>(total)));
    } else {
      const WideCount count = divide(total * PerNanosecond::num, PerNanosecond::den);
      if (static_cast<Count>(count) == count) return Unit(static_cast<Count>(count));
      return Error(ErrorCode::out_of_range,
                   std::to_string(seconds) + " seconds do not fit the unit's count", {},
                   "ask for a coarser unit, such as std::chrono::microseconds");
    }
  }

  template <class Count, class Period>
  [[nodiscard]] Result<void> write(MessageRef message,
                                   std::chrono::duration<Count, Period> time) const {
    using Nanoseconds = std::ratio_divide<Period, std::nano>;
    expect(message);
    WideCount total = WideCount{highest} * 2 * billion;  // Stays if the count is not finite.
    if constexpr (std::is_floating_point_v<Count>) {
      const long double nanos = std::chrono::duration<long double, std::nano>(time).count();
      if (std::abs(nanos) < 0x1p100L) total = static_cast<WideCount>(std::round(nanos));
    } else {
      total = divide(WideCount{time.count()} * Nanoseconds::num, Nanoseconds::den);
    }
    const WideCount seconds = divide(total, billion);
    if (seconds < lowest || seconds > highest) {
      return Error(ErrorCode::out_of_range, "the value does not fit a " + std::string(name));
    }
    message.set("seconds", static_cast<std::int64_t>(seconds));
    message.set("nanos", static_cast<std::int32_t>(total - seconds * billion));
    return {};
  }

  [[nodiscard]] WideCount divide(WideCount number, WideCount divisor) const noexcept {
    return number / divisor - (rounds_down && number % divisor < 0 ? 1 : 0);
  }
  void expect(MessageArg message) const {
    const MessageType type = message.type();
    if (type.full_name() == name) return;
    raise({ErrorCode::type_mismatch,
           "expected a " + std::string(name) + ", not a " + std::string(type.full_name())});
  }
};

// The years 1 to 9999, and 10,000 years either way.
inline constexpr TimeType timestamp_message{"google.protobuf.Timestamp", -62'135'596'800,
                                            253'402'300'799, true};
inline constexpr TimeType duration_message{"google.protobuf.Duration", -315'576'000'000,
                                           315'576'000'000, false};

}  // namespace detail

/// The time that a `Timestamp` holds. Nanoseconds reach from 1678 to 2261, and microseconds over
/// all years that it can hold.
template <class Unit = std::chrono::nanoseconds>
[[nodiscard]] Result<std::chrono::sys_time<Unit>> to_time_point(MessageArg timestamp) {
  const Result<Unit> since_epoch = detail::timestamp_message.read<Unit>(timestamp);
  if (!since_epoch) return since_epoch.error();
  return std::chrono::sys_time<Unit>(*since_epoch);
}

/// The span that a `Duration` holds.
template <class Unit = std::chrono::nanoseconds>
[[nodiscard]] Result<Unit> to_duration(MessageArg duration) {
  return detail::duration_message.read<Unit>(duration);
}

/// Sets both fields of a `Timestamp`.
template <class Unit>
[[nodiscard]] Result<void> set_timestamp(MessageRef timestamp, std::chrono::sys_time<Unit> time) {
  return detail::timestamp_message.write(timestamp, time.time_since_epoch());
}

/// Sets both fields of a `Duration`.
template <class Count, class Period>
[[nodiscard]] Result<void> set_duration(MessageRef duration,
                                        std::chrono::duration<Count, Period> span) {
  return detail::duration_message.write(duration, span);
}

}  // namespace dynmsg

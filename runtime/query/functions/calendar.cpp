#include <chrono>
#include <cstdint>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "runtime/query/functions/overload.hpp"
#include "runtime/query/functions/time_zone.hpp"
#include "runtime/query/value/print.hpp"

namespace dynmsg::detail::cel {
namespace {

enum class TimePart : std::uint8_t {
  year,
  month,
  date,
  day_of_month,
  day_of_week,
  day_of_year,
  hours,
  minutes,
  seconds,
  milliseconds,
};

std::int64_t part_of(TimePart part, QueryTime time, int offset) {
  namespace chrono = std::chrono;
  const chrono::sys_seconds moment{chrono::seconds(time.seconds + offset)};
  const auto day = chrono::floor<chrono::days>(moment);
  const chrono::year_month_day date(day);
  const std::int64_t clock = (moment - day).count();
  switch (part) {
    case TimePart::year: return int{date.year()};
    case TimePart::month: return unsigned{date.month()} - 1;
    case TimePart::date: return unsigned{date.day()};
    case TimePart::day_of_month: return unsigned{date.day()} - 1;
    case TimePart::day_of_week: return chrono::weekday(day).c_encoding();
    case TimePart::day_of_year: return (day - chrono::sys_days(date.year() / 1 / 1)).count();
    case TimePart::hours: return clock / 3600;
    case TimePart::minutes: return clock / 60 % 60;
    case TimePart::seconds: return clock % 60;
    default: return time.nanos / 1'000'000;
  }
}

QueryValue part_in_zone(TimePart part, const QueryValue& timestamp, const TimeZone& zone) {
  const auto time = timestamp.as<QueryTime>();
  return part_of(part, time, zone.offset_at(time.seconds));
}

std::optional<TimeZone> load_zone(Frame& frame, const QueryValue& name) {
  constexpr std::uint64_t file_cost = 10'000;
  frame.charge(text_of(name).find(':') <= 3 ? 8 : file_cost);
  std::optional<TimeZone> zone = TimeZone::find(text_of(name));
  if (!zone) {
    (void)frame.fail(ErrorCode::not_found, fmt::format("no time zone named {}", excerpt(name)),
                     "write an offset such as -08:00, or a name from the system's tzdata such as "
                     "America/Chicago");
  }
  return zone;
}

template <TimePart Part>
QueryValue timestamp_part(Frame& frame, Arguments arguments) {
  if (arguments.size() == 1) return part_of(Part, arguments[0].as<QueryTime>(), 0);
  const std::optional<TimeZone> zone = load_zone(frame, arguments[1]);
  return zone ? part_in_zone(Part, arguments[0], *zone) : failure();
}

Implementation prepare_zone(TimePart part, Frame& planning, const QueryValue& name) {
  std::optional<TimeZone> zone = load_zone(planning, name);
  if (!zone) return {};
  planning.expect_room(zone->space_used());
  Storage::of(planning.arena).count(zone->space_used());
  return [part, zone = std::move(*zone)](Frame&, Arguments arguments) {
    return part_in_zone(part, arguments[0], zone);
  };
}

template <TimePart Part>
constexpr Overload in_utc(std::string_view name) {
  return {name, CallStyle::member, "timestamp", "int", timestamp_part<Part>};
}

template <TimePart Part>
constexpr Overload in_zone(std::string_view name) {
  constexpr auto prepare = [](Frame& frame, const QueryValue& zone) {
    return prepare_zone(Part, frame, zone);
  };
  return {name, CallStyle::member, "timestamp, string", "int", timestamp_part<Part>, prepare};
}

template <std::int64_t Seconds>
QueryValue whole_units(Frame&, Arguments arguments) {
  return arguments[0].as<QueryTime>().seconds / Seconds;
}

}  // namespace

std::span<const Overload> calendar_overloads() {
  using enum TimePart;
  static constexpr Overload overloads[] = {
      in_utc<year>("getFullYear"),
      in_zone<year>("getFullYear"),
      in_utc<month>("getMonth"),
      in_zone<month>("getMonth"),
      in_utc<date>("getDate"),
      in_zone<date>("getDate"),
      in_utc<day_of_month>("getDayOfMonth"),
      in_zone<day_of_month>("getDayOfMonth"),
      in_utc<day_of_week>("getDayOfWeek"),
      in_zone<day_of_week>("getDayOfWeek"),
      in_utc<day_of_year>("getDayOfYear"),
      in_zone<day_of_year>("getDayOfYear"),
      in_utc<hours>("getHours"),
      in_zone<hours>("getHours"),
      in_utc<minutes>("getMinutes"),
      in_zone<minutes>("getMinutes"),
      in_utc<seconds>("getSeconds"),
      in_zone<seconds>("getSeconds"),
      in_utc<milliseconds>("getMilliseconds"),
      in_zone<milliseconds>("getMilliseconds"),
      {"getHours", CallStyle::member, "duration", "int", whole_units<3600>},
      {"getMinutes", CallStyle::member, "duration", "int", whole_units<60>},
      {"getSeconds", CallStyle::member, "duration", "int", whole_units<1>},
      {"getMilliseconds", CallStyle::member, "duration", "int",
       [](Frame&, Arguments arguments) {
         return QueryValue(arguments[0].as<QueryTime>().nanos / 1'000'000);
       }},
  };
  return overloads;
}

}  // namespace dynmsg::detail::cel

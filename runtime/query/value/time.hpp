#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/query/value/value.hpp"

// Timestamps and durations: their ranges and their text.

namespace dynmsg::detail::cel {

__extension__ using Nanoseconds = __int128;
inline constexpr std::int64_t nanos_in_second = 1'000'000'000;

/// Whether the well-known type of that kind may hold this.
[[nodiscard]] bool is_valid_time(QueryKind kind, QueryTime time) noexcept;

[[nodiscard]] Nanoseconds nanoseconds_of(const QueryValue& time);
/// Nothing if it is out of range. A duration that CEL computes has 64 bits of nanoseconds.
[[nodiscard]] std::optional<QueryValue> time_from(QueryKind kind, Nanoseconds count);

/// RFC 3339, since 1970.
[[nodiscard]] std::optional<Nanoseconds> read_timestamp(std::string_view text);
/// Such as `1h30m` or `-1.5s`.
[[nodiscard]] std::optional<Nanoseconds> read_duration(std::string_view text);
/// The seconds east of Greenwich that `+02:00`, `-09:30` or `02:00` stands for.
[[nodiscard]] std::optional<int> read_utc_offset(std::string_view text);

/// RFC 3339 in UTC, or seconds and `s`. The digits of a fraction come in groups of `group`.
void append_time(std::string& out, const QueryValue& time, int group);

}  // namespace dynmsg::detail::cel

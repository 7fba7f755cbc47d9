"""`Timestamp` and `Duration` from and to Python's times."""

from datetime import UTC, datetime, timedelta
from typing import Any

from ._core import DynamicMessage
from .errors import DataError, Error, mismatch, refusal
from .generated import MessageLike, as_message, check_name

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SECOND = 10**9
_MOST_SECONDS = 315_576_000_000
_TIMESTAMP_SECONDS = range(-62_135_596_800, 253_402_300_800)  # The years 1 to 9999.
_NUMPY_UNITS = {"ns": 1, "us": 10**3, "ms": 10**6, "s": _SECOND}
_NUMPY_UNITS |= {"m": 60 * _SECOND, "h": 3600 * _SECOND, "D": 86_400 * _SECOND}


def _out_of_range(message: str) -> Error:
    return refusal(message, DataError, "out_of_range")


def _nanos_in(span: timedelta) -> int:
    return (span.days * 86_400 + span.seconds) * _SECOND + span.microseconds * 1000


def _nanos_of(time: Any) -> int:
    """pandas derives from Python's classes, and adds nanoseconds."""
    if time != time:
        raise _out_of_range("NaT is no time; None leaves a field unset")
    if isinstance(time, timedelta):
        return _nanos_in(time) + int(getattr(time, "nanoseconds", 0))
    if isinstance(time, datetime):
        clock = datetime.combine(time.date(), time.time(), UTC) - _EPOCH
        offset = time.utcoffset() or timedelta()
        return _nanos_in(clock - offset) + int(getattr(time, "nanosecond", 0))
    unit = time.dtype.name.partition("[")[2].removesuffix("]")
    if unit not in _NUMPY_UNITS:
        raise _out_of_range(f"a {time.dtype.name} needs one of the units {', '.join(_NUMPY_UNITS)}")
    return int(time.astype("int64")) * _NUMPY_UNITS[unit]


def time_fields(time: object, type_name: str) -> dict[str, int] | None:
    """The fields of a `Timestamp` or `Duration`, or None if this is no time at all."""
    is_instant = isinstance(time, datetime) or type(time).__name__ == "datetime64"
    is_span = isinstance(time, timedelta) or type(time).__name__ == "timedelta64"
    if not is_instant and not is_span:
        return None
    if is_instant != (type_name == "Timestamp"):
        raise mismatch("a timedelta" if is_instant else "a datetime", time)
    total = _nanos_of(time)
    # A Timestamp's nanoseconds count forward, and a Duration's have the sign of the whole.
    sign = -1 if is_span and total < 0 else 1
    seconds, nanos = divmod(sign * total, _SECOND)
    if seconds > _MOST_SECONDS if is_span else seconds not in _TIMESTAMP_SECONDS:
        raise _out_of_range(f"{time} is outside the range of a {type_name}")
    return {"seconds": sign * seconds, "nanos": sign * nanos}


def _parts(message: MessageLike, type_name: str) -> tuple[int, int]:
    time = as_message(message)
    check_name(DynamicMessage.type(time).full_name, "google.protobuf." + type_name)
    return time.seconds, time.nanos


def to_datetime(timestamp: MessageLike) -> datetime:
    """A `Timestamp` in UTC, cut to microseconds."""
    seconds, nanos = _parts(timestamp, "Timestamp")
    if seconds not in _TIMESTAMP_SECONDS or not 0 <= nanos < _SECOND:
        raise _out_of_range(f"{seconds} seconds and {nanos} nanoseconds are no valid Timestamp")
    return _EPOCH + timedelta(0, seconds, nanos // 1000)


def to_timedelta(duration: MessageLike) -> timedelta:
    """A `Duration`, cut to microseconds."""
    seconds, nanos = _parts(duration, "Duration")
    if abs(seconds) > _MOST_SECONDS or abs(nanos) >= _SECOND or seconds * nanos < 0:
        raise _out_of_range(f"{seconds} seconds and {nanos} nanoseconds are no valid Duration")
    return timedelta(0, seconds, int(nanos / 1000))

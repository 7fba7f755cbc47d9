"""What differs between two messages."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from . import _core
from ._core import DynamicMessage, Path
from .generated import MessageLike, as_message


@dataclass(frozen=True)
class Difference:
    """One value that differs. `before` and `after` are copies, or None where there is no value."""

    change: Literal["added", "removed", "changed"]
    path: str
    before: Any
    after: Any
    old_path: str = field(repr=False)
    """Where a changed value was in the old message, if that is somewhere else."""
    payload_path: str | None = field(repr=False)
    """If `path` ends at the payload of an `Any` that was unpacked: the path inside it."""
    unknown_number: int = field(repr=False)
    """For an unknown field of the message at the path: its number, and otherwise 0."""
    _line: str = field(repr=False)

    def __str__(self) -> str:
        return self._line


def diff(
    before: MessageLike,
    after: MessageLike,
    *,
    ignore: str | Iterable[str | Path] = (),
    keys: Mapping[str, str] | None = None,
    sets: str | Iterable[str | Path] = (),
    tolerance: float = 0,
    relative_tolerance: float = 0,
    ignore_unknown_fields: bool = False,
    unpack_any: bool = False,
) -> list[Difference]:
    """The differences in field order.

    `ignore` has paths to leave out, and `sets` those of lists whose order does not count. `keys`
    maps the path of a list to the field by which its elements are paired.
    """
    # A `_pb2` message is read as the other's version of its type.
    known = DynamicMessage.type(after) if isinstance(after, DynamicMessage) else None
    old = as_message(before, known)
    type = DynamicMessage.type(old)

    def compiled(paths: str | Iterable[str | Path]) -> list[Path]:
        listed = [paths] if isinstance(paths, str) else paths
        return [Path.compile(type, path) if isinstance(path, str) else path for path in listed]

    rows = _core.differences(
        old,
        as_message(after, type),
        compiled(ignore),
        [(Path.compile(type, path), key) for path, key in (keys or {}).items()],
        compiled(sets),
        tolerance,
        relative_tolerance,
        ignore_unknown_fields,
        unpack_any,
    )
    return [Difference(*row) for row in rows]

"""What a change of schema breaks."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, Unpack, get_args

from . import _core
from ._core import MessageType
from .errors import check_count, mismatch, refusal
from .generated import SchemaLike, TypeLike, descriptor_set_in, schema_of, type_of
from .raw import Data, open_raw
from .records import ReadOptions

# In the order of the members of the C++ `Harm`.
Harm = Literal["wire", "json", "values"]
_HARMS = get_args(Harm)


def harm_flags(names: str | Iterable[str]) -> list[bool]:
    chosen = [names] if isinstance(names, str) else list(names)
    for name in chosen:
        if name not in _HARMS:
            raise refusal(f"no harm is named {name!r}; use one of {', '.join(_HARMS)}")
    return [name in chosen for name in _HARMS]


@dataclass(frozen=True)
class Incompatibility:
    """A change that can do harm. `path` is the full name of a type, field, value or method."""

    harm: tuple[Harm, ...]
    path: str
    message: str
    _line: str = field(repr=False)

    def __str__(self) -> str:
        return self._line


@dataclass(frozen=True)
class CompatWarning:
    """A change that lets a later version reuse a number or name unnoticed."""

    path: str
    message: str


@dataclass(frozen=True)
class RecordChange:
    """A value that does not come through a change. `path` is empty for the record as a whole."""

    path: str
    message: str
    file: str
    record: int | None


def _is_type(version: Any) -> bool:
    descriptor = getattr(version, "DESCRIPTOR", version)
    is_generated = hasattr(descriptor, "fields_by_number") and descriptor_set_in(version) is None
    return isinstance(version, MessageType) or is_generated


def _versions(before: Any, after: Any) -> tuple[Any, Any]:
    if not _is_type(before):
        if _is_type(after):
            raise mismatch("two schemas or two types", after)
        return schema_of(before), schema_of(after)
    return type_of(before), type_of(after)


def incompatibilities(before: SchemaLike, after: SchemaLike) -> list[Incompatibility]:
    """The harmful changes between two schemas, or two types and all that they reach, by path."""
    return [
        Incompatibility(
            tuple(it for it, is_set in zip(_HARMS, flags, strict=True) if is_set), *rest
        )
        for flags, *rest in _core.harmful_changes(*_versions(before, after))
    ]


def compat_warnings(before: SchemaLike, after: SchemaLike) -> list[CompatWarning]:
    """The reservations that `after` drops, and the numbers that it gives up without one."""
    return [CompatWarning(*row) for row in _core.risky_changes(*_versions(before, after))]


def record_changes(
    before: TypeLike,
    after: TypeLike,
    data: Data,
    *,
    max_changes: int = 1000,
    **options: Unpack[ReadOptions],
) -> list[RecordChange]:
    """What a reader of `after` sees differently or not at all. `data` is as for `check`.

    Raises on a record that `before` refuses.
    """
    check_count("max_changes", max_changes, 1)
    records, _ = open_raw(data, type_of(before), options)
    found = _core.changes_in_records(records, type_of(after), max_changes)
    return [RecordChange(it.path, it.message, it.file, it.record) for it in found]

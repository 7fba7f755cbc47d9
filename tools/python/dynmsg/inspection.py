"""Looking into records that are damaged, large, or of a type that is not known.

`data` is the bytes of a record, a message, a path, a glob or a file object, or several of them.
With a `framing` or `compression`, bytes are the content of a file.
"""

import sys
from dataclasses import dataclass
from typing import Literal, Unpack, get_args

from . import _core
from ._core import Field, Limits, MessageType
from .errors import Error, check_count, refusal
from .generated import SchemaLike, TypeLike, schema_of
from .raw import Data, open_raw
from .records import ReadOptions

# Each in the order of its C++ enum.
_Content = Literal["number", "text", "bytes", "packed", "message", "group_end", "damage"]
_Fit = Literal["none", "partial", "full"]
_Part = Literal["field", "map_keys", "unknown"]


@dataclass(frozen=True)
class Finding:
    """Something faulty in a record, or foreign to its schema. Later releases may add kinds."""

    kind: Literal["damage", "missing_required", "unknown_field", "unknown_enum_value"]
    error: Error
    """The cause and its place."""

    def __str__(self) -> str:
        return str(self.error)


def check(
    data: Data,
    type: TypeLike | None = None,
    *,
    max_findings: int = 1000,
    **options: Unpack[ReadOptions],
) -> list[Finding]:
    """Empty if all records are sound. It goes on after damage wherever the framing allows.

    Messages and MCAP logs need no `type`. A file that cannot be read raises.
    """
    check_count("max_findings", max_findings, 1)
    records, _ = open_raw(data, type, options)
    return [Finding(*row) for row in _core.check_records(records, max_findings)]


@dataclass(frozen=True)
class StatsRow:
    """The bytes that went to one path."""

    path: str
    depth: int
    part: _Part
    field: Field | None
    number: int
    bytes: int
    """Its own, and those of the rows below it."""
    own_bytes: int
    count: int
    """Values: each element of a list and each entry of a map is one."""
    set_in: int
    """Of the `messages` that could hold the field, so many did."""
    messages: int
    counted_under: str | None
    """Where the fields of a recursive type are counted, if not here."""


@dataclass(frozen=True)
class Stats:
    """A row is followed by those below it, the largest first. Their own bytes add up to `bytes`."""

    records: int
    bytes: int
    rows: list[StatsRow]


def stats(
    data: Data, type: TypeLike | None = None, *, map_keys: int = 0, **options: Unpack[ReadOptions]
) -> Stats:
    """Where the bytes go. JSON and text are measured as they would be in binary.

    The first `map_keys` keys of each map get rows of their own. Messages need no `type`.
    """
    check_count("map_keys", map_keys, 0)
    records, known = open_raw(data, type, options)
    if known is None:
        raise refusal("only a message brings its type", hint="give a MessageType")
    count, size, rows = _core.count_bytes(records, known, map_keys)
    parts = get_args(_Part)
    return Stats(count, size, [StatsRow(it[0], it[1], parts[it[2]], *it[3:]) for it in rows])


@dataclass(frozen=True)
class TypeFit:
    """The evidence for and against one type. The counts are of fields, at every depth."""

    type: MessageType
    fit: _Fit
    score: float
    """From 0 to 1. It ranks types on one input, and may change between releases."""
    matching: int
    unknown: int
    conflicting: int
    objection: Error | None
    """The first thing that speaks against the type."""


@dataclass(frozen=True)
class TypeGuess:
    """Every type, the best first. The first `best_count` fit equally well: 0 if none fits."""

    ranking: list[TypeFit]
    best_count: int
    damage: Error | None
    """Set if the bytes are not whole wire format, whatever the type."""


def guess_type(schema: SchemaLike, data: Data, **options: Unpack[ReadOptions]) -> TypeGuess:
    """Ranks a schema's types by the first 100 records, or by as many as reach a mebibyte."""
    candidates = schema_of(schema)
    sample, format = _core.first_records(open_raw(data, None, options)[0], 100, 1 << 20)
    if not sample:
        raise refusal("there is no record to guess from")
    limits = options.get("limits", Limits())
    rows, best_count, damage = _core.rank_types(candidates, sample, format, limits)
    fits = get_args(_Fit)
    return TypeGuess([TypeFit(it[0], fits[it[1]], *it[2:]) for it in rows], best_count, damage)


@dataclass(frozen=True)
class Annotation:
    """One field of the wire format, or a stretch of damage. Offsets count the record's bytes."""

    offset: int
    size: int
    value_offset: int
    depth: int
    number: int
    wire_type: int
    content: _Content
    field: Field | None
    """None without a type, and for an unknown field."""
    path: str
    type: str
    """What the value was read as, such as `int32`."""
    value: str
    """As the text format writes it."""
    guessed: bool
    note: str
    fault: Error | None


def _one_record(
    data: Data, type: TypeLike | None, options: ReadOptions
) -> tuple[bytes, MessageType | None]:
    records, known = open_raw(data, type, options)
    found, format = _core.first_records(records, 2, sys.maxsize)
    if len(found) != 1:
        raise refusal("there is more than one record" if found else "there is no record")
    if format != "binpb":
        raise refusal(f"the record is {format}, and only the wire format needs explaining")
    return found[0], known


def explain(
    data: Data,
    type: TypeLike | None = None,
    *,
    max_value_length: int = 64,
    **options: Unpack[ReadOptions],
) -> list[Annotation]:
    """Every field of one binary record, in the order of the bytes, a message before its parts.

    What no type describes is guessed at. Damage does not raise: it is an annotation's `fault`.
    """
    check_count("max_value_length", max_value_length, 0)
    record, known = _one_record(data, type, options)
    rows = _core.annotate(record, known, max_value_length, options.get("limits", Limits()))
    contents = get_args(_Content)
    return [Annotation(*[*it[:6], contents[it[6]], *it[7:]]) for it in rows]


def sketch(data: Data, **options: Unpack[ReadOptions]) -> str:
    """One binary record for people to read, with numbers for names and comments on its faults."""
    return _core.sketch(_one_record(data, None, options)[0], options.get("limits", Limits()))

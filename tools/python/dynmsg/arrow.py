"""Records as Arrow batches and back, through Arrow's PyCapsule interface."""

import functools
import importlib.util
import sys
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, Protocol, TypedDict, Unpack, get_args

from . import _core
from ._core import Limits, Query, Tally
from .carried import SchemaRegistry, make_typing
from .errors import mismatch, refusal
from .files import Destination, Sources, list_sources, looking_ahead
from .generated import TypeLike
from .records import Framing, ReadOptions, filter_text

# In the order of the C++ `TimeUnit`.
TimeUnit = Literal["s", "ms", "us", "ns"]
Columns = str | Iterable[str] | Mapping[str, str] | None


class _HasStream(Protocol):
    def __arrow_c_stream__(self) -> object: ...


class _HasArray(Protocol):
    def __arrow_c_array__(self) -> object: ...


ArrowData = _HasStream | _HasArray


class WireOptions(TypedDict, total=False):
    allow_partial: bool
    limits: Limits


class WriteOptions(WireOptions, total=False):
    """The file's name tells its format, framing and compression, unless these do."""

    format: Literal["binpb", "json", "txtpb"] | None
    framing: Framing | None
    compression: Literal["none", "gzip", "zstd", "zlib"] | None


class ArrowStream:
    """Rows in batches. Each consumer reads the input anew, without the GIL."""

    def __init__(self, open_stream: Callable[[], object], first: object = None) -> None:
        self._reopen = open_stream
        self._unread = [] if first is None else [first]

    def _open(self) -> object:
        try:
            return self._unread.pop()
        except IndexError:
            return self._reopen()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """pyarrow casts to a requested schema. Without it the interface lets us give our own."""
        if requested_schema is None or importlib.util.find_spec("pyarrow") is None:
            return self._open()
        import pyarrow

        return pyarrow.RecordBatchReader.from_stream(self).__arrow_c_stream__(requested_schema)

    def __arrow_c_schema__(self) -> object:
        return _core.arrow_schema_of(next(iter(self._unread), None) or self._reopen())


class ArrowBytes:
    """What `encode_arrow` gives: an array of serialized messages, which its consumers share."""

    def __init__(self, shared: _core.SharedBytes) -> None:
        self._shared = shared

    def __len__(self) -> int:
        return self._shared.size()

    def __arrow_c_schema__(self) -> object:
        return self._shared.schema()

    def __arrow_c_array__(self, requested_schema: object = None) -> object:
        if requested_schema is None or importlib.util.find_spec("pyarrow") is None:
            return self._shared.schema(), self._shared.array()
        import pyarrow

        return pyarrow.array(self).__arrow_c_array__(requested_schema)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._shared.stream()


def _unit_number(time_unit: TimeUnit) -> int:
    units = get_args(TimeUnit)
    if time_unit not in units:
        raise refusal(f"no time unit is named {time_unit!r}; use one of {', '.join(units)}")
    return units.index(time_unit)


def _chosen_columns(columns: Columns) -> list[tuple[str, str]]:
    """Names and paths."""
    if isinstance(columns, Mapping):
        chosen = list(columns.items())
    else:
        chosen = [("", path) for path in ([columns] if isinstance(columns, str) else columns or ())]
    if columns is not None and not chosen:
        raise refusal("columns is empty; leave it out to get a column for each field")
    return chosen


def read_arrow(
    files: Sources,
    type: TypeLike | str | None = None,
    *,
    where: str | Query | None = None,
    topics: str | Iterable[str] | None = None,
    envelope: Literal["confluent"] | None = None,
    registry: SchemaRegistry | None = None,
    tally: Tally | None = None,
    columns: Columns = None,
    skip_other_fields: bool = False,
    fingerprint_column: str = "",
    file_column: str = "",
    record_column: str = "",
    topic_column: str = "",
    log_time_column: str = "",
    time_unit: TimeUnit = "ns",
    max_recursion: int = 0,
    widen_unsigned: bool = False,
    batch_rows: int = 65_536,
    batch_bytes: int = 32 << 20,
    threads: int = 0,
    ignore_unknown_fields: bool = False,
    unpack_any: bool = False,
    **options: Unpack[ReadOptions],
) -> ArrowStream:
    """A row for each record of these paths, globs and file objects, for pyarrow, Polars or DuckDB.

    `where` keeps the records that make a CEL expression true.
    `columns` has paths, or maps names to paths; without it there is a column for each field.
    With `skip_other_fields`, only what those paths name is parsed and checked.
    The rows are built by `threads` threads, or with 0 by one for each core.
    Records that bring their type are chosen as in `read_records`, and all read as one: `type`, or
    else the first record's, which is then read here too.
    A faulty path, filter or option raises here. A faulty file or record raises in the consumer.
    """
    sources = list_sources(files)
    open_stream = functools.partial(
        _core.open_arrow,
        sources,
        make_typing(type, topics, envelope, registry, tally),
        where=filter_text(where),
        columns=_chosen_columns(columns),
        skip_other_fields=skip_other_fields,
        fingerprint_column=fingerprint_column,
        file_column=file_column,
        record_column=record_column,
        topic_column=topic_column,
        log_time_column=log_time_column,
        time_unit=_unit_number(time_unit),
        max_recursion=max_recursion,
        widen_unsigned=widen_unsigned,
        batch_rows=batch_rows,
        batch_bytes=batch_bytes,
        threads=threads,
        ignore_unknown_fields=ignore_unknown_fields,
        unpack_any=unpack_any,
        **options,
    )
    with looking_ahead(sources):
        open_stream()  # Checks the arguments, and opens a file only to find the type.
    return ArrowStream(open_stream)


def _arrow_data(given: Any, wanted: str) -> ArrowData:
    if not hasattr(given, "__arrow_c_stream__") and not hasattr(given, "__arrow_c_array__"):
        raise mismatch(f"{wanted} with Arrow's PyCapsule interface", given)
    # pandas would make a column of row labels that have no name.
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(given, pandas.DataFrame) and not any(given.index.names):
        given = given.reset_index(drop=True)
    data: ArrowData = given
    return data


def write_arrow(
    path: Destination, table: ArrowData, type: TypeLike, **options: Unpack[WriteOptions]
) -> None:
    """Writes a record for each row of a table of pyarrow, Polars, DuckDB or pandas.

    Columns fill the fields of their names, and a null leaves its field unset.
    A column that the type lacks or a value that does not fit raises, and leaves a path as it was.
    """
    _core.write_table(path, _arrow_data(table, "a table"), type, **options)


def encode_arrow(table: ArrowData, type: TypeLike, **options: Unpack[WireOptions]) -> ArrowBytes:
    """The rows as `write_arrow` takes them, as an array of bytes. A null struct gives a null."""
    return ArrowBytes(_core.encode_table(_arrow_data(table, "a table"), type, **options))


def decode_arrow(
    array: ArrowData,
    type: TypeLike,
    *,
    columns: Columns = None,
    skip_other_fields: bool = False,
    fingerprint_column: str = "",
    record_column: str = "",
    time_unit: TimeUnit = "ns",
    max_recursion: int = 0,
    widen_unsigned: bool = False,
    batch_rows: int = 65_536,
    batch_bytes: int = 32 << 20,
    ignore_unknown_fields: bool = False,
    unpack_any: bool = False,
    **options: Unpack[WireOptions],
) -> ArrowStream:
    """As `read_arrow`, for an array of serialized messages, or a table of one such column.

    A null gives a row of nulls. A faulty message raises in the consumer.
    """
    arrow_options = _core.ArrowOptions(
        columns=_chosen_columns(columns),
        skip_other_fields=skip_other_fields,
        fingerprint_column=fingerprint_column,
        record_column=record_column,
        time_unit=_unit_number(time_unit),
        max_recursion=max_recursion,
        widen_unsigned=widen_unsigned,
        batch_rows=batch_rows,
        batch_bytes=batch_bytes,
        ignore_unknown_fields=ignore_unknown_fields,
        unpack_any=unpack_any,
    )
    data = _arrow_data(array, "an array")
    open_stream = functools.partial(_core.decode_column, data, type, arrow_options, **options)
    # The stream that checks the arguments is kept, since `array` may give only one.
    return ArrowStream(open_stream, open_stream())

"""Records as Arrow batches, through Arrow's PyCapsule interface."""

import functools
import importlib.util
from collections.abc import Callable, Iterable, Mapping
from typing import Literal, Unpack, get_args

from . import _core
from ._core import Query, Tally
from .carried import SchemaRegistry, make_typing
from .errors import refusal
from .files import Sources, list_sources, looking_ahead
from .generated import TypeLike
from .records import ReadOptions, filter_text

# In the order of the C++ `TimeUnit`.
TimeUnit = Literal["s", "ms", "us", "ns"]


class ArrowStream:
    """What `read_arrow` gives. Each consumer reads the files anew, without the GIL."""

    def __init__(self, open_stream: Callable[[], object]) -> None:
        self._open = open_stream

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """pyarrow casts to a requested schema. Without it the interface lets us give our own."""
        if requested_schema is None or importlib.util.find_spec("pyarrow") is None:
            return self._open()
        import pyarrow

        return pyarrow.RecordBatchReader.from_stream(self).__arrow_c_stream__(requested_schema)

    def __arrow_c_schema__(self) -> object:
        return _core.arrow_schema_of(self._open())


def read_arrow(
    files: Sources,
    type: TypeLike | str | None = None,
    *,
    where: str | Query | None = None,
    topics: str | Iterable[str] | None = None,
    envelope: Literal["confluent"] | None = None,
    registry: SchemaRegistry | None = None,
    tally: Tally | None = None,
    columns: str | Iterable[str] | Mapping[str, str] | None = None,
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
    units = get_args(TimeUnit)
    if time_unit not in units:
        raise refusal(f"no time unit is named {time_unit!r}; use one of {', '.join(units)}")
    if isinstance(columns, Mapping):
        chosen = list(columns.items())
    else:
        chosen = [("", path) for path in ([columns] if isinstance(columns, str) else columns or ())]
    if columns is not None and not chosen:
        raise refusal("columns is empty; leave it out to get a column for each field")
    sources = list_sources(files)
    open_stream = functools.partial(
        _core.open_arrow,
        sources,
        make_typing(type, topics, envelope, registry, tally),
        where=filter_text(where),
        columns=chosen,
        skip_other_fields=skip_other_fields,
        fingerprint_column=fingerprint_column,
        file_column=file_column,
        record_column=record_column,
        topic_column=topic_column,
        log_time_column=log_time_column,
        time_unit=units.index(time_unit),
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
